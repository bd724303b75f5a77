//! Gemini CLI. An extension of ours gives it hooks, whose events differ from Claude Code's.

mod events;
mod extension;

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::{Project, settings};
use serde_json::Value;

use crate::agent::{Agent, Names};
use crate::finding::Finding;
use crate::install::server::Server;
use crate::install::{Edits, Format, folder_in_home};
use crate::protocol::{Action, Call, Event, Place};
use crate::rule_files::{canonical, ignore_files, settings_with, working_folders};

const ID: &str = "gemini";

pub struct Gemini;

impl Agent for Gemini {
    fn names(&self) -> Names {
        Names { id: ID, title: "Gemini CLI", check: "gemini-cli" }
    }

    /// `gemini hooks migrate` copies Claude Code's commands.
    fn has_sent(&self, payload: &Value) -> bool {
        let event = payload["hook_event_name"].as_str().unwrap_or_default();
        ["BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool"].contains(&event)
            || settings::variable("GEMINI_SESSION_ID")
                .is_some_and(|id| payload["session_id"] == *id)
    }

    /// A shell command may run in a folder of its own.
    fn place(&self, payload: &Value) -> Place {
        let session = Place::of(payload);
        let own = payload["tool_input"]["dir_path"].as_str().map(|it| session.cwd.join(it));
        Place { cwd: own.unwrap_or(session.cwd.clone()), launch_dir: Some(session.cwd), ..session }
    }

    fn read(&self, action: Action, payload: Value, cwd: &Path) -> Result<Option<Call>> {
        events::read(action, payload, cwd)
    }

    fn unreadable(&self, project: &Project, cwd: &Path) -> Result<Vec<Rules>> {
        let cwd = canonical(cwd);
        let folders = working_folders(project, &cwd, &cwd).into_iter().map(|it| it.join(".gemini"));
        let mut names = vec![".geminiignore".to_owned()];
        for file in home().into_iter().chain(folders).map(|folder| folder.join("settings.json")) {
            const KEY: &str = "customIgnoreFilePaths";
            let settings = settings_with(&file, Format::Json, KEY)?;
            let listed = settings["context"]["fileFiltering"][KEY].as_array().into_iter().flatten();
            names.extend(listed.filter_map(Value::as_str).map(str::to_owned));
        }
        ignore_files(project, &cwd, &names.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn is_running_us(&self) -> bool {
        settings::variable("GEMINI_CLI").is_some()
    }

    fn reply(&self, event: &Event, context: &str, notice: &str) -> Option<String> {
        events::reply(event, context, notice)
    }

    fn is_present(&self, _: &Path) -> bool {
        which::which(ID).is_ok() || home().is_ok_and(|home| home.is_dir())
    }

    fn install(&self, _: &Path, edits: &mut Edits) -> Result<()> {
        extension::install(edits)
    }

    fn server(&self, _: &Path) -> Result<Server> {
        Server::for_user(home()?.join("settings.json"), Format::Json, &["mcpServers"])
    }

    fn check(&self, root: &Path, folder: &Path) -> Result<Option<Finding>> {
        self.is_present(root).then(|| extension::check(root, folder)).transpose()
    }

    fn uninstall(&self, _: &[PathBuf], edits: &mut Edits) -> Result<()> {
        extension::uninstall(edits)
    }
}

fn home() -> Result<PathBuf> {
    Ok(folder_in_home("GEMINI_CLI_HOME", "")?.join(".gemini"))
}
