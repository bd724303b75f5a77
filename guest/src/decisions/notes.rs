//! Decisions that were imported. They cannot be made again: they are the user's data.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::stated::redacted_together;
use crate::commits::Trailer;
use crate::error::{Error, Result};
use crate::path;
use crate::store::{Durability, Store};
use crate::text::decode;
use crate::time::finite;
use crate::wit::decisions::{self as wit, Status};
use crate::wit::types::Timestamp;

pub const FILE: &str = "decisions.json";
const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Notes {
    version: u32,
    decisions: Vec<Note>,
}

#[derive(Deserialize, Serialize)]
pub struct Note {
    pub title: String,
    pub rationale: String,
    pub files: Vec<String>,
    pub commit: String,
    pub time: Timestamp,
    #[serde(with = "StatusName")]
    pub status: Status,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Status", rename_all = "lowercase")]
pub enum StatusName {
    Active,
    Stale,
    Invalidated,
}

/// Adds `new` notes. One with the same words as a stored one leaves that as it is.
pub fn keep(store: &dyn Store, new: &[wit::Note]) -> Result<()> {
    let mut decisions = load(store)?;
    let mut known: BTreeSet<_> =
        decisions.iter().map(|kept| redacted_together(&kept.title, &kept.rationale)).collect();
    for note in new {
        let (title, rationale) = words(note);
        if known.insert((title.clone(), rationale.clone())) {
            decisions.push(Note {
                title,
                rationale,
                files: note.files.iter().filter(|file| path::is_valid(file)).cloned().collect(),
                commit: note.commit.clone(),
                time: finite(note.time),
                status: note.status,
            });
        }
    }
    let text = serde_json::to_vec_pretty(&Notes { version: VERSION, decisions });
    store.replace(FILE, &text.map_err(unusable)?, Durability::Synced)
}

/// A note's title and rationale as they are stored.
pub fn words(note: &wit::Note) -> (String, String) {
    let clean = |text| Trailer::new(text, []).rationale;
    redacted_together(&clean(&note.title), &clean(&note.rationale))
}

pub fn load(store: &dyn Store) -> Result<Vec<Note>> {
    let Some(bytes) = store.read(FILE)? else { return Ok(Vec::new()) };
    match serde_json::from_str(&decode(&bytes)).map_err(unusable)? {
        Notes { version: VERSION, decisions } => Ok(decisions),
        Notes { version, .. } => Err(unusable(format!("its version is {version}, not {VERSION}"))),
    }
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::Storage(format!("{FILE}: {cause}"))
}
