//! One consistent reading of the index, with the caller's changes laid over it.

use std::rc::Rc;

use super::key::Key;
use super::manifest::{Manifest, Traits, open_segment};
use super::postings::{Hit, read_run};
use super::record::Record;
use super::segment::{self, KeyPostings, Segment};
use crate::blocks::BlockWriter;
use crate::error::{Error, Result};
use crate::graph::{Dependency, Described, Modules, Node};
use crate::path::module_path;
use crate::role;
use crate::store::Store;
use crate::wit::index::Summary;
use crate::wit::recall::Changes;
use crate::withheld::Withheld;

/// A document's number, through all segments. It means nothing to another [`Index`].
pub type DocId = u32;

pub struct Index {
    manifest: Manifest,
    /// Each with the number of its first document.
    segments: Vec<(DocId, Segment)>,
    traits: Vec<Traits>,
    /// The old and new number of each document that a change replaces.
    replaced: Vec<(DocId, DocId)>,
    withheld: Rc<Withheld>,
}

/// A key's entries, whose postings have not been read yet.
pub struct Found(Vec<(usize, KeyPostings)>);

impl Found {
    /// How many documents have the key. Until segments merge, this counts replaced ones too.
    pub fn documents(&self) -> u32 {
        self.0.iter().map(|(_, entry)| entry.documents).sum()
    }
}

/// Runs of postings, each with the number of its segment's first document.
#[derive(Default)]
pub struct Postings(Vec<(DocId, Vec<u8>)>);

impl Postings {
    /// In no order, dead documents included.
    pub fn iter(&self) -> impl Iterator<Item = (DocId, Hit<'_>)> {
        self.0.iter().flat_map(|(first, run)| read_run(run, *first))
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(_, run)| run.len()).sum()
    }
}

pub struct StoredRecord<'a> {
    segment: &'a Segment,
    bytes: Vec<u8>,
}

impl StoredRecord<'_> {
    pub fn decode(&self) -> Result<Record<'_>> {
        self.segment.file.decode(&self.bytes)
    }

    /// The record's first field, without the cost of the rest.
    pub fn path(&self) -> Result<&str> {
        self.segment.file.decode(&self.bytes)
    }
}

impl Index {
    pub fn open(store: &dyn Store) -> Result<Self> {
        // A commit may remove a segment just after its manifest was read; the next one is whole.
        match Self::open_once(store) {
            Err(Error::Damaged(_) | Error::Storage(_)) => Self::open_once(store),
            outcome => outcome,
        }
    }

    /// A reading for an answer, in which a withheld file has no record and is not found by its path.
    /// Postings still hold its number, as telling would take a read for each.
    pub fn open_to_show(store: &dyn Store) -> Result<Self> {
        Ok(Self { withheld: store.withheld(), ..Self::open(store)? })
    }

    fn open_once(store: &dyn Store) -> Result<Self> {
        let manifest = Manifest::open(store)?;
        let (mut segments, mut next) = (Vec::new(), 0);
        for &id in manifest.segments() {
            let (_, segment) = segments.push_mut((next, open_segment(store, id)?));
            next += segment.len();
        }
        let traits = manifest.traits()?;
        if traits.len() != next as usize {
            return Err(Error::Damaged(super::manifest::NAME.into()));
        }
        Ok(Self { manifest, segments, traits, replaced: Vec::new(), withheld: Rc::default() })
    }

    /// Makes this reading see `changes`. A changed file keeps its indexed dependencies.
    pub fn apply(&mut self, changes: &Changes) -> Result<()> {
        for path in &changes.removed {
            if let Some(id) = self.id_of(path)? {
                self.traits[id as usize] = Traits::DEAD;
            }
        }
        if changes.documents.is_empty() {
            return Ok(());
        }
        let old = changes.documents.iter().map(|new| self.id_of(&new.path));
        let old = old.collect::<Result<Vec<_>>>()?;
        let documents: Vec<_> = changes.documents.iter().map(Described::from).collect();
        let bytes = segment::write_documents(&documents, BlockWriter::default())?;
        let first = self.traits.len() as DocId;
        self.segments.push((first, Segment::open("changes", Box::new(bytes))?));
        for (old, new) in old.into_iter().zip(first..) {
            let dependents = old.map_or(0, |old| self.traits(old).dependents());
            let stored = self.any_record(new)?;
            let record = stored.decode()?;
            // A build also knows a script by its first line.
            let role = old.and_then(|old| self.traits(old).role());
            let role = role.unwrap_or_else(|| role::of(record.path));
            let traits = Traits::new(role, record.length, dependents, record.is_generated);
            self.traits.push(traits);
            if let Some(old) = old {
                self.traits[old as usize] = Traits::DEAD;
                self.replaced.push((old, new));
            }
        }
        Ok(())
    }

