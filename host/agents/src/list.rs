//! The one list of agents.

use serde_json::Value;

use crate::agent::Agent;
use crate::{claude, hermes};

/// Every agent, in the order in which `init` wires them and `doctor` checks them.
pub static AGENTS: &[&dyn Agent] = &[&claude::Claude, &hermes::Hermes];

/// Whether this process was started from an agent's shell, and not by a person.
pub fn an_agent_runs_us() -> bool {
    AGENTS.iter().any(|agent| agent.is_running_us())
}

/// The agent that sent a hook's `payload`. Any other caller is taken to speak the first one's protocol.
pub fn sender_of(payload: &Value) -> &'static dyn Agent {
    AGENTS.iter().copied().find(|agent| agent.has_sent(payload)).unwrap_or(AGENTS[0])
}
