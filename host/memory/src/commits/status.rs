//! Reads the uncommitted files from `git status`.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::{Project, git};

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

/// The project's files that are new or changed, relative to its root.
pub fn uncommitted(project: &Project) -> Result<Vec<String>> {
    let (root, Some(checkout)) = (project.root(), project.checkout()) else {
        return Ok(Vec::new());
    };
    let listing = listing(root).context("uncommitted files do not count as recent work")?;
    let listing = String::from_utf8_lossy(&listing);
    let folder = root.strip_prefix(&checkout.top)?.components().count();
    let entries = listing.split('\0').filter_map(|entry| entry.split_at_checked("XY ".len()));
    let present = entries.filter(|(state, _)| !state.contains('D'));
    let paths = present.filter_map(|(_, path)| path.splitn(folder + 1, '/').last());
    Ok(paths.map(str::to_owned).collect())
}

/// The answer of [`uncommitted`], which may have been asked for ahead of its use.
#[derive(Default)]
pub struct Uncommitted(Option<JoinHandle<Result<Vec<String>>>>);

impl Uncommitted {
    pub fn begin(project: &Project) -> Self {
        let project = project.clone();
        Self(thread::Builder::new().spawn(move || uncommitted(&project)).ok())
    }

    pub fn get(self, project: &Project) -> Result<Vec<String>> {
        match self.0 {
            Some(asking) => asking.join().unwrap_or_else(|panic| resume_unwind(panic)),
            None => uncommitted(project),
        }
    }
}

fn listing(root: &Path) -> Result<Vec<u8>> {
    let settings = without_filters(root)?;
    let settings = settings.iter().flat_map(|setting| ["-c", setting]);
    git::run(root, &settings.chain(STATUS).collect::<Vec<_>>())
}

/// Settings that turn every filter off, since `status` would run the programs that they name.
fn without_filters(root: &Path) -> Result<Vec<String>> {
    let names = git::run(root, &["config", "-z", "--name-only", "--list"])?;
    let names = String::from_utf8(names).context("a name in git's config is not UTF-8")?;
    let turned_off = |name: &str| {
        ensure!(!name.contains('='), "git's {name:?} cannot be turned off, as its name has a `=`");
        Ok(format!("{name}="))
    };
    names.split('\0').filter(|name| name.starts_with("filter.")).map(turned_off).collect()
}
