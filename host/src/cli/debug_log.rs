//! The debug log: standard error, and a file in the project, as an agent hides a hook's output.

use std::io::{self, Write};
use std::{fs, process};

use log::{LevelFilter, Log, Metadata, Record};
use neuralmind_runtime::project::debug::first_project;
use neuralmind_runtime::settings;

const FILE: &str = "debug.log";
/// A log that outgrows this takes the place of the one before it.
const MAX_BYTES: u64 = 1 << 20;

struct DebugLog;

/// Turns the log on, if the user's setting asks for it.
pub fn start() {
    if settings::get(settings::DEBUG) && log::set_logger(&DebugLog).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

impl Log for DebugLog {
    /// Libraries would log what they carry, which may be a prompt.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("neuralmind")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let text = record.args().to_string().replace(char::is_control, " ");
        let line = format!("{:.3} [{}] {text}\n", jiff::Timestamp::now(), process::id());
        // A log that cannot be written must not fail the work that it describes.
        let _ = io::stderr().write_all(line.as_bytes());
        let Some(project) = first_project() else { return };
        if project.append_state(FILE, &line).is_ok_and(|size| size > MAX_BYTES) {
            let file = project.state_dir().join(FILE);
            let _ = fs::rename(&file, file.with_extension("old.log"));
        }
    }

    fn flush(&self) {}
}
