//! Whether a lesson bears on a prompt.
//!
//! The answer depends on those two texts alone, so a new lesson never silences an old one; how rare
//! a word is among the lessons only orders them. The weights are chosen so that the table in
//! `tests/mod.rs` holds, not fitted to data.

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use super::passages::{Passage, passages};
use super::telling::in_lesson;
use crate::text::{Term, Tokenizer};

/// What an everyday word counts for, where any other counts 1.
const EVERYDAY: f32 = 0.2;
/// The share that a word counts for when only the lesson's body has it.
const IN_BODY: f32 = 0.5;
/// The bonus for two words that are neighbours in both texts, as in "run the tests".
pub const PHRASE: f32 = 0.2;
/// One telling word in the body is enough; two everyday words in the headline are not.
const MIN_EVIDENCE: f32 = 0.49;
/// The share of the prompt, or of the headline if that is shorter, that they must have in common.
const MIN_COVERAGE: f32 = 0.19;

/// Fields of reflect's documents that say when a lesson applies, as the title does.
pub const HEADLINE_FIELDS: [&str; 3] = ["symptoms", "entities", "rule"];
pub const BODY_FIELDS: [&str; 3] = ["problem", "root_cause", "fix"];

/// The terms of a lesson.
pub struct Profile {
    /// Each term, and whether the headline has it: the title, the key insight or a tag.
    pub terms: FxHashMap<Term, bool>,
    phrases: FxHashSet<(Term, Term)>,
    /// The weight of the headline's terms.
    pub mass: f32,
}

impl Profile {
    pub fn of(document: &Document, tokenizer: &mut Tokenizer, everyday: &[Term]) -> Self {
        let fields =
            |keys: [&'static str; 3]| keys.into_iter().flat_map(|key| document.values(key));
        let headline =
            [document.title(), document.key_insight()].into_iter().chain(document.tags());
        let mut profile =
            Self::of_headline(headline.chain(fields(HEADLINE_FIELDS)), tokenizer, everyday);
        for text in fields(BODY_FIELDS).chain([document.body()]) {
            tokenizer
                .terms(&in_lesson(text), |term| _ = profile.terms.entry(term).or_insert(false));
        }
        profile
    }

    /// A passage as if it were a lesson of its own.
    pub fn of_passage(passage: &Passage, tokenizer: &mut Tokenizer, everyday: &[Term]) -> Self {
        Self::of_headline([&*passage.heading, &passage.text].into_iter(), tokenizer, everyday)
    }

    fn of_headline<'a>(
        texts: impl Iterator<Item = &'a str>,
        tokenizer: &mut Tokenizer,
        everyday: &[Term],
    ) -> Self {
        let (mut terms, mut phrases) = (FxHashMap::default(), FxHashSet::default());
        for text in texts {
            let mut previous = None;
            tokenizer.terms(&in_lesson(text), |term| {
                terms.insert(term, true);
                phrases.extend(previous.replace(term).map(|previous| (previous, term)));
            });
        }
        let mass = terms.keys().map(|term| weight(*term, everyday)).sum();
        Self { terms, phrases, mass }
    }

    /// How many of a prompt's pairs of neighbouring terms the headline has too.
    pub fn shared_phrases(&self, phrases: &FxHashSet<(Term, Term)>) -> usize {
        self.phrases.intersection(phrases).count()
    }
}

/// What the index keeps of a lesson: whether each term is in a headline, its own or a rule's, and
/// the least mass of those. So the index rules out nothing that the file would let in.
pub fn indexed_terms(
    document: &Document,
    tokenizer: &mut Tokenizer,
    everyday: &[Term],
) -> FxHashMap<Term, (bool, f32)> {
    let Profile { terms, mass, .. } = Profile::of(document, tokenizer, everyday);
    let mut all: FxHashMap<_, _> =
        terms.into_iter().map(|(term, in_headline)| (term, (in_headline, mass))).collect();
    for rule in passages(document).iter().filter(|passage| passage.is_rule) {
        let rule = Profile::of_passage(rule, tokenizer, everyday);
        for term in rule.terms.into_keys() {
            let known = all.entry(term).or_insert((true, rule.mass));
            *known = (true, known.1.min(rule.mass));
        }
    }
    all
}

/// How much a term says about a text's subject. `everyday` is sorted.
pub fn weight(term: Term, everyday: &[Term]) -> f32 {
    if everyday.binary_search(&term).is_ok() { EVERYDAY } else { 1.0 }
}

/// What a shared term of that weight adds to the evidence.
pub fn evidence(weight: f32, in_headline: bool) -> f32 {
    if in_headline { weight } else { weight * IN_BODY }
}

pub fn is_enough(evidence: f32, prompt_mass: f32, headline_mass: f32) -> bool {
    evidence >= MIN_EVIDENCE && evidence >= MIN_COVERAGE * prompt_mass.min(headline_mass)
}
