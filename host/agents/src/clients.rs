//! Programs that can have our MCP server, but no hooks.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::install::server::Server;
use crate::install::{Format, NAME, folder_in_home};

pub struct Editor {
    pub id: &'static str,
    pub title: &'static str,
    /// The file in a project that lists what it may not read.
    pub ignore_file: Option<&'static str>,
    /// Its entry, for the project at this root.
    pub server: fn(&Path) -> Result<Server>,
}

pub static EDITORS: &[Editor] = &[
    Editor { id: "cursor", title: "Cursor", ignore_file: Some(".cursorignore"), server: cursor },
    Editor { id: "cline", title: "Cline", ignore_file: Some(".clineignore"), server: cline },
    Editor { id: "vscode", title: "VS Code", ignore_file: None, server: vs_code },
    Editor { id: "claude-desktop", title: "Claude Desktop", ignore_file: None, server: desktop },
];

impl Editor {
    /// Whether the folder of its settings exists, or one of its name in the user's home.
    pub fn is_present(&self, root: &Path) -> bool {
        let own = (self.server)(root).map(|server| server.file.path.with_file_name(""));
        let in_home = env::home_dir().map(|home| home.join(format!(".{}", self.id)));
        own.into_iter().chain(in_home).any(|folder| folder.is_dir())
    }
}

fn cursor(root: &Path) -> Result<Server> {
    let mut server = Server::for_project(root, ".cursor/mcp.json")?;
    // It does not start a server in the project.
    server.entry["args"] = json!(["mcp", "${workspaceFolder}"]);
    Ok(server)
}

fn cline(_: &Path) -> Result<Server> {
    let file = "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json";
    Server::for_user(in_settings(file)?, Format::Json, &["mcpServers"])
}

fn vs_code(_: &Path) -> Result<Server> {
    // Its servers were once in the settings, where the Python NeuralMind still puts ours.
    let old = in_settings("Code/User/settings.json")?;
    let settings = Format::Json.load(&old).unwrap_or_default();
    for table in [&["mcp.servers"][..], &["mcp", "servers"]] {
        if table.iter().fold(&settings, |value, name| &value[name])[NAME].is_object() {
            return Server::for_user(old, Format::Json, table);
        }
    }
    let mut server = Server::for_user(old.with_file_name("mcp.json"), Format::Json, &["servers"])?;
    server.entry["type"] = json!("stdio");
    Ok(server)
}

fn desktop(_: &Path) -> Result<Server> {
    let file = in_settings("Claude/claude_desktop_config.json")?;
    Server::for_user(file, Format::Json, &["mcpServers"])
}

fn in_settings(path: &str) -> Result<PathBuf> {
    let folder = match env::consts::OS {
        "macos" => folder_in_home("HOME", "")?.join("Library/Application Support"),
        "windows" => folder_in_home("APPDATA", r"AppData\Roaming")?,
        _ => folder_in_home("XDG_CONFIG_HOME", ".config")?,
    };
    Ok(folder.join(path))
}
