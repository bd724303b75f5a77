//! Changes the index: batches become segments, and a commit makes them live.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::manifest::{self, Manifest, Totals, Traits, open_segment, segment_name};
use super::record::Record;
use super::segment::{self, Segment};
use crate::blocks::{BlockWriter, encode};
use crate::error::{Error, Result};
use crate::graph::{self, Described, Modules, Node};
use crate::path;
use crate::role::Role;
use crate::store::Store;
use crate::wit::index::{Batch, File, Summary};
use crate::wit::types::Timestamp;

/// Keeps a merge well under the usual limit on open files.
const MAX_MERGED: usize = 96;
/// Rewriting a base this small takes no noticeable time, and keeps its statistics exact.
const SMALL_BASE_BYTES: u64 = 1 << 20;
/// The base is rewritten once its documents outnumber the changed ones by no more than this.
const BASE_PER_CHANGE: usize = 16;

pub fn add<'a, T>(store: &dyn Store, documents: &'a [T]) -> Result<Batch>
where
    &'a T: Into<Described<'a>>,
{
    let documents: Vec<Described> = documents.iter().map(Into::into).collect();
    let inputs = documents.iter().map(|it| (&it.document.path, it.document.digest, it.language));
    let id = id_of(&inputs.collect::<Vec<_>>());
    segment::write_documents(&documents, create(store, id)?)?;
    Ok(id)
}

pub fn commit(
    store: &dyn Store,
    batches: &[Batch],
    mut files: Vec<File>,
    now: Timestamp,
) -> Result<Summary> {
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    files.iter().try_for_each(|file| path::check(&file.path).map(drop))?;
    if let Some([file, _]) = files.array_windows().find(|[a, b]| a.path == b.path) {
        return Err(Error::InvalidInput(format!("{} is listed twice", file.path)));
    }
    let (parts, mut documents) = find_documents(store, batches, &files)?;
    let parts = merge_down(store, parts)?;

    // Merging keeps the order of live documents, and drops only dead ones.
    let mut live = documents.drain(..);
    let slots = parts.iter().flat_map(|part| &part.live);
    let slots = slots.map(|&is_live| is_live.then(|| live.next()).flatten().unzip());
    let (nodes, slots): (_, Vec<_>) = slots.unzip();
    let graph = graph::connect(&Modules::new(nodes));

    let mut totals = Totals { dependencies: graph.pairs, committed: now, ..Totals::default() };
    for document in slots.iter().flatten() {
        totals.files += 1;
        totals.symbols += document.symbols;
        totals.text_bytes += u64::from(document.text_bytes);
    }
    for part in &parts {
        totals.segment_bytes += open_segment(store, part.id)?.file.size();
    }
    let rows = slots.iter().zip(graph.dependents).zip(graph.dependencies).map(
        |((slot, dependents), dependencies)| {
            let traits = slot
                .as_ref()
                .map(|it| Traits::new(it.role, it.length, dependents, it.is_generated));
            (traits.unwrap_or(Traits::DEAD), dependencies)
        },
    );
    let ids: Vec<_> = parts.iter().map(|part| part.id).collect();
    Manifest::write(store, ids.clone(), totals, &rows.collect::<Vec<_>>(), &files)?;
    remove_all_but(store, &ids)?;
    Ok(Manifest::open(store)?.summary())
}

/// A segment, and which of its documents are live.
struct Part {
    id: u64,
    live: Vec<bool>,
}

type LiveDocument = (Node, Figures);

struct Figures {
    role: Role,
    length: u32,
    is_generated: bool,
    symbols: u32,
    text_bytes: u32,
}

