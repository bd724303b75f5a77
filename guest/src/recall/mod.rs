//! Finds the code that a message is about.
//!
//! [`rank`] works from the index alone: it shortlists files by their terms, measures each on a few
//! features, and adds those up with fitted weights. [`block`] and [`answer`] then look into the text
//! of the best few, and write the result.

mod connected;
mod evidence;
mod features;
mod lines;
mod measure;
mod mentions;
mod query;
mod quotes;
mod render;
mod shortlist;
mod similarity;
#[cfg(test)]
mod tests;
mod weights;

pub use render::{answer, block};

use crate::error::Result;
use crate::index::Index;
use crate::role::Role;
use crate::store::Store;
use crate::wit::recall::{Changes, Ranking};
use crate::wit::types::Request;
use evidence::Evidence;
use query::Query;

/// How many documents are kept however the code scores, for the block's line of docs.
const MAX_DOCS: usize = 2;

/// What earlier work says about files.
pub struct Experience<'a> {
    /// The files that this session has read or edited, newest first.
    pub recent: Vec<String>,
    pub linked: Box<Linked<'a>>,
}

/// The files that are worked on together with a file, each with a strength from 0 to 1.
pub type Linked<'a> = dyn Fn(&str) -> Vec<(String, f32)> + 'a;

impl Ranking {
    pub fn empty() -> Self {
        Self { similarity: 0.0, signals: Vec::new(), matches: Vec::new(), connected: Vec::new() }
    }
}

/// How many files to keep, and of which roles; of any if there are none.
pub struct Wanted<'a> {
    pub limit: u32,
    pub roles: &'a [Role],
}

/// The best files for `message`, and the best docs beside them.
pub fn rank(
    store: &dyn Store,
    request: &Request,
    message: &str,
    changes: &Changes,
    wanted: &Wanted,
    experience: &Experience,
) -> Result<Ranking> {
    let mut index = Index::open(store)?;
    index.apply(changes)?;
    let query = Query::parse(message);
    let evidence = Evidence::gather(&index, &query)?;
    let shortlist = shortlist::choose(&index, &evidence, experience)?;
    let records = shortlist.ids.iter().map(|&id| index.record(id)).collect::<Result<Vec<_>>>()?;
    let mut files = measure::all(&index, &evidence, &shortlist, &records, experience)?;
    files.retain(|file| wanted.roles.is_empty() || wanted.roles.contains(&file.role));
    files
        .sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.record.path.cmp(b.record.path)));

    let (similarity, signals) = similarity::judge(&query, &evidence, &files);
    if similarity < request.settings.min_similarity {
        return Ok(Ranking { similarity, signals, ..Ranking::empty() });
    }
    let (best, rest) = files.split_at(files.len().min(wanted.limit as usize));
    let is_doc = |file: &&measure::Measured| file.role == Role::Doc;
    let docs_wanted = MAX_DOCS.saturating_sub(best.iter().filter(is_doc).count());
    let docs = rest
        .iter()
        .filter(is_doc)
        .map(measure::Measured::candidate)
        .filter(|doc| measure::is_good_reading(&doc.signals))
        .take(docs_wanted);
    let matches: Vec<_> = best.iter().map(measure::Measured::candidate).chain(docs).collect();
    let connected = connected::find(&index, &files, experience)?;
    Ok(Ranking { similarity, signals, matches, connected })
}
