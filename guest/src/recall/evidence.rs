//! Reads from the index what it knows about a query, within a budget that no project's size changes.

use super::mentions::Mention;
use super::query::{Name, Query, QueryTerm};
use crate::error::Result;
use crate::index::{DocId, Index, Key, Postings};

/// Beyond the weightiest of these, terms barely move a score.
const MAX_TERMS: usize = 64;
/// For all terms together. Each gets its weightiest postings in any case.
const BUDGET_BYTES: usize = 256 * 1024;
/// A name with more definitions than this singles out none of them.
const MAX_DEFINERS: u32 = 60;

pub struct Evidence<'a> {
    /// Weightiest first.
    pub terms: Vec<TermEvidence>,
    /// The query's terms that no file has.
    pub unknown: Vec<QueryTerm>,
    /// The files that define each of the query's names.
    pub names: Vec<(&'a Name, Postings)>,
    /// The mentions that fit some file, with those files.
    pub mentions: Vec<(&'a Mention, Vec<DocId>)>,
    pub files: f32,
}

pub struct TermEvidence {
    pub query: QueryTerm,
    pub rarity: f32,
    pub postings: Postings,
}

impl TermEvidence {
    /// Its weight in the whole message.
    pub fn weight(&self) -> f32 {
        repeats(self.query.count)
    }
}

/// What saying a word `count` times is worth: more than once, but far from `count` times.
pub fn repeats(count: u16) -> f32 {
    let k = super::lab("K3", 3.0);
    f32::from(count) * (k + 1.0) / (f32::from(count) + k)
}

/// BM25's inverse document frequency.
pub fn rarity(holders: f32, files: f32) -> f32 {
    (1.0 + ((files - holders).max(0.0) + 0.5) / (holders + 0.5)).ln()
}

impl<'a> Evidence<'a> {
    pub fn gather(index: &Index, query: &'a Query) -> Result<Self> {
        let files = index.id_limit() as f32;
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for &term in &query.terms {
            let found = index.find(Key::term(term.term))?;
            match found.documents() {
                0 => unknown.push(term),
                holders => known.push((term, rarity(holders as f32, files), found)),
            }
        }
        let weight = |term: &QueryTerm, rarity: f32| {
            rarity * (repeats(term.count) + 3.0 * f32::from(u8::from(term.in_title)))
        };
        known.sort_by(|a, b| weight(&b.0, b.1).total_cmp(&weight(&a.0, a.1)));
        known.truncate(super::lab("TERMS", MAX_TERMS as f32) as usize);

        let (mut terms, mut budget, count) = (Vec::new(), BUDGET_BYTES, known.len());
        for (query, rarity, found) in known {
            let postings = index.postings(found, budget / (count - terms.len()))?;
            budget = budget.saturating_sub(postings.bytes());
            terms.push(TermEvidence { query, rarity, postings });
        }
        let mut names = Vec::new();
        for name in &query.names {
            let found = index.find(Key::definition(&name.text))?;
            let is_telling = found.documents() <= MAX_DEFINERS;
            names.push((
                name,
                if is_telling { index.postings(found, 0)? } else { Postings::default() },
            ));
        }
        let mut mentions = Vec::new();
        for mention in &query.mentions {
            mentions.push((mention, mention.resolve(index)?));
        }
        mentions.retain(|(_, ids)| !ids.is_empty());
        Ok(Self { terms, unknown, names, mentions, files })
    }
}
