//! What the last build saw of git, by which a pull is noticed without running git.

use std::fs;

use anyhow::Result;

use super::Project;
use crate::clock;

const FILE: &str = "refreshed";

/// What a build leaves for the hooks that follow it.
#[doc(hidden)]
pub struct Visit {
    /// When the next one is due.
    pub due: f64,
    /// The project's [`git_state`](Project::git_state) when it began.
    pub git: String,
}

#[doc(hidden)]
impl Project {
    pub fn last_visit(&self) -> Option<Visit> {
        let text = self.read_state(FILE)?;
        let (due, git) = text.split_once('\n')?;
        Some(Visit { due: due.parse().ok()?, git: git.to_owned() })
    }

    pub fn record_visit(&self, Visit { due, git }: &Visit) -> Result<()> {
        self.write_state(FILE, &format!("{due}\n{git}"))
    }

    /// Whether a commit, a checkout, a pull or staging has happened since the last build began.
    pub fn git_has_moved(&self) -> bool {
        self.last_visit().is_none_or(|visit| visit.git != self.git_state())
    }

    /// The sizes and times of the files that those change. A worktree looks at the main checkout's
    /// too, since a pull there can put files in the folder that they share.
    pub fn git_state(&self) -> String {
        let Some(checkout) = self.checkout() else { return String::new() };
        let look = |name| {
            let metadata = fs::metadata(checkout.git_dir.join(name)).ok()?;
            Some((metadata.len(), clock::nanos(metadata.modified().ok()?)))
        };
        let main = self.worktree.as_ref().map(|worktree| worktree.home.git_state());
        format!("{:?}{}", ["HEAD", "index", "logs/HEAD"].map(look), main.unwrap_or_default())
    }
}
