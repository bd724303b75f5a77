//! Version history of Hermes Agent's memory files and skills.
//!
//! The history belongs to a Hermes profile and keeps exact bytes, so it lives outside the
//! sandbox and knows nothing of projects. `tracked` says which files count, `scan` reads them,
//! `snapshot` records them in `history`, and `restore` writes them back.

mod cache;
mod cli;
mod entries;
mod history;
mod hook;
mod lock;
mod origin;
mod platform;
mod restore;
mod scan;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;
mod text;
mod tracked;
mod tree;

pub use cli::{Args, run};
pub use hook::last_failure;
pub use neuralmind_scan::yaml;

/// Finds the Hermes home that a plain `hermes` command would use.
pub mod home {
    pub use neuralmind_agents::hermes::profiles::{profile_name, resolve};
}
