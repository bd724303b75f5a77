//! The hook protocol: an agent's JSON becomes a [`Call`], and goes no further.

use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::project::Project;
use crate::wit::turn::StartKind;
use crate::wit::types::Sender;

pub struct Call {
    pub event: Event,
    pub session: String,
    pub sender: Option<Sender>,
    cwd: PathBuf,
}

pub enum Event {
    Start(StartKind),
    /// With `first_turn`, the session's start comes in the same call.
    Prompt {
        text: String,
        first_turn: bool,
    },
    BeforeEdit(PathBuf),
    Edit(PathBuf),
    Read(PathBuf),
}

pub fn read(action: &str, mut input: impl Read) -> Option<Call> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).ok()?;
    let payload: Value =
        serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))
            .ok()?;
    let cwd = payload["cwd"].as_str().map(PathBuf::from).or_else(|| env::current_dir().ok())?;
    let file = || Some(cwd.join(payload["tool_input"]["file_path"].as_str()?));
    let event = match action {
        "session-start" => Event::Start(match payload["source"].as_str() {
            Some("startup" | "clear") => StartKind::Fresh,
            Some("compact") => StartKind::Compacted,
            _ => StartKind::Resumed,
        }),
        "prompt-submit" => Event::Prompt {
            text: payload["prompt"].as_str()?.to_owned(),
            first_turn: payload["first_turn"] == true,
        },
        "stale-guard" => Event::BeforeEdit(file()?),
        "edit-activity" => Event::Edit(file()?),
        "compress-read" | "read-activity" => Event::Read(file()?),
        _ => return None,
    };
    let session = payload["session_id"].as_str().unwrap_or_default().to_owned();
    Some(Call { event, session, sender: None, cwd })
}

impl Call {
    pub fn project(&self) -> Option<Project> {
        let launch_dir = env::var_os("CLAUDE_PROJECT_DIR");
        Project::find(&self.cwd, launch_dir.as_deref().map(Path::new))
    }
}

impl Event {
    /// Claude Code's name for an event that can be answered with context.
    pub fn name(&self) -> Option<&'static str> {
        match self {
            Self::Start(_) => Some("SessionStart"),
            Self::Prompt { .. } => Some("UserPromptSubmit"),
            Self::BeforeEdit(_) => Some("PreToolUse"),
            Self::Edit(_) | Self::Read(_) => None,
        }
    }
}
