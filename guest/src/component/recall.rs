use super::Component;
use crate::error::{Error, Result};
use crate::wit::recall::{Changes, Findings, Guest, Ranking, Source};
use crate::wit::types::Request;

impl Guest for Component {
    fn rank(_: Request, _: String, _: Changes, _: u32) -> Result<Ranking> {
        Err(Error::NotBuilt)
    }
    fn answer(_: String, _: Ranking, _: Vec<Source>, _: u32) -> Findings {
        Findings { matches: vec![], connected: vec![], excerpts: vec![], text: String::new() }
    }
}
