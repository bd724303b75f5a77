//! A session's record, `recaps/<stem>.jsonl`: one JSON object a line, only ever appended to.
//!
//! The format is the Python NeuralMind's, with more keys and kinds. A line's `kind` is its
//! version: readers skip kinds and keys that they do not know, so a change takes a new one.

use serde::{Deserialize, Serialize};

use super::{Asker, audience, condense};
use crate::error::{Error, Result};
use crate::hash::sha256;
use crate::path;
use crate::redact::Redacted;
use crate::store::{FileInfo, Store};
use crate::time::DAY;
use crate::wit::types::Timestamp;

pub const FOLDER: &str = "recaps";
pub const EXTENSION: &str = ".jsonl";

/// Opens every line. Its quotes would be escaped inside a string, so it is found nowhere else.
const LINE_START: &str = "{\"kind\":";

/// The most that is read from each end of a record: some ten thousand lines.
const MAX_END_BYTES: u64 = 2 << 20;

/// Holds the longest line.
const TAIL_BYTES: usize = 2048;

/// Ends the name of a record that is on its way out.
pub const PRUNED: &str = ".pruned";

#[derive(Clone, PartialEq)]
pub struct Record {
    /// From the store's root.
    pub name: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    Prompt {
        text: Redacted<'static>,
        #[serde(skip_serializing_if = "Option::is_none")]
        agent: Option<Redacted<'static>>,
    },
    Edit {
        path: Redacted<'static>,
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Option<&'static str>,
    },
    Commit {
        id: Redacted<'static>,
        text: Redacted<'static>,
    },
    /// A commit was amended, or reset away along with those after `back_to`.
    Undo {
        id: Redacted<'static>,
        #[serde(skip_serializing_if = "Option::is_none")]
        back_to: Option<Redacted<'static>>,
    },
    /// The agent's last words in a turn.
    Reply {
        text: Redacted<'static>,
    },
}

impl Event {
    pub fn shell_edit(path: &str) -> Self {
        Self::Edit { path: condense::path(path), by: Some("shell") }
    }
}

/// When and where an event happened, and in whose turn.
#[derive(Deserialize, Serialize)]
pub struct Origin {
    pub ts: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<Redacted<'static>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worktree: Option<Redacted<'static>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sender: Option<String>,
}

impl Origin {
    pub fn of(Asker { store, request, .. }: &Asker) -> Self {
        Self {
            ts: request.now,
            branch: request.session.branch.as_deref().map(condense::name),
            worktree: store.worktree().map(condense::name),
            sender: audience::author(&request.session),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain fields always serialise")
    }
}

#[derive(Serialize)]
struct NewLine<'a> {
    #[serde(flatten)]
    event: Event,
    #[serde(flatten)]
    origin: &'a Origin,
}

/// A line as it was found. Anything may have written it, so its text is not yet fit to show.
#[derive(Deserialize, PartialEq)]
pub struct Line {
    pub kind: String,
    pub text: Option<String>,
    pub path: Option<String>,
    pub ts: Option<Timestamp>,
    pub branch: Option<String>,
    pub sender: Option<String>,
    pub worktree: Option<String>,
    pub agent: Option<String>,
    pub by: Option<String>,
    pub id: Option<String>,
    pub back_to: Option<String>,
}

impl Record {
    /// The record of the session called `id`; an empty id has none.
    pub fn of(id: &str) -> Option<Self> {
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let stem = match id.len() {
            0 => return None,
            ..=128 if is_plain => id.to_owned(),
            _ => format!("s-{}", short_hash(id)),
        };
        Some(Self { name: format!("{FOLDER}/{stem}{EXTENSION}") })
    }

    /// Its name without folder and ending, which for most sessions is their own id.
    pub fn id(&self) -> &str {
        let name = path::file_name(&self.name).trim_end_matches(PRUNED);
        name.strip_suffix(EXTENSION).unwrap_or(name)
    }

    /// The records among the `files` of their folder, each with its modification time, or 0 if that
    /// cannot be right.
    pub fn among(files: &[FileInfo], now: Timestamp) -> Vec<(Self, Timestamp)> {
        let record = |FileInfo { name, modified, .. }: &FileInfo| {
            (Self { name: format!("{FOLDER}/{name}") }, plausible(*modified, now).unwrap_or(0.0))
        };
        files.iter().filter(|file| file.name.ends_with(EXTENSION)).map(record).collect()
    }

    pub fn add(&self, store: &dyn Store, origin: &Origin, event: Event) -> Result<()> {
        let line = NewLine { event, origin };
        let line = serde_json::to_vec(&line).map_err(|why| Error::InvalidInput(why.to_string()))?;
        let least_size = self.append(store, &line)?;
        // Pruning may have taken the file away between its opening and the write.
        if store.stat(&self.name)?.is_none_or(|file| file.size < least_size) {
            self.append(store, &line)?;
        }
        Ok(())
    }

    /// Adds a line in one write, apart from a torn one before it. Gives the least size afterwards.
    pub fn append(&self, store: &dyn Store, line: &[u8]) -> Result<u64> {
        let (size, is_torn) = match store.open(&self.name)? {
            Some(file) if file.size() > 0 => {
                (file.size(), file.read_at(file.size() - 1, 1)? != b"\n")
            }
            _ => (0, false),
        };
        let bytes = [if is_torn { &b"\n"[..] } else { b"" }, line, b"\n"].concat();
        store.append(&self.name, &bytes)?;
        Ok(size + bytes.len() as u64)
    }

    /// Its readable lines; of a huge record, those at both ends.
    pub fn lines(&self, store: &dyn Store) -> Result<Vec<Line>> {
        let Some(file) = store.open(&self.name)? else { return Ok(Vec::new()) };
        if file.size() <= 2 * MAX_END_BYTES {
            return Ok(parse(&file.read_all()?));
        }
        let mut lines = parse(&file.read_at(0, MAX_END_BYTES as usize)?);
        lines.extend(parse(&file.read_at(file.size() - MAX_END_BYTES, MAX_END_BYTES as usize)?));
        Ok(lines)
    }

    /// The time of its last line that has one, which spares reading it whole.
    pub fn last_time(&self, store: &dyn Store, now: Timestamp) -> Result<Option<Timestamp>> {
        let tail = store.tail(&self.name, TAIL_BYTES)?;
        let mut lines = tail.rsplit(|&byte| byte == b'\n').flat_map(parse);
        Ok(lines.find_map(|line| plausible(line.ts?, now)))
    }
}

/// `time`, unless no clock's drift explains it. A time far ahead would stay the newest for ever.
pub fn plausible(time: Timestamp, now: Timestamp) -> Option<Timestamp> {
    (0.0..now + DAY).contains(&time).then_some(time)
}

/// The first 32 hexadecimal digits of the SHA-256 of `text`.
pub fn short_hash(text: &str) -> String {
    sha256(text)[..32].to_owned()
}

fn parse(bytes: &[u8]) -> Vec<Line> {
    let read = |line: &str| {
        // A writer that did not see a torn line has put its own straight after it.
        let salvage = || serde_json::from_str(&line[line.rfind(LINE_START)?..]).ok();
        serde_json::from_str(line).ok().or_else(salvage)
    };
    String::from_utf8_lossy(bytes).lines().filter_map(read).collect()
}
