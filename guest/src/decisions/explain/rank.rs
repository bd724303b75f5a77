//! How well a message answers a question: BM25, and more for a message that gives a reason.

use super::message::Message;
use crate::lists::distinct;
use crate::text::{Term, Tokenizer, head};
use crate::{path, role};

/// BM25's usual saturation, and less than its usual penalty for length: a reason takes words.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.4;
/// How often a word of the title counts.
const TITLE_COUNT: f32 = 2.5;
/// The share of a question's weight that a message must have.
const MIN_COVERAGE: f32 = 0.45;
/// Words that frame a question about any subject, and what they count for.
const FRAMING: &str = "add allow avoid change choose chose chosen code decide decision exist get go \
    happen instead introduce keep longer make need prefer rather rationale reason require still stop \
    switch use want way work";
const FRAMING_WEIGHT: f32 = 0.2;
/// A message with one of these is likely to say why, and not only what.
const REASONING: [&str; 14] = [
    "because",
    "since ",
    "so that",
    "otherwise",
    "instead",
    "avoid",
    "prevent",
    "in order to",
    "reason",
    "due to",
    "problem",
    "turns out",
    "caus",
    "no longer",
];
pub const MAX_QUESTION_CHARS: usize = 1_500;
const MAX_TERMS: usize = 64;

pub struct Question {
    terms: Vec<Term>,
    tokenizer: Tokenizer,
}

/// How often a message has each of a question's terms, and its length.
pub struct Tally {
    pub counts: Vec<f32>,
    pub length: f32,
}

impl Question {
    pub fn new(text: &str) -> Self {
        let mut tokenizer = Tokenizer::default();
        let words = head(text, MAX_QUESTION_CHARS).split_whitespace().map(telling_part);
        let all: Vec<_> = words.flat_map(|word| tokenizer.collect::<Vec<_>>(word)).collect();
        Self { terms: distinct(all.into_iter()).take(MAX_TERMS).collect(), tokenizer }
    }

    pub fn tally(&mut self, message: &Message) -> Tally {
        let mut tally = Tally { counts: vec![0.0; self.terms.len()], length: 0.0 };
        self.count(&message.title, TITLE_COUNT, &mut tally);
        message.passages.iter().for_each(|passage| self.count(passage, 1.0, &mut tally));
        tally
    }

    /// Each term's weight, from the tallies of a whole history.
    pub fn weights(&mut self, tallies: &[Tally]) -> Vec<f32> {
        let framing: Vec<_> = self.tokenizer.collect(FRAMING);
        let weight = |(at, term)| {
            let holders = tallies.iter().filter(|tally: &&Tally| tally.counts[at as usize] > 0.0);
            // A word that no commit has weighs as one that a single commit has.
            let holders = holders.count().max(1) as f32;
            let rarity = (1.0 + tallies.len() as f32 / holders).ln();
            rarity * if framing.contains(term) { FRAMING_WEIGHT } else { 1.0 }
        };
        (0u32..).zip(&self.terms).map(weight).collect()
    }

    /// The weight of the terms that `text` has.
    pub fn weight_in(&mut self, text: &str, weights: &[f32]) -> f32 {
        let mut tally = Tally { counts: vec![0.0; self.terms.len()], length: 0.0 };
        self.count(text, 1.0, &mut tally);
        tally.weight(weights)
    }

    fn count(&mut self, text: &str, times: f32, tally: &mut Tally) {
        self.tokenizer.terms(text, |term| {
            tally.length += 1.0;
            if let Some(at) = self.terms.iter().position(|asked| *asked == term) {
                tally.counts[at] += times;
            }
        });
    }
}

impl Tally {
    /// Whether the message has enough of the question to be about it.
    pub fn covers(&self, weights: &[f32]) -> bool {
        self.coverage(weights) >= MIN_COVERAGE
    }

    /// From 0, and about 1 for an average message that has each word once.
    pub fn relevance(&self, weights: &[f32], mean_length: f32) -> f32 {
        let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * self.length / mean_length.max(1.0);
        let saturated = |count: f32| count * (SATURATION + 1.0) / (count + SATURATION * length);
        let sum: f32 = self.counts.iter().zip(weights).map(|(n, it)| saturated(*n) * it).sum();
        share(sum, weights) * self.coverage(weights)
    }

    fn coverage(&self, weights: &[f32]) -> f32 {
        share(self.weight(weights), weights)
    }

    fn weight(&self, weights: &[f32]) -> f32 {
        self.counts.iter().zip(weights).filter(|(count, _)| **count > 0.0).map(|it| it.1).sum()
    }
}

/// By what a message's relevance is multiplied, for how much it explains.
pub fn merit(message: &Message) -> f32 {
    let gives_reason = |passage: &String| {
        let passage = passage.to_lowercase();
        REASONING.iter().any(|word| passage.contains(word))
    };
    match &message.passages[..] {
        _ if message.is_chore => 0.25,
        [] => 0.45,
        passages if passages.iter().any(gives_reason) => 1.25,
        _ => 1.0,
    }
}

/// A file's path counts by its name, since its folders and its extension are those of many others.
fn telling_part(word: &str) -> &str {
    match path::split_extension(path::file_name(word.trim_end_matches(['`', '?', ',', '.']))) {
        (stem, extension) if role::is_known_extension(extension) => stem,
        _ => word,
    }
}

fn share(part: f32, weights: &[f32]) -> f32 {
    part / weights.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}
