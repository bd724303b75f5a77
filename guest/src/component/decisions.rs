//! The exports that take in git's history, and store and find decisions.

use super::{Component, store};
use crate::error::Result;
use crate::wit::decisions::{Change, Doubt, Draft, Entry, Note, Provenance};
use crate::wit::history::{Commit, Difference, Explanations, Missing, Shortlist, Unindexed};
use crate::wit::types::Timestamp;
use crate::{commits, decisions, upkeep, wit};

impl wit::history::Guest for Component {
    fn position() -> Result<Option<String>> {
        upkeep::position(&store()?)
    }

    fn update(difference: Difference) -> Result<()> {
        upkeep::update(&store()?, &difference)
    }

    fn set_uncommitted(files: Vec<String>) -> Result<()> {
        commits::uncommitted::set(&store()?, &files)
    }

    fn is_outdated() -> Result<bool> {
        decisions::is_outdated(&store()?)
    }

    fn sought() -> Result<Option<Missing>> {
        decisions::sought(&store()?)
    }

    fn set_unindexed(unindexed: Unindexed) -> Result<()> {
        decisions::set_unindexed(&store()?, &unindexed)
    }

    fn shortlist_for(question: String, commits: Vec<Commit>) -> Result<Shortlist> {
        decisions::shortlist(&store()?, &question, &commits)
    }

    fn explain(
        question: String,
        shortlist: Shortlist,
        listed: Vec<Commit>,
        at_places: Vec<Commit>,
        limit: u32,
    ) -> Result<Explanations> {
        decisions::explain(&store()?, &question, &shortlist, &listed, &at_places, limit as usize)
    }
}

impl wit::decisions::Guest for Component {
    fn find(query: String, limit: u32) -> Result<Provenance> {
        decisions::find(&store()?, &query, limit as usize)
    }

    fn count() -> Result<u32> {
        decisions::count(&store()?)
    }

    fn keep(notes: Vec<Note>) -> Result<()> {
        decisions::keep(&store()?, &notes)
    }

    fn find_entries(query: String, limit: u32) -> Result<(Vec<Entry>, String)> {
        decisions::find_entries(&store()?, &query, limit as usize)
    }

    fn entries(query: Option<String>) -> Result<Vec<Entry>> {
        decisions::entries(&store()?, query.as_deref())
    }

    fn add(draft: Draft, now: Timestamp) -> Result<Entry> {
        decisions::add(&store()?, &draft, now)
    }

    fn set_status(id: String, change: Change) -> Result<Entry> {
        decisions::set_status(&store()?, &id, &change)
    }

    fn scan(commits: Vec<Commit>, now: Timestamp) -> Result<Vec<Doubt>> {
        decisions::scan(&store()?, &commits, now)
    }

    fn id_of(note: Note) -> Result<Option<String>> {
        decisions::id_of(&store()?, &note)
    }

    fn faults() -> Result<Vec<String>> {
        decisions::faults(&store()?)
    }
}
