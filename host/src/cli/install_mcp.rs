//! `neuralmind install-mcp`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use neuralmind_agents::AGENTS;
use neuralmind_agents::clients::EDITORS;
use neuralmind_agents::install::server::Server;
use neuralmind_runtime::paths::existing_dir;

use super::{changes, output};

/// Register the MCP server with an agent or an editor
///
/// It adds the tools alone; `init` adds the hooks too. Claude Code and Cursor get them in the project's
/// own file, and the others in your settings. Comments and other servers stay as they are.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind install-mcp --client cursor
  neuralmind install-mcp --all
  neuralmind install-mcp --client vscode --print")]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Which one
    #[arg(long, value_name = "NAME", default_value = "claude-code", value_parser = client_names())]
    client: String,
    /// Every one that is on this machine
    #[arg(long)]
    all: bool,
    /// Print the entry to paste, and write nothing
    #[arg(long)]
    print: bool,
}

struct Client {
    id: &'static str,
    title: &'static str,
    server: Result<Server>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let root = existing_dir(&args.path)?;
    let clients = chosen(&args, &root);
    ensure!(!clients.is_empty(), "no agent or editor was found; name one with --client");
    let has_several = clients.len() > 1;
    let mut code = ExitCode::SUCCESS;
    for Client { id, title, server } in clients {
        let outcome = server.and_then(|server| {
            let file = server.file.path.display();
            if args.print {
                output::aside(format_args!("For {title}, in {file}:"));
                return output::line(server.snippet()?.trim_end());
            }
            let unchanged = format!("{file} already has the MCP server");
            if has_several {
                output::line(format_args!("{title}:"))?;
            }
            changes::make(id, &unchanged, |edits| server.add(edits))
        });
        // One client's broken settings need not keep another without the tools.
        code = outcome.map_or_else(|cause| output::fail(&cause), |()| code);
    }
    if !args.print && code == ExitCode::SUCCESS {
        output::line("Restart a client that is running. `neuralmind uninstall` undoes this.")?;
    }
    Ok(code)
}

fn chosen(args: &Args, root: &Path) -> Vec<Client> {
    // The Python NeuralMind prints one entry, whatever else is asked.
    let takes_all = args.all && !args.print;
    let agents = AGENTS.iter().filter(|agent| match takes_all {
        true => agent.is_present(root),
        false => changes::is_named(**agent, std::slice::from_ref(&args.client)),
    });
    let editors = EDITORS
        .iter()
        .filter(|it| if takes_all { it.is_present(root) } else { it.id == args.client });
    let agents = agents.map(|it| Client {
        id: it.names().id,
        title: it.names().title,
        server: it.server(root),
    });
    agents
        .chain(editors.map(|it| Client { id: it.id, title: it.title, server: (it.server)(root) }))
        .collect()
}

fn client_names() -> PossibleValuesParser {
    let agents = AGENTS.iter().map(|it| PossibleValue::new(it.names().check).alias(it.names().id));
    PossibleValuesParser::new(agents.chain(EDITORS.iter().map(|it| PossibleValue::new(it.id))))
}
