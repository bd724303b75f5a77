use super::{Component, store};
use crate::error::Result;
use crate::navigate;
use crate::wit::navigate::{Dependents, FileSkeleton, Guest, Hit, Trail};
use crate::wit::recall::{Ranking, Source};
use crate::wit::types::{Document, Request};

impl Guest for Component {
    fn skeleton(document: Document) -> Result<FileSkeleton> {
        navigate::skeleton(&document)
    }

    fn search(
        query: String,
        ranking: Ranking,
        sources: Vec<Source>,
        limit: u32,
    ) -> Result<Vec<Hit>> {
        navigate::search(&store()?, &query, &ranking, &sources, limit as usize)
    }

    fn leads(target: String) -> Result<Trail> {
        navigate::leads(&store()?, &target)
    }

    fn impact(target: String, documents: Vec<Document>) -> Result<Dependents> {
        navigate::impact(&store()?, &target, &documents)
    }

    fn wakeup(request: Request, name: String, readme: Option<Source>) -> Result<String> {
        navigate::wakeup(&store()?, &request, &name, readme.as_ref())
    }
}
