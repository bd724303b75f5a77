//! A decision with all that is known of it, under the Python NeuralMind's keys and some more.

use neuralmind_runtime::clock;
use neuralmind_runtime::wit::decisions::{self as wit, Source};
use serde::Serialize;

use super::status_name;

const USUAL_TYPE: &str = "ARCHITECTURE";

/// A decision, redacted.
#[derive(Debug, Serialize)]
pub struct Entry {
    pub id: String,
    /// A commit's `Decision:` line is its own title.
    pub title: String,
    pub rationale: String,
    pub commit_sha: String,
    pub files_affected: Vec<String>,
    pub decision_type: String,
    pub confidence: f64,
    /// `ACTIVE`, `STALE` or `INVALIDATED`.
    pub status: &'static str,
    /// `agent`, if one recorded it.
    pub author: Option<&'static str>,
    pub created_at: String,
    pub updated_at: String,
    pub evidence: Vec<String>,
    pub rejected_alternatives: Vec<String>,
    /// Always empty: scripts for the Python NeuralMind expect the key.
    pub dependency_constraints: [String; 0],
    pub tags: Vec<String>,
    /// `commit`, `imported`, `user` or `agent`.
    pub source: &'static str,
    pub subjects: Vec<String>,
    /// Those of its subjects that this checkout no longer has.
    pub gone: Vec<String>,
    /// Oldest first.
    pub changes: Vec<StatusChange>,
    /// For whoever has just recorded it: the files that may not be those that were meant.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct StatusChange {
    pub status: &'static str,
    pub reason: String,
    pub commit_sha: String,
    pub created_at: String,
}

impl Entry {
    pub(super) fn of(entry: wit::Entry) -> Self {
        let wit::Entry { id, source, decision, title, rationale, details, changes } = entry;
        let change = |change: &wit::Change| StatusChange {
            status: status_name(change.status),
            reason: change.reason.clone(),
            commit_sha: change.commit.clone(),
            created_at: clock::iso(change.time),
        };
        Self {
            id,
            title: if title.is_empty() { rationale.clone() } else { title },
            rationale,
            commit_sha: decision.commit,
            files_affected: decision.files,
            decision_type: if details.kind.is_empty() { USUAL_TYPE.into() } else { details.kind },
            confidence: details.confidence,
            status: status_name(decision.status),
            author: (source == Source::Agent).then_some(source_name(source)),
            created_at: clock::iso(decision.time),
            updated_at: clock::iso(changes.last().map_or(decision.time, |change| change.time)),
            evidence: details.evidence,
            rejected_alternatives: details.rejected,
            dependency_constraints: [],
            tags: details.tags,
            source: source_name(source),
            subjects: decision.subjects,
            gone: decision.gone,
            changes: changes.iter().map(change).collect(),
            notes: Vec::new(),
        }
    }
}

pub(super) fn source_name(source: Source) -> &'static str {
    match source {
        Source::Commit => "commit",
        Source::Imported => "imported",
        Source::User => "user",
        Source::Agent => "agent",
    }
}
