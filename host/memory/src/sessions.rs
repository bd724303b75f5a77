//! Earlier sessions, for commands and tools.

use std::{fs, mem};

use anyhow::Result;
use jiff::tz::TimeZone;
use neuralmind_runtime::wit::recap::Summary;
use neuralmind_runtime::wit::sessions::{Digest, Found};
use neuralmind_runtime::wit::turn::StartKind;
use neuralmind_runtime::wit::types::Request;
use neuralmind_runtime::{Failure, Limits, Project};
use serde_json::{Value, json};

use crate::worktrees;

/// The sessions that have the words of `query`, or with none the latest, as `request` may see them.
pub fn find(project: &Project, request: &Request, query: &str, limit: u32) -> Result<Found> {
    project.turn(request, Limits::COMMAND)?.find_sessions(query, limit)
}

/// The recap of the session `id`, or else the one that a new session would get.
pub fn recap(
    project: &Project,
    request: &Request,
    id: Option<&str>,
) -> Result<Option<(Summary, Digest)>> {
    worktrees::notice_removals(project);
    project.turn(request, Limits::COMMAND)?.recap_of(id)
}

/// Turns old records into digests and deletes old digests, so that a session's start seldom has to.
pub(crate) fn prune(project: &Project) -> Result<()> {
    let records = || fs::read_dir(project.state_file("recaps")).map_or(0, Iterator::count);
    let mut before = usize::MAX;
    // Each call takes on only so many.
    while mem::replace(&mut before, records()) > before {
        let reply =
            project.turn(&project.request("", None), Limits::COMMAND)?.start(StartKind::Resumed)?;
        reply.faults.into_iter().next().map_or(Ok(()), |fault| Err(Failure(fault)))?;
    }
    Ok(())
}

/// What a search for `query` found, as commands and tools give it.
pub fn list_to_json(query: &str, found: &Found) -> Value {
    let sessions: Vec<_> = found.sessions.iter().map(to_json).collect();
    let mut answer = json!({"query": query, "total": found.total, "sessions": sessions});
    if let Some(note) = note(query, found) {
        answer["notes"] = json!([note]);
    }
    answer
}

/// Says so if a list is no answer to its query.
pub fn note(query: &str, found: &Found) -> Option<&'static str> {
    let note = "the query has no word to search for, so these are the latest sessions";
    (!found.searched && !query.trim().is_empty()).then_some(note)
}

/// A session, as commands and tools give it.
pub fn to_json(session: &Digest) -> Value {
    let commits = session.commits.iter().map(|it| json!({"id": it.id, "subject": it.subject}));
    json!({
        "id": session.id,
        "date": local_time(session.last_active),
        "started": session.started,
        "last_active": session.last_active,
        "agent": session.agent,
        "branch": session.branch,
        "worktree": session.worktree,
        "prompt_count": session.prompt_count,
        "first_prompt": session.first_prompt,
        "matching_prompt": session.matching_prompt,
        "last_words": session.last_words,
        "commit_count": session.commit_count,
        "commits": commits.collect::<Vec<_>>(),
        "file_count": session.file_count,
        "files": session.files,
    })
}

/// To the minute, in the user's time zone.
pub fn local_time(seconds: f64) -> String {
    in_local_zone(seconds, "%Y-%m-%d %H:%M")
}

/// A time in the user's time zone, by a `format` as for `strftime`.
pub fn in_local_zone(seconds: f64, format: &str) -> String {
    let time = jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    jiff::ZonedDateTime::new(time, TimeZone::system()).strftime(format).to_string()
}
