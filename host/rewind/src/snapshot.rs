//! Records the tracked files as a new version, if they differ from the newest.

use std::fs;

use anyhow::Result;
use neuralmind_runtime::atomic::{self, Owner};

use crate::cache::Cache;
use crate::history::Writer;
use crate::origin::Origin;
use crate::scan::Scan;
use crate::tracked::Rules;
use crate::tree::{self, Id, Tree};

/// Our lock keeps our own processes apart. The memory-rewind plugin, or on Windows a git that
/// outlived a killed one, can still move the head under us; the version is then made again.
const ATTEMPTS: usize = 3;

pub struct Snapshot {
    /// The version that holds the present state; none while there was never a file to record.
    pub head: Option<Id>,
    /// How many files this snapshot found changed.
    pub changed: usize,
}

pub fn take(writer: &Writer<'_>, rules: Rules, origin: &Origin) -> Result<Snapshot> {
    for _ in 1..ATTEMPTS {
        let head = writer.head()?;
        match take_after(head.clone(), writer, rules, origin) {
            Err(_) if writer.head()? != head => {}
            outcome => return outcome,
        }
    }
    take_after(writer.head()?, writer, rules, origin)
}

fn take_after(
    parent: Option<Id>,
    writer: &Writer<'_>,
    rules: Rules,
    origin: &Origin,
) -> Result<Snapshot> {
    let history = writer.history();
    let cache_path = history.own_directory().join("cache");
    let cached = fs::read(&cache_path).unwrap_or_default();
    let cache = parent.as_ref().and_then(|parent| Cache::decode(&cached, parent));
    if cache.as_ref().is_some_and(|cache| cache.is_current(history.home(), rules)) {
        return Ok(Snapshot { head: parent, changed: 0 });
    }

    let recorded = match (cache.as_ref().and_then(Cache::tree), &parent) {
        (Some(tree), _) => tree,
        (None, Some(parent)) => history.tree(parent)?,
        (None, None) => Tree::new(),
    };
    let last_seen = cache.as_ref().map(Cache::seen).unwrap_or_default();
    let scan = Scan::since(history.home(), rules, &recorded, &last_seen);
    let changes = tree::changes(&recorded, &scan.tree);
    let head = if changes.is_empty() {
        parent
    } else {
        Some(writer.commit(parent.as_ref(), &origin.to_message(), &changes, &scan.contents)?)
    };

    if let Some(head) = &head {
        let bytes = Cache::encode(head, rules, &scan.seen, &scan.tree)?;
        // The version is safe by now, and a cache that is missing or cut short is only slower.
        let _ = atomic::replace(&cache_path, bytes, Owner::Us);
    }
    Ok(Snapshot { head, changed: changes.len() })
}
