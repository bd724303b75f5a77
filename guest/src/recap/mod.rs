//! What each session asked and edited, and the recap that the next one starts with.

mod audience;
mod block;
mod condense;
mod filler;
mod record;
mod retention;
pub mod shell;
#[cfg(test)]
mod tests;
mod typed;
mod work;

pub use retention::clear;
pub use typed::typed_text;

use self::record::{Event, Record};
use self::work::Work;
use crate::error::Result;
use crate::path;
use crate::redact::Redacted;
use crate::store::Store;
use crate::wit::recap::Summary;
use crate::wit::turn::{Activity, StartKind};
use crate::wit::types::{Features, Request};

/// Records what the user typed.
pub fn record_prompt(store: &dyn Store, request: &Request, typed: &str) -> Result<()> {
    record(store, request, || Event::Prompt { text: condense::prompt(typed) })
}

/// Records an edit. Reads are no part of a recap.
pub fn record_activity(store: &dyn Store, request: &Request, activity: &Activity) -> Result<()> {
    let path = match activity {
        Activity::Edit(path) => path::check(path)?,
        Activity::EditOutside(path) => path,
        Activity::Read(_) => return Ok(()),
    };
    record(store, request, || Event::Edit { path: condense::path(path) })
}

/// The block that a starting session gets, in `room` UTF-16 code units at most.
pub fn opening(
    store: &dyn Store,
    request: &Request,
    kind: StartKind,
    room: usize,
) -> Result<Option<Redacted<'static>>> {
    let work = match kind {
        _ if !request.settings.features.contains(Features::RECAP) => return Ok(None),
        StartKind::Fresh => work::previous(store, request)?,
        StartKind::Compacted => work::own(store, request)?,
        StartKind::Resumed => return Ok(None),
    };
    Ok(work.and_then(|work| block::render(&work, kind, request, room)))
}

/// What a new session would be told of the previous one.
pub fn preview(store: &dyn Store, request: &Request) -> Result<Option<Summary>> {
    if !request.settings.features.contains(Features::RECAP) {
        return Ok(None);
    }
    let Some(work) = work::previous(store, request)? else { return Ok(None) };
    let room = request.settings.max_chars as usize;
    let text = block::render(&work, StartKind::Fresh, request, room).unwrap_or_default();
    let Work { last_active, branch, prompts, files, .. } = work;
    Ok(Some(Summary {
        last_active,
        branch: branch.map(|name| condense::branch(&name).into()),
        prompts: prompts.iter().map(|text| condense::prompt(text).into()).collect(),
        files: files.iter().map(|path| condense::path(path).into()).collect(),
        text: text.into(),
    }))
}

/// Deletes the records that are past keeping.
pub fn prune(store: &dyn Store, request: &Request) -> Result<()> {
    if is_recording(request) { retention::prune(store, request) } else { Ok(()) }
}

fn record(store: &dyn Store, request: &Request, event: impl FnOnce() -> Event) -> Result<()> {
    match Record::of(&request.session.id) {
        Some(record) if is_recording(request) => record.add(store, request, event()),
        _ => Ok(()),
    }
}

fn is_recording(request: &Request) -> bool {
    request.settings.features.contains(Features::RECAP | Features::LEARN)
}
