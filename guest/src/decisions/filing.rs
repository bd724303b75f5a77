//! Makes a checkout's catalogue from its commits and the stored decisions.

use super::catalogue::{Basis, Catalogue};
use super::filed::FiledDecision;
use super::records::{self, Records};
use super::stated::{self, Stated};
use super::subject::Resolver;
use super::{notes, records::Recorded};
use crate::commits::{Cache, CachedCommit, Tree};
use crate::error::{Error, Result};
use crate::index::Index;
use crate::path;
use crate::store::Store;
use crate::wit::history::Unindexed;

/// Makes the table again. `commits` are newest first.
pub fn catalogue(
    store: &dyn Store,
    commits: &[CachedCommit],
    tree: &Tree,
    prefix: &str,
) -> Result<()> {
    let basis = Basis { prefix: prefix.to_owned(), ..Basis::load(store)? };
    file(store, commits, tree, basis, false)
}

pub fn is_outdated(store: &dyn Store) -> Result<bool> {
    let basis = Basis::load(store)?;
    let is_waiting = basis.sought.is_some() && !basis.is_answered;
    Ok(is_waiting || basis.fingerprint != records::fingerprint(store)?)
}

pub fn sought(store: &dyn Store) -> Result<Option<Vec<String>>> {
    Ok(Basis::load(store)?.sought)
}

pub fn faults(store: &dyn Store) -> Result<Vec<String>> {
    Ok(Basis::load(store)?.faults)
}

pub fn set_unindexed(store: &dyn Store, found: &Unindexed) -> Result<()> {
    let (basis, cache) = (Basis::load(store)?, Cache::load(store)?);
    let tree = Tree::with(store, &cache)?;
    let is_new = |it: &&String| path::is_valid(it.trim_end_matches('/')) && !tree.has(it);
    let mut unindexed: Vec<_> = found.paths.iter().filter(is_new).cloned().collect();
    unindexed.sort();
    unindexed.dedup();
    if basis.is_answered && (&unindexed, found.is_sparse) == (&basis.unindexed, basis.is_sparse) {
        return Ok(());
    }
    let basis = Basis { unindexed, is_sparse: found.is_sparse, ..basis };
    file(store, &cache.commits, &tree, basis, true)
}

/// One recorded decision, as the next table will have it.
pub fn resolve(store: &dyn Store, id: &str, recorded: &Recorded) -> Result<FiledDecision> {
    let (basis, cache) = (Basis::load(store)?, Cache::load(store)?);
    let tree = Tree::with(store, &cache)?.and_unindexed(&basis.unindexed);
    let index = Index::open(store)?;
    let resolver = Resolver::new(&tree, index, &cache.commits, &basis.prefix, basis.is_sparse);
    Stated::recorded(id, recorded).resolve(&resolver)
}

fn file(
    store: &dyn Store,
    commits: &[CachedCommit],
    tree: &Tree,
    basis: Basis,
    is_answer: bool,
) -> Result<()> {
    // First, so that what another checkout writes meanwhile is read again.
    let (logged, fingerprint) = (records::logged(store)?, records::fingerprint(store)?);
    let mut records = Records::all(store)?;
    let notes = match notes::load(store) {
        Err(Error::Storage(fault)) => {
            records.faults.push(fault);
            Vec::new()
        }
        notes => notes?,
    };
    let stated = stated::all(commits, &notes, &records, &basis.prefix);
    let (mut entries, mut sought) = (Vec::new(), None);
    if !stated.is_empty() {
        let (tree, index) = (tree.clone().and_unindexed(&basis.unindexed), Index::open(store)?);
        let resolver = Resolver::new(&tree, index, commits, &basis.prefix, basis.is_sparse);
        for stated in stated {
            let mut entry = stated.resolve(&resolver)?;
            records.changes(&entry.standing.id.clone()).for_each(|change| entry.apply(change));
            entries.push(entry);
        }
        let mut missed = resolver.into_missed();
        missed.extend(basis.unindexed.iter().map(|path| path.trim_end_matches('/').to_owned()));
        sought = Some(missed.into_iter().collect());
    }
    let is_answered = is_answer || basis.is_answered && sought == basis.sought;
    let basis = Basis { fingerprint, faults: records.faults, sought, is_answered, ..basis };
    Catalogue::write(store, entries, basis, logged)
}
