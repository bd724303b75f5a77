//! How the commands that change users' files announce that, and report it.

use std::path::Path;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use neuralmind_agents::install::{Change, Edits};
use neuralmind_agents::{AGENTS, Agent};

use super::output;

/// The kind of place that a wired project is in the receipt.
pub const PROJECTS: &str = "projects";

/// What `work` would change for `owner`.
pub fn rehearse(owner: &'static str, work: impl Fn(&mut Edits) -> Result<()>) -> Result<Edits> {
    let mut edits = Edits::rehearsal()?;
    edits.owner = owner;
    work(&mut edits).map(|()| edits)
}

/// Rehearses `work`, so that a fault stops it before any file is touched, and then [`apply`]s it.
pub fn make(
    owner: &'static str,
    unchanged: &str,
    work: impl Fn(&mut Edits) -> Result<()>,
) -> Result<()> {
    rehearse(owner, &work)?;
    apply(owner, None, unchanged, work)
}

/// Does `work` for `owner`, and prints what it did, or else `unchanged`. Changes outside the folder
/// `confined_to` are left out.
pub fn apply(
    owner: &'static str,
    confined_to: Option<&Path>,
    unchanged: &str,
    work: impl FnOnce(&mut Edits) -> Result<()>,
) -> Result<()> {
    let mut edits = Edits::real(confined_to)?;
    edits.owner = owner;
    let outcome = work(&mut edits);
    let mut lines: Vec<_> = edits.changes.iter().map(Change::made).collect();
    if lines.is_empty() && outcome.is_ok() && edits.failures.is_empty() && !unchanged.is_empty() {
        lines.push(unchanged.to_owned());
    }
    // The rest would speak of what was left out.
    let journal = if confined_to.is_some() { Default::default() } else { edits.journal };
    let printed =
        lines.iter().chain(&journal.steps).try_for_each(|it| output::line(format_args!("{it}.")));
    journal.notes.iter().for_each(output::note);
    let last = edits.failures.pop();
    edits.failures.iter().for_each(|cause| _ = output::fail(cause));
    outcome.and(last.map_or(printed, Err))
}

/// Prints `lines` below `heading`, unless there are none.
pub fn list(heading: &str, lines: &[String]) -> Result<()> {
    if !lines.is_empty() {
        output::line(heading)?;
    }
    lines.iter().try_for_each(|line| output::line(format_args!("  {line}")))
}

/// An agent as a flag's value, under either of its names.
pub fn agent_names() -> PossibleValuesParser {
    let names = AGENTS.iter().map(|agent| agent.names());
    PossibleValuesParser::new(names.map(|it| PossibleValue::new(it.id).alias(it.check)))
}

/// Whether `agent` is among the values of such a flag.
pub fn is_named(agent: &dyn Agent, names: &[String]) -> bool {
    names
        .iter()
        .filter_map(|name| neuralmind_agents::named(name))
        .any(|it| it.names().id == agent.names().id)
}
