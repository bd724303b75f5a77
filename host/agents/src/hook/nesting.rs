//! Tells an agent that another has started, as with `codex exec`, from one that a person talks to.

use anyhow::Result;
use neuralmind_runtime::{Limits, Project};

use crate::agent::Agent;
use crate::list::AGENTS;

/// A terminal that an agent once opened keeps its variables, and is then used by a person.
const ACTIVE_SECONDS: f64 = 3600.0;

/// Whether `agent` runs in the shell of another one, whose session is at work in `project`.
pub fn is_run_by_another(agent: &dyn Agent, project: &Project) -> bool {
    let others = AGENTS.iter().filter(|other| other.names().id != agent.names().id);
    let mut sessions = others.filter_map(|other| other.session_running_us());
    sessions.any(|id| is_active(project, &id).unwrap_or(false))
}

fn is_active(project: &Project, session: &str) -> Result<bool> {
    let request = project.request("", None);
    let found = project.turn(&request, Limits::for_hook())?.recap_of(Some(session))?;
    Ok(found.is_some_and(|(summary, _)| request.now - summary.last_active < ACTIVE_SECONDS))
}
