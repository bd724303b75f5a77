//! Answers "why?": with decisions, and with the commits whose messages explain.

use anyhow::Result;
use neuralmind_runtime::wit::decisions as wit;
use neuralmind_runtime::wit::history::Explanation;
use neuralmind_runtime::{Limits, Project, clock};
use serde::Serialize;

use super::entry::source_name;
use super::{Decision, faults};
use crate::commits::explain;
use crate::stall;

/// What is known of why something is as it is.
#[derive(Debug, Serialize)]
pub struct Why {
    pub query: String,
    /// Best first.
    pub decisions: Vec<Found>,
    /// The decisions as a Markdown block; empty if there are none.
    pub context: String,
    /// Best first.
    pub commits: Vec<ExplainingCommit>,
    /// The commits as a Markdown block; empty if there are none.
    #[serde(skip)]
    pub commits_text: String,
    /// Why the answer may be incomplete.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub decision: Decision,
    pub id: String,
    /// `commit`, `imported`, `user` or `agent`.
    pub source: &'static str,
}

/// A commit whose message bears on the question, redacted. It is no decision.
#[derive(Debug, Serialize)]
pub struct ExplainingCommit {
    pub commit_sha: String,
    pub created_at: String,
    pub subject: String,
    /// The part of its body that bears most on the question.
    pub excerpt: String,
    /// Some of those that it changed.
    pub files: Vec<String>,
    pub reverted_by: Option<String>,
}

/// Up to `limit` decisions about `query`, and as many commits. This runs git.
pub fn why(project: &Project, query: &str, limit: u32) -> Result<Why> {
    let (found, context) =
        project.sandbox(Limits::COMMAND)?.decisions().find_entries(query, limit)?;
    let (own, question) = (project.clone(), query.to_owned());
    let searched = stall::unless_git_hangs(move || explain::search(&own, &question, limit));
    let (explanations, mut notes) = searched.unwrap_or_else(|cause| {
        (explain::nothing(), vec![format!("commits were not searched: {cause:#}")])
    });
    notes.extend(faults(project)?);
    let decision = |it: wit::Entry| Found {
        decision: Decision::of(it.decision),
        id: it.id,
        source: source_name(it.source),
    };
    let commit = |it: Explanation| ExplainingCommit {
        commit_sha: it.commit,
        created_at: clock::iso(it.time),
        subject: it.subject,
        excerpt: it.excerpt,
        files: it.files,
        reverted_by: it.reverted_by,
    };
    Ok(Why {
        query: query.to_owned(),
        decisions: found.into_iter().map(decision).collect(),
        context,
        commits: explanations.commits.into_iter().map(commit).collect(),
        commits_text: explanations.text,
        notes,
    })
}
