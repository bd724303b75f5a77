//! A session's messages, one JSON line each, in the shape that reflect's drain reads.

use serde::{Deserialize, Serialize};

use super::correction;
use crate::error::Result;
use crate::redact::{Redacted, redact};
use crate::store::{Durability, Store};

pub const FOLDER: &str = "transcripts";
pub const EXTENSION: &str = ".jsonl";

/// More than a lesson needs; it bounds what a pasted log costs on disk.
const MAX_BYTES: usize = 16_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: Redacted<'static>,
}

#[derive(Serialize, Deserialize)]
struct Line<M> {
    message: M,
}

impl Message {
    /// None if `text` is blank. It is redacted before it is cut, since half a key matches no pattern.
    pub fn new(role: Role, text: &str) -> Option<Self> {
        let content = redact(text.trim()).keep_ends(MAX_BYTES);
        (!content.is_empty()).then_some(Self { role, content })
    }

    pub fn is_correction(&self) -> bool {
        self.role == Role::User && correction::is_correction(&self.content)
    }

    pub fn line(&self) -> String {
        serde_json::to_string(&Line { message: self }).expect("strings always serialise") + "\n"
    }
}

pub struct Transcript {
    /// Each with the position after it.
    pub messages: Vec<(Message, u64)>,
    /// The position after the last line, be it a message or not.
    pub end: u64,
}

pub fn file(key: &str) -> String {
    format!("{FOLDER}/{key}{EXTENSION}")
}

/// Adds a turn's lines. The user's is left out if it is there already, from the turn's start.
pub fn append(store: &dyn Store, key: &str, user: &str, assistant: &str) -> Result<()> {
    let tail = store.tail(&file(key), user.len().max(1))?;
    let mend = if tail.last().is_some_and(|last| *last != b'\n') { "\n" } else { "" };
    let user = if tail == user.as_bytes() { "" } else { user };
    store.append(&file(key), format!("{mend}{user}{assistant}").as_bytes())
}

/// Lines that cannot be read are passed over.
pub fn read(store: &dyn Store, key: &str) -> Result<Transcript> {
    let mut transcript = Transcript { messages: Vec::new(), end: 0 };
    for line in store.read(&file(key))?.unwrap_or_default().split_inclusive(|byte| *byte == b'\n') {
        transcript.end += line.len() as u64;
        if let Ok(Line { message }) = serde_json::from_slice(line) {
            transcript.messages.push((message, transcript.end));
        }
    }
    Ok(transcript)
}

/// Deletes everything before `end`, and says whether anything is left.
pub fn drop_start(store: &dyn Store, key: &str, end: u64) -> Result<bool> {
    let Some(opened) = store.open(&file(key))? else { return Ok(false) };
    let rest = opened.read_at(end, opened.size().saturating_sub(end) as usize)?;
    drop(opened);
    match rest.is_empty() {
        true => store.remove(&file(key))?,
        false => store.replace(&file(key), &rest, Durability::Synced)?,
    }
    Ok(!rest.is_empty())
}
