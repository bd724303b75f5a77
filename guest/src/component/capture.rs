use super::{Component, store};
use crate::capture;
use crate::error::Result;
use crate::wit::capture::{Entry, Exchange, Guest, Passage, Receipt};
use crate::wit::lessons::{Draft, Lesson};
use crate::wit::types::{Session, Timestamp};

impl Guest for Component {
    fn store_turn(session: Session, exchange: Exchange, now: Timestamp) -> Result<Option<Receipt>> {
        capture::store_turn(&store()?, &session, &exchange, now)
    }

    fn pending() -> Result<Vec<Entry>> {
        capture::pending(&store()?)
    }

    fn read(key: String) -> Result<Passage> {
        capture::read(&store()?, &key)
    }

    fn keep(key: String, draft: Draft, now: Timestamp) -> Result<Lesson> {
        capture::keep(&store()?, &key, &draft, now)
    }

    fn digest(key: String, reply: String, now: Timestamp) -> Result<Vec<Lesson>> {
        capture::digest(&store()?, &key, &reply, now)
    }

    fn settle(key: String, end: u64) -> Result<Option<Entry>> {
        capture::settle(&store()?, &key, end)
    }

    fn fail(key: String, reason: String) -> Result<Entry> {
        capture::fail(&store()?, &key, &reason)
    }

    fn expire(cutoff: Timestamp) -> Result<u32> {
        capture::expire(&store()?, cutoff)
    }
}
