//! Reads a project: which files are indexed, their text, and their structure. It starts no guest.

#![warn(missing_docs)]

mod data_uris;
mod decode;
mod exclusions;
mod language_map;
mod nesting;
mod notebook;
mod notices;
mod outline;
mod read;
mod rule_file;
mod rules;
mod unparsed;
mod walk;
pub mod yaml;

pub use exclusions::{exclusions, ignore_rules};
pub use language_map::LanguageMap;
pub use nesting::unlike_a_project;
pub use notices::{Notice, build_command};
pub use outline::Parser;
pub use read::{MAX_FILE_BYTES, MAX_NOTEBOOK_BYTES, Reader, SkipReason, Text, read, read_path};
pub use rules::{ignores_case, last_notices, trust_config};
pub use unparsed::unparsed_source;
pub use walk::{Stat, Survey, is_ignored, stat, walk};
