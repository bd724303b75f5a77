use super::Component;
use crate::error::{Error, Result};
use crate::wit::index::{Batch, File, Guest, Summary};
use crate::wit::types::{Document, Timestamp};

impl Guest for Component {
    fn files() -> Result<Vec<File>> {
        Err(Error::NotBuilt)
    }
    fn add(_: Vec<Document>) -> Result<Batch> {
        Err(Error::NotBuilt)
    }
    fn commit(_: Vec<Batch>, _: Vec<File>, _: Timestamp) -> Result<Summary> {
        Err(Error::NotBuilt)
    }
    fn describe() -> Result<Summary> {
        Err(Error::NotBuilt)
    }
}
