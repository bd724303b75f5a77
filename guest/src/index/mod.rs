//! The search index: a cache of which terms are in which files and symbols.
//!
//! It is a manifest and at most two segments, a base and a delta. Readers take no lock.

mod key;
mod manifest;
mod postings;
mod record;

mod segment;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod update;
mod view;

pub use key::{Key, MAX_SUFFIX_PARTS};
pub use manifest::Traits;
pub use postings::Hit;
pub use record::{LONG_LINES, Record, Unit};
pub use update::{add, commit};
pub use view::{DocId, Index, Postings, StoredRecord};

use crate::blocks::Magic;
use crate::error::Result;
use crate::store::Store;
use crate::text::{Tokenizer, whole_words};
use crate::wit::index::{File, Summary};
use crate::wit::types::Symbol;

/// Change the digits with the layout, the tokenizer or the outlines: old indexes are then rebuilt.
const MAGIC: &Magic = b"NMIDX003";

/// The list of files that was last committed. It is as long as the project: not for a prompt's path.
pub fn files(store: &dyn Store) -> Result<Vec<File>> {
    manifest::Manifest::open(store)?.files()
}

/// The paths of those [`files`] that were not skipped, sorted.
pub fn paths(store: &dyn Store) -> Result<impl Iterator<Item = String>> {
    Ok(indexed(store)?.map(|file| file.path))
}

/// Those [`files`] that were not skipped and are not withheld.
pub fn files_to_show(store: &dyn Store) -> Result<impl Iterator<Item = File>> {
    let withheld = store.withheld();
    Ok(indexed(store)?.filter(move |file| !withheld.has(&file.path)))
}

/// Their paths.
pub fn paths_to_show(store: &dyn Store) -> Result<impl Iterator<Item = String>> {
    Ok(files_to_show(store)?.map(|file| file.path))
}

fn indexed(store: &dyn Store) -> Result<impl Iterator<Item = File>> {
    Ok(files(store)?.into_iter().filter(|file| file.skipped.is_none()))
}

/// The figures of the last commit, if the index opens.
pub fn describe(store: &dyn Store) -> Result<Summary> {
    Ok(Index::open(store)?.summary())
}

/// An indexed file.
pub struct FileRecord {
    pub path: String,
    pub digest: u64,
    pub symbols: Vec<Symbol>,
}

/// Look-ups by path and by name.
impl Index {
    pub fn contains(&self, path: &str) -> Result<bool> {
        Ok(self.id_of(path)?.is_some())
    }

    pub fn file(&self, path: &str) -> Result<Option<FileRecord>> {
        self.id_of(path)?.map_or(Ok(None), |id| self.file_record(id))
    }

    /// The files that define exactly `name`.
    pub fn definers(&self, name: &str) -> Result<Vec<FileRecord>> {
        let ids = self.documents_with(Key::definition(name))?;
        let files = ids.into_iter().filter_map(|id| self.file_record(id).transpose());
        let mut files = files.collect::<Result<Vec<_>>>()?;
        files.retain(|file| file.symbols.iter().any(|symbol| symbol.name == name));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// The files that may hold `word`, sorted: all that do, and some with another form of it.
    pub fn mentioning(&self, word: &str) -> Result<Vec<String>> {
        let paths =
            self.holders(word)?.into_iter().filter_map(|id| self.path_to_show(id).transpose());
        let mut paths = paths.collect::<Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
    }

    /// The same by number, withheld ones included.
    pub fn holders(&self, word: &str) -> Result<Vec<DocId>> {
        let mut ids: Option<Vec<DocId>> = None;
        for part in whole_words(word) {
            let Some(&term) = Tokenizer::default().word(part).last() else { continue };
            let mut holders = self.documents_with(Key::term(term))?;
            holders.retain(|id| ids.as_ref().is_none_or(|ids| ids.binary_search(id).is_ok()));
            holders.sort_unstable();
            ids = Some(holders);
        }
        // A stop word is not indexed, so any file may hold it.
        Ok(ids.unwrap_or_else(|| self.ids().collect()))
    }

    /// The `n` files that most source files depend on, each with about how many.
    pub fn most_used(&self, n: usize) -> Result<Vec<(String, u32)>> {
        let mut used: Vec<_> =
            self.ids().map(|id| (id, self.traits(id).dependents())).filter(|it| it.1 > 0).collect();
        used.sort_by_key(|&(_, dependents)| std::cmp::Reverse(dependents));
        let named = |(id, dependents)| Ok(self.path_to_show(id)?.map(|path| (path, dependents)));
        used.into_iter().map(named).filter_map(Result::transpose).take(n).collect()
    }

    fn file_record(&self, id: DocId) -> Result<Option<FileRecord>> {
        let Some(stored) = self.record(id)? else { return Ok(None) };
        let Record { path, digest, units, .. } = stored.decode()?;
        let symbols = units.iter().map(Unit::symbol).collect();
        Ok(Some(FileRecord { path: path.to_owned(), digest, symbols }))
    }
}
