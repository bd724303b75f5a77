//! Decides which project an event belongs to.

use std::path::{Path, PathBuf};

use neuralmind_memory::worktrees;
use neuralmind_runtime::Project;
use neuralmind_runtime::paths::expand_home;
use serde_json::Value;

/// Where an agent is working.
pub struct Place {
    /// What the event's relative paths start from.
    pub cwd: PathBuf,
    /// Folders that the user has named as the project, which come before `cwd`.
    pub named: Vec<PathBuf>,
    /// Where the agent was started: see [`Project::find`].
    pub launch_dir: Option<PathBuf>,
}

impl Place {
    /// The folder that a payload names; this process's own if it names none.
    pub fn of(payload: &Value) -> Self {
        let cwd = payload["cwd"].as_str().filter(|path| !path.is_empty()).unwrap_or(".");
        let cwd = std::path::absolute(expand_home(cwd)).unwrap_or_default();
        Self { cwd, named: Vec::new(), launch_dir: None }
    }

    /// The built project to serve, if there is one.
    pub fn project(&self) -> Option<Project> {
        let locate = |start: &Path| Project::locate(start, self.launch_dir.as_deref());
        // A project that was named is meant in whichever worktree the agent has made of it.
        let named = self.named.iter().find_map(|folder| {
            worktrees::twin(folder, &self.cwd).and_then(|it| locate(&it)).or_else(|| locate(folder))
        });
        named.or_else(|| locate(&self.cwd))
    }
}
