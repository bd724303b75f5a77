//! Looks for what decisions name and the index lacks: it may be left out, or yet to come.

use std::collections::HashSet;
use std::path::Path;

use neuralmind_runtime::wit::history::{Missing, Unindexed};
use neuralmind_runtime::{Project, git};

use super::log::{ids, is_id};

/// Each costs up to three runs of git.
const MAX_SYMBOLS: usize = 50;
/// A symbol that has not come within so many commits of its decision counts as gone.
const MAX_COMMITS_SINCE: usize = 200;
/// A plan may name a symbol that no code has.
const NO_PROSE: [&str; 5] = ["--", ".", ":!*.md", ":!*.rst", ":!*.txt"];

/// The paths that are on the disk or left out by a sparse checkout, and the symbols that never came.
pub fn among(project: &Project, Missing { paths: sought, symbols }: &Missing) -> Unindexed {
    let root = project.root();
    let on_disk = |path: &str| root.join(path).symlink_metadata().ok();
    let spelled =
        |path: &String| Some(format!("{path}{}", if on_disk(path)?.is_dir() { "/" } else { "" }));
    let mut paths: HashSet<_> = sought.iter().filter_map(spelled).collect();

    // A git that fails here has failed to give the history too, and that is reported.
    let listing = project.checkout().and_then(|_| git::output(root, &["ls-files", "-z", "-t"]));
    let listing = listing.unwrap_or_default();
    let (sought, mut is_sparse): (HashSet<_>, _) = (sought.iter().map(|it| &**it).collect(), false);
    for (tag, path) in
        String::from_utf8_lossy(&listing).split('\0').filter_map(|it| it.split_once(' '))
    {
        let is_left_out = tag == "S";
        is_sparse = is_sparse || is_left_out && on_disk(path).is_none();
        let slashes = || path.match_indices('/').map(|(at, _)| at);
        let mut ends = slashes().map(|at| &path[at + 1..]).chain([path]);
        if ends.any(|end| sought.contains(end)) && (is_left_out || on_disk(path).is_some()) {
            paths.insert(path.to_owned());
        }
        let folders = slashes().filter(|at| is_left_out && sought.contains(&path[..*at]));
        paths.extend(folders.map(|at| path[..=at].to_owned()));
    }
    let symbols = symbols.iter().take(MAX_SYMBOLS);
    let absent = symbols.filter(|(commit, name)| never_came(root, commit, name) == Some(true));
    Unindexed {
        paths: paths.into_iter().collect(),
        is_sparse,
        absent_symbols: absent.cloned().collect(),
    }
}

/// Whether neither `HEAD` has `name`, nor any commit of its own since `commit`. None if that is unknown.
fn never_came(root: &Path, commit: &str, name: &str) -> Option<bool> {
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let range = (is_name && is_id(commit)).then(|| format!("{commit}..HEAD"))?;
    ids(root, &range, MAX_COMMITS_SINCE).filter(|ids| ids.len() < MAX_COMMITS_SINCE)?;
    let pattern = format!("-G(^|[^[:alnum:]_]){name}([^[:alnum:]_]|$)");
    let log = ["log", "-1", "--format=%H", "--no-ext-diff", "--no-textconv", &pattern, &range];
    let changing = git::output(root, &[&log[..], &NO_PROSE].concat())?;
    let grep = [&["grep", "-qIwF", "-e", name, "HEAD"][..], &NO_PROSE].concat();
    Some(changing.is_empty() && git::output(root, &grep).is_none())
}
