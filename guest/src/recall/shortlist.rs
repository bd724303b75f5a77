//! One cheap pass over the postings picks the few files that are worth measuring.

use super::Experience;
use super::evidence::Evidence;
use crate::error::Result;
use crate::index::{DocId, Index, Traits};
use crate::role::Role;

/// How many files of each role go on by their terms alone.
const QUOTAS: [(Role, usize); 5] =
    [(Role::Source, 36), (Role::Test, 5), (Role::Doc, 4), (Role::Example, 2), (Role::Other, 2)];
/// How many more go on because the message names them or something that they define.
const MAX_NAMED: usize = 24;
const MAX_RECENT: usize = 4;

/// BM25's parameters for whole files.
const K1: f32 = 2.0;
const B: f32 = 0.5;
/// In terms. Not the project's mean, which data files and empty files would sway.
const TYPICAL_LENGTH: f32 = 1200.0;
/// What a term adds by being in a symbol's name or in the path, where the text gives at most 1.
const IN_NAME: f32 = 0.3;
const IN_PATH: f32 = 0.7;

pub struct Shortlist {
    pub ids: Vec<DocId>,
    /// For each document, one more than its place in `ids`; 0 for the rest.
    places: Vec<u8>,
    /// The session's newest files, newest first.
    pub recent: Vec<DocId>,
    /// BM25's length factor, by length code.
    norms: [f32; 256],
}

impl Shortlist {
    #[inline]
    pub fn place(&self, id: DocId) -> Option<usize> {
        usize::from(*self.places.get(id as usize)?).checked_sub(1)
    }

    /// BM25's worth of `count` occurrences in a whole file, from 0 to 1.
    #[inline]
    pub fn saturate(&self, count: f32, file: Traits) -> f32 {
        count / (count + self.norms[usize::from(file.length_code())])
    }

    fn add(&mut self, id: DocId) {
        if self.place(id).is_none() {
            self.ids.push(id);
            self.places[id as usize] = self.ids.len() as u8;
        }
    }
}

pub fn choose(index: &Index, evidence: &Evidence, experience: &Experience) -> Result<Shortlist> {
    let norms = std::array::from_fn(|code| {
        K1 * (1.0 - B + B * Traits::length(code as u8) / TYPICAL_LENGTH)
    });
    let mut list =
        Shortlist { ids: Vec::new(), places: vec![0; index.id_limit()], recent: Vec::new(), norms };

    let mut scores = vec![0.0f32; index.id_limit()];
    for term in &evidence.terms {
        let weight = term.weights.overall();
        term.postings.iter().for_each(|(id, hit)| {
            if let Some(score) = scores.get_mut(id as usize) {
                let named = IN_NAME * f32::from(hit.in_name()) + IN_PATH * f32::from(hit.in_path());
                *score += weight * (list.saturate(hit.count(), index.traits(id)) + named);
            }
        });
    }
    let mut best = QUOTAS.map(|(_, quota)| Vec::<(f32, DocId)>::with_capacity(quota + 1));
    for (id, &score) in (0..).zip(&scores).filter(|(_, score)| **score > 0.0) {
        let Some(role) = index.traits(id).role() else { continue };
        let (best, quota) = (&mut best[role as usize], QUOTAS[role as usize].1);
        if best.len() < quota || score > best[quota - 1].0 {
            best.insert(best.partition_point(|&(other, _)| other >= score), (score, id));
            best.truncate(quota);
        }
    }
    best.into_iter().flatten().for_each(|(_, id)| list.add(id));

    let mentioned = evidence.mentions.iter().flat_map(|(_, ids)| ids.iter().copied());
    let telling = evidence.names.iter().filter(|(name, _)| name.is_code || name.in_title);
    let defining = telling.flat_map(|(_, postings)| {
        let is_source = |&id: &DocId| index.traits(id).role() == Some(Role::Source);
        let sources: Vec<_> = postings.iter().map(|(id, _)| id).filter(is_source).collect();
        if sources.len() <= 2 { sources } else { Vec::new() }
    });
    let limit = list.ids.len() + MAX_NAMED;
    for id in mentioned.chain(defining) {
        if list.ids.len() < limit {
            list.add(id);
        }
    }
    for path in experience.recent.iter().take(MAX_RECENT) {
        if let Some(id) = index.id_of(path)?.filter(|&id| scores[id as usize] > 0.0) {
            list.add(id);
            list.recent.push(id);
        }
    }
    Ok(list)
}
