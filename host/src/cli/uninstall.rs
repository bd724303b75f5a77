//! `neuralmind uninstall`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use neuralmind_agents::clients::{EDITORS, Editor};
use neuralmind_agents::fleet::{Installation, mirror};
use neuralmind_agents::install::server::Server;
use neuralmind_agents::install::{Change, Edits, NAME};
use neuralmind_agents::{AGENTS, Agent};
use neuralmind_memory::purge;

use super::changes::{self, PROJECTS};
use super::{ask, build, output};

/// Remove all that this program added to your agents
///
/// That is every hook, plugin, skill, server entry and copy, in your own settings and in each project
/// that `init` has set up. It lists them and asks first, and says what data remains.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind uninstall
  neuralmind uninstall --agent codex --yes
  neuralmind uninstall --purge")]
pub struct Args {
    /// Only from this agent; repeat it for several
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = changes::agent_names())]
    agent: Vec<String>,
    /// Delete the data too: each project's index, sessions, lessons and decisions, and rewind's history
    #[arg(long, conflicts_with = "agent")]
    purge: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Say what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

/// The removal of all that one owner has.
type Job<'a> = (&'static str, Box<dyn Fn(&mut Edits) -> Result<()> + 'a>);

pub fn run(args: Args) -> Result<ExitCode> {
    let receipt = Edits::rehearsal()?;
    let here = build::implied_root().ok();
    let listed = receipt.places(PROJECTS).into_iter().chain(here.clone());
    let (projects, gone): (Vec<_>, Vec<_>) =
        BTreeSet::from_iter(listed).into_iter().partition(|root| root.is_dir());
    for root in gone {
        output::note(format_args!(
            "{} is gone; if you have moved it, run this there too",
            root.display()
        ));
    }
    let is_partial = !args.agent.is_empty();
    let agents =
        AGENTS.iter().filter(|agent| !is_partial || changes::is_named(**agent, &args.agent));
    let mut jobs: Vec<_> = agents.map(|agent| from_agent(*agent, &projects)).collect();
    if !is_partial {
        jobs.extend(EDITORS.iter().map(|editor| from_editor(editor, &projects)));
        jobs.push(("fleet", Box::new(from_fleet)));
    }
    let in_projects = projects.iter().flat_map(|root| purge::folders(root));
    let data: BTreeSet<_> =
        in_projects.chain(AGENTS.iter().flat_map(|it| it.data(&receipt))).collect();

    let plans = jobs.iter().map(|(owner, work)| changes::rehearse(owner, work));
    let plans: Vec<_> = plans.collect::<Result<_>>()?;
    let mut foreseen = plans.iter().flat_map(|plan| &plan.failures);
    let mut lines: Vec<_> = plans.iter().flat_map(|it| &it.changes).map(Change::planned).collect();
    let deleted = data.iter().filter(|_| args.purge);
    lines.extend(
        deleted
            .map(|folder| format!("Delete {} and all that is in it, for good", folder.display())),
    );
    if args.dry_run || !args.yes && !lines.is_empty() {
        changes::list("To do:", &lines)?;
        if args.dry_run {
            output::line("Nothing was changed.")?;
            plans.iter().flat_map(|plan| &plan.journal.notes).for_each(output::note);
            return Ok(foreseen.fold(ExitCode::SUCCESS, |_, cause| output::fail(cause)));
        }
        ensure!(
            ask::is_possible(),
            "nothing was changed, as there is no terminal to ask on; add --yes"
        );
        ensure!(ask::confirm("Go ahead?", false)?, "nothing was changed");
    } else if lines.is_empty() && foreseen.next().is_none() {
        output::line("There was nothing to remove.")?;
    }

    // One broken file need not keep the others wired.
    let outcomes = jobs.iter().map(|(owner, work)| changes::apply(owner, None, "", work));
    let mut failures: Vec<_> = outcomes.filter_map(Result::err).collect();
    if !is_partial {
        if args.purge {
            failures.extend(data.iter().filter_map(|folder| delete(folder).err()));
        }
        forget_projects(here.as_deref(), failures.is_empty())?;
        tell_what_remains(&data, &projects)?;
    }
    Ok(failures.iter().fold(ExitCode::SUCCESS, |_, cause| output::fail(cause)))
}

fn from_agent<'a>(agent: &'static dyn Agent, projects: &'a [PathBuf]) -> Job<'a> {
    let work = move |edits: &mut Edits| {
        edits.take_out_listed();
        edits.attempt(|edits| agent.uninstall(projects, edits));
        note_servers_left(|root| agent.server(root), projects, edits);
        Ok(())
    };
    (agent.names().id, Box::new(work))
}

fn from_editor<'a>(editor: &'static Editor, projects: &'a [PathBuf]) -> Job<'a> {
    let work = move |edits: &mut Edits| {
        edits.take_out_listed();
        note_servers_left(editor.server, projects, edits);
        Ok(())
    };
    (editor.id, Box::new(work))
}

fn from_fleet(edits: &mut Edits) -> Result<()> {
    edits.attempt(Installation::uninstall_all);
    Ok(())
}

fn note_servers_left(
    server: impl Fn(&Path) -> Result<Server>,
    projects: &[PathBuf],
    edits: &mut Edits,
) {
    let roots =
        projects.iter().map(PathBuf::as_path).chain(projects.is_empty().then_some(Path::new(".")));
    roots.flat_map(server).for_each(|server| server.note_if_left(edits));
}

fn delete(folder: &Path) -> Result<()> {
    purge::delete(folder)?;
    output::line(format_args!("Deleted {}.", folder.display()))
}

/// Another project stays in the receipt while it has data, so that a later `--purge` finds it.
fn forget_projects(here: Option<&Path>, is_unwired: bool) -> Result<()> {
    let mut edits = Edits::real(None)?;
    for root in edits.places(PROJECTS).into_iter().filter(|_| is_unwired) {
        if Some(&*root) == here || purge::folders(&root).is_empty() {
            edits.list_place(PROJECTS, &root, false);
        }
    }
    Ok(())
}

fn tell_what_remains(data: &BTreeSet<PathBuf>, projects: &[PathBuf]) -> Result<()> {
    let shown = |paths: &mut dyn Iterator<Item = PathBuf>| -> Vec<_> {
        paths.filter(|path| path.exists()).map(|path| path.display().to_string()).collect()
    };
    let heading = format!("This data remains, and `{NAME} uninstall --purge` here deletes it:");
    changes::list(&heading, &shown(&mut data.iter().cloned()))?;
    let shared = projects.iter().flat_map(|root| purge::SHARED.map(|name| root.join(name)));
    let heading = "These may be shared with others, so they are yours to delete:";
    changes::list(heading, &shown(&mut shared.chain(mirror::transcripts())))?;
    output::line(
        "That covers this project and those that `init` has listed; for any other, run this there.",
    )
}
