//! The files that an inquiry has read, and those that it wants next.
//!
//! Only the caller can read a file. So a search asks for one, goes on without it, and is run again
//! once it has arrived.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sketch::sketch;
use super::source::Source;
use crate::error::{Error, Result};
use crate::graph::{Module, Modules, Node};
use crate::index::{DocId, Index, Key};
use crate::role::Role;
use crate::store::Store;
use crate::wit::analysis::{Binding, Parsed};
use crate::wit::navigate::Trail;
use crate::wit::recall::Changes;
use crate::wit::types::{Document, SymbolKind};
use crate::withheld::Withheld;

/// How much text is read for a name: a few seconds of parsing. Half as much again may follow, in
/// which to look up what those files use.
const MAX_BYTES: usize = 32 << 20;
/// Lets the limit act between trails, and bounds what the caller holds at once.
const MAX_TRAIL_FILES: usize = 500;

/// A file, and the position of one of its bindings, scopes or terms.
pub type Place = (DocId, u32);

pub struct Corpus {
    pub index: Index,
    pub modules: Modules,
    withheld: Rc<Withheld>,
    /// None for a file that was asked for and did not come.
    sources: FxHashMap<DocId, Option<Source>>,
    /// By word, the files that turned out not to hold it.
    lacking: FxHashMap<String, FxHashSet<DocId>>,
    /// By the word that they must hold, which may be empty.
    wanted: RefCell<BTreeMap<String, BTreeSet<DocId>>>,
    /// The trail that the caller is following.
    asked: Option<(String, Vec<DocId>)>,
    bytes: usize,
    /// Files that may hold a name, and were over the limit.
    pub unread: RefCell<FxHashSet<DocId>>,
    definers: RefCell<FxHashMap<String, Rc<[DocId]>>>,
    holders: RefCell<FxHashMap<String, Rc<[DocId]>>>,
    importers: OnceCell<FxHashMap<Module, Vec<DocId>>>,
    /// A look-up's failure, which ends the search that it was part of.
    failure: RefCell<Option<Error>>,
}

impl Corpus {
    /// `documents` count as indexed, as they are.
    pub fn open(store: &dyn Store, documents: Vec<Document>) -> Result<Self> {
        let mut index = Index::open_to_show(store)?;
        index.apply(&Changes { documents, removed: Vec::new() })?;
        let (sources, lacking, wanted, asked, bytes, unread) = Default::default();
        let (definers, holders, importers, failure) = Default::default();
        let (modules, withheld) = (index.modules()?, store.withheld());
        Ok(Self {
            index,
            modules,
            withheld,
            sources,
            lacking,
            wanted,
            asked,
            bytes,
            unread,
            definers,
            holders,
            importers,
            failure,
        })
    }

    pub fn node(&self, id: DocId) -> &Node {
        self.modules.node(id)
    }

    pub fn may_show(&self, id: DocId) -> bool {
        self.modules.get(id).is_some_and(|node| !self.withheld.has(&node.path))
    }

    /// None if the file has not been read yet, or cannot be.
    pub fn source(&self, id: DocId) -> Option<&Source> {
        self.holding(id, "")
    }

    /// A file that something has been found in.
    pub fn read(&self, id: DocId) -> &Source {
        self.sources[&id].as_ref().expect("only files that were read have scopes and bindings")
    }

    pub fn binding(&self, (file, at): Place) -> &Binding {
        self.read(file).binding(at)
    }

    /// See [`Source::is_member`].
    pub fn is_member(&self, binding: Place) -> bool {
        self.read(binding.0).is_member(self.binding(binding))
    }

    /// Like [`Self::source`], for a file that matters only if it holds `word`.
    pub fn holding(&self, id: DocId, word: &str) -> Option<&Source> {
        if let Some(source) = self.sources.get(&id) {
            return source.as_ref();
        }
        if !self.may_show(id) || self.lacking.get(word).is_some_and(|ids| ids.contains(&id)) {
            return None;
        }
        if self.bytes < if word.is_empty() { MAX_BYTES / 2 * 3 } else { MAX_BYTES } {
            self.wanted.borrow_mut().entry(word.to_owned()).or_default().insert(id);
        } else {
            self.unread.borrow_mut().insert(id);
        }
        None
    }

