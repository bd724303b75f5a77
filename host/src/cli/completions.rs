//! `neuralmind completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use neuralmind_agents::install::NAME;

use super::{Cli, output};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind completions bash > ~/.local/share/bash-completion/completions/neuralmind
  neuralmind completions zsh > ~/.zfunc/_neuralmind
  neuralmind completions fish > ~/.config/fish/completions/neuralmind.fish")]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), NAME, &mut script);
    output::line(String::from_utf8_lossy(&script).trim_end())
}
