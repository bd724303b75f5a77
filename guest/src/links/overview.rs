//! `SYNAPSE_MEMORY.md`: the strongest links, for a person to read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::graph::{Edge, Graph, Kind};
use super::log;
use super::snapshot::{About, LAYERS, format};
use crate::error::Result;
use crate::index::Index;
use crate::lists::commonest;
use crate::redact::redact;
use crate::store::Store;
use crate::table::unless_damaged;
use crate::text::code_span;
use crate::wit::synapses::{Layer, Link};
use crate::wit::types::Timestamp;
use crate::wrappers::defuse;

const LINKS: usize = 25;
const HUBS: usize = 8;
const TRANSITIONS: usize = 15;
const MIN_WEIGHT: f64 = 0.05;
const MIN_PROBABILITY: f64 = 0.15;

/// The part of a layer that the overview needs. It is picked when the layer is written, so that a
/// session's start reads no more as the layer grows.
#[derive(Default, Deserialize, Serialize)]
pub struct Highlights {
    /// The strongest links, and every transition from the files that are left most often.
    graph: Graph,
    /// The files with most links, and how many they have.
    hubs: Vec<(String, usize)>,
    /// How many links and transitions the layer has besides those in `graph`.
    others: [usize; 2],
}

impl Highlights {
    pub fn of(
        whole: &Graph,
        layer: Layer,
        is_indexed: impl Fn(&str) -> bool,
        now: Timestamp,
    ) -> Self {
        let list = |kind| strongest_first(whole.list(kind, &is_indexed), layer, now);
        let (links, transitions) = (list(Kind::Link), list(Kind::Transition));
        let mut graph = Graph::default();
        links.iter().take(LINKS).for_each(|link| graph.absorb(Kind::Link, link, layer, now));
        let sources: BTreeSet<_> =
            transitions.iter().take(TRANSITIONS).map(|step| &step.source).collect();
        let (kept, others): (Vec<_>, Vec<_>) =
            transitions.iter().partition(|step| sources.contains(&step.source));
        kept.iter().for_each(|step| graph.absorb(Kind::Transition, step, layer, now));
        let others = [links.len().saturating_sub(LINKS), others.len()];
        Self { graph, hubs: degrees(&links).into_iter().take(HUBS).collect(), others }
    }

    /// The weight that it takes to come among the personal layer's: none while they are all of it.
    fn entry_weight(&self, kind: Kind, now: Timestamp) -> f64 {
        let (others, places) = match kind {
            Kind::Link => (self.others[0], LINKS),
            Kind::Transition => (self.others[1], TRANSITIONS),
        };
        if others == 0 {
            return 0.0;
        }
        let listed = strongest_first(self.graph.list(kind, |_| true), Layer::Personal, now);
        listed.get(places - 1).map_or(0.0, |last| last.weight)
    }
}

pub fn overview(store: &dyn Store, now: Timestamp) -> Result<String> {
    let mut counts = Vec::new();
    let (mut links, mut transitions) = (Vec::new(), Vec::new());
    let mut hubs: BTreeMap<String, usize> = BTreeMap::new();
    let withheld = store.withheld();
    let is_shown = |path: &str| !withheld.has(path);
    for layer in LAYERS {
        let about =
            format(layer).open(store).and_then(|table| table.map(|t| t.about()).transpose());
        let About { mut highlights, .. } = unless_damaged(about)?.unwrap_or_default();
        if layer == Layer::Personal {
            add_logged(store, &mut highlights, now)?;
        }
        let [own_links, own_transitions] = [Kind::Link, Kind::Transition]
            .map(|kind| strongest_first(highlights.graph.list(kind, is_shown), layer, now));
        counts.push(format!(
            "- {}: links {}, transitions {}",
            origin(layer),
            highlights.others[0] + own_links.len(),
            highlights.others[1] + own_transitions.len(),
        ));
        highlights.hubs.retain(|(path, _)| is_shown(path));
        for (path, degree) in highlights.hubs.into_iter().chain(degrees(&own_links)) {
            let most = hubs.entry(path).or_default();
            *most = degree.max(*most);
        }
        links.extend(own_links);
        transitions.extend(own_transitions);
    }
    let hub = |(path, degree): &(String, usize)| format!("- {} — {degree} linked", code_span(path));
    let sections = [
        ("# NeuralMind Synapse Memory", counts),
        ("## Strongest associations", link_lines(&links)),
        ("## Hub nodes (most connected)", most_linked(hubs).iter().map(hub).collect()),
        ("## What typically comes next", transition_lines(&transitions)),
    ];
    let text = sections.map(|(heading, lines)| match lines.is_empty() {
        true => format!("{heading}\n\nNothing yet.\n"),
        false => format!("{heading}\n\n{}\n", lines.join("\n")),
    });
    Ok(defuse(&redact(&text.join("\n"))))
}

