//! `neuralmind init`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use neuralmind_agents::install::{Edits, Receipt};
use neuralmind_agents::{AGENTS, Agent};
use neuralmind_runtime::Project;
use neuralmind_runtime::paths::existing_dir;

use super::output::{self, STRONG};
use super::{ask, build, changes};
use crate::preview;

/// Index a project, and connect the agents that are on this machine
///
/// Each agent gets the hooks, the MCP tools and the skill. It first lists what it will change outside
/// the project and, on a terminal, asks. It can be run again, and `neuralmind uninstall` undoes it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind init
  neuralmind init ~/shop --agent codex
  neuralmind init --dry-run")]
pub struct Args {
    /// The project's folder [default: the built project or the repository that you are in]
    path: Option<PathBuf>,
    /// Connect only this agent, found or not; repeat it for several
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = changes::agent_names())]
    agent: Vec<String>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let root = args.path.as_deref().map_or_else(build::implied_root, existing_dir)?;
    let (agents, others): (Vec<&dyn Agent>, Vec<_>) =
        AGENTS.iter().partition(|agent| match args.agent.is_empty() {
            true => agent.is_present(&root),
            false => changes::is_named(**agent, &args.agent),
        });
    // One agent's broken settings need not keep another unwired.
    let rehearse =
        |agent: &&dyn Agent| changes::rehearse(agent.names().id, |it| agent.install(&root, it));
    let plans: Vec<_> = agents.iter().map(rehearse).collect();
    let [inside, outside] =
        [true, false].map(|is_inside| planned(&agents, &plans, &root, is_inside));
    let announce =
        || changes::list("Outside this project, for every project that you build:", &outside);

    heading(&root.display().to_string())?;
    if args.dry_run {
        let index = "Index its files in .neuralmind/".to_owned();
        changes::list("In this project:", &[vec![index], inside].concat())?;
        announce()?;
        plans.iter().flatten().flat_map(|plan| &plan.journal.notes).for_each(output::note);
        output::line("Nothing was changed.")?;
        let failures = plans.iter().filter_map(|plan| plan.as_ref().err());
        return Ok(failures.fold(ExitCode::SUCCESS, |_, cause| output::fail(cause)));
    }
    announce()?;
    let must_ask = !outside.is_empty() && !args.yes && ask::is_possible();
    let is_allowed = !must_ask || ask::confirm("Make these changes?", true)?;
    let confined_to = (!is_allowed).then_some(&*root);
    if !outside.is_empty() {
        output::line("")?;
    }

    let (project, mut report) = build::claim_and_build(&root, false, Default::default())?;
    build::add_remarks(&project, &mut report);
    output::line(build::describe(&report))?;
    if is_allowed && !agents.is_empty() {
        list_for_uninstall(&project)?;
    }
    let mut code = ExitCode::SUCCESS;
    for (agent, plan) in agents.iter().zip(plans) {
        heading(&format!("\n{}", agent.names().title))?;
        let unchanged = if is_allowed { "It is up to date" } else { "Nothing was changed" };
        let install = |edits: &mut Edits| agent.install(&root, edits);
        let wired =
            plan.and_then(|_| changes::apply(agent.names().id, confined_to, unchanged, install));
        code = wired.map_or_else(|cause| output::fail(&cause), |()| code);
    }
    output::line("")?;
    if args.agent.is_empty() && !others.is_empty() {
        let titles: Vec<_> = others.iter().map(|agent| agent.names().title).collect();
        output::line(format_args!(
            "Not found: {}. Run this again once you have one.",
            titles.join(", ")
        ))?;
    }
    if !is_allowed {
        output::note(
            "nothing outside the project was changed; `neuralmind doctor` says what is missing, and `uninstall` finds this project only if you run it here",
        );
    }
    let without_asking = if ask::is_possible() { "" } else { " --yes" };
    output::line(format_args!("To undo: neuralmind uninstall{without_asking}"))?;

    // The settings that were just written are among the project's files.
    neuralmind_memory::build::run(&project, &Default::default())?;
    show_sample(&project)?;
    Ok(code)
}

/// A line for each change inside `root`, or for each outside it.
fn planned(
    agents: &[&dyn Agent],
    plans: &[Result<Edits>],
    root: &Path,
    is_inside: bool,
) -> Vec<String> {
    let mut lines = Vec::new();
    for (agent, plan) in agents.iter().zip(plans) {
        let changes = plan.iter().flat_map(|plan| &plan.changes);
        let here = changes.filter(|change| change.place.starts_with(root) == is_inside);
        lines.extend(here.map(|change| format!("{}: {}", agent.names().title, change.planned())));
    }
    if let Some(receipt) = Receipt::file().ok().filter(|_| !is_inside && !lines.is_empty()) {
        lines.push(format!("List these changes in {}, for `uninstall`", receipt.display()));
    }
    lines
}

fn list_for_uninstall(project: &Project) -> Result<()> {
    changes::apply("", None, "", |edits| {
        // A worktree may be gone by then, and its data is the main checkout's.
        for folder in [project.root(), project.home().root()] {
            edits.list_place(changes::PROJECTS, folder, true);
        }
        Ok(())
    })
}

fn show_sample(project: &Project) -> Result<()> {
    for question in preview::questions(project, 3)? {
        let context = preview::context(project, false, Some(&question))?;
        if !context.is_empty() {
            heading(&format!("\nAsk \"{question}\", and the agent also gets:"))?;
            return output::line(context);
        }
    }
    Ok(())
}

fn heading(text: &str) -> Result<()> {
    output::line(format_args!("{STRONG}{text}{STRONG:#}"))
}
