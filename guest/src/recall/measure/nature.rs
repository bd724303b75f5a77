//! What kind of file it is, and whether the message asks for that kind.

use super::Measured;
use crate::recall::evidence::Evidence;
use crate::recall::features::Feature;
use crate::role::Role;
use crate::text::Tokenizer;

/// Each role but source, with its feature and the words that ask for it.
const ASIDES: [(Role, Feature, &str); 4] = [
    (Role::Test, Feature::IsTest, "tests"),
    (Role::Doc, Feature::IsDoc, "docs documentation guide tutorial readme changelog"),
    (Role::Example, Feature::IsExample, "example benchmark"),
    (Role::Other, Feature::IsOther, "config workflow dependency template"),
];

pub fn measure(files: &mut [Measured], evidence: &Evidence) {
    let known = evidence.terms.iter().map(|term| &term.query);
    let title: Vec<_> =
        known.chain(&evidence.unknown).filter(|it| it.in_title).map(|it| it.term).collect();
    let mut tokenizer = Tokenizer::default();
    for (role, feature, words) in ASIDES {
        let mut is_asked = false;
        tokenizer.terms(words, |term| is_asked |= title.contains(&term));
        for file in files.iter_mut().filter(|file| file.role == role) {
            file.values[feature] = 1.0;
            file.values[Feature::AskedRole] = is_asked.into();
        }
    }
    for file in files {
        file.values[Feature::SymbolCount] = (file.units.len() as f32).ln_1p() / 4.0;
    }
}
