//! The exports that take in git's history, and store and find decisions.

use super::{Component, store};
use crate::error::Result;
use crate::wit::decisions::{Note, Provenance};
use crate::wit::history::Difference;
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
}
