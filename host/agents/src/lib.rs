//! The agents: their hook protocols, their sessions, and wiring them to this binary.
//!
//! All that differs between them is behind [`Agent`], with a folder for each and a line in [`AGENTS`].
//! A fleet has a folder but is no agent: it calls shims of its own, and `init` does not wire it.

mod agent;
pub mod claude;
pub mod clients;
mod codex;
pub mod distiller;
pub mod finding;
pub mod fleet;
mod gemini;
pub mod hermes;
pub mod hook;
pub mod install;
mod list;
mod opencode;
pub mod protocol;
pub mod restrict;
mod rule_files;
pub mod session;

pub use agent::{Agent, Names, OneShot};
pub use list::{AGENTS, an_agent_runs_us, named};
