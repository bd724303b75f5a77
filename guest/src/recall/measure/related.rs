//! What a file gains from other files: the best matches, and those that the session works on.

use super::{Grounds, Measured};
use crate::error::Result;
use crate::path::{self, module_path};
use crate::recall::Experience;
use crate::recall::features::Feature;
use crate::role::Role;

/// How many of the best source files, and of the best tests, pass some of their match on.
const VOTERS: usize = 4;

pub fn by_matches(files: &mut [Measured], grounds: &Grounds) -> Result<()> {
    let Grounds { index, shortlist, experience, .. } = *grounds;
    // Not the fitted score, or the features would depend on the weights that are fitted to them.
    let strength = |at: &usize| {
        use Feature::*;
        let values = &files[*at].values;
        let lesser = values[SymbolTitle] + values[ClassTitle] + values[Defines];
        values[Text] + values[SymbolProse] + 0.5 * lesser
    };
    let mut order: Vec<_> = (0..files.len())
        .filter(|at| strength(at) > 0.0 && !files[*at].record.is_generated)
        .collect();
    order.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    let voters = |role| -> Vec<(usize, f32)> {
        let best = order.iter().filter(|&&at| files[at].role == role).take(VOTERS);
        best.zip(1u8..).map(|(&at, rank)| (at, 1.0 / f32::from(rank))).collect()
    };
    let (sources, tests) = (voters(Role::Source), voters(Role::Test));
    for &(voter, weight) in sources.iter().take(2) {
        for (path, strength) in experience.linked(files[voter].record.path) {
            if let Some(file) = files.iter_mut().find(|file| file.record.path == path) {
                file.values[Feature::Linked] += weight * strength;
            }
        }
    }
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

pub fn by_twins(files: &mut [Measured], experience: &Experience) {
    for Measured { values, record, .. } in files {
        let subject = path::subject(record.path);
        let twins = experience.recent.iter().filter(|(other, _)| path::subject(other) == subject);
        values[Feature::Twin] = twins.map(|(_, weight)| *weight).fold(0.0, f32::max);
    }
}
