//! The linked worktrees of a repository: finding one's way among them, and clearing up after them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_common::state::WORKTREES;
use neuralmind_runtime::git::Checkout;
use neuralmind_runtime::paths::existing_dir;
use neuralmind_runtime::{Project, Sandbox, clock};

/// Starts no name that git gives a worktree.
const GONE: &str = ".gone-";
/// Where a memory that was carried over, but is not merged yet, has its data.
const UNMERGED: [&str; 8] = [
    "recaps",
    "lessons",
    "transcripts",
    "synapses",
    "set-aside",
    "decisions",
    "decisions.json",
    "fleet-ledger.json",
];

/// `folder`'s counterpart in the checkout around `cwd`, if that is another one of its repository.
pub fn twin(folder: &Path, cwd: &Path) -> Option<PathBuf> {
    let (folder, cwd) = (existing_dir(folder).ok()?, existing_dir(cwd).ok()?);
    let (from, to) = (Checkout::around(&folder)?, Checkout::around(&cwd)?);
    let twin = to.top.join(folder.strip_prefix(&from.top).ok()?);
    (from.top != to.top && from.common_dir()? == to.common_dir()? && twin.is_dir()).then_some(twin)
}

/// Renames the folders of worktrees that git no longer has, which is how the guest knows. It is
/// quick enough for a hook, and the next build deletes them.
pub fn notice_removals(project: &Project) {
    for (folder, name, is_gone) in folders(project) {
        if is_gone && !name.starts_with(GONE) {
            // Another process may have been quicker.
            let _ =
                fs::rename(&folder, folder.with_file_name(format!("{GONE}{:.6}", clock::now())));
        }
    }
}

/// Finishes the merging of worktrees' old memories, and deletes the caches of those that are gone.
pub(crate) fn tidy(project: &Project, sandbox: &mut Sandbox) -> Result<()> {
    for (folder, name, is_gone) in folders(project) {
        let holds = |name| match fs::read_dir(folder.join(name)) {
            Ok(mut entries) => entries.next().is_some(),
            Err(_) => folder.join(name).exists(),
        };
        if UNMERGED.into_iter().any(holds) {
            let merged = project.absorb(sandbox, &name);
            merged.with_context(|| {
                format!("a worktree's old memory in {} is not all merged", folder.display())
            })?;
        }
        if is_gone {
            // Its last refresh may still be writing there, and then the next build ends the job.
            let _ = fs::remove_dir_all(folder);
        }
    }
    Ok(())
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
        let is_gone = !repository.join("worktrees").join(entry.file_name()).exists();
        (entry.path(), entry.file_name().to_string_lossy().into_owned(), is_gone)
    };
    entries
        .flatten()
        .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(describe)
        .collect()
}
