//! Checks the caller's clock against its own earlier readings, for all that is deleted by age.
//!
//! A reading far from the last one may be a wrong clock, or a user who has been away. It is doubted
//! until the clock has run on from it for a day, and meanwhile nothing grows older.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::store::{Durability, FileInfo, Store};
use crate::time::{DAY, HOUR};
use crate::wit::types::Timestamp;

const FILE: &str = "clock.v1.json";
/// A reading this near the trusted one agrees with it.
const MAX_STEP: f64 = DAY;
/// Longer than a wrong clock usually lasts, and short beside any retention.
const DOUBT_SECONDS: f64 = DAY;
/// Readings closer together than this are not worth a write.
const GRAIN: f64 = 600.0;
/// How far a time that was stored may be from the nearest reading.
const MARGIN: f64 = HOUR;
/// Where a store that has no readings yet shows how old it is.
const DATED_FOLDERS: [&str; 5] = ["", "recaps", "sessions", "synapses", "transcripts"];

pub struct Clock {
    now: Timestamp,
    readings: Readings,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
struct Readings {
    /// The latest one that another has borne out.
    trusted: Timestamp,
    /// Those since, if they are far from it.
    doubted: Option<Span>,
    /// The last doubted ones that were behind it, after which the clock jumped again.
    slip: Option<Span>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
struct Span {
    first: Timestamp,
    last: Timestamp,
}

impl Clock {
    /// Judges `now`, and remembers it. Readers may overlap: a reading that is lost only prolongs a doubt.
    pub fn read(store: &dyn Store, now: Timestamp) -> Result<Self> {
        let stored = store.read(FILE)?.and_then(|json| serde_json::from_slice(&json).ok());
        let readings = stored.unwrap_or_else(|| Readings::first(store, now)).with(now);
        if stored != Some(readings) {
            let json = serde_json::to_vec(&readings).expect("plain fields always serialise");
            // A full disk must not stop the deletions that would free it.
            let _ = store.replace(FILE, &json, Durability::Unsynced);
        }
        Ok(Self { now, readings })
    }

    /// A time that has surely come. Whatever is deleted for its age is measured against this.
    pub fn surely(&self) -> Timestamp {
        match self.readings.doubted {
            Some(_) => self.now.min(self.readings.trusted),
            None => self.now,
        }
    }

    /// The latest that it may be.
    pub fn at_most(&self) -> Timestamp {
        if self.behind().is_some() { self.readings.trusted } else { self.now }
    }

    /// A stored time, or the present in place of one that a wrong clock gave. That would otherwise
    /// expire at once, or never.
    pub fn corrected(&self, time: Timestamp) -> Timestamp {
        let mut slips = self.readings.slip.into_iter().chain(self.behind());
        let has_slipped = slips.any(|it| (it.first - MARGIN..it.last + MARGIN).contains(&time));
        let is_ahead = time > self.now && self.behind().is_none();
        if has_slipped || is_ahead { self.at_most() } else { time }
    }

    /// The files in `folder`, once their times are corrected.
    pub fn files(&self, store: &dyn Store, folder: &str) -> Result<Vec<FileInfo>> {
        Ok(self.correct(store, folder, store.list(folder)?))
    }

    /// The same, for those that have been listed already.
    pub fn correct(
        &self,
        store: &dyn Store,
        folder: &str,
        mut files: Vec<FileInfo>,
    ) -> Vec<FileInfo> {
        for file in &mut files {
            let time = self.corrected(file.modified);
            if (time - file.modified).abs() > MARGIN {
                // Another process may have deleted it.
                let _ = store.set_modified(&format!("{folder}/{}", file.name), time);
                file.modified = time;
            }
        }
        files
    }

    fn behind(&self) -> Option<Span> {
        self.readings.behind()
    }
}

impl Readings {
    /// The oldest file stands in for an earlier reading. A new store has nothing to lose.
    fn first(store: &dyn Store, now: Timestamp) -> Self {
        let files = DATED_FOLDERS.iter().flat_map(|folder| store.list(folder).unwrap_or_default());
        let trusted = files.map(|file| file.modified).reduce(f64::min).unwrap_or(now);
        Self { trusted, doubted: None, slip: None }
    }

