//! Reads the uncommitted files from `git status`.

use std::path::Path;

use neuralmind_runtime::git;

const STATUS: [&str; 8] = [
    "status",
    "--porcelain=v1",
    "-z",
    "--untracked-files=all",
    "--no-renames",
    "--ignore-submodules",
    "--",
    ".",
];

/// The files below `root` that are new or changed, relative to it; none if git fails. `top` is the
/// working tree's own folder.
pub fn uncommitted(root: &Path, top: &Path) -> Option<Vec<String>> {
    let settings = without_filters(root)?;
    let settings = settings.iter().flat_map(|setting| ["-c", setting]);
    let listing = git::output(root, &settings.chain(STATUS).collect::<Vec<_>>())?;
    let listing = String::from_utf8_lossy(&listing);
    let folder = root.strip_prefix(top).ok()?.components().count();
    let entries = listing.split('\0').filter_map(|entry| entry.split_at_checked("XY ".len()));
    let present = entries.filter(|(state, _)| !state.contains('D'));
    present.map(|(_, path)| Some(path.splitn(folder + 1, '/').last()?.to_owned())).collect()
}

/// Settings that turn every filter off, since `status` would run the programs that they name. None
/// if one has a name that a command line cannot spell.
fn without_filters(root: &Path) -> Option<Vec<String>> {
    let names = git::output(root, &["config", "-z", "--name-only", "--list"])?;
    let names = String::from_utf8(names).ok()?;
    let filters = names.split('\0').filter(|name| name.starts_with("filter."));
    filters.map(|name| (!name.contains('=')).then(|| format!("{name}="))).collect()
}
