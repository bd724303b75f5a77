//! Measures how clearly a message points at some code.
//!
//! Scores cannot: they are scaled by the best file's, however poor that is. So this asks how much
//! of the message one place in the project accounts for, and how much of it is the project's own
//! vocabulary. The less clear it is, the more the ranking goes by the conversation and the history.

use super::evidence::{Evidence, TermEvidence, TermSet};
use super::features::{Clarity, ClarityValues, Feature};
use super::measure::{Measured, UnitScore, asked_roles};
use super::query::{Query, QueryTerm};
use crate::role::Role;

/// What a word that only directs work counts for, where a rare one counts for 1.
const WORK_WORD_MASS: f32 = 0.15;

/// How many of the best files are looked into.
const LEADERS: usize = 5;
/// In terms. A longer file holds a few of any message's words by chance.
const SHORT_FILE: u32 = 300;
/// A message that is not English is foreign once the project lacks this share of it.
const FOREIGN_SHARE: f32 = 0.3;

/// `files` is sorted by the weights for a clear message, best first.
pub fn measure(query: &Query, evidence: &Evidence, files: &[Measured]) -> ClarityValues {
    // Whatever else it says, as in "update the changelog".
    let is_given =
        |it: &Measured| it.values[Feature::NamedTitle] + it.values[Feature::QuotedAlone] > 0.0;
    let is_named = files.first().is_some_and(is_given);
    if is_named || files.iter().any(|file| file.values[Feature::AttachedNamed] > 1.0) {
        return ClarityValues::of([(Clarity::Named, 1.0)]);
    }
    let rarest = evidence.rarest();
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

    // A template or a stylesheet has no names but its words.
    let as_a_name =
        |file: &Measured| if file.record.length <= SHORT_FILE { file.text_terms } else { 0 };
    let leaders = || files.iter().take(LEADERS);
    let is_quoted = |file: &Measured| evidence.phrases.iter().any(|it| file.text_terms & it == *it);
    let is_exact = has_identifier(query, evidence, named) || leaders().any(is_quoted);
    let is_foreign =
        !query.is_english && evidence.unknown.len() >= 2 && unknown > FOREIGN_SHARE * total;
    let is_pair =
        |terms| evidence.members(terms).filter(|&it| masses[it] > WORK_WORD_MASS).count() > 1;
    let has_pair = |file: &Measured| {
        let mut names = file.units.iter().map(|unit| unit.name_terms).chain([0]);
        names.any(|name| is_pair(name | file.path_terms))
    };
    ClarityValues::of([
        (Clarity::Bias, 1.0),
        (Clarity::Identifier, is_exact.into()),
        (Clarity::Defined, best(&|file| file.values[Feature::DefinesTitle])),
        (Clarity::InAFile, best(&|file| file.strength / rarest)),
        (Clarity::InASymbol, in_one_symbol(|unit| unit.terms, |file| file.text_terms)),
        (Clarity::InAName, in_one_symbol(|unit| unit.name_terms, as_a_name)),
        (Clarity::InAPath, best(&|file| mass(file.path_terms))),
        (Clarity::Pair, leaders().any(has_pair).into()),
        (Clarity::ShareInNames, in_names / total),
        (Clarity::ShareUnknown, if is_foreign { 0.0 } else { unknown / total }),
        (Clarity::Foreign, is_foreign.into()),
        (Clarity::ForeignInNames, if is_foreign { in_names.ln_1p() } else { 0.0 }),
        (Clarity::Length, (query.words as f32).ln_1p()),
        (Clarity::AsksAside, asked_roles(evidence).iter().any(|it| *it != Role::Test).into()),
        (Clarity::LeadsAside, leaders().take(1).any(|file| file.role != Role::Source).into()),
    ])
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
