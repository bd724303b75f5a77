//! What the component and its host must agree on: the languages, the settings and the form of a path.
//!
//! It is compiled into both, so it has no dependencies and touches nothing outside itself.

#![warn(missing_docs)]

pub mod figures;
pub mod languages;
pub mod path;
pub mod settings;

/// This crate's folder, for the build script that compiles it into the component.
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");
