//! Decides which project an event belongs to.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::project::Project;
use crate::settings;

/// Where an agent is working.
pub struct Place {
    /// What the event's relative paths start from.
    pub cwd: PathBuf,
    pub agent: Agent,
}

pub enum Agent {
    /// Or any other caller that speaks its protocol.
    Claude,
    /// Our plugin, with the project that it was installed for, if any.
    Hermes { pin: Option<PathBuf> },
}

impl Place {
    /// The place that a payload names; this process's own if it names none.
    pub fn of(payload: &Value) -> Self {
        let path = |key: &str| payload[key].as_str().filter(|path| !path.is_empty());
        let cwd = path("cwd").unwrap_or(".");
        let agent = match payload["agent"].as_str() {
            Some("hermes") => Agent::Hermes { pin: path("pin").map(expand_home) },
            _ => Agent::Claude,
        };
        Self { cwd: std::path::absolute(expand_home(cwd)).unwrap_or_default(), agent }
    }

    /// The built project to serve, if there is one.
    pub fn project(&self) -> Option<Project> {
        let (named, launch_dir) = match &self.agent {
            Agent::Claude => ([None, None], env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from)),
            Agent::Hermes { pin } => {
                ([settings::text("PROJECT").as_deref().map(expand_home), pin.clone()], None)
            }
        };
        let mut starts = named.iter().flatten().chain([&self.cwd]);
        starts.find_map(|start| Project::locate(start, launch_dir.as_deref()))
    }
}

/// No shell has expanded the `~` in a `.env` file or in a model's argument.
pub fn expand_home(path: &str) -> PathBuf {
    let inside = Path::new(path).strip_prefix("~").ok();
    inside.and_then(|inside| Some(env::home_dir()?.join(inside))).unwrap_or_else(|| path.into())
}
