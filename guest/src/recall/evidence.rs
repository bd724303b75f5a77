//! Reads from the index what it knows about a query, within a budget that no project's size changes.

use super::mentions::{Kind, Mention};
use super::query::{Name, Query, QueryTerm};
use crate::error::Result;
use crate::index::{DocId, Index, Key, Postings};
use crate::text::Term;

/// Some of the evidence's terms, a bit each. Beyond the weightiest 64, terms barely move a score.
pub type TermSet = u64;
/// For all terms together. Each gets its weightiest postings in any case.
const BUDGET_BYTES: usize = 256 * 1024;
/// A name with more definitions than this singles out none of them.
const MAX_DEFINERS: u32 = 60;
const MAX_OWN_FRAMES: usize = 12;
/// A whole identifier's parts count too, and would otherwise drown out the plain words.
const COMPOUND_WEIGHT: f32 = 0.6;
/// A path counts by naming a file. Its words are as often those of some other package's folders.
const PATH_WEIGHT: f32 = 0.4;
/// In choosing terms and files, being in the title counts as this many more uses.
const TITLE_WEIGHT: f32 = 3.0;

pub struct Evidence<'a> {
    /// Weightiest first.
    pub terms: Vec<TermEvidence>,
    /// The query's terms that no file has.
    pub unknown: Vec<QueryTerm>,
    /// The files that define each of the query's names.
    pub names: Vec<(&'a Name, Postings)>,
    /// The mentions that fit some file, with those files.
    pub mentions: Vec<(&'a Mention, Vec<DocId>)>,
    /// The terms of each quoted phrase that has no unknown one.
    pub phrases: Vec<TermSet>,
    /// How many files the project has.
    pub files: f32,
}

pub struct TermEvidence {
    pub query: QueryTerm,
    pub rarity: f32,
    pub weights: Views,
    pub postings: Postings,
}

/// A weight or a score for each way of reading a message.
#[derive(Clone, Copy, Default)]
pub struct Views {
    pub whole: f32,
    pub title: f32,
    /// Without its code and output.
    pub prose: f32,
}

impl Views {
    pub fn of(term: &QueryTerm, rarity: f32) -> Self {
        // Saying a word again is worth less each time.
        let repeats = |count: u16| 7.0 * f32::from(count) / (f32::from(count) + 6.0);
        let weight = rarity
            * if term.is_compound { COMPOUND_WEIGHT } else { 1.0 }
            * if term.is_free { 1.0 } else { PATH_WEIGHT };
        Self {
            whole: weight * repeats(term.count),
            title: weight * f32::from(term.in_title),
            prose: weight * repeats(term.in_prose),
        }
    }

    pub fn overall(self) -> f32 {
        self.whole + TITLE_WEIGHT * self.title
    }

    pub fn add(&mut self, other: Self, times: f32) {
        self.whole += other.whole * times;
        self.title += other.title * times;
        self.prose += other.prose * times;
    }

    pub fn max(self, other: Self) -> Self {
        // `f32::max` is a call in WebAssembly, for the sake of NaN.
        let max = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            whole: max(self.whole, other.whole),
            title: max(self.title, other.title),
            prose: max(self.prose, other.prose),
        }
    }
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
            if found.documents() == 0 {
                unknown.push(term);
            } else {
                let rarity = rarity(found.documents() as f32, files);
                known.push((Views::of(&term, rarity), term, rarity, found));
            }
        }
        known.sort_by(|a, b| b.0.overall().total_cmp(&a.0.overall()));
        known.truncate(TermSet::BITS as usize);

        let (mut terms, mut budget, count) = (Vec::new(), BUDGET_BYTES, known.len());
        for (weights, query, rarity, found) in known {
            let postings = index.postings(found, budget / (count - terms.len()))?;
            budget = budget.saturating_sub(postings.bytes());
            terms.push(TermEvidence { query, rarity, weights, postings });
        }
        let mut names = Vec::new();
        for name in &query.names {
            let found = index.find(Key::definition(&name.text))?;
            let is_telling = found.documents() <= MAX_DEFINERS;
            let definers = if is_telling { index.postings(found, 0)? } else { Postings::default() };
            names.push((name, definers));
        }
        let mut mentions = Vec::new();
        for mention in &query.mentions {
            let is_too_deep = mention.kind == Kind::Frame && mentions.len() >= MAX_OWN_FRAMES;
            let ids = if is_too_deep { Vec::new() } else { mention.resolve(index)? };
            mentions.extend((!ids.is_empty()).then_some((mention, ids)));
        }
        let bit = |term: &Term| {
            Some((1 as TermSet) << terms.iter().position(|it| it.query.term == *term)?)
        };
        let set =
            |phrase: &Vec<Term>| phrase.iter().try_fold(0, |set, term| Some(set | bit(term)?));
        let phrases =
            query.phrases.iter().filter_map(set).filter(|set: &TermSet| *set != 0).collect();
        Ok(Self { terms, unknown, names, mentions, phrases, files })
    }

    /// More rarity than any term of the project has.
    pub fn rarest(&self) -> f32 {
        rarity(0.5, self.files)
    }

    /// Those of `terms` that the project has.
    pub fn set_of(&self, terms: &[Term]) -> TermSet {
        let places = self.terms.iter().zip(0..).filter(|(it, _)| terms.contains(&it.query.term));
        places.fold(0, |set, (_, nth)| set | 1 << nth)
    }

    /// Where in `terms` those of a set are.
    pub fn members(&self, mut set: TermSet) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let nth = set.trailing_zeros() as usize;
            set &= set.wrapping_sub(1);
            (nth < self.terms.len()).then_some(nth)
        })
    }

    /// The weight of some terms together.
    pub fn weigh(&self, set: TermSet) -> Views {
        let mut sum = Views::default();
        self.members(set).for_each(|nth| sum.add(self.terms[nth].weights, 1.0));
        sum
    }
}