/// Finds a document for each file, in the batches or else in the present index. Oldest part first.
fn find_documents(
    store: &dyn Store,
    batches: &[Batch],
    files: &[File],
) -> Result<(Vec<Part>, Vec<LiveDocument>)> {
    let indexed = files.iter().filter(|file| file.skipped.is_none());
    let mut wanted: FxHashMap<_, _> =
        indexed.map(|file| (file.path.as_str(), file.digest)).collect();
    let mut found = Vec::new();
    let mut search = |ids: &[u64], wanted: &mut FxHashMap<&str, u64>| {
        for &id in ids.iter().rev() {
            if !wanted.is_empty() {
                found.push(claim(id, &open_in_order(store, id)?, wanted)?);
            }
        }
        Ok(())
    };
    search(batches, &mut wanted)?;
    if !wanted.is_empty() {
        match Manifest::open(store) {
            Err(Error::NotBuilt) => {}
            present => search(present?.segments(), &mut wanted)?,
        }
    }
    if let Some(path) = wanted.keys().min() {
        return Err(Error::InvalidInput(format!("{path} has not been added with that digest")));
    }
    let (parts, documents): (_, Vec<_>) =
        found.into_iter().rev().filter(|(_, documents)| !documents.is_empty()).unzip();
    Ok((parts, documents.into_iter().flatten().collect()))
}

/// Takes a segment's documents off the list of those wanted.
fn claim(
    id: u64,
    segment: &Segment,
    wanted: &mut FxHashMap<&str, u64>,
) -> Result<(Part, Vec<LiveDocument>)> {
    let (mut live, mut documents) = (Vec::new(), Vec::new());
    for blocks in segment.documents()? {
        let (record, facts) = blocks?;
        let Record { path, digest, text_bytes, length, is_generated, units } =
            segment.file.decode(&record)?;
        if *live.push_mut(wanted.get(path) == Some(&digest)) {
            wanted.remove(path);
            let node = Node::new(path, segment.file.decode(&facts)?);
            let (role, symbols) = (node.role, units.len() as u32);
            documents.push((node, Figures { role, length, is_generated, symbols, text_bytes }));
        }
    }
    Ok((Part { id, live }, documents))
}

/// Leaves a base and at most one delta.
fn merge_down(store: &dyn Store, mut parts: Vec<Part>) -> Result<Vec<Part>> {
    let Some((base, newer)) = parts.split_first() else { return Ok(parts) };
    let changed = base.live.iter().filter(|live| !**live).count()
        + newer.iter().map(|part| part.live.len()).sum::<usize>();
    let keeps_base = changed * BASE_PER_CHANGE < base.live.len()
        && open_segment(store, base.id)?.file.size() > SMALL_BASE_BYTES;
    let mut rest = parts.split_off(usize::from(keeps_base));
    while rest.len() > 1 || rest.iter().any(|part| part.live.contains(&false)) {
        rest = rest.chunks(MAX_MERGED).map(|group| merge(store, group)).collect::<Result<_>>()?;
    }
    parts.extend(rest);
    Ok(parts)
}

fn merge(store: &dyn Store, parts: &[Part]) -> Result<Part> {
    let id = id_of(&parts.iter().map(|part| (part.id, &part.live)).collect::<Vec<_>>());
    let segments =
        parts.iter().map(|part| open_in_order(store, part.id)).collect::<Result<Vec<_>>>()?;
    let inputs: Vec<_> =
        segments.iter().zip(parts).map(|(segment, part)| (segment, &part.live[..])).collect();
    segment::merge(&inputs, create(store, id)?)?;
    Ok(Part {
        id,
        live: parts.iter().flat_map(|part| &part.live).copied().filter(|live| *live).collect(),
    })
}

/// A segment is named after what went into it, so two of one name hold the same documents.
fn id_of(inputs: &impl serde::Serialize) -> u64 {
    xxh3_64(&encode(inputs))
}

fn create(store: &dyn Store, id: u64) -> Result<BlockWriter<'_>> {
    BlockWriter::create(store, &segment_name(id))
}

fn open_in_order(store: &dyn Store, id: u64) -> Result<Segment> {
    let mut segment = open_segment(store, id)?;
    segment.file.read_ahead();
    Ok(segment)
}

/// Clears away replaced segments, and whatever a killed build left.
fn remove_all_but(store: &dyn Store, segments: &[u64]) -> Result<()> {
    let keep: FxHashSet<_> =
        segments.iter().map(|&id| segment_name(id)).chain([manifest::NAME.to_owned()]).collect();
    for entry in store.list(manifest::FOLDER)? {
        let name = format!("{}/{}", manifest::FOLDER, entry.name);
        if !keep.contains(&name) {
            // Windows refuses while a reader has it open; the next commit tries again.
            let _ = store.remove(&name);
        }
    }
    Ok(())
}
