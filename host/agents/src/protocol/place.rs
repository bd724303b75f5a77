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
    /// Where the session was before a `cd`, latest first. While `cwd` is in no project, the session
    /// keeps the first that these are in.
    pub earlier_cwds: Vec<PathBuf>,
    /// Folders that the user has named as the project, which come before `cwd`.
    pub named: Vec<PathBuf>,
    /// Where the agent was started: see [`Project::find`].
    pub launch_dir: Option<PathBuf>,
}

impl Place {
    /// The folder that a payload names; this process's own if it names none.
    pub fn of(payload: &Value) -> Self {
        let folder = |path: &Value| {
            std::path::absolute(expand_home(path.as_str().filter(|path| !path.is_empty())?)).ok()
        };
        let cwd = folder(&payload["cwd"]).or_else(|| folder(&".".into())).unwrap_or_default();
        let earlier = payload["earlier_cwds"].as_array().into_iter().flatten().filter_map(folder);
        Self { cwd, earlier_cwds: earlier.collect(), named: Vec::new(), launch_dir: None }
    }

    /// The built project to serve, if there is one.
    pub fn project(&self) -> Option<Project> {
        let locate = |start: &Path| Project::locate(start, self.launch_dir.as_deref());
        let left = self.folder_left();
        // A project that was named is meant in whichever worktree the agent has made of it.
        let named = self.named.iter().find_map(|folder| {
            let twin =
                worktrees::twin(folder, &self.cwd).or_else(|| worktrees::twin(folder, left?));
            twin.and_then(|it| locate(&it)).or_else(|| locate(folder))
        });
        named.or_else(|| locate(left.unwrap_or(&self.cwd)))
    }

    /// The session's last folder in a project, if it is now in none.
    fn folder_left(&self) -> Option<&Path> {
        let is_built = |folder: &Path| Project::find(folder, self.launch_dir.as_deref()).is_some();
        if self.earlier_cwds.is_empty() || is_built(&self.cwd) {
            return None;
        }
        self.earlier_cwds.iter().map(PathBuf::as_path).find(|folder| is_built(folder))
    }
}
