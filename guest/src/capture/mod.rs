//! Captured turns: a redacted transcript for each session, queued until it is drained into lessons.

mod correction;
mod distil;
mod queue;
#[cfg(test)]
mod tests;
mod transcript;

use serde_json::json;

pub use self::queue::{expire, fail, keep_for, pending, settle};

use self::queue::QueueFile;
use self::transcript::{Message, Role};
use crate::clock::Clock;
use crate::error::Result;
use crate::hash::sha256;
use crate::lessons::document::Content;
use crate::lessons::{self, Field};
use crate::recap;
use crate::redact::line;
use crate::store::Store;
use crate::text::head;
use crate::time::iso;
use crate::wit::capture::{Correction, Entry as QueuedSession, Exchange, Passage, Receipt};
use crate::wit::lessons::{Draft, Lesson};
use crate::wit::types::{Session, Timestamp};

/// The longest session id, agent name or directory that an entry keeps.
const MAX_LABEL: usize = 500;

pub fn store_turn(
    store: &dyn Store,
    session: &Session,
    exchange: &Exchange,
    now: Timestamp,
) -> Result<Option<Receipt>> {
    let typed = match recap::typed_text(&exchange.user) {
        // A turn that the agent gave itself teaches nothing about the user.
        None if !exchange.user.trim().is_empty() => return Ok(None),
        typed => Message::new(Role::User, typed.unwrap_or_default()),
    };
    let assistant = Message::new(Role::Assistant, &exchange.assistant);
    let has_correction = typed.as_ref().is_some_and(Message::is_correction);
    let user = match (typed, &assistant) {
        (None, None) => {
            recap::typed_text(&exchange.tail).and_then(|it| Message::new(Role::User, it))
        }
        (typed, _) => typed,
    };
    let [user, assistant] = [user, assistant].map(|it| it.map(|it| it.line()).unwrap_or_default());
    let transcript_lines = format!("{user}{assistant}");
    if transcript_lines.is_empty() {
        return Ok(None);
    }

    // If the clock is wrong, this is how the transcript's new time is known to be.
    Clock::read(store, now)?;
    let id = session.id.trim();
    let key = key(id, now, &transcript_lines);
    let source = line(&exchange.source, MAX_LABEL);
    // The entry goes first: no transcript is ever without the mark of a gateway's sender.
    let turn = QueueFile::new(&source, now, has_correction, session.sender.is_some());
    queue::join(store, &key, turn)?;
    transcript::append(store, &key, &user, &assistant)?;

    let mut entry = json!({
        "ts": iso(now),
        "session_id": if id.is_empty() { "unknown" } else { head(id, MAX_LABEL) },
        "trigger": "stop",
        "cwd": line(&exchange.cwd, MAX_LABEL),
        "source": source,
        "agent_id": line(&exchange.agent, MAX_LABEL),
    });
    if has_correction {
        entry["priority"] = "high".into();
    }
    Ok(Some(Receipt { key, transcript_lines, queue_line: entry.to_string() }))
}

/// reflect's name for a session's files. An id that had to be changed also gets its hash, so that
/// `a/b` and `a_b` stay apart.
fn key(id: &str, now: Timestamp, turn: &str) -> String {
    if id.is_empty() {
        let stamp = iso(now)[..19].replace(['-', ':'], "");
        return format!("ts-{stamp}Z-{}", &sha256(&format!("{now}{turn}"))[..8]);
    }
    if queue::is_key(id) {
        return id.to_owned();
    }
    let readable = head(id, 64).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("{readable}-{}", &sha256(id)[..16])
}

pub fn read(store: &dyn Store, key: &str) -> Result<Passage> {
    let transcript = transcript::read(store, &queue::entry(store, key)?.key)?;
    let (prompt, end) = distil::prompt(&transcript);
    let messages = &transcript.messages;
    let mut corrections = (0..messages.len()).filter(|at| messages[*at].0.is_correction());
    let correction = corrections.next().map(|at| {
        let before = messages[..at].last().filter(|(before, _)| before.role == Role::Assistant);
        Correction {
            before: before.map(|(it, _)| line(&it.content, 200).into()).unwrap_or_default(),
            draft: correction::draft(&messages[at].0.content),
            // What follows a session's last correction is not worth an entry of its own.
            end: if corrections.next().is_some() { messages[at].1 } else { transcript.end },
        }
    });
    Ok(Passage { correction, prompt, end })
}

pub fn keep(store: &dyn Store, key: &str, draft: &Draft, now: Timestamp) -> Result<Lesson> {
    let id = write(store, &queue::entry(store, key)?, draft, now)?;
    lessons::activate(store, id, now)
}

pub fn digest(store: &dyn Store, key: &str, reply: &str, now: Timestamp) -> Result<Vec<Lesson>> {
    let entry = queue::entry(store, key)?;
    let stored = distil::drafts(reply)?
        .iter()
        .map(|draft| Ok(lessons::show(store, &write(store, &entry, draft, now)?, now)?.0))
        .collect::<Result<_>>()?;
    lessons::reindex(store, now)?;
    Ok(stored)
}

/// Writes a quarantined lesson that says where it came from.
fn write(
    store: &dyn Store,
    entry: &QueuedSession,
    draft: &Draft,
    now: Timestamp,
) -> Result<String> {
    let origin = format!("{} session {}", entry.source, entry.key);
    let mut fields = vec![
        ("source_path", Field::Text(origin.trim())),
        ("authority", Field::Text("advisory")),
        ("quarantine", Field::Flag(true)),
    ];
    if entry.from_gateway {
        fields.push(("from_gateway", Field::Flag(true)));
    }
    lessons::write(store, &Content::from_draft(draft), &fields, now)
}
