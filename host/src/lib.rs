//! The neuralmind host: it gathers a project's files and an agent's events, and hands them to the
//! sandboxed component, which decides what to store and what to say.

pub mod build;
#[doc(hidden)]
pub mod cli;
mod clock;
mod doctor;
mod fleet;
mod git;
mod history;
mod hook;
mod install;
pub mod learning;
mod lessons;
mod migrate;
mod platform;
mod preview;
pub mod project;
pub mod recall;
pub mod sandbox;
pub mod scan;
pub mod session;
pub mod settings;
pub mod team;
pub mod wit;
