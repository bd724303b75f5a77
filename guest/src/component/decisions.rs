use super::{Component, store};
use crate::decisions;
use crate::error::Result;
use crate::wit::decisions::{Guest, Note, Provenance};

impl Guest for Component {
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
