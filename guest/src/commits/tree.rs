//! The project's present files, and the names that they once had.

use rustc_hash::FxHashMap;

use super::Cache;
use crate::error::Result;
use crate::index;
use crate::store::Store;

/// Bounds the search through a name that many files have passed through.
const MAX_NAMES: usize = 64;

#[derive(Clone, Default)]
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

    /// With `paths` as files that exist, but are not indexed.
    pub fn and_unindexed(mut self, paths: &[String]) -> Self {
        paths.iter().for_each(|path| _ = self.files.entry(path.clone()).or_insert(false));
        self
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
        self.names(path).find(|name| self.has(name)).unwrap_or(path)
    }

    /// `path`, and then the other names that its file has had, the nearest first.
    pub fn names<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        let (mut names, mut next) = (vec![path], 0);
        std::iter::from_fn(move || {
            let name = *names.get(next)?;
            next += 1;
            for alias in self.aliases.get(name).into_iter().flatten().map(String::as_str) {
                if names.len() < MAX_NAMES && !names.contains(&alias) {
                    names.push(alias);
                }
            }
            Some(name)
        })
    }
}
