//! Links in memory: how they grow, fade and are kept few.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::clock::Clock;
use crate::time::DAY;
use crate::wit::synapses::{Layer, Link};
use crate::wit::types::Timestamp;

/// One use closes this share of the gap to full strength.
const GAIN: f64 = 0.3;
const MAX_STEPS: f64 = 100.0;
/// A link that has faded below this is forgotten.
const FLOOR: f64 = 0.02;
/// A link seen this often fades four times more slowly.
pub const LASTING_COUNT: u32 = 5;
/// These bound what a prompt reads about one file.
const LINKS_PER_FILE: usize = 16;
const TRANSITIONS_PER_FILE: usize = 8;
/// Bounds the cost of a compaction.
const MAX_FILES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The files are changed together. Both of their rows hold it.
    Link,
    /// One file followed the other. The earlier file's row holds it.
    Transition,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Edge {
    pub target: String,
    /// As of `last_used`.
    pub weight: f64,
    pub count: u32,
    pub last_used: Timestamp,
}

impl Edge {
    /// What is left of its weight.
    pub fn faded(&self, layer: Layer, now: Timestamp) -> f64 {
        let half_life_days = match layer {
            Layer::Personal if self.count < LASTING_COUNT => 30.0,
            Layer::Personal | Layer::Shared => 120.0,
            // Aged against the newest commit when it is made, so that a quiet project starts warm.
            Layer::History => return self.weight,
        };
        self.weight * (-(now - self.last_used).max(0.0) / (half_life_days * DAY)).exp2()
    }

    pub fn is_alive(&self, layer: Layer, now: Timestamp) -> bool {
        self.faded(layer, now) >= FLOOR
    }
}

/// All that one layer knows about one file.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Row {
    pub links: Vec<Edge>,
    pub transitions: Vec<Edge>,
}

impl Row {
    pub fn edges(&self, kind: Kind) -> &[Edge] {
        match kind {
            Kind::Link => &self.links,
            Kind::Transition => &self.transitions,
        }
    }

    /// Records one more use, in the personal layer.
    pub fn reinforce(&mut self, kind: Kind, target: &str, strength: f64, time: Timestamp) {
        let edge = self.edge(kind, target);
        let weight = edge.faded(Layer::Personal, time);
        edge.weight = match kind {
            Kind::Link => weight + (1.0 - weight) * GAIN * strength,
            Kind::Transition => (weight + strength).min(MAX_STEPS),
        };
        edge.count = edge.count.saturating_add(1);
        edge.last_used = edge.last_used.max(time);
    }

    /// Like [`reinforce`](Self::reinforce), for good: what was there fades only as far as is sure.
    pub fn keep_use(
        &mut self,
        kind: Kind,
        target: &str,
        strength: f64,
        time: Timestamp,
        clock: &Clock,
    ) {
        let time = clock.corrected(time);
        self.reinforce(kind, target, strength, time.min(clock.surely()));
        let edge = self.edge(kind, target);
        edge.last_used = edge.last_used.max(time);
    }

    /// Takes `other` where it is stronger or more often seen than what is here.
    pub fn absorb(&mut self, kind: Kind, other: &Edge, layer: Layer, now: Timestamp) {
        let edge = self.edge(kind, &other.target);
        edge.count = edge.count.max(other.count);
        if other.faded(layer, now) > edge.faded(layer, now) {
            edge.weight = other.weight.min(if kind == Kind::Link { 1.0 } else { MAX_STEPS });
            edge.last_used = other.last_used;
        }
    }

    fn edge(&mut self, kind: Kind, target: &str) -> &mut Edge {
        let edges = match kind {
            Kind::Link => &mut self.links,
            Kind::Transition => &mut self.transitions,
        };
        let at = edges.iter().position(|edge| edge.target == target).unwrap_or_else(|| {
            edges.push(Edge { target: target.to_owned(), ..Edge::default() });
            edges.len() - 1
        });
        &mut edges[at]
    }

    fn prune(&mut self, layer: Layer, now: Timestamp) {
        for (edges, limit) in
            [(&mut self.links, LINKS_PER_FILE), (&mut self.transitions, TRANSITIONS_PER_FILE)]
        {
            edges.retain(|edge| edge.is_alive(layer, now));
            edges.sort_by(|a, b| b.faded(layer, now).total_cmp(&a.faded(layer, now)));
            edges.truncate(limit);
        }
    }

