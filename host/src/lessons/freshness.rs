//! Notices lessons that were edited by hand, for the price of a few `stat` calls.
//!
//! The index's modification time is kept at the start of the last sync, so a file or a folder that
//! is as new as the index may have changed since.

use std::fs::{self, Metadata};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::LESSONS_LOCK;
use crate::project::Project;
use crate::sandbox::Sandbox;
use crate::wit::types::{Features, Request};
use crate::{build, clock, platform};

const FOLDER: &str = "lessons";
const INDEX: &str = "lessons.index";

/// An index of this size has about a hundred lessons, few enough to look at each on every prompt.
const SMALL_INDEX_BYTES: u64 = 48 << 10;
/// With more, an edit in place leaves no sign on the folder, and is looked for this often.
const RECHECK: Duration = Duration::from_secs(600);
/// As many files as a prompt can wait for.
const MAX_READS_IN_A_HOOK: u32 = 200;
/// File systems take their times from a clock that runs a few milliseconds behind.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// Indexes what has changed before a prompt is searched, and leaves a large change to a refresh.
pub fn catch_up(project: &Project, sandbox: &mut Sandbox, request: &Request) -> Result<()> {
    let needs_refresh = match state(project) {
        State::Current => false,
        _ if !request.settings.features.contains(Features::LEARN) => false,
        State::Unchecked => true,
        State::Changed => match project.try_lock(LESSONS_LOCK)? {
            Some(_lock) => !sync(project, sandbox, MAX_READS_IN_A_HOOK)?,
            None => false,
        },
    };
    if needs_refresh { build::refresh_in_background(project) } else { Ok(()) }
}

/// Brings the index up to date, and says whether `max_reads` was enough. The caller has the lock.
pub fn sync(project: &Project, sandbox: &mut Sandbox, max_reads: u32) -> Result<bool> {
    let started = SystemTime::now() - CLOCK_LAG;
    let is_complete = sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_lessons().call_sync(store, clock::now(), max_reads)
    })?;
    // There is no index without lessons, and an unmarked one only costs another sync.
    let index = platform::no_follow().write(true).open(project.state_dir().join(INDEX));
    let _ =
        index.and_then(|index| index.set_modified(if is_complete { started } else { UNIX_EPOCH }));
    Ok(is_complete)
}

enum State {
    Current,
    Changed,
    /// Too many to look at now, and not looked at for a while.
    Unchecked,
}

fn state(project: &Project) -> State {
    let path = project.state_dir().join(FOLDER);
    let Ok(folder) = fs::symlink_metadata(&path) else { return State::Current };
    let files = || fs::read_dir(&path).into_iter().flatten().flatten();
    let index = fs::symlink_metadata(project.state_dir().join(INDEX));
    let Ok((synced, size)) = index.and_then(|index| Ok((index.modified()?, index.len()))) else {
        return if files().next().is_some() { State::Changed } else { State::Current };
    };
    // A time in the future would ask for a sync on every prompt.
    let since = synced..SystemTime::now() + CLOCK_LAG;
    let is_newer = |file: Metadata| file.modified().is_ok_and(|time| since.contains(&time));
    let is_small = size <= SMALL_INDEX_BYTES;
    if is_newer(folder) || is_small && files().any(|file| file.metadata().is_ok_and(is_newer)) {
        State::Changed
    } else if !is_small && synced.elapsed().is_ok_and(|age| age > RECHECK) {
        State::Unchecked
    } else {
        State::Current
    }
}
