//! Turns old records into digests, without a lock and without losing a line that is being added.
//!
//! A record is first renamed, then looked at again: one that was written to in between is put back.
//! A writer that comes later still finds its file gone, and writes again (see `Record::add`).

use super::record::{EXTENSION, FOLDER, PRUNED, Record};
use super::{Asker, Survey, choice, digest};
use crate::clock::Clock;
use crate::error::Result;
use crate::store::{FileInfo, Store};
use crate::time::DAY;

/// How many records are kept, however old.
const KEPT: usize = 10;
/// More than the first number are cut down to the second, so that a day of scripted sessions does
/// not slow every start. With the gap between them, few starts have that to do.
const CROWD: (usize, usize) = (40, 20);
/// Bounds one start's work, when thousands are due.
const MAX_AT_ONCE: usize = 100;

/// Keeps the newest records, any touched within a day, the session's own and its recap's. Gives the
/// clock that it went by, unless a session is waiting and no record was due.
pub fn prune(asker: &Asker, survey: Option<Survey>) -> Result<Option<Clock>> {
    let (store, days) = (asker.store, asker.choices.digest_days);
    let reading = Clock::read(store, asker.request.now)?;
    let clock = &reading;
    let is_start = survey.is_some();
    let Survey { files, mut recapped } = match survey {
        Some(survey) => survey,
        None => Survey { files: asker.files()?, recapped: None },
    };
    let mut files = clock.correct(store, FOLDER, files);
    // What a killed process left.
    let mut leaving: Vec<_> = files.extract_if(.., |file| file.name.ends_with(PRUNED)).collect();
    files.retain(|file| file.name.ends_with(EXTENSION));
    files.sort_by(|a, b| b.modified.total_cmp(&a.modified));
    let is_crowded = days > 0.0 && files.len() > CROWD.0;
    let is_stale = |(nth, file): &(usize, &FileInfo)| {
        *nth >= KEPT && !is_recent(file, clock) || is_crowded && *nth >= CROWD.1
    };
    let stale: Vec<_> = files.iter().enumerate().rev().filter(is_stale).map(|it| it.1).collect();
    // A new session is waiting, and the refresh that it starts will come by here too.
    let is_hurried = is_start && stale.is_empty() && days > 0.0;
    if !is_hurried {
        digest::WEEKS.expire(store, clock, days)?;
    }
    if !is_start && !stale.is_empty() {
        recapped = choice::previous(asker, &files)?.map(|it| it.work.id);
    }
    let own = Record::of(&asker.request.session.id);
    let is_upkeep = own.is_none() || !stale.is_empty();
    for file in stale.into_iter().take(MAX_AT_ONCE) {
        let record = Record { name: format!("{FOLDER}/{}", file.name) };
        let name = format!("{}{PRUNED}", record.name);
        let is_spared = Some(&record) == own.as_ref() || Some(record.id()) == recapped.as_deref();
        if !is_spared && store.rename(&record.name, &name)? {
            let moved = store.stat(&name)?;
            let is_untouched = moved.as_ref().is_some_and(|it| it.size == file.size);
            match moved {
                Some(moved) if is_untouched => retire(asker, &moved, clock)?,
                moved => leaving.extend(moved),
            }
        }
    }
    leaving.iter().try_for_each(|file| match is_recent(file, clock) && !is_crowded {
        true => put_back(store, file),
        false => retire(asker, file, clock),
    })?;
    Ok(is_upkeep.then_some(reading))
}

/// Deletes every record and digest, and gives the number of records.
pub fn clear(store: &dyn Store) -> Result<u32> {
    let mut count = 0;
    for file in store.list(FOLDER)? {
        if file.name.trim_end_matches(PRUNED).ends_with(EXTENSION) {
            store.remove(&format!("{FOLDER}/{}", file.name))?;
            count += 1;
        }
    }
    digest::WEEKS.clear(store).map(|()| count)
}

fn retire(asker: &Asker, file: &FileInfo, clock: &Clock) -> Result<()> {
    let (record, days) =
        (Record { name: format!("{FOLDER}/{}", file.name) }, asker.choices.digest_days);
    if days > 0.0 && clock.surely() - file.modified <= days * DAY {
        digest::keep(asker, &record, file.modified)?;
    }
    asker.store.remove(&record.name)
}

fn put_back(store: &dyn Store, file: &FileInfo) -> Result<()> {
    let name = format!("{FOLDER}/{}", file.name);
    let record = Record { name: name.trim_end_matches(PRUNED).to_owned() };
    let bytes = store.read(&name)?.unwrap_or_default();
    for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
        record.append(store, line)?;
    }
    store.remove(&name)
}

fn is_recent(file: &FileInfo, clock: &Clock) -> bool {
    clock.surely() - file.modified < DAY
}
