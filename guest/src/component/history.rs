use super::{Component, store};
use crate::error::Result;
use crate::history;
use crate::wit::history::{Difference, Guest};

impl Guest for Component {
    fn position() -> Result<Option<String>> {
        history::position(&store()?)
    }

    fn update(difference: Difference) -> Result<()> {
        history::update(&store()?, &difference)
    }
}
