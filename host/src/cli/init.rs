//! `neuralmind init`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::build;
use super::install::narrate;
use super::output::{self, STRONG};
use crate::install::claude::{self, Scope};
use crate::install::hermes::{self, Home};
use crate::install::{Journal, shell_word};
use crate::preview;
use crate::project::existing_dir;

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

/// Wires one agent, and gives the command that undoes it; none if the agent is not here.
type Wire = fn(&Path, &mut Journal) -> Result<Option<String>>;

const AGENTS: [(&str, Wire); 2] = [("Claude Code", wire_claude), ("Hermes", wire_hermes)];

pub fn run(args: Args) -> Result<ExitCode> {
    let root = args.path.as_deref().map_or_else(build::implied_root, existing_dir)?;
    heading(&root.display().to_string())?;
    let (project, report) = build::claim_and_build(&root, false, Default::default())?;
    output::line(build::describe(&report))?;
    output::line(format_args!("To undo: delete {}", project.state_dir().display()))?;

    let mut code = ExitCode::SUCCESS;
    for (agent, wire) in AGENTS {
        heading(&format!("\n{agent}"))?;
        match narrate(|journal| wire(project.root(), journal)) {
            Ok(Some(undo)) => output::line(format_args!("To undo: {undo}"))?,
            Ok(None) => output::line("Not found; run `neuralmind init` again once it is set up.")?,
            // One agent's broken settings need not keep the other unwired.
            Err(cause) => code = output::fail(&cause),
        }
    }
    // The settings that were just written are among the project's files.
    crate::build::run(&project, &Default::default())?;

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

fn wire_claude(root: &Path, journal: &mut Journal) -> Result<Option<String>> {
    if !claude::is_present(root) {
        return Ok(None);
    }
    let wired = Scope::ALL.into_iter().find(|scope| scope.runs_this_binary(root));
    if wired.is_none() && claude::has_plugin(root) && Scope::usual() == Scope::Shared {
        journal.steps.push("The plugin already provides the hooks".into());
        return Ok(Some("claude plugin uninstall neuralmind".into()));
    }
    let scope = wired.unwrap_or_else(Scope::usual);
    claude::install(root, scope, journal)?;
    let place = if scope == Scope::Global { "--global".into() } else { shell_word(root) };
    Ok(Some(format!("neuralmind install-hooks {place} --uninstall")))
}

fn wire_hermes(_: &Path, journal: &mut Journal) -> Result<Option<String>> {
    let home = Home::resolve(None)?;
    if !home.is_set_up() {
        return Ok(None);
    }
    hermes::install(&home, &hermes::Options::default(), journal)?;
    Ok(Some("neuralmind install-hermes-plugin --uninstall".into()))
}
