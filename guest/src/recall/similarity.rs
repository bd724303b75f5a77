//! Decides whether a message is about the project at all.
//!
//! Scores cannot: they are scaled by the best file's, however poor that is. So this asks how much
//! of the message one place in the project accounts for, and how much of it is the project's own
//! vocabulary. A logistic model, fitted by `bench/fit.py`, weighs the answers.

use super::evidence::{Evidence, TermSet, rarity};
use super::features::{Feature, weight};
use super::measure::{Measured, UnitScore};
use super::query::{Query, QueryTerm};
use super::weights;
use crate::index::role::Role;
use crate::text::Tokenizer;
use crate::wit::recall::Signal;

/// Words for directing work on any project. Code has them too, but they hardly point at it.
const WORK_WORDS: &str = "add again ahead approach back best better bug change check clean code \
    commit continue diff done error explain fail file finish first fix get give go good hello help \
    idea keep last let like look make need next ok one option plan problem proceed push revert \
    right run say second see show start step still stop sure take tell test thanks thing think try \
    undo update use wait want way work write wrong yes";
const WORK_WORD_MASS: f32 = 0.15;

/// How many of the best files are looked into.
const LEADERS: usize = 5;
/// Any longer message has some words that name nothing.
const SHORT_WORDS: usize = 30;

/// From 0 to 1, with what it is made of. `files` is sorted, best first.
pub fn judge(query: &Query, evidence: &Evidence, files: &[Measured]) -> (f32, Vec<Signal>) {
    if files.is_empty() {
        return (0.0, Vec::new());
    }
    // Whatever else it says, as in "update the changelog".
    if files[0].values[Feature::NamedTitle] > 0.0 {
        return weigh(&[("named", 1.0)]);
    }
    let mut work_words = Vec::new();
    Tokenizer::new().terms(WORK_WORDS, |term| work_words.push(term));
    let rarest = rarity(0.5, evidence.files);
    let mass_of = |term: &QueryTerm, rarity: f32| match work_words.contains(&term.term) {
        true => WORK_WORD_MASS,
        // Common words count too, or a project's central ideas would count for nothing.
        false => 0.5 + 0.5 * rarity / rarest,
    };
    let masses: Vec<_> = evidence.terms.iter().map(|it| mass_of(&it.query, it.rarity)).collect();
    let mass = |terms: TermSet| evidence.members(terms).map(|nth| masses[nth]).sum::<f32>();
    let unknown: f32 = evidence.unknown.iter().map(|term| mass_of(term, rarest)).sum();
    let total = (mass(TermSet::MAX) + unknown).max(f32::MIN_POSITIVE);

    let best = |of: &dyn Fn(&Measured) -> f32| {
        files.iter().take(LEADERS).map(of).fold(0.0, f32::max).ln_1p()
    };
    let in_one_symbol = |terms: fn(&UnitScore) -> TermSet| {
        best(&|file| {
            let own = if file.units.is_empty() { terms(&file.as_one_unit()) } else { 0 };
            let sets = file.units.iter().map(terms).filter(|set| *set != 0).chain([own]);
            sets.map(|set| mass(set | file.path_terms)).fold(0.0, f32::max)
        })
    };
    let sources = files.iter().filter(|file| file.role == Role::Source);
    let in_names = mass(sources.fold(0, |terms, file| {
        file.units.iter().fold(terms | file.path_terms, |terms, unit| terms | unit.name_terms)
    }));

    weigh(&[
        ("bias", 1.0),
        ("identifier", has_identifier(query, evidence).into()),
        ("in-a-file", best(&|file| file.strength / rarest)),
        ("in-a-symbol", in_one_symbol(|unit| unit.terms)),
        ("in-a-name", in_one_symbol(|unit| unit.name_terms)),
        ("in-a-path", best(&|file| mass(file.path_terms))),
        ("share-in-names", in_names / total),
        ("share-unknown", unknown / total),
        ("not-in-names", (total - in_names).min(4.0) * f32::from(query.words < SHORT_WORDS)),
        ("length", (query.words as f32).ln_1p()),
    ])
}

fn weigh(values: &[(&str, f32)]) -> (f32, Vec<Signal>) {
    let signal = |&(name, value): &(&str, f32)| Signal {
        name: name.into(),
        value,
        points: value * weight(weights::SIMILARITY, name),
    };
    let signals: Vec<_> = values.iter().map(signal).collect();
    let odds: f32 = signals.iter().map(|signal| signal.points).sum();
    (1.0 / (1.0 + (-odds).exp()), signals)
}

/// Whether the message has a path, or a word written as code is, that the project has too.
fn has_identifier(query: &Query, evidence: &Evidence) -> bool {
    // Among more words, a capital is as likely a place or a title.
    let is_bare = query.names.len() <= 2;
    !evidence.mentions.is_empty()
        || evidence.terms.iter().any(|term| term.query.is_compound)
        || evidence.names.iter().any(|(name, definers)| {
            definers.bytes() > 0 && (name.is_code || is_bare && name.is_proper)
        })
}
