//! Codex. Its hooks have Claude Code's shape, but it edits by patches and reads through the shell.

mod consent;
mod denied;
mod wiring;

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::{Project, settings};
use serde_json::{Value, json};

use crate::agent::{Agent, Names};
use crate::finding::Finding;
use crate::install::server::Server;
use crate::install::{Edits, folder_in_home};
use crate::protocol::{Action, Call, Place, patch};

const ID: &str = "codex";

pub struct Codex;

impl Agent for Codex {
    fn names(&self) -> Names {
        Names { id: ID, title: "Codex", check: ID }
    }

    /// It can run the Claude Code plugin's hooks.
    fn has_sent(&self, payload: &Value) -> bool {
        let transcript = Path::new(payload["transcript_path"].as_str().unwrap_or_default());
        let is_rollout = transcript
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("rollout-"));
        is_rollout || payload["turn_id"].is_string() && payload["model"].is_string()
    }

    fn place(&self, payload: &Value) -> Place {
        Place::of(payload)
    }

    fn read(&self, action: Action, mut payload: Value, cwd: &Path) -> Result<Option<Call>> {
        if payload["tool_target_is_remote"] == true {
            return Ok(None);
        }
        match action {
            Action::BeforeEdit | Action::Edit => {
                let patch =
                    payload["tool_input"]["command"].as_str().unwrap_or_default().to_owned();
                if !patch::restate(&mut payload, &patch, action) {
                    return Ok(None);
                }
            }
            // It does not say how the command ended.
            Action::Shell => {
                let output = payload["tool_response"].take();
                payload["tool_response"] = json!({"stdout": output, "exit_code": null});
            }
            _ => {}
        }
        action.read(payload, cwd)
    }

    fn unreadable(&self, project: &Project, cwd: &Path) -> Result<Vec<Rules>> {
        denied::rules(project, cwd)
    }

    fn session_running_us(&self) -> Option<String> {
        settings::variable("CODEX_THREAD_ID")
    }

    /// Of a longer text, its model gets the two ends.
    fn max_bytes(&self) -> Option<u32> {
        Some(10_000)
    }

    fn is_present(&self, _: &Path) -> bool {
        which::which(ID).is_ok() || home().is_ok_and(|home| home.is_dir())
    }

    fn install(&self, _: &Path, edits: &mut Edits) -> Result<()> {
        wiring::install(edits)
    }

    fn server(&self, _: &Path) -> Result<Server> {
        wiring::server()
    }

    fn check(&self, root: &Path, _: &Path) -> Result<Option<Finding>> {
        self.is_present(root).then(|| wiring::check(root)).transpose()
    }

    fn uninstall(&self, _: &[PathBuf], edits: &mut Edits) -> Result<()> {
        wiring::uninstall(edits)
    }
}

fn home() -> Result<PathBuf> {
    folder_in_home("CODEX_HOME", ".codex")
}
