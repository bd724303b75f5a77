//! Links from commits: how likely a change to one file is to come with a change to another.

use std::collections::BTreeMap;

use super::{Record, Tree, WINDOW};
use crate::synapses::{Edge, Graph};

/// A commit that changes more files is a sweep, and says nothing about any two of them.
pub const MAX_FILES: usize = 30;
/// A commit counts half as much as one this many commits later.
const HALF_LIFE_COMMITS: f64 = 400.0;
/// As if every file had also changed alone this often, so that one shared commit is no certainty.
const PRIOR: f64 = 1.0;

/// `commits` are newest first.
pub fn links(commits: &[Record], tree: &Tree) -> Graph {
    let mut changes: BTreeMap<&str, (f64, BTreeMap<&str, Edge>)> = BTreeMap::new();
    for (age, commit) in commits.iter().take(WINDOW).enumerate().filter(|(_, c)| c.links_files) {
        let mut files: Vec<_> = commit.files.iter().map(|path| tree.follow(path)).collect();
        files.retain(|path| tree.has(path));
        files.sort_unstable();
        files.dedup();
        // The more files a commit has, the less it says about each pair.
        let spread = (files.len().max(2) as f64 - 1.0).sqrt();
        let evidence = (-(age as f64) / HALF_LIFE_COMMITS).exp2() / spread;
        for file in &files {
            let (total, partners) = changes.entry(file).or_default();
            *total += evidence;
            for other in files.iter().filter(|other| *other != file) {
                let edge = partners.entry(other).or_default();
                edge.weight += evidence;
                edge.count += 1;
                edge.last_used = edge.last_used.max(commit.time);
            }
        }
    }
    let mut graph = Graph::default();
    for (file, (total, partners)) in changes {
        let share = |(target, edge): (&str, Edge)| Edge {
            target: target.to_owned(),
            weight: edge.weight / (total + PRIOR),
            ..edge
        };
        graph.row(file).links = partners.into_iter().map(share).collect();
    }
    graph
}
