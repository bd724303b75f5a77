//! What differs between operating systems. The sibling files have the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod current;

pub use current::*;

/// Metadata that a write changes. Times are seconds and nanoseconds since 1970.
#[derive(Hash)]
pub struct Stamp {
    pub size: u64,
    pub identity: u64,
    pub modified: (i64, i64),
    pub changed: (i64, i64),
}
