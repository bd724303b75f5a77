//! The exports that store and find lessons.

use super::{Component, store};
use crate::error::Result;
use crate::wit::capture::{Entry, Exchange, Passage, Receipt};
use crate::wit::fleet::{
    Context, File as FleetFile, IngestOptions, IngestReport, LedgerSummary, Measurement, Window,
};
use crate::wit::lessons::{
    Catalogue, Details, Draft, IndexState, Lesson, Listing, Origin, Sharing, TeamFile, TeamFolder,
};
use crate::wit::types::{Session, Timestamp};
use crate::{capture, fleet, lessons, wit};

impl wit::lessons::Guest for Component {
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

    fn freshness(now: Timestamp) -> IndexState {
        store().map_or(IndexState::Current, |store| lessons::freshness(&store, now))
    }

    fn put(draft: Draft, files: Vec<String>, origin: Origin, now: Timestamp) -> Result<Details> {
        lessons::put(&store()?, &draft, &files, origin, now)
    }

    fn survey(now: Timestamp) -> Result<Catalogue> {
        lessons::survey(&store()?, now)
    }

    fn identify(prefix: String) -> Result<String> {
        lessons::identify(&store()?, &prefix)
    }

    fn describe(id: String, now: Timestamp) -> Result<(Details, String)> {
        lessons::describe(&store()?, &id, now)
    }

    fn team_stamp() -> Result<u64> {
        Ok(lessons::team::stamp(&store()?))
    }

    fn take_team(folder: TeamFolder, now: Timestamp) -> Result<()> {
        lessons::team::take(&store()?, &folder, now)
    }

    fn to_share(id: String, folders: Vec<(String, String)>, now: Timestamp) -> Result<TeamFile> {
        lessons::team::to_share(&store()?, &id, &folders, now)
    }

    fn mark_shared(id: String, name: String, now: Timestamp) -> Result<()> {
        lessons::shared::mark(&store()?, &id, &name, now)
    }

    fn shared_copies() -> Result<Vec<Sharing>> {
        lessons::shared::all(&store()?)
    }
}

impl wit::capture::Guest for Component {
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

    fn keep_for(days: f64, now: Timestamp) -> Result<u32> {
        capture::keep_for(&store()?, days, now)
    }
}

impl wit::fleet::Guest for Component {
    fn recall(prompt: String, domain_hint: String, now: Timestamp) -> Result<Context> {
        fleet::recall(&store()?, &prompt, &domain_hint, now)
    }

    fn log_recall(measurement: Measurement, now: Timestamp) -> Result<String> {
        fleet::log_recall(&store()?, &measurement, now)
    }

    fn stats(lines: Option<Vec<u8>>, since: Timestamp) -> Result<(Window, Window)> {
        match lines {
            Some(lines) => Ok(fleet::stats(&lines, since)),
            None => Ok(fleet::stats(&fleet::stored_metrics(&store()?)?, since)),
        }
    }

    fn breadcrumb(hook: String, kind: String, detail: String, now: Timestamp) -> String {
        fleet::breadcrumb(&hook, &kind, &detail, now)
    }

    fn ingest(
        root: String,
        files: Vec<FleetFile>,
        options: IngestOptions,
        now: Timestamp,
    ) -> Result<IngestReport> {
        fleet::ingest(&store()?, &root, &files, options, now)
    }

    fn ledger(now: Timestamp) -> Result<LedgerSummary> {
        fleet::summary(&store()?, now)
    }
}
