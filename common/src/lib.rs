//! What the component and its host must agree on: languages, settings, paths and stored names.
//!
//! It is compiled into both, so it has no dependencies and touches nothing outside itself.

#![warn(missing_docs)]

pub mod figures;
pub mod languages;
pub mod path;
pub mod settings;
pub mod state;

/// A shell command's exit code when it is still running, or its end was not reported.
pub const UNKNOWN_EXIT_CODE: i32 = i32::MIN;

/// This crate's folder, for the build script that compiles it into the component.
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");
