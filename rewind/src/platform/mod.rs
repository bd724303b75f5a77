//! What differs between operating systems. The sibling files have the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod current;

pub use current::*;
