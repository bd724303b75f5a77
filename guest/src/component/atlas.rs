//! The export that describes every file at once.

use super::{Component, store};
use crate::error::Result;
use crate::wit::atlas::{Guest, Project};
use crate::wit::types::Timestamp;

impl Guest for Component {
    fn survey(uncommitted: Vec<String>, now: Timestamp) -> Result<Project> {
        crate::atlas::survey(&store()?, &uncommitted, now)
    }
}
