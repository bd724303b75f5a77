//! Links from commits: how likely a change to one file is to come with a change to another.
//!
//! `python -m bench replay` measures a change to the constants: see docs/benchmarks.md.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph};
use super::snapshot::Snapshot;
use crate::commits::{CachedCommit, MAX_FILES, Tree, WINDOW};
use crate::error::Result;
use crate::path::{self, subject};
use crate::store::Store;
use crate::wit::synapses::Layer;

/// What a folder's files count for, when they change in a sweep.
const SWEEP_EVIDENCE: f64 = 0.3;
/// A commit counts half as much as one this many commits later.
const HALF_LIFE_COMMITS: f64 = 400.0;
/// As if every file had also changed alone this often, so that one shared commit is no certainty.
const PRIOR: f64 = 1.0;
/// Of two files that it has changed with equally often, the one beside it has these better odds.
const SAME_FOLDER_ODDS: f64 = 2.0;
/// A name that more files have singles out a test or a header only within one folder.
const MAX_TWINS: usize = 3;

/// How much a file has changed, and how much with each other file.
#[derive(Default)]
struct Changes<'a> {
    total: f64,
    partners: BTreeMap<&'a str, Edge>,
}

/// Replaces the layer. `commits` are newest first.
pub fn derive(store: &dyn Store, commits: &[CachedCommit], tree: &Tree) -> Result<()> {
    let newest = commits.iter().map(|commit| commit.time).fold(0.0, f64::max);
    let layer = Snapshot { graph: graph(commits, tree), ..Snapshot::default() };
    layer.save(store, Layer::History, |path| tree.is_indexed(path), newest)
}

fn graph(commits: &[CachedCommit], tree: &Tree) -> Graph {
    let mut changes: BTreeMap<&str, Changes> = BTreeMap::new();
    for (age, commit) in commits.iter().take(WINDOW).enumerate().filter(|(_, c)| c.links_files) {
        let recency = (-(age as f64) / HALF_LIFE_COMMITS).exp2();
        let (files, swept) = (present(&commit.files, tree), present(&commit.swept, tree));
        let folders = swept.chunk_by(|a, b| path::folder(a) == path::folder(b));
        let folders = folders.filter(|files| files.len() <= MAX_FILES);
        for (files, evidence) in folders.map(|it| (it, SWEEP_EVIDENCE)).chain([(&files[..], 1.0)]) {
            // The more files a commit has, the less it says about each pair.
            let evidence = evidence * recency / (files.len().max(2) as f64 - 1.0).sqrt();
            for file in files {
                let Changes { total, partners } = changes.entry(file).or_default();
                *total += evidence;
                for other in files.iter().filter(|other| *other != file) {
                    let edge = partners.entry(other).or_default();
                    edge.weight += evidence;
                    edge.count += 1;
                    edge.last_used = edge.last_used.max(commit.time);
                }
            }
        }
    }
    add_twins(&mut changes, tree);
    let mut graph = Graph::default();
    for (file, Changes { total, partners }) in changes {
        let share = |(target, edge): (&str, Edge)| {
            let is_beside = path::folder(target) == path::folder(file);
            let with = edge.weight * if is_beside { SAME_FOLDER_ODDS } else { 1.0 };
            let without = total + PRIOR - edge.weight;
            Edge { target: target.to_owned(), weight: with / (with + without), ..edge }
        };
        graph.row(file).links = partners.into_iter().map(share).collect();
    }
    graph
}

/// The files' present names, each once, folder by folder.
fn present<'a>(files: &'a [String], tree: &'a Tree) -> Vec<&'a str> {
    let mut files: Vec<_> = files.iter().map(|path| tree.follow(path)).collect();
    files.retain(|path| tree.has(path));
    files.sort_unstable_by_key(|file| (path::folder(file), *file));
    files.dedup();
    files
}

/// A file that has changed counts as having changed once more, with its test or its header.
fn add_twins<'a>(changes: &mut BTreeMap<&'a str, Changes<'a>>, tree: &'a Tree) {
    let mut namesakes: FxHashMap<_, Vec<_>> =
        changes.keys().map(|file| (subject(file), Vec::new())).collect();
    namesakes.remove("");
    for file in tree.files() {
        namesakes.entry(subject(file)).and_modify(|files| files.push(file));
    }
    for files in namesakes.values_mut() {
        files.sort_unstable_by_key(|file| path::folder(file));
        let is_rare = files.len() <= MAX_TWINS;
        let groups = files.chunk_by(|a, b| is_rare || path::folder(a) == path::folder(b));
        for twins in groups.filter(|twins| (2..=MAX_TWINS).contains(&twins.len())) {
            for file in twins {
                let Some(Changes { total, partners }) = changes.get_mut(file) else { continue };
                *total += 1.0;
                for twin in twins.iter().filter(|twin| *twin != file) {
                    let edge = partners.entry(twin).or_default();
                    edge.weight += 1.0;
                    edge.count = edge.count.max(1);
                }
            }
        }
    }
}