/// Adds the work since the last compaction, less that on files which are gone or ignored. Telling
/// those takes a look-up, so what is too weak to be listed waits for the next compaction.
fn add_logged(store: &dyn Store, highlights: &mut Highlights, now: Timestamp) -> Result<()> {
    let events = log::latest(store)?;
    if events.is_empty() {
        return Ok(());
    }
    let index = Index::open(store).ok();
    let mut indexed: FxHashMap<String, bool> = FxHashMap::default();
    let mut is_indexed = |path: &str| {
        indexed.get(path).copied().unwrap_or_else(|| {
            let found = index.as_ref().is_some_and(|index| index.contains(path) == Ok(true));
            *indexed.entry(path.to_owned()).or_insert(found)
        })
    };
    let entry_weights = [Kind::Link, Kind::Transition].map(|it| highlights.entry_weight(it, now));
    let mut logged = Graph::default();
    for event in &events {
        event.each_edge(|kind, source, target, strength, time| {
            logged.row(source).reinforce(kind, target, strength, time);
        });
    }
    let graph = &mut highlights.graph;
    for event in &events {
        event.each_edge(|kind, source, target, strength, time| {
            // Any step from a file changes the odds of its others.
            let is_touched = |edge: &&Edge| kind == Kind::Transition || edge.target == target;
            let is_strong =
                |it: &Edge| it.faded(Layer::Personal, now) >= entry_weights[kind as usize];
            let counts = graph.edges(kind, source).iter().any(|edge| is_touched(&edge))
                || logged.edges(kind, source).iter().filter(is_touched).any(is_strong);
            if counts && is_indexed(source) && is_indexed(target) {
                graph.row(source).reinforce(kind, target, strength, time);
            }
        });
    }
    Ok(())
}

fn origin(layer: Layer) -> &'static str {
    match layer {
        Layer::Personal => "From your sessions",
        Layer::Shared => "From your team",
        Layer::History => "From git history",
    }
}

/// The user's own links come first: history alone would often fill the list.
fn link_lines(links: &[Link]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let line = |link: &Link| {
        let (source, target) = (code_span(&link.source), code_span(&link.target));
        format!("- {source} ↔ {target} — weight {:.2}, fired {}×", link.weight, link.count)
    };
    (links.iter())
        .filter(|link| link.weight >= MIN_WEIGHT && seen.insert((&link.source, &link.target)))
        .take(LINKS)
        .map(line)
        .collect()
}

fn transition_lines(transitions: &[Link]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let line = |step: &Link| {
        let from_here = || transitions.iter().filter(|other| other.source == step.source);
        let same = from_here().filter(|other| other.target == step.target);
        let probability = same.map(|other| other.weight).sum::<f64>()
            / from_here().map(|other| other.weight).sum::<f64>();
        let (source, target) = (code_span(&step.source), code_span(&step.target));
        (probability >= MIN_PROBABILITY)
            .then(|| format!("- {source} → {target} — {:.0}%", probability * 100.0))
    };
    (transitions.iter())
        .filter(|step| seen.insert((&step.source, &step.target)))
        .filter_map(line)
        .take(TRANSITIONS)
        .collect()
}

/// The same links with their weights as of `now`.
fn strongest_first(mut links: Vec<Link>, layer: Layer, now: Timestamp) -> Vec<Link> {
    for link in &mut links {
        let Link { weight, count, last_used, .. } = *link;
        link.weight = Edge { target: String::new(), weight, count, last_used }.faded(layer, now);
        link.last_used = now;
    }
    links.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    links
}

/// Each file with its number of links, the most linked first.
fn degrees(links: &[Link]) -> Vec<(String, usize)> {
    commonest(links.iter().flat_map(|link| [link.source.clone(), link.target.clone()]))
}

fn most_linked(degrees: BTreeMap<String, usize>) -> Vec<(String, usize)> {
    let mut hubs: Vec<_> = degrees.into_iter().collect();
    hubs.sort_by_key(|(_, degree)| Reverse(*degree));
    hubs.truncate(HUBS);
    hubs
}
