//! Matches changed files with the shell commands that were running when they were written.
//!
//! A command is heard of when it ends, and a refresh may find its files before that or after. Each
//! side writes its journal and then reads the other's, so one of them always makes the match.

use std::ops::RangeInclusive;

use super::record::{Event, Origin, Record};
use crate::error::Result;
use crate::store::Store;
use crate::wit::sessions::ChangedFile;
use crate::wit::types::Timestamp;
use crate::{journal, path};

/// When this checkout's latest commands ran, and for which sessions.
const RUNS: &str = "shell-runs";
/// The latest changed files that no known command explained, and when they were written.
const UNCLAIMED: &str = "shell-unclaimed";
/// Bounds what one refresh adds to the records.
const MAX_FILES: usize = 200;

/// A path, and when it was written.
type Change<'a> = (&'a str, Timestamp);

/// Notes a time in which files were written: by a session's command or, without a record, by git.
pub fn note(
    store: &dyn Store,
    time: RangeInclusive<Timestamp>,
    record: Option<&Record>,
    origin: &Origin,
) -> Result<()> {
    let [start, end] = [time.start(), time.end()].map(f64::to_string);
    journal::add_recent(
        store,
        RUNS,
        &[&start, &end, record.map_or("", Record::id), &origin.to_json()],
    )
}

/// Records each of the `changed` files for the session whose command was running when it was written.
pub fn attribute(store: &dyn Store, changed: &[ChangedFile]) -> Result<()> {
    let valid = changed.iter().filter(|file| path::is_valid(&file.path));
    let changes: Vec<_> = valid.map(|file| (&*file.path, file.modified)).collect();
    let runs = Runs::read(store)?;
    let (claimed, mut unclaimed): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|&(_, written)| runs.at(written).is_some());
    runs.claim(store, &claimed)?;
    unclaimed.truncate(MAX_FILES);
    for (path, written) in &unclaimed {
        journal::add_recent(store, UNCLAIMED, &[&written.to_string(), path])?;
    }
    Runs::read(store)?.claim(store, &unclaimed)
}

/// Records the files that refreshes found while a command, now noted, was running since `start`.
pub fn claim_found_meanwhile(store: &dyn Store, start: Timestamp) -> Result<()> {
    let text = journal::recent(store, UNCLAIMED)?;
    let found = journal::records(&text).filter_map(|fields| match fields[..] {
        [written, path] if path::is_valid(path) => Some((path, written.parse().ok()?)),
        _ => None,
    });
    let changes: Vec<Change> = found.filter(|&(_, written)| written >= start).collect();
    if changes.is_empty() { Ok(()) } else { Runs::read(store)?.claim(store, &changes) }
}

pub struct Runs(Vec<Run>);

impl Runs {
    pub fn read(store: &dyn Store) -> Result<Self> {
        let text = journal::recent(store, RUNS)?;
        Ok(Self(journal::records(&text).filter_map(|fields| Run::parse(&fields)).collect()))
    }

    /// Whether git was writing files at that time.
    pub fn is_gits(&self, time: Timestamp) -> bool {
        self.at(time).is_some_and(|run| run.record.is_none())
    }

    /// Of commands that ran side by side, the short one is likelier than the test suite.
    fn at(&self, time: Timestamp) -> Option<&Run> {
        let during = self.0.iter().filter(|run| (run.start..=run.end).contains(&time));
        during.min_by_key(|run| (run.record.is_some(), ((run.end - run.start) * 1e3) as u64))
    }

    fn claim(&self, store: &dyn Store, changes: &[Change]) -> Result<()> {
        let with_run = changes.iter().filter_map(|&(path, written)| {
            let run = self.at(written)?;
            Some((path, run.record.as_ref()?, &run.origin))
        });
        (with_run.take(MAX_FILES))
            .try_for_each(|(path, record, at)| record.add(store, at, Event::shell_edit(path)))
    }
}

struct Run {
    start: Timestamp,
    end: Timestamp,
    record: Option<Record>,
    origin: Origin,
}

impl Run {
    fn parse(fields: &[&str]) -> Option<Self> {
        let [start, end, id, origin] = fields else { return None };
        let (start, end) = (start.parse().ok()?, end.parse().ok()?);
        Some(Self {
            start,
            end,
            record: Record::of(id),
            origin: serde_json::from_str(origin).ok()?,
        })
    }
}
