//! The agent's last shell command and its output, in the Python NeuralMind's `last_output.json`.

use neuralmind_common::UNKNOWN_EXIT_CODE;
use serde::{Deserialize, Serialize};

use super::audience::Viewer;
use crate::error::{Error, Result};
use crate::redact::{Redacted, redact};
use crate::store::{Durability, Store};
use crate::wit::recap::{LastRun, ShellRun};
use crate::wit::types::{Features, Request, Timestamp};

const FILE: &str = "last_output.json";

/// A command can hold a whole file, in a here-document.
const MAX_COMMAND_CHARS: usize = 2000;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Stored {
    ts: Timestamp,
    command: Redacted<'static>,
    exit_code: Option<i32>,
    stdout: Redacted<'static>,
    stderr: Redacted<'static>,
    redacted: Vec<String>,
}

/// Replaces the stored run. Of output over `max_bytes`, the middle is left out.
pub fn record(store: &dyn Store, request: &Request, run: &ShellRun, max_bytes: u32) -> Result<()> {
    // Any session can read the run back, so only the desk and those who share with it leave one.
    let may_record =
        request.settings.features.contains(Features::LEARN) && Viewer::of(request).may_see(None);
    if !may_record || max_bytes == 0 {
        return Ok(());
    }
    let [command, stdout, stderr] =
        [&run.command, &run.stdout, &run.stderr].map(|text| redact(text));
    let room = max_bytes as usize;
    let stderr_room = stderr.len().min(room - stdout.len().min(room / 2));
    let stored = Stored {
        ts: request.now,
        command: command.keep_start(MAX_COMMAND_CHARS),
        exit_code: Some(run.exit_code).filter(|code| *code != UNKNOWN_EXIT_CODE),
        stdout: stdout.keep_ends(room - stderr_room),
        stderr: stderr.keep_ends(stderr_room),
        redacted: kinds(&[command, stdout, stderr]),
    };
    let json = serde_json::to_vec(&stored).map_err(|why| Error::InvalidInput(why.to_string()))?;
    store.replace(FILE, &json, Durability::Unsynced)
}

/// The stored run, redacted by today's rules.
pub fn last(store: &dyn Store) -> Result<Option<LastRun>> {
    let bytes = store.read(FILE)?.unwrap_or_default();
    let Ok(stored) = serde_json::from_slice::<Stored>(&bytes) else { return Ok(None) };
    let Stored { ts, command, exit_code, stdout, stderr, .. } = stored;
    let parts = [command, stdout, stderr];
    let redacted = kinds(&parts);
    let [command, stdout, stderr] = parts.map(String::from);
    let run =
        ShellRun { command, exit_code: exit_code.unwrap_or(UNKNOWN_EXIT_CODE), stdout, stderr };
    Ok(Some(LastRun { time: ts, run, redacted }))
}

fn kinds(parts: &[Redacted]) -> Vec<String> {
    let mut kinds: Vec<_> = parts.iter().flat_map(Redacted::kinds).map(String::from).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}
