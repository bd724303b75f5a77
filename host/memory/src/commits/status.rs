//! Reads the uncommitted files from `git status`.

use std::path::Path;

use neuralmind_runtime::git;

/// The files below `root` that are new or changed, relative to it; none if git fails. `top` is the
/// working tree's own folder.
pub fn uncommitted(root: &Path, top: &Path) -> Vec<String> {
    let status = ["status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames"];
    let listing = git::output(root, &[&status[..], &["--ignore-submodules", "--", "."]].concat());
    let listing = String::from_utf8_lossy(&listing.unwrap_or_default()).into_owned();
    let folder = root.strip_prefix(top).unwrap_or(Path::new("")).components().count();
    let entries = listing.split('\0').filter_map(|entry| entry.split_at_checked("XY ".len()));
    let present = entries.filter(|(state, _)| !state.contains('D'));
    present.filter_map(|(_, path)| Some(path.splitn(folder + 1, '/').last()?.to_owned())).collect()
}
