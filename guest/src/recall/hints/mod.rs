//! What speaks for a file besides its own match with the message.
//!
//! Each hint is a tally over files. It gives one feature its values, and its leaders are measured
//! even if they share no word with the message.

mod attached;
mod commits;
mod conversation;
mod precedents;

use rustc_hash::FxHashMap;

pub use self::attached::{attachments, delegated};
use super::Experience;
use super::evidence::{Evidence, rarity};
use super::features::{Feature, NeedValues, OUTRIGHT};
use super::shortlist::Lengths;
use crate::error::Result;
use crate::index::{DocId, Hit, Index, Key};

/// For each term of a hint. Its weightiest postings are read in any case.
const TERM_BYTES: usize = 1024;
const DETAILED_TERMS: usize = 30;

pub struct Hints<'a> {
    index: &'a Index,
    experience: &'a Experience<'a>,
    lengths: &'a Lengths,
    all: Vec<Hint>,
    /// The message says so much that a file without its words has no chance.
    is_detailed: bool,
    /// What they say of the turn as a whole.
    pub turn: NeedValues,
}

struct Hint {
    feature: Feature,
    tally: Tally,
    /// How many of its leaders are measured.
    seats: usize,
}

enum Tally {
    Documents(Vec<f32>),
    /// By the numbers that files have among the commits.
    Numbers(Vec<f32>),
    Paths(FxHashMap<String, f32>),
}

impl<'a> Hints<'a> {
    pub fn gather(
        index: &'a Index,
        message: &str,
        evidence: &Evidence,
        experience: &'a Experience,
        lengths: &'a Lengths,
    ) -> Result<Self> {
        let is_detailed = evidence.terms.len() >= DETAILED_TERMS;
        let turn = NeedValues::default();
        let mut hints = Self { index, experience, lengths, all: Vec::new(), is_detailed, turn };
        let turns = experience.precedents.turns();
        commits::add(&mut hints, evidence);
        conversation::add(&mut hints, &turns)?;
        precedents::add(&mut hints, evidence, &turns);
        attached::add(&mut hints, message)?;
        Ok(hints)
    }

    /// The files that the hints put forward. `matches` is each document's match with the message.
    pub fn nominees(&self, matches: &[f32]) -> Result<Vec<DocId>> {
        let (mut ids, mut paths) = (Vec::new(), Vec::new());
        for Hint { tally, seats, .. } in self.all.iter().filter(|hint| hint.seats > 0) {
            match tally {
                Tally::Documents(values) => {
                    ids.extend(leaders((0..).zip(values.iter().copied()), *seats));
                    let both = values.iter().zip(matches).map(|(hint, words)| hint * words);
                    ids.extend(leaders((0..).zip(both), seats / 2));
                }
                Tally::Numbers(values) => {
                    let numbers = leaders((0..).zip(values.iter().copied()), *seats);
                    let path = |number| self.experience.commits.as_ref()?.path_of(number).ok()?;
                    paths.extend(numbers.filter_map(path));
                }
                Tally::Paths(values) => {
                    let unopened = values.iter().filter(|it| !self.experience.has_opened(it.0));
                    paths.extend(
                        leaders(unopened.map(|(path, value)| (path, *value)), *seats).cloned(),
                    );
                }
            }
        }
        paths.sort_unstable();
        paths.dedup();
        for path in paths.iter().filter(|path| !self.experience.has_opened(path)) {
            ids.extend(self.index.id_of(path)?);
        }
        Ok(ids)
    }

    /// Each hint's value for one file.
    pub fn about(&self, id: DocId, path: &str) -> impl Iterator<Item = (Feature, f32)> {
        let number = self.experience.commits.as_ref().and_then(|it| it.number_of(path));
        self.all.iter().filter_map(move |Hint { feature, tally, .. }| {
            let value = match tally {
                Tally::Documents(values) => values.get(id as usize),
                Tally::Numbers(values) => values.get(number? as usize),
                Tally::Paths(values) => values.get(path),
            };
            Some((*feature, *value?))
        })
    }

    fn add(&mut self, feature: Feature, seats: usize, tally: Tally) {
        let is_about_words = matches!(feature, Feature::MessageVote | Feature::AttachedNamed);
        let seats = if self.is_detailed && !is_about_words { seats / 4 } else { seats };
        self.all.push(Hint { feature, tally, seats });
    }

    /// Calls `each` for every document with one of the weighted `terms`, with the term's weight times
    /// its rarity.
    fn search(
        &self,
        terms: impl IntoIterator<Item = (Key, f32)>,
        mut each: impl FnMut(usize, Hit, f32),
    ) -> Result<()> {
        for (key, weight) in terms {
            let found = self.index.find(key)?;
            let weight = weight * rarity(found.documents() as f32, self.index.id_limit() as f32);
            for (id, hit) in self.index.postings(found, TERM_BYTES)?.iter() {
                if self.index.is_live(id) {
                    each(id as usize, hit, weight);
                }
            }
        }
        Ok(())
    }

    /// How well each document matches the weighted `terms`, where the best has 1.
    fn matches(&self, terms: impl IntoIterator<Item = (Key, f32)>) -> Result<Tally> {
        let mut scores = vec![0.0; self.index.id_limit()];
        self.search(terms, |id, hit, weight| {
            scores[id] += weight * self.lengths.worth(hit, self.index.traits(id as DocId));
        })?;
        Ok(Tally::Documents(scaled(scores)))
    }
}

/// The `count` items with the greatest values above 0, greatest first.
pub fn leaders<T>(items: impl Iterator<Item = (T, f32)>, count: usize) -> impl Iterator<Item = T> {
    let mut best: Vec<(T, f32)> = Vec::with_capacity(count + 1);
    let mut least = if count == 0 { f32::MAX } else { 0.0 };
    for (item, value) in items {
        if value > least {
            best.insert(best.partition_point(|(_, other)| *other >= value), (item, value));
            best.truncate(count);
            least = best.get(count - 1).map_or(0.0, |(_, value)| *value);
        }
    }
    best.into_iter().map(|(item, _)| item)
}

/// What it is worth to share so many rare words, beyond the first, with an earlier message.
fn said_before(words: f32, evidence: &Evidence) -> f32 {
    // Any long message shares some.
    let length = (evidence.terms.len() + evidence.unknown.len()).max(1) as f32;
    (OUTRIGHT * OUTRIGHT * words / length).ln_1p()
}

/// Divides by the greatest value.
fn scaled(mut values: Vec<f32>) -> Vec<f32> {
    let best = values.iter().fold(f32::MIN_POSITIVE, |a, &b| if a > b { a } else { b });
    values.iter_mut().for_each(|value| *value /= best);
    values
}
