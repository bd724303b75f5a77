//! Measures each shortlisted file on every feature that the index can tell.

mod nature;
mod pointers;
mod related;
mod terms;

use super::Experience;
use super::evidence::{Evidence, TermSet, Views};
use super::features::{Feature, Values};
use super::shortlist::Shortlist;
use crate::error::Result;
use crate::index::{DocId, Index, Record, StoredRecord};
use crate::path;
use crate::role::Role;
use crate::wit::recall::{Candidate, Signal};
use crate::wit::types::{Symbol, SymbolKind};

/// Both agents put these in every prompt already.
const INJECTED: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "SOUL.md"];
const MAX_SYMBOLS: usize = 3;

pub struct Measured<'a> {
    pub id: DocId,
    pub record: Record<'a>,
    pub role: Role,
    pub values: Values,
    pub score: f32,
    /// One for each of the record's units.
    pub units: Vec<UnitScore>,
    pub path_terms: TermSet,
    pub text_terms: TermSet,
    /// Its text's BM25, unscaled.
    pub strength: f32,
}

#[derive(Clone, Copy, Default)]
pub struct UnitScore {
    text: Views,
    /// How directly the message points at it, by name or by line.
    pointed: f32,
    pub terms: TermSet,
    pub name_terms: TermSet,
    /// Some term of it is in the message outside a path, and does more than direct work.
    is_free: bool,
}

pub fn all<'a>(
    index: &Index,
    evidence: &Evidence,
    shortlist: &Shortlist,
    records: &'a [StoredRecord],
    experience: &Experience,
) -> Result<Vec<Measured<'a>>> {
    let mut files = Vec::new();
    for (&id, stored) in shortlist.ids.iter().zip(records) {
        let record = stored.decode()?;
        files.push(Measured {
            id,
            units: vec![UnitScore::default(); record.units.len()],
            record,
            role: index.traits(id).role().unwrap_or(Role::Other),
            values: Values::default(),
            score: 0.0,
            path_terms: 0,
            text_terms: 0,
            strength: 0.0,
        });
    }
    terms::measure(&mut files, index, evidence, shortlist);
    pointers::by_names(&mut files, index, evidence, shortlist);
    pointers::by_mentions(&mut files, evidence, shortlist);
    nature::measure(&mut files, evidence);
    related::by_code(&mut files, index, shortlist)?;
    files.retain(|file| !is_injected(file.record.path));
    let weights = Values::weights();
    related::by_experience(&mut files, shortlist, experience, &weights);
    files.iter_mut().for_each(|file| file.score = file.values.score(&weights));
    Ok(files)
}

/// Divides by the best file's value, or by `floor` if that is more, so that weights hold for any
/// length of message and size of project.
fn scale(files: &mut [Measured], feature: Feature, floor: f32) {
    let best = files.iter().map(|file| file.values[feature]).fold(floor, f32::max);
    files.iter_mut().for_each(|file| file.values[feature] /= best);
}

impl Measured<'_> {
    /// Its best-matching symbols, best first.
    pub fn symbols(&self) -> Vec<Symbol> {
        let least = Views::all(f32::MIN_POSITIVE);
        let best = self.units.iter().fold(least, |best, unit| best.max(unit.text));
        let matching = self.units.iter().zip(&self.record.units).filter(|(score, unit)| {
            (score.is_free || score.pointed > 0.0) && unit.kind() != SymbolKind::Scope
        });
        let mut scored: Vec<_> = matching
            .map(|(UnitScore { text, pointed, .. }, unit)| {
                (text.whole / best.whole + text.title / best.title + 1.5 * pointed, unit)
            })
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let floor = scored.first().map_or(0.0, |(best, _)| best / 2.0);
        let close = scored.iter().take(MAX_SYMBOLS).filter(|(score, _)| *score >= floor);
        close.map(|(_, unit)| unit.symbol()).collect()
    }

    pub fn candidate(&self) -> Candidate {
        Candidate {
            path: self.record.path.to_owned(),
            digest: self.record.digest,
            role: self.role,
            score: self.score,
            symbols: self.symbols(),
            signals: self.values.signals(&Values::weights()),
        }
    }
}

pub fn is_injected(file: &str) -> bool {
    INJECTED.contains(&path::file_name(file))
}

/// Whether a document matches the title about as well as the best file does.
pub fn is_good_reading(signals: &[Signal]) -> bool {
    signals.iter().any(|it| it.name == Feature::SymbolTitle.name() && it.value >= 0.8)
}
