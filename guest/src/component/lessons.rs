use super::{Component, store};
use crate::error::Result;
use crate::lessons;
use crate::wit::lessons::{Draft, Guest, Lesson, Listing};
use crate::wit::types::Timestamp;

impl Guest for Component {
    fn add(draft: Draft, quarantined: bool, now: Timestamp) -> Result<Lesson> {
        lessons::add(&store()?, &draft, quarantined, now)
    }

    fn all(now: Timestamp) -> Result<Listing> {
        lessons::all(&store()?, now)
    }

    fn resolve(prefix: String) -> Result<String> {
        lessons::resolve(&store()?, &prefix)
    }

    fn show(id: String, now: Timestamp) -> Result<(Lesson, String)> {
        lessons::show(&store()?, &id, now)
    }

    fn promote(ids: Vec<String>, now: Timestamp) -> Result<Vec<Lesson>> {
        lessons::promote(&store()?, &ids, now)
    }

    fn forget(ids: Vec<String>, now: Timestamp) -> Result<()> {
        lessons::forget(&store()?, &ids, now)
    }

    fn sync(now: Timestamp, max_reads: u32) -> Result<bool> {
        lessons::sync(&store()?, now, max_reads)
    }
}
