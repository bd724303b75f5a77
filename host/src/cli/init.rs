//! `neuralmind init`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use neuralmind_agents::AGENTS;
use neuralmind_memory::safekeeping;
use neuralmind_runtime::paths::existing_dir;

use super::build;
use super::install::narrate;
use super::output::{self, STRONG};
use crate::preview;

/// Build a project, and wire the agents that are on this machine
///
/// Says what it changed and how to undo it, and shows a sample recall. It can be run again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind init
  neuralmind init ~/shop")]
pub struct Args {
    /// The project's folder [default: the built project or the repository that you are in]
    path: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let root = args.path.as_deref().map_or_else(build::implied_root, existing_dir)?;
    heading(&root.display().to_string())?;
    let (project, mut report) = build::claim_and_build(&root, false, Default::default())?;
    build::add_remarks(&project, &mut report);
    output::line(build::describe(&report))?;
    let made = [project.state_dir()].into_iter().chain(safekeeping::folder(&project));
    let made: Vec<_> = made.map(|folder| folder.display().to_string()).collect();
    output::line(format_args!("To undo: delete {}", made.join(" and ")))?;

    let mut code = ExitCode::SUCCESS;
    for agent in AGENTS {
        heading(&format!("\n{}", agent.names().title))?;
        match narrate(|journal| agent.install(project.root(), journal)) {
            Ok(Some(undo)) => output::line(format_args!("To undo: {undo}"))?,
            Ok(None) => output::line("Not found; run `neuralmind init` again once it is set up.")?,
            // One agent's broken settings need not keep the other unwired.
            Err(cause) => code = output::fail(&cause),
        }
    }
    // The settings that were just written are among the project's files.
    neuralmind_memory::build::run(&project, &Default::default())?;

    for question in preview::questions(&project, 3)? {
        let context = preview::context(&project, false, Some(&question))?;
        if !context.is_empty() {
            heading(&format!("\nAsk \"{question}\", and the agent also gets:"))?;
            output::line(context)?;
            break;
        }
    }
    Ok(code)
}

fn heading(text: &str) -> Result<()> {
    output::line(format_args!("{STRONG}{text}{STRONG:#}"))
}
