//! A decision as one checkout has it: tied to its present files, with its present status.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::mentions::Mention;
use super::records::StatusChange;
use super::subject::Subject;
use crate::text::Term;
use crate::wit::decisions::{Source, Status};
use crate::wit::types::Timestamp;

/// Earlier catalogues are read as this too, so a new field goes in [`Standing`].
#[derive(Clone, Deserialize, Serialize)]
pub struct FiledDecision {
    pub rationale: String,
    pub subjects: Vec<Subject>,
    /// The present files and folders that it bears on.
    pub files: Vec<String>,
    pub commit: String,
    pub time: Timestamp,
    pub is_doubted: bool,
    /// Whether it names no subject, and every file that its commit changed is gone.
    pub is_orphaned: bool,
    /// If it has no `files`, those that its commit changed, indexed or not. It has a row of its own.
    #[serde(skip)]
    pub origin: Vec<String>,
    #[serde(skip)]
    pub standing: Standing,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Standing {
    pub id: String,
    #[serde(with = "SourceName")]
    pub source: Source,
    /// Its place among the decisions that were made at the same time.
    pub place: u32,
    pub is_retired: bool,
    /// What was already gone when someone last vouched for it.
    pub excused: Vec<String>,
    /// Whether its symbols may be in code that is not indexed.
    pub may_miss_symbols: bool,
    /// The terms of its details, and of a reason that is too long to show whole.
    pub more_words: Vec<Term>,
    pub mentions: Vec<Mention>,
    /// Its symbols that this checkout is not known to have had. Another one may.
    pub absent: Vec<String>,
}

impl Standing {
    /// Whether it is shared by all checkouts, and so may be about code that this one never had.
    pub fn is_recorded(&self) -> bool {
        matches!(self.source, Source::User | Source::Agent)
    }
}

impl Default for Standing {
    fn default() -> Self {
        Self {
            id: String::new(),
            source: Source::Commit,
            place: 0,
            is_retired: false,
            excused: Vec::new(),
            may_miss_symbols: false,
            more_words: Vec::new(),
            mentions: Vec::new(),
            absent: Vec::new(),
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Source")]
enum SourceName {
    Commit,
    Imported,
    User,
    Agent,
}

impl FiledDecision {
    pub fn set_status(&mut self, status: Status) {
        self.is_doubted = status == Status::Stale;
        self.standing.is_retired = status == Status::Invalidated;
    }

    pub fn apply(&mut self, change: &StatusChange) {
        self.set_status(change.status);
        if change.status == Status::Active {
            self.standing.excused.clone_from(&change.seen.gone);
        }
    }

    /// Newest first.
    pub fn by_age(&self, other: &Self) -> Ordering {
        other.time.total_cmp(&self.time).then(self.standing.place.cmp(&other.standing.place))
    }
}
