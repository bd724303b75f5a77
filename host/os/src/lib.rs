//! What neuralmind needs of the operating system. `unix.rs` and `windows.rs` have the same functions.

mod alarm;
mod deadline;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

pub use alarm::Alarm;
pub use deadline::{Deadline, end_overruns_with, ends_overruns};
pub use os::*;

// The one system where their size and their gain are known.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub mod huge_pages;
