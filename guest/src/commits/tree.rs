//! The project's present files, and the names that they once had.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Cache;
use crate::error::Result;
use crate::index;
use crate::store::Store;

/// Bounds the search through a name that many files have passed through.
const MAX_NAMES: usize = 64;

pub struct Tree {
    /// Each with whether it is indexed, as opposed to skipped.
    files: FxHashMap<String, bool>,
    /// Both ways, since checking out an older branch undoes a rename. Newer names come first.
    aliases: FxHashMap<String, Vec<String>>,
}

impl Tree {
    pub fn load(store: &dyn Store) -> Result<Self> {
        Self::with(store, &Cache::load(store)?)
    }

    pub fn with(store: &dyn Store, cache: &Cache) -> Result<Self> {
        let files = index::files(store)?.into_iter();
        let files = files.map(|file| (file.path, file.skipped.is_none())).collect();
        let mut aliases: FxHashMap<String, Vec<String>> = FxHashMap::default();
        let forwards = cache.renames().map(|(old, new)| (old, new));
        for (from, to) in forwards.chain(cache.renames().map(|(old, new)| (new, old))) {
            aliases.entry(from.clone()).or_default().push(to.clone());
        }
        Ok(Self { files, aliases })
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Whether the file may be named: not a binary, say, or one that holds credentials.
    pub fn is_indexed(&self, path: &str) -> bool {
        self.files.get(path) == Some(&true)
    }

    /// In no order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The present name of the file that was at `path`; `path` itself if there is no such file.
    pub fn follow<'a>(&'a self, path: &'a str) -> &'a str {
        if self.has(path) {
            return path;
        }
        let (mut seen, mut queue) = (vec![path], VecDeque::from([path]));
        while let Some(name) = queue.pop_front() {
            for alias in self.aliases.get(name).into_iter().flatten().map(String::as_str) {
                if self.has(alias) {
                    return alias;
                }
                if seen.len() < MAX_NAMES && !seen.contains(&alias) {
                    seen.push(alias);
                    queue.push_back(alias);
                }
            }
        }
        path
    }
}
