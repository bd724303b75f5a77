//! `neuralmind build`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::project::Project;

/// Index a project
#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Trust the records that were set aside because git tracks them, or could not vouch for them
    #[arg(long)]
    adopt: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    Project::claim(&args.path, args.adopt)?;
    Ok(ExitCode::SUCCESS)
}
