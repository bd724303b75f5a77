//! Finds the lessons that bear on a prompt. The index proposes; the file, as it is now, decides.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::document::Document;
use super::index::{self, Index};
use super::relevance::{self, PHRASE, Profile};
use crate::error::{Error, Result};
use crate::lists::distinct;
use crate::store::Store;
use crate::text::{Term, Tokenizer, both_ends};
use crate::wit::lessons::Standing;
use crate::wit::types::Timestamp;

/// People paste logs. The question is at one end or the other, and each term costs a read.
const PROMPT_END_BYTES: usize = 2_000;
const MAX_TERMS: usize = 96;
/// How many files may be opened and turned down before the search gives up.
const MAX_MISSES: usize = 8;
/// Lifts a lesson over one that matches as well, but not over one that matches twice as well.
const DOMAIN_BOOST: f32 = 1.3;

pub struct Query<'a> {
    pub prompt: &'a str,
    /// Lessons in this domain rank higher; may be empty.
    pub domain: &'a str,
    pub with_quarantined: bool,
    pub limit: usize,
    pub now: Timestamp,
}

pub struct Hit {
    pub id: String,
    pub document: Document,
    /// From 0 to 1.
    pub score: f32,
}

/// The best lessons first. Without any lessons it costs one failed open.
pub fn search(store: &dyn Store, query: &Query) -> Result<Vec<Hit>> {
    let outcome = Index::open(store)
        .and_then(|index| index.map_or(Ok(Vec::new()), |index| search_in(store, &index, query)));
    match outcome {
        Err(Error::Damaged(file)) => {
            // Its absence is what makes a caller build it again.
            store.remove(index::FILE)?;
            Err(Error::Storage(format!("{file}: was damaged, and will be rebuilt")))
        }
        outcome => outcome,
    }
}

/// The term that the index lists a domain's lessons under.
pub(super) fn domain_term(domain: &str) -> Option<Term> {
    let domain = domain.trim().to_lowercase();
    (!domain.is_empty()).then(|| xxh3_64(format!("domain:{domain}").as_bytes()))
}

fn search_in(store: &dyn Store, index: &Index, query: &Query) -> Result<Vec<Hit>> {
    let mut tokenizer = Tokenizer::default();
    let prompt = Prompt::new(query.prompt, &mut tokenizer, index.everyday());
    let mut hits = Vec::new();
    for (number, score) in candidates(index, &prompt, query)? {
        if hits.len() == query.limit {
            break;
        }
        let id = index.file(number)?.id;
        let Ok(Some(document)) = super::read(store, &id) else { continue };
        let may_be_shown = match document.standing(query.now) {
            Standing::Active => true,
            Standing::Quarantined => query.with_quarantined,
            Standing::Withheld | Standing::Retired => false,
        };
        if may_be_shown
            && prompt.is_about(&Profile::of(&document, &mut tokenizer, index.everyday()))
        {
            hits.push(Hit { id, document, score });
        }
    }
    Ok(hits)
}

/// The numbers and scores of the lessons that are worth opening, best first.
fn candidates(index: &Index, prompt: &Prompt, query: &Query) -> Result<Vec<(usize, f32)>> {
    #[derive(Clone, Copy, Default)]
    struct Tally {
        evidence: f32,
        points: f32,
        mass: f32,
    }

    let mut tallies = vec![Tally::default(); index.file_count()];
    let mut most_points = 0.0;
    for &(term, weight) in &prompt.terms {
        let postings = index.postings(term)?;
        let rarity = (1.0 + index.file_count() as f32 / postings.len().max(1) as f32).ln();
        most_points += weight * rarity * DOMAIN_BOOST;
        for posting in postings.into_iter().filter(|it| query.with_quarantined || it.is_active()) {
            if let Some(tally) = tallies.get_mut(posting.number()) {
                let evidence = relevance::evidence(weight, posting.in_headline());
                tally.evidence += evidence;
                tally.points += evidence * rarity;
                tally.mass = posting.mass();
            }
        }
    }
    if let Some(term) = domain_term(query.domain) {
        for posting in index.postings(term)? {
            if let Some(tally) = tallies.get_mut(posting.number()) {
                tally.points *= DOMAIN_BOOST;
            }
        }
    }

    // The index knows no phrases, so each lesson is given the benefit of one.
    let could_pass = |it: &Tally| relevance::is_enough(it.evidence + PHRASE, prompt.mass, it.mass);
    let passing = tallies.iter().enumerate().filter(|(_, tally)| could_pass(tally));
    // Of two lessons with the same words, the one with less else in it is more to the point.
    let mut ranked: Vec<_> = passing
        .map(|(number, it)| (number, it.points / most_points / (1.0 + it.mass / 100.0)))
        .collect();
    let best_first = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
    let wanted = query.limit + MAX_MISSES;
    if ranked.len() > wanted {
        ranked.select_nth_unstable_by(wanted, best_first);
        ranked.truncate(wanted);
    }
    ranked.sort_unstable_by(best_first);
    Ok(ranked)
}

struct Prompt {
    /// Each distinct term, with its weight.
    terms: Vec<(Term, f32)>,
    phrases: FxHashSet<(Term, Term)>,
    mass: f32,
}

impl Prompt {
    fn new(text: &str, tokenizer: &mut Tokenizer, everyday: &[Term]) -> Self {
        let sequence: Vec<_> = tokenizer.collect(&both_ends(text, PROMPT_END_BYTES));
        let from_both_ends = sequence.iter().zip(sequence.iter().rev()).flat_map(|(a, b)| [*a, *b]);
        let weighted = |term| (term, relevance::weight(term, everyday));
        let terms: Vec<_> = distinct(from_both_ends).take(MAX_TERMS).map(weighted).collect();
        let phrases = sequence.windows(2).map(|pair| (pair[0], pair[1])).collect();
        Self { mass: terms.iter().map(|(_, weight)| weight).sum(), terms, phrases }
    }

    fn is_about(&self, lesson: &Profile) -> bool {
        let shared = self.terms.iter().filter_map(|(term, weight)| {
            lesson.terms.get(term).map(|in_headline| relevance::evidence(*weight, *in_headline))
        });
        let evidence = shared.sum::<f32>() + PHRASE * lesson.shared_phrases(&self.phrases) as f32;
        relevance::is_enough(evidence, self.mass, lesson.mass)
    }
}
