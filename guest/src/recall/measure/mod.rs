//! Measures each shortlisted file on every feature that the index can tell.

mod definitions;
mod nature;
mod pointers;
mod related;
mod terms;

pub use self::definitions::RankedDefinition;
pub use self::nature::asked_roles;
use super::Experience;
use super::evidence::{Evidence, TermSet, Views};
use super::features::{Feature, Values};
use super::hints::Hints;
use super::quotes::Quoted;
use super::shortlist::{Lengths, Shortlist};
use crate::error::Result;
use crate::index::{DocId, Index, Record, StoredRecord};
use crate::path;
use crate::role::Role;

/// Agents put these in every prompt already.
const INJECTED: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "SOUL.md"];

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
    /// The line of it that the message gives.
    pub cited_line: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct UnitScore {
    text: Views,
    /// How directly the message points at it by name.
    named: f32,
    /// The title is little more than its name.
    asked: f32,
    is_cited: bool,
    pub terms: TermSet,
    pub name_terms: TermSet,
    /// Some term of it is in the message outside a path, and does more than direct work.
    is_free: bool,
}

/// All that a file is measured against.
pub struct Grounds<'a> {
    pub index: &'a Index,
    pub evidence: &'a Evidence<'a>,
    pub experience: &'a Experience<'a>,
    pub hints: &'a Hints<'a>,
    pub lengths: &'a Lengths,
    pub shortlist: &'a Shortlist<'a>,
    pub quoted: &'a [Quoted<'a>],
}

pub fn all<'a>(grounds: &Grounds, records: &'a [StoredRecord]) -> Result<Vec<Measured<'a>>> {
    let Grounds { index, evidence, shortlist, .. } = *grounds;
    let mut files = Vec::new();
    for (&id, stored) in shortlist.ids.iter().zip(records) {
        let record = stored.decode()?;
        let mut values = Values::default();
        let quoted = grounds.quoted.iter().filter(|it| it.path == record.path);
        let quoted = quoted.map(|it| (it.feature, it.value));
        // What is rebuilt with every change would gather all the hints.
        let hints = grounds.hints.about(id, record.path).filter(|_| !record.is_generated);
        for (feature, value) in hints.chain(quoted) {
            values[feature] = values[feature].max(value);
        }
        files.push(Measured {
            id,
            units: vec![UnitScore::default(); record.units.len()],
            record,
            role: index.traits(id).role().unwrap_or(Role::Other),
            values,
            score: 0.0,
            path_terms: 0,
            text_terms: 0,
            strength: 0.0,
            cited_line: None,
        });
    }
    terms::measure(&mut files, grounds);
    pointers::by_names(&mut files, index, evidence, shortlist);
    pointers::by_mentions(&mut files, evidence, shortlist);
    related::by_matches(&mut files, grounds)?;
    related::by_twins(&mut files, grounds.experience);
    nature::measure(&mut files, index, evidence);
    files.retain(|file| !is_injected(file.record.path));
    Ok(files)
}

/// Divides by the best file's value, or by `floor` if that is more, so that weights hold for any
/// length of message and size of project.
fn scale(files: &mut [Measured], feature: Feature, floor: f32) {
    let best = files.iter().map(|file| file.values[feature]).fold(floor, f32::max);
    files.iter_mut().for_each(|file| file.values[feature] /= best);
}

impl Measured<'_> {
    /// How well the message's words alone fit it, from 0 to 1.
    pub fn words(&self) -> f32 {
        use Feature::*;
        [Text, SymbolTitle, SymbolProse, Name].iter().map(|&it| self.values[it]).sum::<f32>() / 4.0
    }

    /// Whether anything in the message speaks for it.
    pub fn has_to_do_with_message(&self) -> bool {
        use Feature::*;
        let indirect = [NamedTitle, Named, MessageVote, SaidBefore, AttachedNamed, AttachedWords];
        self.text_terms != 0 || indirect.iter().any(|&feature| self.values[feature] > 0.0)
    }
}

pub fn is_injected(file: &str) -> bool {
    INJECTED.contains(&path::file_name(file))
}