    fn last_used(&self) -> Option<Timestamp> {
        self.links.iter().chain(&self.transitions).map(|edge| edge.last_used).reduce(f64::max)
    }
}

/// A layer, or part of one.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Graph {
    pub rows: BTreeMap<String, Row>,
}

impl Graph {
    pub fn row(&mut self, path: &str) -> &mut Row {
        self.rows.entry(path.to_owned()).or_default()
    }

    pub fn edges(&self, kind: Kind, path: &str) -> &[Edge] {
        self.rows.get(path).map_or(&[], |row| row.edges(kind))
    }

    /// Adds a link or a transition from elsewhere. Doing so twice changes nothing.
    pub fn absorb(&mut self, kind: Kind, link: &Link, layer: Layer, now: Timestamp) {
        let Link { source, target, weight, count, last_used } = link.clone();
        let edge = Edge { target, weight, count, last_used };
        self.row(&source).absorb(kind, &edge, layer, now);
        if kind == Kind::Link {
            self.row(&link.target).absorb(kind, &Edge { target: source, ..edge }, layer, now);
        }
    }

    /// Drops all that joins two files.
    pub fn retract(&mut self, one: &str, other: &str) {
        for (source, target) in [(one, other), (other, one)] {
            let row = self.row(source);
            row.links.retain(|edge| edge.target != target);
            row.transitions.retain(|edge| edge.target != target);
        }
    }

    /// The same graph, with each file under the name that `follow` gives it.
    pub fn renamed(&self, follow: impl Fn(&str) -> String, layer: Layer, now: Timestamp) -> Self {
        let mut graph = Self::default();
        graph.add_renamed(self, follow, layer, now);
        graph
    }

    /// Takes `other`'s edges where they are stronger or more often seen.
    pub fn add(&mut self, other: &Self, layer: Layer, now: Timestamp) {
        self.add_renamed(other, str::to_owned, layer, now);
    }

    fn add_renamed(
        &mut self,
        other: &Self,
        follow: impl Fn(&str) -> String,
        layer: Layer,
        now: Timestamp,
    ) {
        for (path, row) in &other.rows {
            let source = follow(path);
            let renamed = self.row(&source);
            for kind in [Kind::Link, Kind::Transition] {
                for edge in row.edges(kind) {
                    let edge = Edge { target: follow(&edge.target), ..*edge };
                    if edge.target != source {
                        renamed.absorb(kind, &edge, layer, now);
                    }
                }
            }
        }
    }

    pub fn correct_times(&mut self, clock: &Clock) {
        for Row { links, transitions } in self.rows.values_mut() {
            for edge in links.iter_mut().chain(transitions) {
                edge.last_used = clock.corrected(edge.last_used);
            }
        }
    }

    pub fn last_used(&self) -> Option<Timestamp> {
        self.rows.values().filter_map(Row::last_used).reduce(f64::max)
    }

    /// Forgets what has faded, and the weakest of what is over the limits.
    pub fn prune(&mut self, layer: Layer, now: Timestamp) {
        self.rows.values_mut().for_each(|row| row.prune(layer, now));
        let mut rows: Vec<_> = std::mem::take(&mut self.rows)
            .into_iter()
            .filter_map(|(path, row)| Some((row.last_used()?, path, row)))
            .collect();
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.rows = rows.into_iter().take(MAX_FILES).map(|(_, path, row)| (path, row)).collect();
    }

    /// Its links or its transitions between files that are `wanted`, each once, in order.
    pub fn list(&self, kind: Kind, wanted: impl Fn(&str) -> bool) -> Vec<Link> {
        let mut pairs: BTreeMap<(&str, &str), &Edge> = BTreeMap::new();
        for (path, row) in self.rows.iter().filter(|(path, _)| wanted(path)) {
            for edge in row.edges(kind).iter().filter(|edge| wanted(&edge.target)) {
                let pair = match kind == Kind::Link && edge.target < *path {
                    true => (&*edge.target, &**path),
                    false => (&**path, &*edge.target),
                };
                let kept = pairs.entry(pair).or_insert(edge);
                if edge.weight > kept.weight {
                    *kept = edge;
                }
            }
        }
        let link = |((source, target), edge): ((&str, &str), &Edge)| Link {
            source: source.to_owned(),
            target: target.to_owned(),
            weight: edge.weight,
            count: edge.count,
            last_used: edge.last_used,
        };
        pairs.into_iter().map(link).collect()
    }
}
