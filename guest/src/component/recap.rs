use super::{Component, store};
use crate::error::Result;
use crate::recap;
use crate::wit::recap::{Guest, LastRun, Summary};
use crate::wit::types::Request;

impl Guest for Component {
    fn previous(request: Request) -> Result<Option<Summary>> {
        recap::preview(&store()?, &request)
    }

    fn clear() -> Result<u32> {
        recap::clear(&store()?)
    }

    fn last() -> Result<Option<LastRun>> {
        recap::shell::last(&store()?)
    }
}
