//! Decides whether a message is about the project at all.
//!
//! Scores cannot: they are scaled by the best file's, however poor that is. So this asks how much
//! of the message one place in the project accounts for, and how much of it is the project's own
//! vocabulary. A logistic model, fitted by `bench/fit.py`, weighs the answers.

use super::evidence::{Evidence, TermEvidence, TermSet, rarity};
use super::features::{Feature, signal, weight};
use super::measure::{Measured, UnitScore};
use super::query::{Query, QueryTerm};
use super::weights;
use crate::role::Role;
use crate::text::Term;
use crate::wit::recall::Signal;

/// What a word that only directs work counts for, where a rare one counts for 1.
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
    let rarest = rarity(0.5, evidence.files);
    let mass_of = |term: &QueryTerm, rarity: f32| match term.is_work {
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
    // `whole` stands in for the symbols of a file that has none. Only source is taken at its word.
    let in_one_symbol = |terms: fn(&UnitScore) -> TermSet, whole: fn(&Measured) -> TermSet| {
        best(&|file| {
            let own =
                if file.units.is_empty() && file.role == Role::Source { whole(file) } else { 0 };
            let sets = file.units.iter().map(terms).filter(|set| *set != 0).chain([own]);
            sets.map(|set| mass(set | file.path_terms)).fold(0.0, f32::max)
        })
    };
    let sources = files.iter().filter(|file| file.role == Role::Source);
    let named = sources.fold(0, |terms, file| {
        file.units.iter().fold(terms | file.path_terms, |terms, unit| terms | unit.name_terms)
    });
    let in_names = mass(named);

    weigh(&[
        ("bias", 1.0),
        (
            "identifier",
            (has_identifier(query, evidence, named) || is_quoted(query, evidence, files)).into(),
        ),
        ("in-a-file", best(&|file| file.strength / rarest)),
        ("in-a-symbol", in_one_symbol(|unit| unit.terms, |file| file.text_terms)),
        ("in-a-name", in_one_symbol(|unit| unit.name_terms, |_| 0)),
        ("in-a-path", best(&|file| mass(file.path_terms))),
        ("share-in-names", in_names / total),
        ("share-unknown", unknown / total),
        ("not-in-names", (total - in_names).min(4.0) * f32::from(query.words < SHORT_WORDS)),
        ("length", (query.words as f32).ln_1p()),
    ])
}

fn weigh(values: &[(&str, f32)]) -> (f32, Vec<Signal>) {
    let weighed = |&(name, value): &(_, _)| signal(name, value, weight(weights::SIMILARITY, name));
    let signals: Vec<_> = values.iter().map(weighed).collect();
    let odds: f32 = signals.iter().map(|signal| signal.points).sum();
    (1.0 / (1.0 + (-odds).exp()), signals)
}

/// Whether one of the best files has every word of a quoted phrase, and so is likely its source.
fn is_quoted(query: &Query, evidence: &Evidence, files: &[Measured]) -> bool {
    let place = |term: &Term| evidence.terms.iter().position(|it| it.query.term == *term);
    let phrases = query.phrases.iter().filter(|terms| !terms.is_empty());
    phrases
        .filter_map(|terms| {
            terms.iter().try_fold(0, |set: TermSet, term| Some(set | 1 << place(term)?))
        })
        .any(|set| files.iter().take(LEADERS).any(|file| file.text_terms & set == set))
}

/// Whether the message has a path, or a word written as code is, that the project has too.
/// `named` are the terms in the names and paths of source files.
fn has_identifier(query: &Query, evidence: &Evidence, named: TermSet) -> bool {
    // `GitHub` and `macOS` look like code, but no symbol is named after them.
    let is_identifier = |(nth, term): (usize, &TermEvidence)| {
        term.query.is_compound && (term.query.has_underscore || named >> nth & 1 == 1)
    };
    // Among more words, a capital is as likely a place or a title.
    let is_bare = query.names.len() <= 2;
    !evidence.mentions.is_empty()
        || evidence.terms.iter().enumerate().any(is_identifier)
        || evidence.names.iter().any(|(name, definers)| {
            definers.bytes() > 0 && (name.is_code || is_bare && name.is_proper)
        })
}
