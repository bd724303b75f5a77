//! Deletes records, without a lock and without losing a line that is being added meanwhile.
//!
//! A record is first renamed, then looked at again: one that was written to in between is put back.
//! A writer that comes later still finds its file gone, and writes again (see `Record::add`).

use super::record::{EXTENSION, FOLDER, Record, plausible};
use super::work;
use crate::error::Result;
use crate::store::Store;
use crate::time::DAY;
use crate::wit::types::{Request, Timestamp};

/// How many records are kept, however old.
const KEPT: usize = 10;

/// Ends the name of a record that is on its way out.
const PRUNED: &str = ".pruned";

/// Keeps the newest records, any touched within a day, the session's own and its recap's.
pub fn prune(store: &dyn Store, request: &Request) -> Result<()> {
    let mut records = Record::all(store, request.now)?;
    records.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut stale = records.split_off(KEPT.min(records.len()));
    stale.retain(|(_, modified)| !is_recent(*modified, request.now));
    if stale.is_empty() {
        return Ok(());
    }
    let recapped = work::previous(store, request)?.map(|work| work.record);
    let spared = [Record::of(&request.session.id), recapped];
    for (record, _) in stale {
        if !spared.iter().flatten().any(|spared| *spared == record) {
            store.rename(&record.name, &format!("{}{PRUNED}", record.name))?;
        }
    }
    sweep(store, request.now)
}

/// Deletes every record, and gives their number.
pub fn clear(store: &dyn Store) -> Result<u32> {
    let mut count = 0;
    for file in store.list(FOLDER)? {
        if file.name.trim_end_matches(PRUNED).ends_with(EXTENSION) {
            store.remove(&format!("{FOLDER}/{}", file.name))?;
            count += 1;
        }
    }
    Ok(count)
}

/// Finishes with the renamed records, also those that a killed process left.
fn sweep(store: &dyn Store, now: Timestamp) -> Result<()> {
    for file in store.list(FOLDER)? {
        let Some(original) = file.name.strip_suffix(PRUNED) else { continue };
        let name = format!("{FOLDER}/{}", file.name);
        if is_recent(file.modified, now) {
            let record = Record { name: format!("{FOLDER}/{original}") };
            let bytes = store.read(&name)?.unwrap_or_default();
            for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
                record.append(store, line)?;
            }
        }
        store.remove(&name)?;
    }
    Ok(())
}

fn is_recent(modified: Timestamp, now: Timestamp) -> bool {
    plausible(modified, now).is_some_and(|time| now - time < DAY)
}
