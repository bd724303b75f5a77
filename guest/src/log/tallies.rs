//! What is kept of a log once its session's record is gone: figures alone, for as long as a digest.
//!
//! They are in `log/figures/<week>.v1`, a journal for each week.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::entry::{self, EXTENSION};
use super::figures::Periods;
use super::turns::{self, Turn};
use crate::clock::Clock;
use crate::error::Result;
use crate::journal;
use crate::recap::{Asker, Weeks};
use crate::store::Store;
use crate::text::one_line;
use crate::time::DAY;
use crate::wit::types::Timestamp;

const WEEKS: Weeks = Weeks("log/figures");
/// Bounds one call's work, when thousands are due.
const MAX_AT_ONCE: usize = 100;

/// The figures of one sender's turns in a log.
pub struct Tally {
    pub id: String,
    pub sender: Option<String>,
    pub started: Timestamp,
    pub last_active: Timestamp,
    pub periods: Periods,
}

impl Tally {
    /// One for each sender.
    pub fn of(id: &str, turns: &[Turn]) -> Vec<Self> {
        let mut by_sender: BTreeMap<_, Vec<_>> = BTreeMap::new();
        turns.iter().for_each(|turn| by_sender.entry(&turn.sender).or_default().push(turn));
        let tally = |(sender, turns): (&Option<String>, Vec<&Turn>)| Self {
            id: id.to_owned(),
            sender: sender.clone(),
            started: turns[0].time,
            last_active: turns.iter().map(|turn| turn.last_active).fold(0.0, f64::max),
            periods: Periods::of(turns),
        };
        by_sender.into_iter().map(tally).collect()
    }

    fn record(&self) -> String {
        journal::record(&[
            &one_line(&self.id),
            self.sender.as_deref().unwrap_or_default(),
            &self.started.to_string(),
            &self.last_active.to_string(),
            &serde_json::to_string(&self.periods).expect("numbers always serialise"),
        ])
    }

    fn parse(fields: Vec<&str>) -> Option<Self> {
        let [id, sender, started, last_active, periods] = fields[..] else { return None };
        let time = |text: &str| text.parse().ok().filter(|time: &f64| time.is_finite());
        Some(Self {
            id: id.to_owned(),
            sender: (!sender.is_empty()).then(|| sender.to_owned()),
            started: time(started)?,
            last_active: time(last_active)?,
            periods: serde_json::from_str(periods).ok()?,
        })
    }
}

/// Those that have not expired, whoever's they are.
pub fn read(asker: &Asker) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for name in WEEKS.since(asker.store, asker.oldest_digest())? {
        let bytes = asker.store.read(&name)?.unwrap_or_default();
        tallies.extend(journal::records(&bytes.to_str_lossy()).filter_map(Tally::parse));
    }
    tallies.retain(|tally| tally.last_active >= asker.oldest_digest());
    Ok(tallies)
}

/// Turns the logs of sessions that have no record into tallies, and deletes old tallies.
pub fn prune(asker: &Asker, clock: &Clock) -> Result<()> {
    let (store, days) = (asker.store, asker.choices.digest_days);
    // In this order, since a prompt is recorded before it is logged.
    let (files, recorded) = (clock.files(store, entry::FOLDER)?, asker.recorded_ids()?);
    let mut logs: Vec<_> =
        files.iter().filter_map(|it| Some((it.name.strip_suffix(EXTENSION)?, it))).collect();
    logs.retain(|(id, _)| !recorded.contains(*id));
    logs.sort_by(|a, b| a.1.modified.total_cmp(&b.1.modified));
    for (id, file) in logs.into_iter().take(MAX_AT_ONCE) {
        let (name, age) = (entry::name_of(id), clock.surely() - file.modified);
        let turns = turns::read(store, id)?;
        // A session gets its recap before it has a record, and may wait long for its first prompt.
        let is_over = age >= DAY || turns.iter().any(Turn::is_typed);
        if is_over && store.stat(&name)?.is_some_and(|now| now.size == file.size) {
            for tally in Tally::of(id, &turns).iter().filter(|_| days > 0.0 && age <= days * DAY) {
                store.append(&WEEKS.name(file.modified), tally.record().as_bytes())?;
            }
            store.remove(&name)?;
        }
    }
    WEEKS.expire(store, clock, days)
}

/// Deletes every log and tally.
pub fn clear(store: &dyn Store) -> Result<()> {
    let mut files = store.list(entry::FOLDER)?.into_iter();
    files.try_for_each(|file| store.remove(&format!("{}/{}", entry::FOLDER, file.name)))?;
    WEEKS.clear(store)
}
