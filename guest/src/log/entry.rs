//! A session's log, `log/<id>.v1`: a journal of the blocks that it got and the files that it touched.

use bstr::ByteVec;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::recap::{self, Asker};
use crate::redact::redact;
use crate::store::Store;
use crate::wit::types::Timestamp;
use crate::{journal, path};

pub const FOLDER: &str = "log";
pub const EXTENSION: &str = ".v1";
/// The most that is read of one log: over five thousand turns.
const MAX_BYTES: usize = 4 << 20;
/// Holds the files of most turns. Beyond it, one may be logged twice, which changes no figure.
const TURN_BYTES: usize = 4096;

/// The event at which a block was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occasion {
    Recap,
    Compaction,
    /// It begins a turn, and is logged even if nothing was given.
    Prompt,
    /// A read or an edit.
    File,
    /// A subagent's.
    Task,
}

impl Occasion {
    const ALL: [Self; 5] = [Self::Recap, Self::Compaction, Self::Prompt, Self::File, Self::Task];

    pub fn name(self) -> &'static str {
        match self {
            Self::Recap => "recap",
            Self::Compaction => "compaction",
            Self::Prompt => "prompt",
            Self::File => "file",
            Self::Task => "task",
        }
    }
}

/// What one event added to the context.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Given {
    pub chars: u32,
    /// The code of the reason why a prompt got no file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silence: Option<String>,
    /// The file that was read or about to be edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// In the order of the block.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Named>,
    /// Their ids.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// Their [keys](super::lesson_key).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lessons: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub struct Named {
    pub path: String,
    pub kind: String,
    pub was_open: bool,
}

impl Named {
    pub fn new(path: &str, kind: &str, was_open: bool) -> Self {
        Self { path: redact(path).into(), kind: kind.to_owned(), was_open }
    }
}

/// How a file stood when it was touched.
#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    Open,
    Unopened,
    /// It is being created, as far as the index can tell.
    Missing,
}

impl Before {
    const ALL: [Self; 3] = [Self::Open, Self::Unopened, Self::Missing];

    fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Unopened => "unopened",
            Self::Missing => "missing",
        }
    }
}

pub struct Touch {
    pub path: String,
    pub before: Before,
    pub is_edit: bool,
}

pub enum Entry {
    Block { occasion: Occasion, sender: Option<String>, given: Given },
    Touch(Touch),
}

/// A log that is being written.
pub struct Log<'a> {
    asker: Asker<'a>,
    name: String,
}

impl<'a> Log<'a> {
    /// That of the session called `id`, if anything is recorded for it.
    pub fn of(asker: Asker<'a>, id: &str) -> Option<Self> {
        let stem = recap::record_id(id).filter(|_| asker.is_recording())?;
        Some(Self { asker, name: name_of(&stem) })
    }

    pub fn block(&self, occasion: Occasion, given: &Given) -> Result<()> {
        let sender = recap::author(&self.asker.request.session).unwrap_or_default();
        let given = serde_json::to_string(given).expect("plain fields always serialise");
        self.add(occasion.name(), &sender, &given)
    }

    /// Logs a read or an edit, unless the turn has one already that says as much.
    pub fn touch(&self, path: &str, before: Before, is_edit: bool) -> Result<()> {
        let (kind, path) = (if is_edit { "edit" } else { "read" }, redact(path));
        let is_news = before != Before::Open || !self.turn_has(kind, &path)?;
        if is_news { self.add(kind, before.name(), &path) } else { Ok(()) }
    }

    fn turn_has(&self, kind: &str, path: &str) -> Result<bool> {
        let tail = self.asker.store.tail(&self.name, TURN_BYTES)?.into_string_lossy();
        Ok(journal::records(&tail).fold(false, |has, fields| match fields[..] {
            ["prompt", ..] => false,
            [logged, _, _, file] => has || file == path && (logged == kind || logged == "edit"),
            _ => has,
        }))
    }

    fn add(&self, kind: &str, detail: &str, subject: &str) -> Result<()> {
        let record = journal::record(&[kind, &self.asker.request.now.to_string(), detail, subject]);
        self.asker.store.append(&self.name, record.as_bytes())
    }
}

pub fn name_of(id: &str) -> String {
    format!("{FOLDER}/{id}{EXTENSION}")
}

/// The entries of the log `id` that can be read, each with its time.
pub fn read(store: &dyn Store, id: &str) -> Result<Vec<(Timestamp, Entry)>> {
    let bytes = store.tail(&name_of(id), MAX_BYTES)?;
    Ok(journal::records(&bytes.into_string_lossy()).filter_map(parse).collect())
}

fn parse(fields: Vec<&str>) -> Option<(Timestamp, Entry)> {
    let [kind, time, detail, subject] = fields[..] else { return None };
    let time = time.parse().ok().filter(|time: &f64| time.is_finite())?;
    let entry = match kind {
        "read" | "edit" if path::is_valid(subject) => Entry::Touch(Touch {
            path: subject.to_owned(),
            before: Before::ALL.into_iter().find(|it| it.name() == detail)?,
            is_edit: kind == "edit",
        }),
        _ => Entry::Block {
            occasion: Occasion::ALL.into_iter().find(|it| it.name() == kind)?,
            sender: (!detail.is_empty()).then(|| detail.to_owned()),
            given: serde_json::from_str(subject).ok()?,
        },
    };
    Some((time, entry))
}