    pub fn summary(&self) -> Summary {
        self.manifest.summary()
    }

    /// One more than the greatest document number.
    pub fn id_limit(&self) -> usize {
        self.traits.len()
    }

    /// The live documents.
    pub fn ids(&self) -> impl Iterator<Item = DocId> {
        (0..self.id_limit() as DocId).filter(|&id| self.is_live(id))
    }

    #[inline]
    pub fn traits(&self, id: DocId) -> Traits {
        self.traits.get(id as usize).copied().unwrap_or(Traits::DEAD)
    }

    pub fn is_live(&self, id: DocId) -> bool {
        self.traits(id).role().is_some()
    }

    pub fn find(&self, key: Key) -> Result<Found> {
        let mut entries = Vec::new();
        for (at, (_, segment)) in self.segments.iter().enumerate() {
            entries.extend(segment.find(key)?.map(|entry| (at, entry)));
        }
        Ok(Found(entries))
    }

    /// Each segment's weightiest postings, and then as many more as fit in `budget` bytes.
    pub fn postings(&self, found: Found, budget: usize) -> Result<Postings> {
        let mut postings = Postings::default();
        for (at, entry) in found.0 {
            let (first, segment) = &self.segments[at];
            postings.0.push((*first, entry.inline));
            for (nth, &run) in entry.runs.iter().enumerate() {
                if nth > 0 && postings.bytes() + run.len as usize > budget {
                    break;
                }
                postings.0.push((*first, segment.file.get(run)?));
            }
        }
        Ok(postings)
    }

    /// Every live document that has `key`.
    pub fn documents_with(&self, key: Key) -> Result<Vec<DocId>> {
        let postings = self.postings(self.find(key)?, usize::MAX)?;
        Ok(postings.iter().map(|(id, _)| id).filter(|&id| self.is_live(id)).collect())
    }

    /// None if the document is withheld.
    pub fn record(&self, id: DocId) -> Result<Option<StoredRecord<'_>>> {
        let stored = self.any_record(id)?;
        Ok((!self.withheld.has(stored.path()?)).then_some(stored))
    }

    fn any_record(&self, id: DocId) -> Result<StoredRecord<'_>> {
        let holder = self.segments.iter().rfind(|(first, _)| *first <= id);
        let (first, segment) =
            holder.ok_or_else(|| Error::Damaged(super::manifest::NAME.into()))?;
        Ok(StoredRecord { segment, bytes: segment.record(id - first)? })
    }

    /// None if the document is withheld.
    pub fn path_to_show(&self, id: DocId) -> Result<Option<String>> {
        Ok(Some(self.path_of(id)?).filter(|path| !self.withheld.has(path)))
    }

    /// Any document's path, for comparing.
    pub fn path_of(&self, id: DocId) -> Result<String> {
        self.any_record(id)?.path().map(str::to_owned)
    }

    pub fn id_of(&self, path: &str) -> Result<Option<DocId>> {
        for id in
            self.documents_with(Key::suffix(&module_path(path).split('/').collect::<Vec<_>>()))?
        {
            if self.any_record(id)?.path()? == path {
                return Ok((!self.withheld.has(path)).then_some(id));
            }
        }
        Ok(None)
    }

    /// Every document's facts, withheld ones included. It reads in proportion to the project.
    pub fn modules(&mut self) -> Result<Modules> {
        let mut nodes = Vec::new();
        for (_, segment) in &mut self.segments {
            segment.file.read_ahead();
            for blocks in segment.documents()? {
                let (record, facts) = blocks?;
                let node =
                    || Ok(Node::new(segment.file.decode(&record)?, segment.file.decode(&facts)?));
                let is_live = self.traits.get(nodes.len()).is_some_and(|it| it.role().is_some());
                nodes.push(is_live.then(node).transpose()?);
            }
        }
        Ok(Modules::new(nodes))
    }

    /// A document's strongest dependencies among live documents, strongest first.
    pub fn dependencies_of(&self, id: DocId) -> Result<Vec<Dependency>> {
        let stored = self.replaced.iter().find(|(_, new)| *new == id).map_or(id, |(old, _)| *old);
        let mut dependencies = self.manifest.dependencies(stored)?;
        dependencies.retain_mut(|edge| {
            let replaced = self.replaced.iter().find(|(old, _)| *old == edge.to);
            edge.to = replaced.map_or(edge.to, |(_, new)| *new);
            self.is_live(edge.to)
        });
        Ok(dependencies)
    }
}
