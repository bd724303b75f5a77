//! Looks up recorded decisions, in the shape that `--json` and the MCP server give.

use anyhow::Result;
use neuralmind_runtime::wit::decisions::Status;
use neuralmind_runtime::{Limits, Project, clock};
use serde::Serialize;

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
    let decisions = found.decisions.into_iter().map(|it| Decision {
        rationale: it.rationale,
        subjects: it.subjects,
        gone: it.gone,
        files_affected: it.files,
        commit_sha: it.commit,
        created_at: clock::iso(it.time),
        status: if it.status == Status::Active { "ACTIVE" } else { "STALE" },
    });
    Ok(Decisions { query: query.to_owned(), decisions: decisions.collect(), context: found.text })
}
