//! A project's memory in figures.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use neuralmind_common::figures::{percentile, rounded};
use neuralmind_runtime::wit::synapses::Figures;
use neuralmind_runtime::wit::types::Request;
use neuralmind_runtime::{Guard, Limits, Project, clock, locks};
use serde::Serialize;

use crate::links::Namespace;
use crate::reading::PATIENCE;
use crate::{build, hook_log, turn_log};

/// The figures of a built project.
#[derive(Debug, Serialize)]
pub struct Stats {
    /// The name of its folder.
    pub project: String,
    /// True: a project that is not built has no figures.
    pub built: bool,
    /// Files and symbols.
    pub total_nodes: u32,
    /// The folders that hold indexed files.
    pub communities: usize,
    /// What keeps the index.
    pub backend: &'static str,
    /// The index's size and age.
    pub index: Index,
    /// The learned links.
    pub synapses: Synapses,
    /// How many decisions can be found.
    pub decisions: u32,
    /// How many of the files that agents edited had been named at any time in their sessions. It
    /// does not count the blocks that led nowhere.
    pub recall: Foresight,
    /// How long the latest hooks took, by action.
    pub hooks: BTreeMap<String, Latency>,
}

/// [`Stats`], whose fields were released, with what commands and tools add to them.
#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub stats: Stats,
    /// How well recall did in the turns that were logged.
    pub figures: turn_log::Figures,
    /// The first day of those.
    pub since: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Index {
    pub files: u32,
    pub symbols: u32,
    pub links: u32,
    pub bytes: u64,
    pub built_at: String,
    pub age_seconds: u64,
}

#[derive(Debug, Serialize)]
pub struct Synapses {
    #[serde(flatten)]
    pub total: Links,
    /// The one that sessions write to.
    pub namespace: Namespace,
    pub namespaces: BTreeMap<Namespace, Links>,
}

#[derive(Debug, Default, Serialize)]
pub struct Links {
    pub edges: u32,
    pub ltp_edges: u32,
    pub transitions: u32,
}

#[derive(Debug, Serialize)]
pub struct Foresight {
    pub edited: u32,
    pub named: u32,
    pub hit_rate: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Latency {
    pub count: usize,
    pub p50_ms: f64,
    pub p95_ms: f64,
}

/// Gathers a project's figures.
pub fn stats(project: &Project) -> Result<Stats> {
    build::mending(project, || gather(project, Some(&project.hold()?)))
}

/// Like [`stats`], with the turns that `request` may see, and for a reader that does not wait long.
/// With them comes a note on what it left out.
pub fn promptly(project: &Project, request: &Request) -> Result<(Report, Option<String>)> {
    let (stats, note) = build::mending(project, || {
        let lock = project.hold_within(PATIENCE);
        let note = lock.as_ref().err().map(|cause| format!("the links are not counted: {cause:#}"));
        Ok((gather(project, lock.as_ref().ok())?, note))
    })?;
    let log = turn_log::read(project, request, None, 0);
    let uncounted = log.as_ref().err().map(|cause| format!("the turns are not counted: {cause:#}"));
    let note = note.into_iter().chain(uncounted).reduce(|first, next| format!("{first}; {next}"));
    let (figures, days) = log.map(|log| (log.figures, log.days)).unwrap_or_default();
    Ok((Report { stats, figures, since: days.into_iter().next().map(|day| day.date) }, note))
}

fn gather(project: &Project, lock: Option<&Guard<locks::Links>>) -> Result<Stats> {
    let (mut sandbox, now) = (project.sandbox(Limits::COMMAND)?, clock::now());
    let index = sandbox.index().describe()?;
    let files = sandbox.index().files()?;
    let folders: HashSet<_> = (files.iter().filter(|file| file.skipped.is_none()))
        .map(|file| file.path.rsplit_once('/').map(|(folder, _)| folder))
        .collect();
    let decisions = sandbox.decisions().count()?;
    let learned = match lock {
        Some(lock) => sandbox.synapses().describe(lock, now)?,
        None => Figures { layers: Vec::new(), edited: 0, named: 0 },
    };
    let (mut total, mut namespaces) = (Links::default(), BTreeMap::new());
    for size in &learned.layers {
        total.edges += size.links;
        total.ltp_edges += size.lasting_links;
        total.transitions += size.transitions;
        let links = Links {
            edges: size.links,
            ltp_edges: size.lasting_links,
            transitions: size.transitions,
        };
        namespaces.insert(size.layer.into(), links);
    }
    let (edited, named) = (learned.edited, learned.named);
    let hit_rate = (edited > 0).then(|| rounded(f64::from(named) / f64::from(edited), 4));
    Ok(Stats {
        project: project.root().file_name().unwrap_or_default().to_string_lossy().into_owned(),
        built: true,
        total_nodes: index.files + index.symbols,
        communities: folders.len(),
        backend: build::BACKEND,
        index: Index {
            files: index.files,
            symbols: index.symbols,
            links: index.links,
            bytes: index.index_bytes,
            built_at: clock::iso(index.committed),
            age_seconds: (now - index.committed) as u64,
        },
        synapses: Synapses { total, namespace: Namespace::Personal, namespaces },
        decisions,
        recall: Foresight { edited, named, hit_rate },
        hooks: latencies(project),
    })
}

fn latencies(project: &Project) -> BTreeMap<String, Latency> {
    let mut times: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    hook_log::latencies(project)
        .into_iter()
        .for_each(|it| times.entry(it.action).or_default().push(it.ms));
    let summarise = |(action, mut times): (String, Vec<f64>)| {
        times.sort_by(f64::total_cmp);
        let [p50_ms, p95_ms] = [0.5, 0.95].map(|share| rounded(percentile(&times, share), 3));
        (action, Latency { count: times.len(), p50_ms, p95_ms })
    };
    times.into_iter().map(summarise).collect()
}
