//! The host's part in lessons: locks, noticing hand edits, and running a drain.

mod command;
mod drain;
mod freshness;

use std::fs::File;
use std::path::Path;

use anyhow::Result;

pub use command::Distiller;
pub use drain::{Answer, Drain};
pub use freshness::{catch_up, sync};

use crate::project::Project;
use crate::sandbox::{Limits, Sandbox};
use crate::wit::capture::{Entry, Exchange, Receipt};
use crate::wit::lessons::Listing;
use crate::wit::types::{Features, Request};
use crate::{clock, fleet, platform, settings};

/// Held while the lessons or their index change.
const LESSONS_LOCK: &str = "lessons";
/// Held while a transcript or its entry changes, and never while a drain waits for an answer.
const QUEUE_LOCK: &str = "queue";

const DEFAULT_RETENTION_DAYS: f64 = 30.0;

/// The project that a `lessons` command is about: the given one, the one that it is run in, or else
/// the fleet's.
pub fn project(given: Option<&Path>) -> Result<Project> {
    Project::open(given.unwrap_or(Path::new("."))).or_else(|error| match given {
        Some(_) => Err(error),
        None => fleet::Search::new(None, None).project().map_err(|_| error),
    })
}

/// Starts a guest for a command, which has the lessons to itself until the file is dropped.
pub fn exclusive(project: &Project) -> Result<(Sandbox, File)> {
    platform::keep_new_files_private();
    let lock = project.lock(LESSONS_LOCK)?;
    Ok((project.sandbox(Limits::COMMAND)?, lock))
}

/// Whether the agents' own hooks capture turns. The fleet's shim does so whenever it is called.
pub fn is_capturing() -> bool {
    settings::switch("CAPTURE") == Some(true)
}

/// How long a transcript is kept after its last turn, unless it is drained sooner.
pub fn retention_days() -> f64 {
    settings::amount("TRANSCRIPT_DAYS").filter(|days| *days > 0.0).unwrap_or(DEFAULT_RETENTION_DAYS)
}

/// Stores a turn for a later drain; none if it is empty, or if nothing may be stored.
pub fn capture(
    project: &Project,
    sandbox: &mut Sandbox,
    request: &Request,
    exchange: &Exchange,
) -> Result<Option<Receipt>> {
    if !request.settings.features.contains(Features::LEARN) {
        return Ok(None);
    }
    let _lock = project.lock(QUEUE_LOCK)?;
    sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_capture().call_store_turn(
            store,
            &request.session,
            exchange,
            request.now,
        )
    })
}

/// Every lesson, and the files that are none.
pub fn all(sandbox: &mut Sandbox) -> Result<Listing> {
    sandbox.try_call(|guest, store| guest.neuralmind_memory_lessons().call_all(store, clock::now()))
}

/// The queue, corrections first.
pub fn pending(sandbox: &mut Sandbox) -> Result<Vec<Entry>> {
    sandbox.try_call(|guest, store| guest.neuralmind_memory_capture().call_pending(store))
}

/// Deletes the transcripts that are past their retention, and counts them.
pub fn expire(project: &Project, sandbox: &mut Sandbox) -> Result<u32> {
    let cutoff = clock::now() - retention_days() * 86_400.0;
    let _lock = project.lock(QUEUE_LOCK)?;
    sandbox.try_call(|guest, store| guest.neuralmind_memory_capture().call_expire(store, cutoff))
}

/// A build's share of the work: hand edits are indexed, and old transcripts go.
pub fn maintain(project: &Project, sandbox: &mut Sandbox) -> Result<()> {
    let _lock = project.lock(LESSONS_LOCK)?;
    sync(project, sandbox, u32::MAX)?;
    expire(project, sandbox).map(drop)
}
