//! Our MCP server in Hermes's `config.yaml`.

use anyhow::Result;
use serde_json::json;

use super::Home;
use crate::install::server::Server;
use crate::install::{Edits, Format, NAME, Part, binary};

const TABLE: &str = "mcp_servers";
/// Hermes gives a server none of its own variables, so the pin is repeated in the server's.
const PIN: [&str; 4] = [TABLE, NAME, "env", "NEURALMIND_PROJECT"];

/// Its entry, for `pin` or else for each session's own project.
pub fn entry(home: &Home, pin: Option<&str>) -> Result<Server> {
    let mut server = Server::for_user(home.config_file().path, Format::Yaml, &[TABLE])?;
    if let Some(pin) = pin {
        server.entry[PIN[2]] = json!({PIN[3]: pin});
    }
    Ok(server)
}

/// Makes the server run this binary for `pin`. One of ours keeps whatever else the user has set on it.
pub fn register(home: &Home, pin: Option<&str>, edits: &mut Edits) -> Result<()> {
    let (wanted, program) = (entry(home, pin)?.entry, binary()?);
    let part = Part::server(Format::Yaml, &PIN[..2]);
    edits.add(&home.config_file(), part, "the MCP server", |text| {
        let config = Format::Yaml.parse(text)?;
        // The Python NeuralMind's command takes no argument.
        if config[TABLE][NAME]["args"][0] != "mcp" {
            return Format::Yaml.set(text, &PIN[..2], &wanted);
        }
        let text = Format::Yaml.set(text, &[TABLE, NAME, "command"], &json!(program))?;
        match pin {
            Some(pin) => Format::Yaml.set(&text, &PIN, &json!(pin)),
            None => Format::Yaml.remove(&text, &PIN),
        }
    })
}
