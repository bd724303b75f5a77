//! Finds and deletes all that is stored for a project.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use neuralmind_runtime::Project;
use neuralmind_runtime::locks::{Build, Refresh};
use neuralmind_runtime::project::STATE_DIR;
use neuralmind_runtime::project::trust::is_stamped;

use crate::lessons::team;
use crate::links::bundle::BUNDLE;
use crate::safekeeping;

/// For a build that is running.
const PATIENCE: Duration = Duration::from_secs(60);

/// What a team commits. That is never deleted for them.
pub const SHARED: [&str; 4] = [BUNDLE, team::FOLDER, ".neuralmind.yaml", ".neuralmindignore"];

/// The folders that hold the data of the project at `root`. One that the user's own build has not
/// taken over, such as a clone's, is not among them.
pub fn folders(root: &Path) -> Vec<PathBuf> {
    let project = Project::built_at(root);
    let copies = match &project {
        Some(project) => safekeeping::folder(project),
        None => safekeeping::once_built(root).filter(|it| it.0 == root).map(|it| it.1),
    };
    let state = project.map(|project| project.state_dir());
    state.into_iter().chain(copies).filter(|folder| is_stamped(folder)).collect()
}

/// Deletes one of those, or another folder of ours.
pub fn delete(folder: &Path) -> Result<()> {
    let project =
        folder.ends_with(STATE_DIR).then(|| Project::find(folder.parent()?, None)).flatten();
    // A refresh that is still running would write into it again.
    let _locks = project
        .map(|it| {
            anyhow::Ok((it.hold_within::<Refresh>(PATIENCE)?, it.hold_within::<Build>(PATIENCE)?))
        })
        .transpose()?;
    fs::remove_dir_all(folder).with_context(|| format!("cannot delete {}", folder.display()))?;
    annex_around(folder).into_iter().for_each(remove_if_unused);
    Ok(())
}

/// Our folder in git's, if `folder` was in it. The name alone proves nothing: a project may have it.
fn annex_around(folder: &Path) -> Option<&Path> {
    let parent = folder.parent().filter(|_| !folder.ends_with(STATE_DIR))?;
    (parent.ends_with("neuralmind") && parent.with_file_name("HEAD").is_file()).then_some(parent)
}

/// It also says where the main checkout is, which matters only to its other contents.
fn remove_if_unused(annex: &Path) {
    let entries: Vec<_> = fs::read_dir(annex).into_iter().flatten().flatten().collect();
    if entries.iter().all(|entry| entry.path().is_file()) {
        let _ = fs::remove_dir_all(annex);
    }
}
