//! Makes a checkout's catalogue from its commits and the stored decisions.

use super::catalogue::{Basis, Catalogue};
use super::filed::FiledDecision;
use super::notes;
use super::records::{self, Recorded, Records};
use super::shown;
use super::stated::{self, Stated};
use super::subject::Resolver;
use crate::commits::{Cache, CachedCommit, Tree};
use crate::error::{Error, Result};
use crate::index::Index;
use crate::path;
use crate::store::Store;
use crate::wit::history::{Missing, Unindexed};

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

pub fn sought(store: &dyn Store) -> Result<Option<Missing>> {
    let Basis { sought, missing_symbols: symbols, .. } = Basis::load(store)?;
    Ok(sought.map(|paths| Missing { paths, symbols }))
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
    let (is_sparse, absent_symbols) = (found.is_sparse, found.absent_symbols.clone());
    let known = (&basis.unindexed, basis.is_sparse, &basis.absent_symbols);
    if basis.is_answered && (&unindexed, is_sparse, &absent_symbols) == known {
        return Ok(());
    }
    let basis = Basis { unindexed, is_sparse, absent_symbols, ..basis };
    file(store, &cache.commits, &tree, basis, true)
}

/// One recorded decision, as the next table will have it.
pub fn resolve(
    store: &dyn Store,
    index: &Index,
    id: &str,
    recorded: &Recorded,
) -> Result<FiledDecision> {
    let (basis, cache) = (Basis::load(store)?, Cache::load(store)?);
    let tree = Tree::with(store, &cache)?.and_unindexed(&basis.unindexed);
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
    let (mut entries, mut sought, mut missing_symbols) = (Vec::new(), None, Vec::new());
    if !stated.is_empty() {
        let (tree, index) = (tree.clone().and_unindexed(&basis.unindexed), Index::open(store)?);
        let resolver = Resolver::new(&tree, &index, commits, &basis.prefix, basis.is_sparse);
        for stated in stated {
            let mut entry = stated.resolve(&resolver)?;
            records.changes(&entry.standing.id.clone()).for_each(|change| entry.apply(change));
            for (text, symbol) in missing(&entry, &index)? {
                entry
                    .standing
                    .absent
                    .extend(basis.absent_symbols.contains(&symbol).then_some(text));
                missing_symbols.push(symbol);
            }
            entries.push(entry);
        }
        let mut missed = resolver.into_missed();
        missed.extend(basis.unindexed.iter().map(|path| path.trim_end_matches('/').to_owned()));
        sought = Some(missed.into_iter().collect());
    }
    let is_same = sought == basis.sought && missing_symbols == basis.missing_symbols;
    let is_answered = is_answer || basis.is_answered && is_same;
    let basis = Basis {
        fingerprint,
        faults: records.faults,
        sought,
        missing_symbols,
        is_answered,
        ..basis
    };
    Catalogue::write(store, entries, basis, logged)
}

/// The symbols that would make a recorded decision stale: each as a subject, and as it is sought.
fn missing(entry: &FiledDecision, index: &Index) -> Result<Vec<(String, (String, String))>> {
    if !entry.standing.is_recorded() || entry.standing.is_retired {
        return Ok(Vec::new());
    }
    let mut gone = shown::gone(entry, index)?;
    gone.retain(|text| !entry.standing.excused.contains(text));
    let subjects = entry.subjects.iter().filter(|subject| gone.contains(&subject.text));
    let sought = |name: &str| (entry.commit.clone(), name.to_owned());
    Ok(subjects.filter_map(|it| Some((it.text.clone(), sought(it.identifier()?)))).collect())
}
