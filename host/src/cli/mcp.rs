//! `neuralmind mcp`.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::settings;

use super::output;
use crate::mcp;

/// Serve the tools over the Model Context Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add neuralmind -- neuralmind mcp")]
pub struct Args {
    /// The project that tools default to, and the only one that they may build
    /// [default: $NEURALMIND_PROJECT, $CLAUDE_PROJECT_DIR, or the current folder]
    path: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let from_agent = || env::var_os("CLAUDE_PROJECT_DIR").filter(|dir| !dir.is_empty());
    let named = args.path.or_else(|| settings::get(settings::PROJECT).map(expand_home));
    if io::stdin().is_terminal() {
        output::note("this server is for an agent to start; Ctrl-D ends it, and --help says how");
    }
    mcp::serve(&named.or_else(|| from_agent().map(PathBuf::from)).unwrap_or_else(|| ".".into()))
}
