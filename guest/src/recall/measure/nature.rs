//! What kind of file it is, and whether the message asks for that kind.

use neuralmind_common::languages::{Family, Kind, Language};

use super::Measured;
use crate::index::Index;
use crate::recall::evidence::Evidence;
use crate::recall::features::{Feature, OUTRIGHT};
use crate::role::Role;
use crate::text::Tokenizer;

/// Each role but source, with its feature and the words that ask for it.
const ASIDES: [(Role, Feature, &str); 4] = [
    (Role::Test, Feature::IsTest, "tests"),
    (Role::Doc, Feature::IsDoc, "docs document documentation guide tutorial readme changelog"),
    (Role::Example, Feature::IsExample, "example benchmark"),
    (Role::Other, Feature::IsOther, "config configuration workflow dependency"),
];

/// The roles that the title asks for.
pub fn asked_roles(evidence: &Evidence) -> Vec<Role> {
    let known = evidence.terms.iter().map(|term| &term.query);
    let title: Vec<_> =
        known.chain(&evidence.unknown).filter(|it| it.in_title).map(|it| it.term).collect();
    let mut tokenizer = Tokenizer::default();
    let mut is_asked =
        |words| tokenizer.collect::<Vec<_>>(words).iter().any(|term| title.contains(term));
    ASIDES.iter().filter(|(.., words)| is_asked(words)).map(|(role, ..)| *role).collect()
}

/// Comes last, as it builds on other features.
pub fn measure(files: &mut [Measured], index: &Index, evidence: &Evidence) {
    use Feature::*;
    let asked = asked_roles(evidence);
    for Measured { values, role, record, id, .. } in files {
        if let Some((_, feature, _)) = ASIDES.iter().find(|(other, ..)| other == role) {
            values[*feature] = 1.0;
        }
        if asked.contains(role) {
            values[AskedRole] = 1.0;
            values[AskedCompanion] = values[SessionNames]
                + values[SessionPath]
                + values[SessionCode]
                + values[SessionLinked];
        }
        let kind = Language::of(record.path).map(|language| language.kind);
        values[IsScript] = f32::from(kind == Some(Kind::Code(Family::Shell)));
        values[IsGenerated] = OUTRIGHT * f32::from(record.is_generated);
        values[SymbolCount] = (record.units.len() as f32).ln_1p() / 4.0;
        values[Hub] = (index.traits(*id).dependents() as f32).ln_1p() / 4.0;
    }
}
