//! Records, lists, retires and restores decisions. Each expects a project whose index is fresh.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_runtime::locks::{Decisions, Guard};
use neuralmind_runtime::wit::decisions::{self as wit, Change, Details, Status};
use neuralmind_runtime::{Limits, Project, clock};
use serde::Serialize;

use super::{Entry, files};
use crate::commits::revisions;
use crate::reading::PATIENCE;
use crate::{migrate, safekeeping};

/// A decision to record.
pub struct Draft {
    pub title: String,
    pub rationale: String,
    /// Files or folders: absolute, from the caller's folder or the project's root, or by name.
    pub files: Vec<PathBuf>,
    /// Any revision; none for `HEAD`.
    pub commit: Option<String>,
    pub details: Details,
    /// An agent's decision is marked, and neither replaces nor restores one.
    pub by_agent: bool,
}

/// What a scan found.
#[derive(Debug, Serialize)]
pub struct Scan {
    /// The id of `HEAD`; empty if there is no commit.
    pub commit: String,
    pub stale: Vec<Doubt>,
    /// The ids of the decisions that the scanned commits state.
    pub imported: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Doubt {
    pub id: String,
    pub title: String,
    pub reason: String,
}

/// Records a decision. Relative paths start from `folder`, or else from the root.
pub fn record(project: &Project, folder: &Path, draft: Draft) -> Result<Entry> {
    let Draft { title, rationale, files, commit, details, by_agent } = draft;
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let (files, notes) = files::spelled(project, &mut sandbox, folder, &files)?;
    let commit = anchor(project, commit.as_deref())?;
    let draft = wit::Draft { title, rationale, files, commit, details, by_agent };
    let entry = changing(project, |lock| sandbox.decisions().add(lock, &draft, clock::now()))?;
    Ok(Entry { notes, ..Entry::of(entry) })
}

/// Records a decision that blocks and listings mark as an agent's.
pub fn record_for_agent(
    project: &Project,
    title: &str,
    rationale: &str,
    files: &[PathBuf],
) -> Result<Entry> {
    let [rejected, evidence, tags] = Default::default();
    let details = Details { kind: String::new(), confidence: 1.0, rejected, evidence, tags };
    let (title, rationale, files) = (title.to_owned(), rationale.to_owned(), files.to_vec());
    let draft = Draft { title, rationale, files, commit: None, details, by_agent: true };
    record(project, project.root(), draft)
}

/// The decisions of every status: all, newest first, or those that match `query`, best first.
pub fn list(project: &Project, query: Option<&str>) -> Result<Vec<Entry>> {
    let entries = project.sandbox(Limits::COMMAND)?.decisions().entries(query)?;
    Ok(entries.into_iter().map(Entry::of).collect())
}

/// The ids of the `entries` that were made, or last restored, at a commit that the repository lacks.
pub fn orphaned(project: &Project, entries: &[Entry]) -> Result<HashSet<String>> {
    let anchor = |entry: &Entry| {
        let restored = entry.changes.iter().rfind(|change| change.status == "ACTIVE");
        restored.map_or(&entry.commit_sha, |change| &change.commit_sha).clone()
    };
    let anchors: Vec<_> = entries.iter().map(anchor).filter(|id| !id.is_empty()).collect();
    let unknown = revisions::unknown(project, anchors.iter().map(String::as_str).collect())?;
    let orphans = entries.iter().filter(|entry| unknown.contains(&*anchor(entry)));
    Ok(orphans.map(|entry| entry.id.clone()).collect())
}

pub fn invalidate(project: &Project, id: &str, reason: &str) -> Result<Entry> {
    set_status(project, id, Status::Invalidated, reason, None)
}

/// Says that a decision holds at `commit`, or at `HEAD`.
pub fn restore(project: &Project, id: &str, commit: Option<&str>) -> Result<Entry> {
    set_status(project, id, Status::Active, "", commit)
}

/// Marks as stale the decisions whose files the last commit changed, or those after `since`.
pub fn scan(project: &Project, since: Option<&str>) -> Result<Scan> {
    let head = revisions::head(project)?;
    let commits = match head.is_empty() && since.is_none() {
        true => Vec::new(),
        false => revisions::changes(project, &head, since)?,
    };
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let doubts = changing(project, |lock| sandbox.decisions().scan(lock, &commits, clock::now()))?;
    let doubt = |wit::Doubt { entry, reason }| {
        let Entry { id, title, .. } = Entry::of(entry);
        Doubt { id, title, reason }
    };
    let mut stated = sandbox.decisions().entries(None)?;
    stated.retain(|it| {
        it.source == wit::Source::Commit && commits.iter().any(|new| new.id == it.decision.commit)
    });
    let imported = stated.into_iter().map(|entry| entry.id).collect();
    Ok(Scan { commit: head, stale: doubts.into_iter().map(doubt).collect(), imported })
}

fn set_status(
    project: &Project,
    id: &str,
    status: Status,
    reason: &str,
    commit: Option<&str>,
) -> Result<Entry> {
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    // Only the Python NeuralMind's ids have a dash.
    let note = if id.contains('-') { migrate::note_with_id(project, id.trim())? } else { None };
    let own_id = note.map(|note| sandbox.decisions().id_of(&note)).transpose()?.flatten();
    let (reason, commit) = (reason.to_owned(), anchor(project, commit)?);
    let change = Change { status, reason, commit, time: clock::now() };
    let id = own_id.as_deref().unwrap_or(id);
    changing(project, |lock| sandbox.decisions().set_status(lock, id, &change)).map(Entry::of)
}

fn changing<T>(
    project: &Project,
    change: impl FnOnce(&Guard<Decisions>) -> Result<T>,
) -> Result<T> {
    let changed = change(&project.hold_within(PATIENCE)?)?;
    // The change itself has been made. The next build tries again, and reports a failure.
    let _ = safekeeping::mirror(project);
    Ok(changed)
}

/// The id of `revision`, or of `HEAD`. An id may be that of a commit which has not been fetched.
fn anchor(project: &Project, revision: Option<&str>) -> Result<String> {
    let is_id =
        |it: &str| (4..=64).contains(&it.len()) && it.bytes().all(|b| b.is_ascii_hexdigit());
    match revision {
        // A decision is worth keeping even while git fails.
        None => Ok(revisions::head(project).unwrap_or_default()),
        Some(id) if is_id(id) => Ok(revisions::id(project, id).unwrap_or(id.to_lowercase())),
        Some(revision) => revisions::id(project, revision),
    }
}