    fn with(self, now: Timestamp) -> Self {
        let Self { trusted, doubted, slip } = self;
        let unless_near = |known: Timestamp| if (now - known).abs() < GRAIN { known } else { now };
        let slip_if_given_up = self.behind().or(slip);
        if (now - trusted).abs() <= MAX_STEP {
            return Self { trusted: unless_near(trusted), doubted: None, slip: slip_if_given_up };
        }
        let runs_on =
            |it: &Span| now > it.first - MARGIN && (it.first < trusted) == (now < trusted);
        match doubted.filter(runs_on) {
            Some(Span { first, last }) if now - first >= DOUBT_SECONDS => {
                Self { trusted: last, doubted: None, slip }.with(now)
            }
            Some(Span { first, last }) => {
                Self { doubted: Some(Span { first, last: unless_near(last).max(last) }), ..self }
            }
            None => {
                let doubted = Some(Span { first: now, last: now });
                Self { trusted, doubted, slip: slip_if_given_up }
            }
        }
    }

    fn behind(&self) -> Option<Span> {
        self.doubted.filter(|doubted| doubted.first < self.trusted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::MemoryStore;

    const START: Timestamp = 20_000.0 * DAY;

    /// The day that has surely come after each of these readings, in days from the first.
    fn sure_days(days: &[f64]) -> Vec<f64> {
        let store = MemoryStore::default();
        let read = |day: &f64| Clock::read(&store, START + day * DAY).unwrap().surely();
        days.iter().map(read).map(|time| (time - START) / DAY).collect()
    }

    #[test]
    fn a_jump_counts_only_when_the_clock_has_run_on_from_it() {
        for (story, readings, sure) in [
            ("daily use", &[0.0, 1.0, 2.0][..], &[0.0, 1.0, 2.0][..]),
            ("ahead", &[0.0, 400.0, 400.5, 1.0], &[0.0, 0.0, 0.0, 1.0]),
            ("ahead, twice", &[0.0, 400.0, 1.0, 402.0], &[0.0, 0.0, 1.0, 1.0]),
            ("ahead, then away", &[0.0, 400.0, 5.0, 6.0], &[0.0, 0.0, 0.0, 6.0]),
            ("behind, then ahead", &[0.0, -400.0, 400.0], &[0.0, -400.0, 0.0]),
            ("back after months", &[0.0, 200.0, 200.5, 201.0], &[0.0, 0.0, 0.0, 201.0]),
            ("a visit a month", &[0.0, 30.0, 60.0, 90.0], &[0.0, 0.0, 30.0, 60.0]),
            ("wrong at first", &[400.0, 0.0, 1.0, 400.0], &[400.0, 0.0, 1.0, 1.0]),
        ] {
            assert_eq!(sure_days(readings), sure, "{story}");
        }
    }

    #[test]
    fn without_readings_the_oldest_file_is_the_last_that_is_known() {
        for readings in [None, Some("{\"trus")] {
            let store = MemoryStore::default();
            store.now.set(START);
            store.append("transcripts/old.jsonl", b"").unwrap();
            store.now.set(START + 400.0 * DAY);
            store.append("sessions/new", b"").unwrap();
            readings.inspect(|text| store.append(FILE, text.as_bytes()).unwrap());
            assert_eq!(Clock::read(&store, store.now.get()).unwrap().surely(), START);
        }
    }

    #[test]
    fn a_file_that_a_wrong_clock_dated_is_dated_again_once() {
        for error in [400.0 * DAY, -400.0 * DAY] {
            let store = MemoryStore::default();
            let times_at = |now| {
                store.now.set(now);
                let files = Clock::read(&store, now).unwrap().files(&store, "sessions").unwrap();
                files.iter().map(|file| file.modified).collect::<Vec<_>>()
            };
            times_at(START);
            store.append("sessions/right", b"").unwrap();
            assert_eq!(times_at(START + error), [START]);
            store.append("sessions/wrong", b"").unwrap();
            for later in [HOUR, DAY] {
                assert_eq!(times_at(START + later), [START, START + HOUR]);
            }
        }
    }
}
