//! Records and looks up decisions, in the shapes that `--json` and the MCP server give.

mod entry;
mod files;
mod register;
mod why;

use anyhow::Result;
use neuralmind_runtime::wit::decisions::{self as wit, Status};
use neuralmind_runtime::{Limits, Project, clock};
use serde::Serialize;

pub use self::entry::{Entry, StatusChange};
pub use self::register::{
    Doubt, Draft, Scan, invalidate, list, orphaned, record, record_for_agent, restore, scan,
};
pub use self::why::{ExplainingCommit, Found, Why, why};

/// The decisions that a search found.
#[derive(Debug, Serialize)]
pub struct Decisions {
    /// What was searched for.
    pub query: String,
    /// Best first.
    pub decisions: Vec<Decision>,
    /// The same as a Markdown block; empty if there are none.
    pub context: String,
}

/// A recorded decision, redacted.
#[derive(Debug, Serialize)]
pub struct Decision {
    /// What was decided, and why.
    pub rationale: String,
    /// What it names.
    pub subjects: Vec<String>,
    /// Those of them that the project no longer has.
    pub gone: Vec<String>,
    /// The files that it bears on.
    pub files_affected: Vec<String>,
    /// Its commit; empty if it has none.
    pub commit_sha: String,
    /// When it was made, in ISO 8601.
    pub created_at: String,
    /// `ACTIVE` or `STALE`.
    pub status: &'static str,
}

/// Up to `limit` decisions about the files, symbols or words in `query`.
pub fn find(project: &Project, query: &str, limit: u32) -> Result<Decisions> {
    let found = project.sandbox(Limits::COMMAND)?.decisions().find(query, limit)?;
    let decisions = found.decisions.into_iter().map(Decision::of).collect();
    Ok(Decisions { query: query.to_owned(), decisions, context: found.text })
}

/// A sentence for each file of decisions that the last build could not use.
pub fn faults(project: &Project) -> Result<Vec<String>> {
    let faults = project.sandbox(Limits::COMMAND)?.decisions().faults()?;
    let sentence = |fault| format!("left out .neuralmind/{fault}; mend or delete that file");
    Ok(faults.iter().map(sentence).collect())
}

impl Decision {
    fn of(decision: wit::Decision) -> Self {
        Self {
            rationale: decision.rationale,
            subjects: decision.subjects,
            gone: decision.gone,
            files_affected: decision.files,
            commit_sha: decision.commit,
            created_at: clock::iso(decision.time),
            status: status_name(decision.status),
        }
    }
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Active => "ACTIVE",
        Status::Stale => "STALE",
        Status::Invalidated => "INVALIDATED",
    }
}
