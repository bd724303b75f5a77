//! The WIT package of the neuralmind component, for build scripts and tools.

/// The folder that holds the `.wit` files, on the machine that compiled this crate.
pub const DIR: &str = env!("CARGO_MANIFEST_DIR");

/// The name and text of each `.wit` file.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
