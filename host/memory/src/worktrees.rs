//! The linked worktrees of a repository: finding one's way among them, and clearing up after them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_common::state::WORKTREES;
use neuralmind_runtime::git::Checkout;
use neuralmind_runtime::paths::existing_dir;
use neuralmind_runtime::project::STATE_DIR;
use neuralmind_runtime::project::trust::is_stamped;
use neuralmind_runtime::{Project, Sandbox};

/// What to say of a project that [`keeps_apart`].
pub const APART: &str = "this worktree cannot use the main checkout's .neuralmind/, so its memory \
    will go with it; if it was moved, run `git worktree repair` here, and otherwise check that you \
    can write there";

/// `folder`'s counterpart in the checkout around `cwd`, if that is another one of its repository.
pub fn twin(folder: &Path, cwd: &Path) -> Option<PathBuf> {
    let (folder, cwd) = (existing_dir(folder).ok()?, existing_dir(cwd).ok()?);
    let (from, to) = (Checkout::around(&folder)?, Checkout::around(&cwd)?);
    let twin = to.top.join(folder.strip_prefix(&from.top).ok()?);
    (from.top != to.top && from.common_dir()? == to.common_dir()? && twin.is_dir()).then_some(twin)
}

/// Renames the folders of worktrees that are gone, which is how the guest knows. It is quick enough
/// for a hook, and the next build deletes them.
pub fn notice_removals(project: &Project) {
    for (folder, name, is_gone) in folders(project) {
        if is_gone && !name.starts_with('.') {
            // Another process may have been quicker.
            let _ = Project::retire(&folder);
        }
    }
}

/// Carries over the memories that the repository's other worktrees still keep for themselves.
pub fn gather(project: &Project) {
    let Some(git) = project.checkout().filter(|_| !keeps_apart(project)) else { return };
    let (Some(repository), Ok(inside)) = (git.common_dir(), project.root().strip_prefix(&git.top))
    else {
        return;
    };
    for listed in fs::read_dir(repository.join("worktrees")).into_iter().flatten().flatten() {
        let root = top_of(&listed.path()).map(|top| top.join(inside));
        if let Some(root) = root.filter(|root| is_stamped(&root.join(STATE_DIR))) {
            Project::locate(&root, None);
        }
    }
}

/// Finishes the merging of worktrees' old memories, and deletes the caches of those that are gone.
pub(crate) fn tidy(project: &Project, sandbox: &mut Sandbox) -> Result<()> {
    gather(project);
    for (folder, name, is_gone) in folders(project) {
        project.absorb(sandbox, &name).with_context(|| {
            format!("a worktree's old memory in {} is not all merged", folder.display())
        })?;
        if is_gone {
            // Its last refresh may still be writing there, and then the next build ends the job.
            let _ = fs::remove_dir_all(folder);
        }
    }
    Ok(())
}

/// Whether `project` is in a linked worktree, and its memory would go with that.
pub fn keeps_apart(project: &Project) -> bool {
    project.home().checkout().is_some_and(Checkout::is_linked)
}

/// Each worktree's folder, with its name and whether the worktree is gone.
fn folders(project: &Project) -> Vec<(PathBuf, String, bool)> {
    let all = project.state_dir().join(WORKTREES);
    let Some(entries) = fs::read_dir(&all).ok().filter(|_| !all.is_symlink()) else {
        return Vec::new();
    };
    let Some(repository) = project.checkout().and_then(Checkout::common_dir) else {
        return Vec::new();
    };
    let describe = |entry: fs::DirEntry| {
        let is_gone = top_of(&repository.join("worktrees").join(entry.file_name())).is_none();
        (entry.path(), entry.file_name().to_string_lossy().into_owned(), is_gone)
    };
    let folders = entries.flatten().filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.map(describe).collect()
}

/// The worktree that git's folder `listed` is for, if it is still there.
fn top_of(listed: &Path) -> Option<PathBuf> {
    let link = listed.join(fs::read_to_string(listed.join("gitdir")).ok()?.trim());
    link.exists().then(|| link.with_file_name(""))
}
