//! Reading a project: which files are indexed, their text, and their structure.

mod decode;
mod outline;
mod read;
mod rules;
mod walk;

pub use outline::Parser;
pub use read::{MAX_FILE_BYTES, SkipReason, Text, read};
pub use walk::{Entry, is_ignored, stat, walk};
