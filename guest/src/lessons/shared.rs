//! The user's copy of a lesson that was shared. It stays until git has the team's file for good, and
//! stands back in every checkout that has that file.

use xxhash_rust::xxh3::xxh3_64;

use super::document::Document;
use super::search::with_index;
use super::shelf::Shelf;
use super::{Field, id_of, load, reindex, save, subjects};
use crate::error::Result;
use crate::store::{Durability, Store};
use crate::text::{Term, with_plain_line_ends};
use crate::time::{iso, parse_iso};
use crate::wit::lessons::Sharing;
use crate::wit::types::Timestamp;

/// The index lists such copies under this.
pub const KEY: Term = u64::from_le_bytes(*b"isshared");

/// Notes that the lesson, as it is now, is the team's file `name`.
pub fn mark(store: &dyn Store, id: &str, name: &str, now: Timestamp) -> Result<()> {
    let mut document = load(store, id)?;
    let (time, hash) = (iso(now), fingerprint(&document));
    for (key, value) in [("shared_as", name), ("shared_at", &time), ("shared_hash", &hash)] {
        document = document.with(key, Field::Text(value))?;
    }
    save(store, id, document.text(), Durability::Synced)?;
    reindex(store, now)
}

/// Every such copy that is indexed.
pub fn all(store: &dyn Store) -> Result<Vec<Sharing>> {
    let ids = with_index(store, Shelf::Own, |index| {
        index.postings(KEY)?.iter().map(|it| Ok(index.file(it.number())?.id)).collect()
    })?;
    let sharing = |id: String| {
        let document = Shelf::Own.read(store, &id).ok()??;
        let (twin, time) = (twin(&document)?, parse_iso(document.field("shared_at"))?);
        Some(Sharing { id, name: format!("{twin}{}", super::EXTENSION), time })
    };
    Ok(ids.into_iter().filter_map(sharing).collect())
}

/// The id of the team's lesson that this is a copy of. One that was edited since is none.
pub fn twin(document: &Document) -> Option<&str> {
    id_of(document.field("shared_as"))
        .filter(|_| document.field("shared_hash") == fingerprint(document))
}

/// Whether the team's file speaks for this lesson of the user's here, whatever it says by now.
pub fn stands_back(store: &dyn Store, document: &Document) -> bool {
    twin(document).is_some_and(|id| Shelf::Team.read_to_show(store, id).is_some())
}

fn fingerprint(document: &Document) -> String {
    let (body, files) = (with_plain_line_ends(document.body()), subjects::declared(document));
    let words = [document.title(), document.key_insight(), &body].into_iter();
    let all: Vec<_> = words.chain(document.tags()).chain(files.iter().map(|it| &**it)).collect();
    format!("{:016x}", xxh3_64(all.join("\0").as_bytes()))
}
