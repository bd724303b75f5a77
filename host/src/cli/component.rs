//! `neuralmind component`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_runtime::sandbox::COMPONENT;

use super::output;

const EXAMPLE: &str = "Example:\n  neuralmind component export vendor/neuralmind";

/// Use the WASI component in another runtime
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write the portable component, neuralmind.wasm, and its interface, wit/
    #[command(after_help = EXAMPLE)]
    Export {
        /// The folder to write to; it is created if need be
        dir: PathBuf,
    },
}

pub fn run(args: Args) -> Result<()> {
    let Command::Export { dir } = args.command;
    let (component, wit) = (dir.join("neuralmind.wasm"), dir.join("wit"));
    fs::create_dir_all(&wit).with_context(|| cannot_write(&wit))?;
    fs::write(&component, COMPONENT).with_context(|| cannot_write(&component))?;
    for (name, text) in neuralmind_wit::FILES {
        fs::write(wit.join(name), text).with_context(|| cannot_write(&wit.join(name)))?;
    }
    output::line(format_args!("Wrote {} and {}", component.display(), wit.display()))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {} (choose a folder that you can write to)", path.display())
}
