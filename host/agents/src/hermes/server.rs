//! Our MCP server in Hermes's `config.yaml`.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Home;
use crate::install::{Journal, NAME};

/// Hermes gives a server none of its own variables, so the pin is repeated in the server's.
const PIN: &str = "NEURALMIND_PROJECT";

/// The server that has our name.
pub struct Server {
    command: Option<String>,
    pin: Option<String>,
    /// False for the Python NeuralMind's, whose command takes no argument.
    has_our_args: bool,
}

impl Server {
    pub fn read(entry: &Value) -> Option<Self> {
        entry.as_object().map(|_| Self {
            command: entry["command"].as_str().map(str::to_owned),
            pin: entry["env"][PIN].as_str().map(str::to_owned),
            has_our_args: entry["args"][0].as_str() == Some("mcp"),
        })
    }
}

/// Makes the server run `binary` for `pin`. One of ours keeps whatever else the user has set on it.
pub fn register(home: &Home, binary: &str, pin: Option<&str>, journal: &mut Journal) -> Result<()> {
    let existing = home.wiring()?.server;
    let (command_key, pin_key) =
        (format!("mcp_servers.{NAME}.command"), format!("mcp_servers.{NAME}.env.{PIN}"));
    let variable = pin.map(|pin| format!("{PIN}={pin}"));
    let mut commands = Vec::new();
    if let Some(server) = existing.as_ref().filter(|server| server.has_our_args) {
        if server.command.as_deref() != Some(binary) {
            commands.push(vec!["config", "set", &command_key, binary]);
        }
        if server.pin.as_deref() != pin {
            let set = |pin| vec!["config", "set", &pin_key, pin];
            commands.push(pin.map_or_else(|| vec!["config", "unset", &pin_key], set));
        }
    } else {
        let mut add = vec!["mcp", "add", NAME, "--command", binary];
        add.extend(variable.iter().flat_map(|variable| ["--env", variable]));
        commands.push([add, vec!["--args", "mcp"]].concat());
    }

    let lines: Vec<_> = commands.iter().map(|args| home.command_line(args)).collect();
    let by_hand = lines.join(" && ");
    if !commands.is_empty() && !home.can_run() {
        journal.notes.push(format!("to register the MCP server, run `{by_hand}`"));
        return Ok(());
    }
    // `mcp add` asks whether to overwrite, then whether to enable every tool, and always exits 0.
    let answers = if existing.is_some() { "y\n\n" } else { "\n" };
    commands.iter().try_for_each(|args| home.run(args, answers).map(drop))?;
    ensure!(
        home.wiring()?.server.is_some_and(|server| server.command.as_deref() == Some(binary)),
        "Hermes did not add the MCP server; install `hermes-agent[mcp]`, \
         or run `{by_hand}` to see why"
    );
    journal.steps.push("The MCP server is registered".into());
    Ok(())
}
