use super::{Component, store};
use crate::error::Result;
use crate::wit::recall::{Changes, Findings, Guest, Ranking, Role, Source};
use crate::wit::types::Request;
use crate::{recall, turn};

impl Guest for Component {
    fn rank(
        request: Request,
        message: String,
        changes: Changes,
        limit: u32,
        roles: Vec<Role>,
    ) -> Result<Ranking> {
        turn::rank(
            &store()?,
            &request,
            &message,
            &changes,
            &recall::Wanted { limit, roles: &roles },
        )
    }

    fn answer(message: String, ranking: Ranking, sources: Vec<Source>, max_chars: u32) -> Findings {
        recall::answer(&message, ranking, &sources, max_chars as usize)
    }
}
