//! Serves a linked worktree of a built repository without a build of its own.

use std::fs;
use std::path::Path;

use super::Project;
use crate::git::Checkout;

const INDEX: &str = "index";

/// The project that `start` is in, newly made if `start` is in a linked worktree whose main one is built.
pub fn find_or_make(start: &Path, launch_dir: Option<&Path>) -> Option<Project> {
    let found = Project::find(start, launch_dir);
    let start = dunce::canonicalize(start).ok()?;
    let checkout = Checkout::around(&start);
    let checkout =
        checkout.filter(|git| !found.as_ref().is_some_and(|it| it.root().starts_with(&git.top)));
    checkout.and_then(|checkout| make(&start, &checkout)).or(found)
}

fn make(start: &Path, checkout: &Checkout) -> Option<Project> {
    let main = checkout.main_worktree()?;
    let twin = main.join(start.strip_prefix(&checkout.top).ok()?);
    let origin = Project::find(twin.ancestors().find(|folder| folder.is_dir())?, None)?;
    let root = checkout.top.join(origin.root().strip_prefix(&main).ok()?);
    let (project, _) = Project::claim(&root, false).ok()?;
    if origin.committed_state().is_empty() {
        // Without the copy, the first refresh simply reads everything.
        let _ = share_index(&origin, &project);
    }
    Some(project)
}

/// Index files never change once written, so both projects can hold the same ones. Each prompt
/// checks the files that it names, and a refresh then catches up with the rest.
fn share_index(origin: &Project, project: &Project) -> std::io::Result<()> {
    let draft = tempfile::tempdir_in(project.state_dir())?;
    for entry in fs::read_dir(origin.state_dir().join(INDEX))? {
        let (from, to) = entry.map(|entry| (entry.path(), draft.path().join(entry.file_name())))?;
        fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
    }
    fs::rename(draft.path(), project.state_dir().join(INDEX))
}
