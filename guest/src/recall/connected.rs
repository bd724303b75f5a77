//! The files around the best matches: by the code's structure, and by earlier work.

use super::Experience;
use super::measure::Measured;
use super::render::{MAX_MATCHES, is_contender};
use crate::error::Result;
use crate::index::{DocId, Index};
use crate::role::Role;
use crate::wit::recall::Candidate;

pub const MAX_CONNECTED: usize = 3;
/// How many of the best matches are spread from.
const SEEDS: usize = 2;
/// What is edited together says more about the next edit than what is imported.
const LINKED_WEIGHT: f32 = 8.0;
const MAX_LINKED: usize = 5;

/// `files` is sorted, best first.
pub fn find(index: &Index, files: &[Measured], experience: &Experience) -> Result<Vec<Candidate>> {
    let mut pulls: Vec<(DocId, f32)> = Vec::new();
    let mut pull = |id, amount| match pulls.iter_mut().find(|(other, _)| *other == id) {
        Some((_, sum)) => *sum += amount,
        None => pulls.push((id, amount)),
    };
    for seed in files.iter().take(SEEDS) {
        let weight = (seed.score - files[0].score).exp();
        for edge in index.dependencies_of(seed.id)? {
            let traits = index.traits(edge.to);
            // A file that everything uses says little about this one.
            let hub = 1.0 + (traits.dependents() as f32).ln_1p() / 4.0;
            let aside = if traits.role() == Some(Role::Source) { 1.0 } else { 0.5 };
            pull(edge.to, weight * edge.strength() * aside / hub);
        }
        for (path, strength) in (experience.linked)(seed.record.path).into_iter().take(MAX_LINKED) {
            if let Some(id) = index.id_of(&path)? {
                pull(id, weight * strength * LINKED_WEIGHT);
            }
        }
    }
    let named = &files[..files.len().min(MAX_MATCHES)];
    let contenders = named.iter().filter(|file| is_contender(file.score, files[0].score));
    pulls.retain(|(id, _)| contenders.clone().all(|file| file.id != *id));
    for (id, amount) in &mut pulls {
        if files.iter().any(|file| file.id == *id) {
            *amount *= 1.5;
        }
    }
    pulls.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut connected = Vec::new();
    for (id, score) in pulls.into_iter().take(MAX_CONNECTED) {
        let stored = index.record(id)?;
        let record = stored.decode()?;
        if super::measure::is_injected(record.path) {
            continue;
        }
        let symbols =
            files.iter().find(|file| file.id == id).map(Measured::symbols).unwrap_or_default();
        let role = index.traits(id).role().unwrap_or(Role::Other);
        connected.push(Candidate {
            path: record.path.to_owned(),
            digest: record.digest,
            role,
            score,
            symbols,
            signals: Vec::new(),
        });
    }
    Ok(connected)
}
