//! reflect's ledger of imports, with one more field that makes importing twice count once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::hash::sha256;
use crate::lessons;
use crate::store::{Durability, Store};
use crate::time::iso;
use crate::wit::fleet::LedgerSummary;
use crate::wit::lessons::Standing;
use crate::wit::types::Timestamp;

const FILE: &str = "fleet-ledger.json";
const VERSION: u32 = 1;

/// An entry seen this often is worth a look for promotion.
pub const CANDIDATE_COUNT: u32 = 3;

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    /// By content hash.
    pub entries: BTreeMap<String, Sightings>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sightings {
    pub doc_id: String,
    pub count: u32,
    first_seen: String,
    last_seen: String,
    /// The most times that any one import found it in a root, by the hash of that root's name.
    #[serde(default)]
    roots: BTreeMap<String, u32>,
}

impl Ledger {
    pub fn load(store: &dyn Store) -> Result<Self> {
        let Some(bytes) = store.read(FILE)? else {
            return Ok(Self { version: VERSION, entries: BTreeMap::new() });
        };
        let refuse = |why: &str| Error::InvalidInput(format!(".neuralmind/{FILE} {why}"));
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(ledger) if ledger.version == VERSION => Ok(ledger),
            Ok(_) => Err(refuse("was written by a later release; upgrade neuralmind")),
            Err(cause) => Err(refuse(&format!(
                "is damaged ({cause}); delete it and ingest again, which keeps every lesson"
            ))),
        }
    }

    pub fn save(&self, store: &dyn Store) -> Result<()> {
        let json = serde_json::to_vec(self).expect("plain fields always serialise");
        store.replace(FILE, &json, Durability::Synced)
    }

    /// Notes that `root` holds an entry so many `times`, and gives its count before and after.
    pub fn note(
        &mut self,
        hash: &str,
        id: &str,
        root: &str,
        times: u32,
        now: Timestamp,
    ) -> (u32, u32) {
        let now = iso(now);
        let new =
            Sightings { first_seen: now.clone(), last_seen: now.clone(), ..Default::default() };
        let entry = self.entries.entry(hash.to_owned()).or_insert(new);
        entry.doc_id = id.to_owned();
        let before = entry.count;
        let known = entry.roots.entry(sha256(root)[..12].to_owned()).or_default();
        if times > *known {
            entry.count = before.saturating_add(times - *known);
            entry.last_seen = now;
            *known = times;
        }
        (before, entry.count)
    }
}

pub fn summary(store: &dyn Store, now: Timestamp) -> Result<LedgerSummary> {
    let files = lessons::files(store)?;
    let mut summary =
        LedgerSummary { documents: 0, occurrences: 0, promotion_candidates: Vec::new() };
    for Sightings { doc_id, count, .. } in Ledger::load(store)?.entries.into_values() {
        if files.binary_search_by(|file| file.name.cmp(&doc_id)).is_err() {
            continue;
        }
        summary.documents += 1;
        summary.occurrences = summary.occurrences.saturating_add(count);
        if count >= CANDIDATE_COUNT
            && let Ok(Some(document)) = lessons::read(store, &doc_id)
            && document.standing(now) == Standing::Quarantined
        {
            summary.promotion_candidates.push(doc_id);
        }
    }
    Ok(summary)
}
