//! Clears up after linked worktrees.

use std::fs;

use anyhow::{Context, Result};
use neuralmind_common::state::WORKTREES;
use neuralmind_runtime::{Project, Sandbox};

/// Where a memory that was carried over, but is not merged yet, has its data.
const UNMERGED: [&str; 6] =
    ["recaps", "lessons", "transcripts", "synapses", "decisions.json", "fleet-ledger.json"];

/// Finishes the merging of worktrees' old memories, and deletes the caches of those that are gone.
pub fn tidy(project: &Project, sandbox: &mut Sandbox) -> Result<()> {
    let Some(repository) = project.checkout().and_then(|git| git.common_dir()) else {
        return Ok(());
    };
    let folders = project.state_dir().join(WORKTREES);
    let folders = fs::read_dir(&folders).into_iter().filter(|_| !folders.is_symlink()).flatten();
    for entry in folders.flatten().filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())) {
        let (folder, name) = (entry.path(), entry.file_name());
        let is_gone = !repository.join("worktrees").join(&name).exists();
        let holds = |name| match fs::read_dir(folder.join(name)) {
            Ok(mut entries) => entries.next().is_some(),
            Err(_) => folder.join(name).exists(),
        };
        if is_gone || UNMERGED.into_iter().any(holds) {
            let name = name.to_string_lossy();
            let merged = project.absorb(sandbox, &name);
            merged
                .with_context(|| format!("the worktree {name}'s old memory is not all merged"))?;
        }
        if is_gone {
            // Its last refresh may still be writing there, and then the next build ends the job.
            let _ = fs::remove_dir_all(folder);
        }
    }
    Ok(())
}
