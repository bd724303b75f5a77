//! What a file gains from other files: the best matches that use or test it, and earlier work.

use super::Measured;
use crate::error::Result;
use crate::index::Index;
use crate::path::{self, module_path};
use crate::recall::Experience;
use crate::recall::features::{Feature, Values};
use crate::recall::shortlist::Shortlist;
use crate::role::Role;

/// How many of the best source files, and of the best tests, pass some of their match on.
const VOTERS: usize = 4;

pub fn by_code(files: &mut [Measured], index: &Index, shortlist: &Shortlist) -> Result<()> {
    // Not the fitted score, or the features would depend on the weights that are fitted to them.
    let strength = |at: &usize| {
        use Feature::*;
        let values = &files[*at].values;
        let lesser = values[SymbolTitle] + values[ClassTitle] + values[Defines];
        values[Text] + values[SymbolProse] + 0.5 * lesser
    };
    let mut order: Vec<_> = (0..files.len()).collect();
    order.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    let voters = |role| -> Vec<(usize, f32)> {
        let best = order.iter().filter(|&&at| files[at].role == role).take(VOTERS);
        best.zip(1u8..).map(|(&at, rank)| (at, 1.0 / f32::from(rank))).collect()
    };
    let (sources, tests) = (voters(Role::Source), voters(Role::Test));
    for (voter, weight) in sources {
        for edge in index.dependencies_of(files[voter].id)? {
            if let Some(place) = shortlist.place(edge.to).filter(|_| edge.is_outgoing()) {
                files[place].values[Feature::UsedByMatch] += weight * edge.strength();
            }
        }
    }
    for (voter, weight) in tests {
        by_test_name(files, files[voter].record.path, weight);
    }
    Ok(())
}

fn by_test_name(files: &mut [Measured], test: &str, weight: f32) {
    for file in files.iter_mut().filter(|file| file.role == Role::Source) {
        let name = path::file_name(module_path(file.record.path)).trim_start_matches('_');
        if name.len() > 2 && test.contains(name) {
            let closeness = if path::file_name(test).contains(name) { 1.0 } else { 0.5 };
            file.values[Feature::TestName] += weight * closeness;
        }
    }
}

pub fn by_experience(
    files: &mut [Measured],
    shortlist: &Shortlist,
    experience: &Experience,
    weights: &Values,
) {
    for (&id, age) in shortlist.recent.iter().zip(1u8..) {
        if let Some(file) = files.iter_mut().find(|file| file.id == id) {
            file.values[Feature::Recent] = 1.0 / f32::from(age);
        }
    }
    let scored = files.iter().map(|file| (file.values.score(weights), file.record.path));
    let Some((_, leader)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    for (path, strength) in (experience.linked)(leader) {
        if let Some(file) = files.iter_mut().find(|file| file.record.path == path) {
            file.values[Feature::Linked] = strength;
        }
    }
}
