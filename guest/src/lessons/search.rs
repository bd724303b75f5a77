//! Finds the lessons that bear on a prompt. The index proposes; the file, as it is now, decides.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::document::{Document, first_of};
use super::index::Index;
use super::passages::{Passage, passages, states_insight};
use super::relevance::{self, PHRASE, Profile};
use super::shelf::Shelf;
use super::telling;
use crate::error::{Error, Result};
use crate::lists::distinct;
use crate::store::Store;
use crate::text::{Term, Tokenizer, both_ends};
use crate::wit::lessons::Standing;
use crate::wit::types::Timestamp;

/// People paste logs. The question is at one end or the other, and each term costs a read.
pub const PROMPT_END_BYTES: usize = 2_000;
const MAX_TERMS: usize = 96;
/// How many files may be opened and turned down before the search gives up.
const MAX_MISSES: usize = 8;
/// How many of one file's rules are shown.
pub const MAX_RULES: usize = 3;
const ELLIPSIS: &str = " … ";
/// Lifts a lesson over one that matches as well, but not over one that matches twice as well.
const DOMAIN_BOOST: f32 = 1.3;

pub struct Query<'a> {
    pub prompt: &'a str,
    /// Lessons in this domain rank higher; may be empty.
    pub domain: &'a str,
    pub with_quarantined: bool,
    /// For each shelf.
    pub limit: usize,
    pub now: Timestamp,
}

pub struct Hit {
    pub shelf: Shelf,
    pub id: String,
    pub document: Document,
    pub gist: Gist,
    /// From 0 to 1.
    pub score: f32,
}

/// What a lesson has to say to a prompt. It is not redacted yet.
pub struct Gist {
    pub title: String,
    pub insight: String,
}

/// The user's best lessons, then the team's. Without any lessons it costs two failed opens.
pub fn search(store: &dyn Store, query: &Query) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for shelf in Shelf::ALL {
        hits.extend(with_index(store, shelf, |index| search_in(store, shelf, index, query))?);
    }
    Ok(hits)
}

/// What `find` finds in a shelf's index; nothing if it has none.
pub(super) fn with_index<T>(
    store: &dyn Store,
    shelf: Shelf,
    find: impl FnOnce(&Index) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    match Index::open(store, shelf).and_then(|index| index.map_or(Ok(Vec::new()), |it| find(&it))) {
        Err(Error::Damaged(file)) => {
            // Its absence is what makes a caller build it again.
            store.remove(shelf.index())?;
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

fn search_in(store: &dyn Store, shelf: Shelf, index: &Index, query: &Query) -> Result<Vec<Hit>> {
    let mut tokenizer = Tokenizer::default();
    let prompt = Prompt::new(query.prompt, &mut tokenizer, index.everyday());
    let mut hits = Vec::new();
    for (number, score) in candidates(index, &prompt, query)? {
        if hits.len() == query.limit {
            break;
        }
        let id = index.file(number)?.id;
        let Some(document) = shelf.read_to_show(store, &id) else { continue };
        let may_be_shown = match document.standing(query.now) {
            Standing::Active => true,
            Standing::Quarantined => query.with_quarantined && shelf == Shelf::Own,
            Standing::Withheld | Standing::Retired => false,
        };
        if may_be_shown && let Some(gist) = prompt.gist(&document, &mut tokenizer, index.everyday())
        {
            hits.push(Hit { shelf, id, document, gist, score });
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
                let is_first = tally.evidence == 0.0;
                tally.mass = if is_first { posting.mass() } else { tally.mass.min(posting.mass()) };
                tally.evidence += evidence;
                tally.points += evidence * rarity;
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
        let text = telling::in_prompt(&both_ends(text, PROMPT_END_BYTES));
        let sequence: Vec<_> = tokenizer.collect(&text);
        let from_both_ends = sequence.iter().zip(sequence.iter().rev()).flat_map(|(a, b)| [*a, *b]);
        let weighted = |term| (term, relevance::weight(term, everyday));
        let terms: Vec<_> = distinct(from_both_ends).take(MAX_TERMS).map(weighted).collect();
        let phrases = sequence.windows(2).map(|pair| (pair[0], pair[1])).collect();
        Self { mass: terms.iter().map(|(_, weight)| weight).sum(), terms, phrases }
    }

    /// The rules of a lesson that bear on this, or else its insight or the passage that matched.
    fn gist(
        &self,
        document: &Document,
        tokenizer: &mut Tokenizer,
        everyday: &[Term],
    ) -> Option<Gist> {
        let passages = passages(document);
        let profile = |passage| (passage, Profile::of_passage(passage, tokenizer, everyday));
        let mut ranked: Vec<_> = passages.iter().map(profile).collect();
        ranked.retain(|(_, profile)| self.evidence(profile) > 0.0);
        ranked.sort_by(|a, b| self.evidence(&b.1).total_cmp(&self.evidence(&a.1)));
        let rules = ranked.iter().filter(|(passage, it)| passage.is_rule && self.is_about(it));
        let rules: Vec<_> = rules.map(|(rule, _)| *rule).take(MAX_RULES).collect();
        if !rules.is_empty() {
            return Some(Gist::of(document, &rules));
        }

        let mut whole =
            Some(Profile::of(document, tokenizer, everyday)).filter(|it| self.is_about(it))?;
        whole.terms.retain(|_, in_headline| *in_headline);
        let better = ranked.first().filter(|(_, it)| self.evidence(it) > self.evidence(&whole));
        Some(Gist::with(document, better.map(|(passage, _)| *passage)))
    }

    fn is_about(&self, lesson: &Profile) -> bool {
        relevance::is_enough(self.evidence(lesson), self.mass, lesson.mass)
    }

    fn evidence(&self, lesson: &Profile) -> f32 {
        let shared = self.terms.iter().filter_map(|(term, weight)| {
            lesson.terms.get(term).map(|in_headline| relevance::evidence(*weight, *in_headline))
        });
        shared.sum::<f32>() + PHRASE * lesson.shared_phrases(&self.phrases) as f32
    }
}

impl Gist {
    /// A lesson's insight, or else the `passage` that is more to the point.
    pub(super) fn with(document: &Document, passage: Option<&Passage>) -> Self {
        let (title, insight) = (document.title().to_owned(), document.key_insight());
        match passage {
            None => Self { title, insight: insight.to_owned() },
            Some(passage) if states_insight(document) => {
                Self { title, insight: [insight, &passage.text].join(ELLIPSIS) }
            }
            Some(passage) => Self::of(document, &[passage]),
        }
    }

    /// The document's own title may be no more than its first rule, so theirs is the first's heading.
    pub(super) fn of(document: &Document, passages: &[&Passage]) -> Self {
        let heading = &*passages[0].heading;
        let text = |passage: &&Passage| match &*passage.heading {
            other if ![heading, ""].contains(&other) => format!("{other}: {}", passage.text),
            _ => passage.text.clone(),
        };
        let insight = passages.iter().map(text).collect::<Vec<_>>().join(ELLIPSIS);
        Self { title: first_of([heading, document.field("title"), &insight]).to_owned(), insight }
    }
}
