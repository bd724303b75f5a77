//! Links between files that are worked on together, in three layers: the user's, the team's and the
//! commits'. Looking one file up costs a few small reads, however much has been learned.

mod from_commits;
mod graph;
mod layers;
mod log;
mod observe;
mod overview;
mod snapshot;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use from_commits::derive;
pub use layers::{absorb, compact, describe, dump, merge, reset};
pub use observe::observe;
pub use overview::overview;
pub use snapshot::format;

use crate::error::Result;
use crate::index::Index;
use crate::path;
use crate::store::Store;
use crate::table::{Table, unless_damaged};
use crate::wit::synapses::{Layer, Neighbour};
use crate::wit::types::Timestamp;
use graph::{Kind, Row};
use log::Event;
use snapshot::LAYERS;

/// A teammate's habits say less than the user's own.
const SHARED_TRUST: f64 = 0.7;
/// How many observed steps a file is worth that always changes with this one.
const LINK_STEPS: f64 = 4.0;
/// What is left of a weight after each link beyond the first.
const PER_HOP: f64 = 0.6;
/// These bound a walk, whatever it is asked for.
const MAX_DEPTH: u32 = 4;
const MAX_FRONTIER: usize = 32;

/// The layers, opened for look-ups. What is damaged counts as empty until a compaction mends it.
pub struct Links {
    tables: [Option<Table>; 3],
    events: Vec<Event>,
    now: Timestamp,
}

impl Links {
    pub fn open(store: &dyn Store, now: Timestamp) -> Result<Self> {
        let [personal, shared, history] =
            LAYERS.map(|layer| unless_damaged(format(layer).open(store)));
        Ok(Self { tables: [personal?, shared?, history?], events: log::latest(store)?, now })
    }

    /// The files linked to `path`, strongest first, with weights from 0 to 1. Some may be gone.
    pub fn linked(&self, path: &str) -> Result<Vec<Neighbour>> {
        let mut weights: BTreeMap<String, f64> = BTreeMap::new();
        for layer in LAYERS {
            for (target, weight) in self.edges(layer, Kind::Link, path)? {
                let known = weights.entry(target).or_default();
                *known = match layer {
                    // A bundle holds the user's own links too, which must not count twice.
                    Layer::Personal | Layer::Shared => known.max(weight),
                    Layer::History => *known + (1.0 - *known) * weight,
                };
            }
        }
        Ok(strongest_first(weights))
    }

    fn edges(&self, layer: Layer, kind: Kind, path: &str) -> Result<Vec<(String, f64)>> {
        let trust = if layer == Layer::Shared { SHARED_TRUST } else { 1.0 };
        let row = self.row(layer, path)?;
        let alive = row.edges(kind).iter().filter(|edge| edge.is_alive(layer, self.now));
        Ok(alive.map(|edge| (edge.target.clone(), trust * edge.faded(layer, self.now))).collect())
    }

    fn row(&self, layer: Layer, path: &str) -> Result<Row> {
        let stored = self.tables[layer as usize].as_ref().map(|table| snapshot::row(table, path));
        let mut row = unless_damaged(stored.transpose())?.unwrap_or_default();
        for event in self.events.iter().filter(|_| layer == Layer::Personal) {
            event.each_edge(|kind, source, target, strength, time| {
                if source == path {
                    row.reinforce(kind, target, strength, time);
                }
            });
        }
        Ok(row)
    }
}

/// The files likely to follow `file`. Links stand in for steps that nobody has taken yet, except
/// when one layer of transitions is asked for.
pub fn next(
    store: &dyn Store,
    file: &str,
    only: Option<Layer>,
    now: Timestamp,
) -> Result<Vec<Neighbour>> {
    let (layers, index) = (Links::open(store, now)?, Index::open_to_show(store)?);
    let file = path::check(file)?;
    let mut weights: BTreeMap<String, f64> = BTreeMap::new();
    for layer in LAYERS.into_iter().filter(|layer| only.is_none_or(|only| only == *layer)) {
        for (target, weight) in layers.edges(layer, Kind::Transition, file)? {
            let known = weights.entry(target).or_default();
            *known = known.max(weight);
        }
    }
    let links = match only {
        None => layers.linked(file)?.into_iter().map(|it| (it.path, it.weight)).collect(),
        Some(Layer::History) => layers.edges(Layer::History, Kind::Link, file)?,
        Some(Layer::Personal | Layer::Shared) => Vec::new(),
    };
    for (target, weight) in links {
        *weights.entry(target).or_default() += LINK_STEPS * weight;
    }
    let mut steps = BTreeMap::new();
    for (target, weight) in weights {
        if index.contains(&target)? {
            steps.insert(target, weight);
        }
    }
    let total: f64 = steps.values().sum();
    steps.values_mut().for_each(|weight| *weight /= total);
    Ok(strongest_first(steps))
}

/// The files within `depth` links of the `seeds`, each with the weight of the best way there.
pub fn neighbours(
    store: &dyn Store,
    seeds: &[String],
    depth: u32,
    now: Timestamp,
) -> Result<Vec<Neighbour>> {
    let (layers, index) = (Links::open(store, now)?, Index::open_to_show(store)?);
    let mut found: BTreeMap<String, f64> = BTreeMap::new();
    let mut frontier: BTreeMap<_, _> = seeds.iter().map(|seed| (seed.clone(), 1.0)).collect();
    for _ in 0..depth.min(MAX_DEPTH) {
        for from in strongest_first(std::mem::take(&mut frontier)).iter().take(MAX_FRONTIER) {
            for Neighbour { path, weight } in layers.linked(path::check(&from.path)?)? {
                let weight = weight * from.weight;
                let is_better = found.get(&path).is_none_or(|known| weight > *known);
                if is_better && !seeds.contains(&path) && index.contains(&path)? {
                    frontier.insert(path.clone(), weight * PER_HOP);
                    found.insert(path, weight);
                }
            }
        }
    }
    Ok(strongest_first(found))
}

fn strongest_first(weights: BTreeMap<String, f64>) -> Vec<Neighbour> {
    let mut files: Vec<_> =
        weights.into_iter().map(|(path, weight)| Neighbour { path, weight }).collect();
    files.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    files
}
