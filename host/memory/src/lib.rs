//! Feeds the guest: it builds and refreshes the index, reads git's log, and gathers the files that a
//! question needs. It knows no agent, and decides nothing about what is stored or said.

pub mod background;
pub mod build;
pub mod commits;
pub mod decisions;
pub mod hook_log;
pub mod lessons;
pub mod links;
pub mod migrate;
pub mod navigate;
pub mod privacy;
pub mod purge;
pub mod reading;
pub mod recall;
pub mod refresh;
pub mod related;
pub mod safekeeping;
pub mod sessions;
pub mod shell_effects;
pub mod stall;
pub mod stats;
pub mod turn_log;
pub mod worktrees;
