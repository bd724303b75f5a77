use super::{Component, store};
use crate::error::Result;
use crate::index;
use crate::wit::index::{Batch, File, Guest, Summary};
use crate::wit::types::{Document, Timestamp};

impl Guest for Component {
    fn files() -> Result<Vec<File>> {
        index::files(&store()?)
    }

    fn add(documents: Vec<Document>) -> Result<Batch> {
        index::add(&store()?, &documents)
    }

    fn commit(batches: Vec<Batch>, files: Vec<File>, now: Timestamp) -> Result<Summary> {
        index::commit(&store()?, &batches, files, now)
    }

    fn describe() -> Result<Summary> {
        index::describe(&store()?)
    }
}
