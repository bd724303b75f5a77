//! Work on whole layers, none of which is on a prompt's path.
//!
//! A compaction seals the log by renaming it. A hook that had already opened it may still append, so
//! a sealed log is kept for a while, and the snapshot says how far each one has been read.

use super::graph::{Graph, Kind, LASTING_COUNT};
use super::log::{self, DUE_BYTES, Event, LOG};
use super::snapshot::{About, Folded, LAYERS, Progress, Snapshot, format};
use crate::clock::Clock;
use crate::commits::Tree;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::table::unless_damaged;
use crate::time::{DAY, HOUR};
use crate::wit::synapses::{Figures, Layer, Link, Network, Size};
use crate::wit::types::Timestamp;
use crate::{path, session};

const FOLDER: &str = "synapses";
/// Far longer than a hook may live, even on a machine that slept.
const GRACE_SECONDS: f64 = HOUR;
/// Links fade and sessions end even while the log stays short.
const DUE_SECONDS: f64 = DAY;

/// Folds the log into the personal layer, if that is due. When `thorough`, links follow their files.
pub fn compact(store: &dyn Store, thorough: bool, now: Timestamp) -> Result<()> {
    let clock = &Clock::read(store, now)?;
    // No file is made for an empty layer, so that `build --adopt` finds its place free.
    let is_used = store.list(FOLDER)?.iter().any(|file| file.name != "shared");
    if !thorough && !is_used {
        return session::prune(store, clock);
    }
    if !thorough && !is_due(store, now)? {
        return Ok(());
    }
    let (tree, surely) = (Tree::load(store)?, clock.surely());
    let mut personal = Snapshot::load(store, Layer::Personal, clock)?;
    let earlier = personal.progress.folded.clone();
    seal(store, &earlier, now)?;
    fold_sealed(store, &mut personal, clock)?;
    let spent: Vec<u64> = (personal.progress.folded.iter())
        .filter(|log| earlier.contains(log) && (now - log.sealed as f64).abs() > GRACE_SECONDS)
        .map(|log| log.sealed)
        .collect();
    personal.progress.compacted = now;
    let follow_files = |graph: &mut Graph, layer| {
        let renamed = graph.renamed(|path| tree.follow(path).into(), layer, surely);
        match store.worktree() {
            // Its branch may never be merged, and the other checkouts still have the old names.
            Some(_) => graph.add(&renamed, layer, surely),
            None => *graph = renamed,
        }
    };
    follow_files(&mut personal.graph, Layer::Personal);
    if is_used {
        personal.save(store, Layer::Personal, |path| tree.is_indexed(path), surely)?;
    }

    let mut shared = Snapshot::load(store, Layer::Shared, clock)?;
    if thorough && !shared.graph.rows.is_empty() {
        follow_files(&mut shared.graph, Layer::Shared);
        shared.save(store, Layer::Shared, |path| tree.is_indexed(path), surely)?;
    }
    spent.into_iter().try_for_each(|sealed| store.remove(&sealed_name(sealed)))?;
    store.remove_drafts(FOLDER)?;
    session::prune(store, clock)
}

/// Adds links from elsewhere, as far as they join two files of the project.
pub fn merge(
    store: &dyn Store,
    layer: Layer,
    network: &Network,
    retracted: &[(String, String)],
    now: Timestamp,
) -> Result<()> {
    refuse_history(layer)?;
    let (tree, clock) = (Tree::load(store)?, &Clock::read(store, now)?);
    let mut snapshot = Snapshot::load(store, layer, clock)?;
    for (kind, links) in [(Kind::Link, &network.links), (Kind::Transition, &network.transitions)] {
        for link in links {
            let (source, target) = (path::check(&link.source)?, path::check(&link.target)?);
            let is_sound = link.weight > 0.0 && link.last_used.is_finite() && source != target;
            if is_sound && tree.is_indexed(source) && tree.is_indexed(target) {
                let link = Link { last_used: clock.corrected(link.last_used), ..link.clone() };
                snapshot.graph.absorb(kind, &link, layer, clock.at_most());
            }
        }
    }
    retracted.iter().for_each(|(one, other)| snapshot.graph.retract(one, other));
    snapshot.save(store, layer, |path| tree.is_indexed(path), clock.surely())
}

/// Erases a layer. The count of recall's hits is no link, and stays.
pub fn reset(store: &dyn Store, layer: Layer, now: Timestamp) -> Result<Size> {
    refuse_history(layer)?;
    let Snapshot { mut graph, progress } = current(store, layer, &Clock::read(store, now)?)?;
    graph.prune(layer, now);
    let [links, transitions] = [Kind::Link, Kind::Transition].map(|it| graph.list(it, |_| true));
    // The logs go first: without the snapshot, those that it had taken in would count again.
    if layer == Layer::Personal {
        store.remove(LOG)?;
        sealed_logs(store)?.iter().try_for_each(|log| store.remove(&sealed_name(log.0)))?;
    }
    if progress.edited == 0 {
        store.remove(format(layer).name)?;
    } else {
        let progress = Progress { folded: Vec::new(), ..progress };
        Snapshot { graph: Graph::default(), progress }.save(store, layer, |_| false, now)?;
    }
    store.remove_drafts(FOLDER)?;
    Ok(size(layer, &Network { links, transitions }))
}

fn refuse_history(layer: Layer) -> Result<()> {
    if layer == Layer::History {
        return Err(Error::InvalidInput("the history layer is made from commits alone".into()));
    }
    Ok(())
}

