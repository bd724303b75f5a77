//! Decisions with all that is stored about them, for commands.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::catalogue::Catalogue;
use super::mentions;
use super::notes::{self, Note};
use super::query::{Asker, Query};
use super::records::{Records, StatusChange, id_of_words};
use super::shown::{Shown, present};
use super::stated::{redacted_together, titled};
use crate::commits::commit_id;
use crate::error::Result;
use crate::redact::redact;
use crate::store::Store;
use crate::wit::decisions::{self as wit, Change, Details, Entry};
use crate::withheld::Withheld;
use crate::wrappers::defuse;

/// The decisions of every status: all, or those that share anything with `query`.
pub fn entries(store: &dyn Store, query: Option<&str>) -> Result<Vec<Entry>> {
    let mut filed = Catalogue::open(store)?.all()?;
    if let Some(query) = query {
        filed = Query::new(query, Asker::Listing).among(filed);
    }
    let listing = Listing::load(store)?;
    Ok(present(store, filed, usize::MAX)?.into_iter().map(|it| listing.entry(it)).collect())
}

/// The id of the decision that `note` became, or of the trailer that it repeats.
pub fn id_of(store: &dyn Store, note: &wit::Note) -> Result<Option<String>> {
    let (title, rationale) = notes::words(note);
    let ids = [id_of_words(&titled(&title, &rationale)), id_of_words(&rationale)];
    let all = Catalogue::open(store)?.all()?;
    let same = ids.iter().find_map(|id| all.iter().find(|it| it.standing.id == *id));
    let longer =
        || all.iter().find(|it| it.commit == note.commit && it.rationale.starts_with(&rationale));
    Ok(same.or_else(longer).map(|it| it.standing.id.clone()))
}

pub struct Listing {
    pub records: Records,
    notes: FxHashMap<String, Note>,
    withheld: Rc<Withheld>,
}

impl Listing {
    pub fn load(store: &dyn Store) -> Result<Self> {
        // The catalogue names a damaged file among its faults.
        let notes = notes::load(store).unwrap_or_default().into_iter();
        let notes = notes.map(|note| (id_of_words(&titled(&note.title, &note.rationale)), note));
        Ok(Self {
            records: Records::all(store)?,
            notes: notes.collect(),
            withheld: store.withheld(),
        })
    }

    pub fn entry(&self, Shown { decision, filed, .. }: Shown) -> Entry {
        let (id, source) = (filed.standing.id, filed.standing.source);
        let clean = |text: &String| defuse(&redact(text).one_line());
        let recorded = self.records.recorded.get(&id);
        let both = |title, rationale| {
            let (title, rationale) = redacted_together(title, rationale);
            (clean(&title), clean(&rationale))
        };
        let (title, rationale) = match (recorded, self.notes.get(&id)) {
            (Some(it), _) => both(&it.title, &it.rationale),
            (_, Some(it)) => both(&it.title, &it.rationale),
            _ => (String::new(), clean(&decision.rationale)),
        };
        let list = |texts: Option<&Vec<String>>| texts.into_iter().flatten().map(clean).collect();
        let details = Details {
            kind: recorded.map(|it| clean(&it.kind)).unwrap_or_default(),
            confidence: recorded.map_or(1.0, |it| it.confidence),
            rejected: list(recorded.map(|it| &it.rejected)),
            evidence: list(recorded.map(|it| &it.evidence)),
            tags: list(recorded.map(|it| &it.tags)),
        };
        let change = |it: &StatusChange| Change {
            status: it.status,
            reason: match mentions::first_withheld(&it.reason, &self.withheld) {
                Some(_) => String::new(),
                None => clean(&it.reason),
            },
            commit: commit_id(&it.commit),
            time: it.time,
        };
        let changes = self.records.changes(&id).map(change).collect();
        Entry { id, source, decision, title, rationale, details, changes }
    }
}
