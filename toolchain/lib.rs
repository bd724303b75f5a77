//! A build that lacks the component's target fails in this crate's build script, in its first minute.
//!
//! Cargo starts with the work that the most other work waits for. So this crate depends on nothing,
//! and each of our build scripts depends on it, whether or not it uses it. In the script that compiles
//! the component, the same check would come minutes later.

/// What the component is compiled for.
pub const GUEST_TARGET: &str = env!("GUEST_TARGET");

/// This crate's folder, on the machine that compiled it.
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");
