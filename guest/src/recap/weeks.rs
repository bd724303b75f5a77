//! A folder with a journal for each week since 1970, so that old records go without a rewrite.

use std::collections::BTreeMap;

use crate::clock::Clock;
use crate::error::Result;
use crate::store::Store;
use crate::time::DAY;
use crate::wit::types::Timestamp;

const EXTENSION: &str = ".v1";
const WEEK: f64 = 7.0 * DAY;

/// The folder's name.
pub struct Weeks(pub &'static str);

impl Weeks {
    /// The journal for what happened at `time`.
    pub fn name(&self, time: Timestamp) -> String {
        format!("{}/{}{EXTENSION}", self.0, (time / WEEK) as u64)
    }

    /// The journals of the weeks that had not ended by `time`, oldest first.
    pub fn since(&self, store: &dyn Store, time: Timestamp) -> Result<Vec<String>> {
        let weeks = self.all(store)?.into_iter();
        Ok(weeks.filter(|(week, _)| end_of(*week) >= time).map(|(_, name)| name).collect())
    }

    /// Deletes the weeks that ended more than `days` ago; with none, all of them.
    pub fn expire(&self, store: &dyn Store, clock: &Clock, days: f64) -> Result<()> {
        let is_over = |week: &u64| days == 0.0 || clock.surely() - end_of(*week) > days * DAY;
        let weeks = self.all(store)?;
        weeks.iter().filter(|(week, _)| is_over(week)).try_for_each(|(_, name)| store.remove(name))
    }

    pub fn clear(&self, store: &dyn Store) -> Result<()> {
        self.all(store)?.values().try_for_each(|name| store.remove(name))
    }

    fn all(&self, store: &dyn Store) -> Result<BTreeMap<u64, String>> {
        let week = |name: String| {
            Some((name.strip_suffix(EXTENSION)?.parse().ok()?, format!("{}/{name}", self.0)))
        };
        Ok(store.list(self.0)?.into_iter().filter_map(|file| week(file.name)).collect())
    }
}

fn end_of(week: u64) -> Timestamp {
    (week as f64 + 1.0) * WEEK
}
