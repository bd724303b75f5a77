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
    pub sources: f32,
}

pub struct TermEvidence {
    pub query: QueryTerm,
    pub rarity: f32,
    pub salience: f32,
    pub in_paths: f32,
    pub in_names: f32,
    pub in_sources: f32,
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
        let mut chatter = Vec::new();
        crate::text::Tokenizer::new().terms(CHATTER, |term| chatter.push(term));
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
            let (
                mut in_paths,
                mut in_names,
                mut in_sources,
                mut n,
                mut repeated,
                mut named,
                mut docs,
            ) = (0.0, 0.0, 0.0, 0.0f32, 0.0f32, 0.0f32, 0.0f32);
            for (id, hit) in postings.iter() {
                n += 1.0;
                repeated += hit.count().min(lab("BCAP", 10.0));
                named += f32::from(u8::from(hit.in_name() || hit.in_path()));
                docs += f32::from(u8::from(
                    index.traits(id).role() == Some(crate::index::role::Role::Doc),
                ));
                if index.traits(id).role() == Some(crate::index::role::Role::Source) {
                    in_paths += f32::from(u8::from(hit.in_path()));
                    in_names += f32::from(u8::from(hit.in_name()));
                    in_sources += 1.0f32;
                }
            }
            let fl = |b: bool| f32::from(u8::from(b));
            let salience = (lab("TB", 0.0) * ((repeated + 2.0) / (n + 1.0)).ln()
                + lab("TN", 0.0) * fl(in_names + in_paths > 0.0)
                + lab("TS", 0.0) * (named / (n + 1.0)).sqrt()
                + lab("TD", 0.0) * (docs / (n + 1.0))
                + lab("TC", 0.0) * fl(query.is_compound)
                + lab("TF", 0.0) * fl(!query.is_free)
                + lab("TW", 0.0) * fl(chatter.contains(&query.term))
                + lab("TP", 0.0) * (1.0 + f32::from(query.position) / 30.0).ln()
                + lab("TR", 0.0) * rarity.max(0.01).ln())
            .exp();
            terms.push(TermEvidence {
                query,
                rarity,
                postings,
                salience,
                in_paths,
                in_names,
                in_sources,
            });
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
        let sources = index
            .ids()
            .filter(|&id| index.traits(id).role() == Some(crate::index::role::Role::Source))
            .count() as f32;
        Ok(Self { terms, unknown, names, mentions, files, sources })
    }
}
use super::lab;
const CHATTER: &str = "actual actually add allow already always appear bad behavior behaviour believe better broken bug call case cause change code com consider correct correctly crash current currently describe description different doesn environment error even example expect expected fail feature file fine fix follow following found get github give go good got guess happen happy help hi http https idea improve incorrect incorrectly instead issue know last let like line look make maybe mean minimal need new nice note one output possible pr probably problem properly propose question recent regression report reproduce reproduction result right run say see seem seems shouldn simple since solution something step still suggest summary support sure thank thing think traceback try unexpected use user version want way well work workaround wrong www";
