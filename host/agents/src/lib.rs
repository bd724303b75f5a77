//! The agents: their hook protocols, their sessions, and wiring them to this binary.
//!
//! All that differs between them is behind [`Agent`], with a folder for each and a line in [`AGENTS`].
//! A fleet has a folder but is no agent: it calls shims of its own, and `init` does not wire it.

mod agent;
pub mod claude;
pub mod distiller;
pub mod finding;
pub mod fleet;
pub mod hermes;
pub mod hook;
pub mod install;
mod list;
pub mod protocol;
pub mod restrict;
pub mod session;

pub use agent::{Agent, Names, OneShot};
pub use list::{AGENTS, an_agent_runs_us};
