//! Finds the files that decisions name, and that the project has although its index does not.

use std::collections::HashSet;

use neuralmind_runtime::wit::history::Unindexed;
use neuralmind_runtime::{Project, git};

/// Those of `sought` that are on the disk, or that a sparse checkout leaves out. Each is a path or
/// the end of one.
pub fn among(project: &Project, sought: &[String]) -> Unindexed {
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
    Unindexed { paths: paths.into_iter().collect(), is_sparse }
}
