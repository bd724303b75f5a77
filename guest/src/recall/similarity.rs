//! Decides whether a message is about the project at all.
//!
//! Scores cannot: they are scaled by the best file's, however poor that is. So this asks how much
//! of the message one place in the project accounts for, and how much of it is the project's own
//! vocabulary. A logistic model, fitted by `bench/fit.py`, weighs the answers.

use super::evidence::{Evidence, rarity};
use super::features::Feature;
use super::measure::Measured;
use super::query::{Query, QueryTerm};
use super::weights;
use crate::index::role::Role;
use crate::text::{Tokenizer, is_compound};
use crate::wit::recall::Signal;

/// Words for directing work on any project. Code has them too, but they do not point at it.
const WORK_WORDS: &str = "add again ahead back bug change check code commit continue done error explain file \
    fix go good help look make need next ok one proceed push right run see show start stop test thanks thing think \
    try undo update use wait want way work write wrong yes";

/// How many of the best files are looked into.
const LEADERS: usize = 5;

/// From 0 to 1, with what it is made of. `files` is sorted, best first.
pub fn judge(query: &Query, evidence: &Evidence, files: &[Measured]) -> (f32, Vec<Signal>) {
    if files.is_empty() {
        return (0.0, Vec::new());
    }
    let mut work_words = Vec::new();
    Tokenizer::new().terms(WORK_WORDS, |term| work_words.push(term));
    let counts = |term: &QueryTerm| !term.is_pair && !work_words.contains(&term.term);
    let rarest = rarity(0.5, evidence.files);
    // Common words count too, or a project's central ideas would count for nothing.
    let mass_of = |rarity: f32| 0.5 + 0.5 * rarity / rarest;
    let mass = |terms: u128| -> f32 {
        let held = evidence
            .terms
            .iter()
            .enumerate()
            .filter(|(nth, term)| terms >> nth & 1 == 1 && counts(&term.query));
        held.map(|(_, term)| mass_of(term.rarity)).sum()
    };
    let unknown = evidence.unknown.iter().filter(|term| counts(term)).count() as f32;
    let total = (mass(u128::MAX) + unknown).max(f32::MIN_POSITIVE);

    let leaders = || files.iter().take(LEADERS);
    let best_place = |terms: fn(&super::measure::UnitScore) -> u128| {
        let places = leaders().flat_map(|file| {
            file.units
                .iter()
                .map(move |unit| terms(unit) | file.path_terms)
                .chain([file.path_terms])
        });
        places.filter(|terms| *terms != 0).map(mass).fold(0.0, f32::max)
    };
    let (in_symbol, in_name) = (best_place(|unit| unit.terms), best_place(|unit| unit.name_terms));
    let in_file = leaders().map(|file| mass(file.text_terms)).fold(0.0, f32::max);
    let sources = || files.iter().filter(|file| file.role == Role::Source);
    let in_sources = sources().fold(0, |terms, file| terms | file.text_terms);
    let in_names = sources().fold(0, |terms, file| {
        file.units.iter().fold(terms | file.path_terms, |terms, unit| terms | unit.name_terms)
    });

    let is_defined = evidence.names.iter().any(|(name, definers)| {
        definers.bytes() > 0
            && (name.is_code
                || query.words == 1
                    && name.text.starts_with(char::is_uppercase)
                    && is_compound(&name.text))
    });
    let has_identifier = is_defined
        || !evidence.mentions.is_empty()
        || evidence.terms.iter().any(|term| term.query.is_compound);
    let flag = |is_set: bool| f32::from(u8::from(is_set));
    let values = [
        ("bias", 1.0),
        ("coverage", in_symbol / total),
        ("matched", in_symbol.ln_1p()),
        ("name-coverage", in_name / total),
        ("name-matched", in_name.ln_1p()),
        ("file-coverage", in_file / total),
        ("source-vocabulary", mass(in_sources) / total),
        ("name-vocabulary", mass(in_names) / total),
        ("unknown", unknown / total),
        ("identifier", flag(has_identifier)),
        ("pair", flag(leaders().any(|file| file.values[Feature::Pairs] > 0.0))),
        ("file-name", flag(leaders().any(|file| file.values[Feature::FileNameTitle] > 0.0))),
        ("length", (query.words as f32).ln_1p()),
        ("long", (query.words as f32 / 20.0).ln().max(0.0)),
        ("personal", flag(query.is_personal)),
        ("leader-aside", flag(files[0].role != Role::Source)),
    ];
    let signal = |(name, value): (&str, f32)| Signal {
        name: name.into(),
        value,
        points: value * weights::of(weights::SIMILARITY, name),
    };
    let signals = values.map(signal).to_vec();
    let odds: f32 = signals.iter().map(|signal| signal.points).sum();
    (1.0 / (1.0 + (-odds).exp()), signals)
}
