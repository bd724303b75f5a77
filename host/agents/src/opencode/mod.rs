//! OpenCode. It has no command hooks, so a plugin of ours, `plugin.js`, turns its events into them.

mod denied;

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::{Project, settings};
use serde_json::{Value, json};

use crate::agent::{Agent, Names};
use crate::finding::Finding;
use crate::install::server::Server;
use crate::install::{
    Edits, Format, MARK, NAME, Part, UserFile, add_skill, binary, folder_in_home, is_this_binary,
    read, remove_skill, rewire, runs_stranger,
};
use crate::protocol::{self, Action, Call, Event, Place, Task, patch};

const ID: &str = "opencode";
const PLUGIN: &str = include_str!("plugin.js");
/// Starts the plugin's line that names this binary.
const PROGRAM: &str = "const PROGRAM = ";

pub struct OpenCode;

impl Agent for OpenCode {
    fn names(&self) -> Names {
        Names { id: ID, title: "OpenCode", check: ID }
    }

    fn place(&self, payload: &Value) -> Place {
        Place { launch_dir: payload["launch_dir"].as_str().map(Into::into), ..Place::of(payload) }
    }

    fn read(&self, action: Action, mut payload: Value, cwd: &Path) -> Result<Option<Call>> {
        let patch = payload["tool_input"]["patch"].as_str().map(str::to_owned);
        match patch.is_none_or(|patch| patch::restate(&mut payload, &patch, action)) {
            true => action.read(payload, cwd),
            false => Ok(None),
        }
    }

    /// A subagent's task arrives as a message, to which the plugin adds a part as it does to the user's.
    fn reply(&self, event: &Event, context: &str, notice: &str) -> Option<String> {
        match event {
            Event::Delegate(_) if !context.is_empty() => {
                let as_prompt = Event::Prompt { text: String::new(), start: None };
                protocol::reply(&as_prompt, &Task::sequel(context), notice)
            }
            _ => protocol::reply(event, context, notice),
        }
    }

    fn unreadable(&self, project: &Project, cwd: &Path) -> Result<Vec<Rules>> {
        denied::rules(project, cwd)
    }

    fn is_running_us(&self) -> bool {
        settings::variable("OPENCODE").is_some()
    }

    fn is_served_elsewhere(&self, _: &Project, _: &str, _: u64) -> bool {
        false
    }

    fn is_present(&self, _: &Path) -> bool {
        which::which(ID).is_ok() || home().is_ok_and(|home| home.is_dir())
    }

    fn install(&self, _: &Path, edits: &mut Edits) -> Result<()> {
        edits.put(&plugin_file()?, "the plugin, with the MCP server,", &plugin_text(&binary()?))?;
        add_skill(&home()?, edits)
    }

    fn server(&self, _: &Path) -> Result<Server> {
        let commented = home()?.join("opencode.jsonc");
        let file = if commented.exists() { commented } else { home()?.join("opencode.json") };
        let mut server = Server::for_user(file, Format::Json, &["mcp"])?;
        server.entry = json!({"type": "local", "command": [server.entry["command"], "mcp"]});
        Ok(server)
    }

    fn check(&self, root: &Path, _: &Path) -> Result<Option<Finding>> {
        self.is_present(root).then(|| check(root)).transpose()
    }

    fn uninstall(&self, _: &[PathBuf], edits: &mut Edits) -> Result<()> {
        edits.take_out(&UserFile::own(plugin_file()?), &Part::Whole, "the plugin")?;
        remove_skill(&home()?, edits)
    }
}

fn check(root: &Path) -> Result<Finding> {
    let (file, init) = (plugin_file()?, rewire(ID, root));
    let (text, shown) = (read(&file)?.unwrap_or_default(), file.display());
    let program = text.lines().find_map(|line| line.strip_prefix(PROGRAM));
    Ok(match program.and_then(|quoted| serde_json::from_str::<String>(quoted).ok()) {
        None => Finding::warn("the plugin is not installed", init),
        Some(program) if !is_this_binary(&program) => {
            Finding::warn(runs_stranger(shown, &program), init)
        }
        Some(program) if text.contains(MARK) && text != plugin_text(&program) => {
            Finding::warn("the plugin is a copy of another version", init)
        }
        Some(_) => Finding::ok(format!("wired by {shown}")),
    })
}

fn plugin_text(program: &str) -> String {
    let [usual, own] = [NAME, program].map(|program| format!("{PROGRAM}{}", json!(program)));
    PLUGIN.replacen(&usual, &own, 1)
}

fn plugin_file() -> Result<PathBuf> {
    Ok(home()?.join("plugins").join(format!("{NAME}.js")))
}

/// It follows the same rule on every system.
fn home() -> Result<PathBuf> {
    Ok(folder_in_home("XDG_CONFIG_HOME", ".config")?.join(ID))
}
