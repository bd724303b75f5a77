//! The detached process that [`background`](crate::background) starts.

use std::path::Path;

use anyhow::{Context, Result};
use neuralmind_runtime::{Project, locks, platform};

use crate::background::Pending;
use crate::build::{self, Options};
use crate::{hook_log, sessions};

/// A refresh goes round again for edits made meanwhile, but does not become a daemon.
const MAX_ROUNDS: usize = 4;

/// Builds until nothing is left to take in.
pub fn run(root: &Path, mut force: bool) -> Result<()> {
    platform::yield_to_others();
    let project = Project::find(root, None).context("the project is not built")?;
    // It is already held, through standard input, unless this was started by hand.
    let _lock = project.try_hold::<locks::Refresh>()?;
    // Here and not in a build, since only a hook has the agent's settings on what to keep.
    if let Err(cause) = sessions::prune(&project) {
        hook_log::failure(&project, "refresh", &format!("{cause:#}"));
    }
    for _ in 0..MAX_ROUNDS {
        build::run(&project, &Options { force, ..Options::default() }).inspect_err(|error| {
            // A worktree that is being removed is nobody's fault.
            if project.checkout().is_none_or(|git| git.top.join(".git").exists()) {
                hook_log::failure(&project, "refresh", &format!("{error:#}"));
            }
        })?;
        let is_current = Pending::read(&project).is_empty() && !Pending::has_shell(&project);
        if is_current && !project.git_has_moved() {
            break;
        }
        force = false;
    }
    Ok(())
}