    /// Whether the last search had all that it asked for.
    pub fn is_content(&self) -> Result<bool> {
        self.failure.take().map_or(Ok(self.wanted.borrow().is_empty()), Err)
    }

    /// The next files that are wanted, the same until they are [taken](Self::take).
    pub fn trail(&mut self) -> Option<Trail> {
        while self.asked.is_none() {
            let (word, ids) = self.wanted.get_mut().pop_first()?;
            // Asking again leaves out those that have come since, or are over the limit.
            for id in ids {
                self.holding(id, &word);
            }
            let ids = self.wanted.get_mut().remove(&word).unwrap_or_default();
            let mut ids = Vec::from_iter(ids);
            ids.sort_by_key(|&id| self.node(id).role != Role::Source);
            let later = ids.split_off(ids.len().min(MAX_TRAIL_FILES));
            if !later.is_empty() {
                self.wanted.get_mut().insert(word.clone(), later.into_iter().collect());
            }
            self.asked = (!ids.is_empty()).then_some((word, ids));
        }
        let (word, ids) = self.asked.as_ref()?;
        let files = ids.iter().map(|&id| self.node(id).path.clone()).collect();
        Some(Trail { word: word.clone(), files })
    }

    /// Takes in what came of the trail; false if there was none. `name` is what is asked about.
    pub fn take(&mut self, files: Vec<Parsed>, name: &str) -> Result<bool> {
        let Some((word, ids)) = self.asked.take() else { return Ok(false) };
        let files = files.into_iter().map(|it| (it.document.path.clone(), it));
        let mut files: FxHashMap<_, _> = files.collect();
        let is_variable = OnceCell::new();
        for id in ids {
            let Some(Parsed { document, structure, .. }) = files.remove(&self.node(id).path) else {
                match word.is_empty() {
                    true => drop(self.sources.insert(id, None)),
                    false => drop(self.lacking.entry(word.clone()).or_default().insert(id)),
                }
                continue;
            };
            let is_sketch = structure.is_none();
            let structure = structure.unwrap_or_else(|| {
                sketch(
                    &document,
                    is_variable.get_or_init(|| self.is_variable(name)).then_some(name),
                )
            });
            let source = Source::new(document, structure, is_sketch)?;
            self.bytes += source.text.len() / if source.is_parsed() { 1 } else { 8 };
            self.sources.insert(id, Some(source));
        }
        Ok(true)
    }

    fn is_variable(&self, name: &str) -> bool {
        let files = self.checked(self.index.definers(name));
        let mut symbols = files.iter().flat_map(|file| &file.symbols);
        symbols.any(|it| it.name == name && it.kind == SymbolKind::Variable)
    }

    /// The files whose outline defines `name`, sorted.
    pub fn definers(&self, name: &str) -> Rc<[DocId]> {
        self.cached(&self.definers, name, || self.index.documents_with(Key::definition(name)))
    }

    /// The files that may hold `word`, sorted.
    pub fn holders(&self, word: &str) -> Rc<[DocId]> {
        self.cached(&self.holders, word, || self.index.holders(word))
    }

    pub fn importers(&self, module: &Module) -> &[DocId] {
        let all = self.importers.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for (id, _) in self.modules.nodes() {
                self.modules.imports_of(id).for_each(|it| all.entry(it).or_default().push(id));
            }
            all.values_mut().for_each(Vec::dedup);
            all
        });
        all.get(module).map_or(&[], Vec::as_slice)
    }

    fn cached(
        &self,
        cache: &RefCell<FxHashMap<String, Rc<[DocId]>>>,
        key: &str,
        find: impl FnOnce() -> Result<Vec<DocId>>,
    ) -> Rc<[DocId]> {
        if let Some(known) = cache.borrow().get(key) {
            return Rc::clone(known);
        }
        let mut ids = self.checked(find());
        ids.sort_unstable();
        Rc::clone(cache.borrow_mut().entry(key.to_owned()).or_insert(ids.into()))
    }

    fn checked<T: Default>(&self, outcome: Result<T>) -> T {
        outcome.map_err(|error| self.failure.replace(Some(error))).unwrap_or_default()
    }
}
