//! Turns the Hermes plugin's events into versions.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_runtime::atomic::{self, Owner};
use serde::Deserialize;

use crate::history::History;
use crate::origin::{Origin, Session, ToolCall};
use crate::settings::{self, Settings};
use crate::snapshot;
use crate::tracked::Rules;

const FAILURE_FILE: &str = "neuralmind-failure.txt";

/// One JSON object on standard input. Baselines carry no session: what they find was changed
/// between turns, by someone else.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    SessionStart,
    TurnStart,
    ToolCall {
        call: ToolCall,
        #[serde(default)]
        files: Vec<PathBuf>,
        session: Option<Session>,
    },
    TurnEnd {
        session: Option<Session>,
    },
}

/// Why the latest automatic snapshot in this Hermes home failed, if it did.
pub fn last_failure(home: &Path) -> Option<String> {
    fs::read_to_string(History::at(home).data_directory().join(FAILURE_FILE)).ok()
}

/// Handles the event on `input`, and keeps a failure for [`last_failure`].
pub fn handle(history: &History, input: &mut dyn Read) -> Result<()> {
    // One Hermes process can serve several profiles with the plugin that only one of them installed.
    if !settings::opted_in(history.home()) {
        return Ok(());
    }
    let outcome = record(history, input);
    let note = history.data_directory().join(FAILURE_FILE);
    // The caller reports the failure too, so a note that cannot be written loses nothing.
    let _ = match &outcome {
        Ok(false) => Ok(()),
        Ok(true) => fs::remove_file(note),
        Err(error) => history
            .create_data_directory()
            .and_then(|()| atomic::replace(&note, format!("{error:#}"), Owner::Us)),
    };
    outcome.map(drop)
}

/// Returns whether the event called for a snapshot.
fn record(history: &History, input: &mut dyn Read) -> Result<bool> {
    let event = serde_json::from_reader(input)
        .context("the plugin's event is not understood; run `neuralmind install-hermes-plugin --rewind` again")?;
    let settings = Settings::load(history.home())?;
    if !settings.enabled || settings.other_plugin_records {
        return Ok(false);
    }
    let origin = match event {
        Event::SessionStart => Origin::new("session start"),
        Event::TurnStart => Origin::new("turn start"),
        Event::TurnEnd { session } => {
            Origin { sessions: Vec::from_iter(session), ..Origin::new("turn end") }
        }
        Event::ToolCall { call, files, session } => {
            let always = matches!(call.tool.as_str(), "memory" | "skill_manage");
            let tracked = |file: &PathBuf| is_tracked(file, history.home(), settings.rules);
            if !always && !files.iter().any(tracked) {
                return Ok(false);
            }
            Origin {
                calls: vec![call.describe()],
                sessions: Vec::from_iter(session),
                ..Origin::new(&format!("after {}", call.tool))
            }
        }
    };
    snapshot::take(&history.lock()?, settings.rules, &origin)?;
    Ok(true)
}

/// Hermes reports resolved paths, while the home may be reached through a link.
fn is_tracked(file: &Path, home: &Path, rules: Rules) -> bool {
    let inside = file
        .strip_prefix(home)
        .ok()
        .or_else(|| file.strip_prefix(dunce::canonicalize(home).ok()?).ok());
    inside
        .and_then(Path::to_str)
        .is_some_and(|path| rules.tracks(&path.replace(std::path::MAIN_SEPARATOR, "/")))
}