/// Moves all the links of the store `apart` to `store`.
pub fn absorb(store: &dyn Store, apart: &dyn Store, now: Timestamp) -> Result<()> {
    let files = apart.list(FOLDER)?;
    if files.is_empty() {
        return Ok(());
    }
    let clock = &Clock::read(store, now)?;
    for layer in [Layer::Personal, Layer::Shared] {
        let (mut kept, new) = (Snapshot::load(store, layer, clock)?, current(apart, layer, clock)?);
        kept.graph.add(&new.graph, layer, clock.at_most());
        kept.progress.edited += new.progress.edited;
        kept.progress.named += new.progress.named;
        kept.progress.compacted = 0.0;
        // The highlights need an index, and wait for the compaction that is now due.
        kept.save(store, layer, |_| false, clock.surely())?;
    }
    files.iter().try_for_each(|file| apart.remove(&format!("{FOLDER}/{}", file.name)))
}

/// A layer's links between files that the project has.
pub fn dump(store: &dyn Store, layer: Layer, now: Timestamp) -> Result<Network> {
    let snapshot = current(store, layer, &Clock::read(store, now)?)?;
    Ok(network(snapshot, layer, &Tree::load(store)?, now))
}

pub fn describe(store: &dyn Store, now: Timestamp) -> Result<Figures> {
    let (tree, clock) = (Tree::load(store)?, Clock::read(store, now)?);
    let mut figures = Figures { layers: Vec::new(), edited: 0, named: 0 };
    for layer in LAYERS {
        let snapshot = current(store, layer, &clock)?;
        figures.edited += snapshot.progress.edited;
        figures.named += snapshot.progress.named;
        figures.layers.push(size(layer, &network(snapshot, layer, &tree, now)));
    }
    Ok(figures)
}

fn size(layer: Layer, Network { links, transitions }: &Network) -> Size {
    Size {
        layer,
        links: links.len() as u32,
        lasting_links: links.iter().filter(|link| link.count >= LASTING_COUNT).count() as u32,
        transitions: transitions.len() as u32,
    }
}

fn network(mut snapshot: Snapshot, layer: Layer, tree: &Tree, now: Timestamp) -> Network {
    snapshot.graph.prune(layer, now);
    let list = |kind| snapshot.graph.list(kind, |path| tree.is_indexed(path));
    Network { links: list(Kind::Link), transitions: list(Kind::Transition) }
}

/// A layer with every event that is stored for it.
fn current(store: &dyn Store, layer: Layer, clock: &Clock) -> Result<Snapshot> {
    let mut snapshot = Snapshot::load(store, layer, clock)?;
    if layer == Layer::Personal {
        fold_sealed(store, &mut snapshot, clock)?;
        fold(&mut snapshot, &store.read(LOG)?.unwrap_or_default(), clock);
    }
    Ok(snapshot)
}

fn is_due(store: &dyn Store, now: Timestamp) -> Result<bool> {
    let about = format(Layer::Personal).open(store).and_then(|table| match table {
        Some(table) if table.is_sound()? => table.about::<About>().map(Some),
        _ => Ok(None),
    });
    let Some(About { progress, .. }) = unless_damaged(about)? else { return Ok(true) };
    let is_folded = |&(sealed, size): &(u64, u64)| {
        progress.folded.iter().any(|log| (log.sealed, log.size) == (sealed, size))
    };
    Ok((now - progress.compacted).abs() > DUE_SECONDS
        || store.open(LOG)?.is_some_and(|log| log.size() >= DUE_BYTES)
        || !sealed_logs(store)?.iter().all(is_folded))
}

fn seal(store: &dyn Store, folded: &[Folded], now: Timestamp) -> Result<()> {
    let present = sealed_logs(store)?;
    let mut sealed = now as u64;
    while present.iter().any(|log| log.0 == sealed) || folded.iter().any(|log| log.sealed == sealed)
    {
        sealed += 1;
    }
    store.rename(LOG, &sealed_name(sealed)).map(drop)
}

fn fold_sealed(store: &dyn Store, snapshot: &mut Snapshot, clock: &Clock) -> Result<()> {
    let earlier = std::mem::take(&mut snapshot.progress.folded);
    for (sealed, size) in sealed_logs(store)? {
        let mut end = earlier.iter().find(|log| log.sealed == sealed).map_or(0, |log| log.end);
        if size > end
            && let Some(file) = store.open(&sealed_name(sealed))?
        {
            let bytes = file.read_at(end, (size - end) as usize)?;
            fold(snapshot, &bytes, clock);
            end += memchr::memrchr(b'\n', &bytes).map_or(0, |last| last as u64 + 1);
        }
        snapshot.progress.folded.push(Folded { sealed, size, end });
    }
    Ok(())
}

fn fold(snapshot: &mut Snapshot, log: &[u8], clock: &Clock) {
    for event in log::parse(log) {
        event.apply(&mut snapshot.graph, clock);
        if let Event::Outcome { named } = event {
            snapshot.progress.edited += 1;
            snapshot.progress.named += u32::from(named);
        }
    }
}

/// When each was sealed, and its size, oldest first.
fn sealed_logs(store: &dyn Store) -> Result<Vec<(u64, u64)>> {
    let mut logs: Vec<_> = (store.list(FOLDER)?.iter())
        .filter_map(|file| Some((file.name.strip_prefix("log.")?.parse().ok()?, file.size)))
        .collect();
    logs.sort_unstable();
    Ok(logs)
}

fn sealed_name(sealed: u64) -> String {
    format!("{LOG}.{sealed}")
}
