//! The one list of agents.

use serde_json::Value;

use crate::agent::Agent;
use crate::{claude, codex, gemini, hermes, opencode};

/// Every agent, in the order in which `init` wires them and `doctor` checks them.
pub static AGENTS: &[&dyn Agent] =
    &[&claude::Claude, &hermes::Hermes, &codex::Codex, &gemini::Gemini, &opencode::OpenCode];

/// Whether this process was started from an agent's shell, and not by a person.
pub fn an_agent_runs_us() -> bool {
    AGENTS.iter().any(|agent| agent.is_running_us())
}

/// The agent that has `name` as its id, or as the name of its check.
pub fn named(name: &str) -> Option<&'static dyn Agent> {
    AGENTS.iter().copied().find(|agent| [agent.names().id, agent.names().check].contains(&name))
}

/// The agent that sent a hook's `payload`, through a command that was written for the one called
/// `from`. Others run the first agent's commands too, and any caller that is not known is taken to
/// speak its protocol.
pub fn sender_of(payload: &Value, from: Option<&str>) -> &'static dyn Agent {
    let stated = from.filter(|name| *name != AGENTS[0].names().id).and_then(named);
    let found = || AGENTS.iter().copied().find(|agent| agent.has_sent(payload));
    stated.or_else(found).unwrap_or(AGENTS[0])
}
