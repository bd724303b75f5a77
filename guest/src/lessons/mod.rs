//! Lessons: Markdown files that people may edit, and the changes that commands make to them.

mod advice;
mod by_file;
mod catalogue;
mod coverage;
pub mod dictation;
pub mod document;
mod everyday;
mod freshness;
mod front_matter;
mod index;
mod old_index;
mod passages;
mod relevance;
pub mod search;
pub mod shared;
pub mod shelf;
mod strays;
mod subjects;
mod sync;
pub mod team;
mod telling;
#[cfg(test)]
pub mod tests;

pub use advice::{Block, for_file, for_prompt, title};
pub use catalogue::{describe, identify, survey};
pub use coverage::Coverage;
pub use freshness::freshness;
pub use sync::{reindex, sync};

use self::document::{Content, Document};
pub use self::front_matter::Field;
use self::shelf::Shelf;
use crate::error::{Error, Result};
use crate::redact::redact;
use crate::store::{Durability, FileInfo, Store};
use crate::time::iso;
use crate::wit::lessons::{Details, Draft, Lesson, Listing, Origin};
use crate::wit::types::Timestamp;

const FOLDER: &str = Shelf::Own.folder();
const EXTENSION: &str = ".md";

/// A lesson is read on a prompt's path, so a file that is not short is not one.
pub const MAX_BYTES: usize = 64 * 1024;

/// Stores a lesson that the user wrote.
pub fn add(store: &dyn Store, draft: &Draft, quarantined: bool, now: Timestamp) -> Result<Lesson> {
    let origin = if quarantined { Origin::UNREVIEWED } else { Origin::empty() };
    Ok(put(store, draft, &[], origin, now)?.lesson)
}

/// Stores a lesson about `files`, and indexes it.
pub fn put(
    store: &dyn Store,
    draft: &Draft,
    files: &[String],
    origin: Origin,
    now: Timestamp,
) -> Result<Details> {
    let (id, document) = keep(store, draft, files, origin, now)?;
    reindex(store, now)?;
    Ok(catalogue::details(Shelf::Own, &id, &document, now))
}

/// Writes a lesson, or brings the one with the same words up to date as far as `origin` may.
fn keep(
    store: &dyn Store,
    draft: &Draft,
    files: &[String],
    origin: Origin,
    now: Timestamp,
) -> Result<(String, Document)> {
    let content = Content::from_draft(draft).about(files)?;
    let is_held = origin.intersects(Origin::UNREVIEWED | Origin::GATEWAY);
    let mut fields = vec![("quarantine", Field::Flag(is_held))];
    fields.extend(origin.contains(Origin::GATEWAY).then_some(("from_gateway", Field::Flag(true))));
    fields.extend(origin.contains(Origin::AGENT).then_some(("author", Field::Text("agent"))));
    let id = write(store, &content, &fields, now)?;

    let mut document = load(store, &id)?;
    let stored = document.text().to_owned();
    // Nobody else may widen the reach of the user's words.
    if !origin.contains(Origin::GATEWAY)
        && (!origin.contains(Origin::AGENT) || document.is_agents())
    {
        document = content.labelling(document)?;
    }
    if origin.is_empty() {
        document = document.promoted()?;
        if document.is_agents() {
            document = document.with("author", Field::Text("user"))?;
        }
    }
    if document.text() != stored {
        save(store, &id, document.text(), Durability::Synced)?;
    }
    Ok((id, document))
}

/// The text of [`for_prompt`].
#[cfg(any(test, fuzzing))]
pub fn block(
    store: &dyn Store,
    message: &str,
    now: Timestamp,
    room: usize,
) -> Result<Option<crate::redact::Redacted<'static>>> {
    Ok(for_prompt(store, message, None, now, crate::text::Room::of(room))?.text())
}

/// Makes a lesson that was just written active, as one that was there before it may not be.
pub fn activate(store: &dyn Store, id: String, now: Timestamp) -> Result<Lesson> {
    Ok(promote(store, &[id], now)?.remove(0))
}

/// Writes a new lesson unless it is stored already, and gives its id. The index is left to [`reindex`].
pub fn write(
    store: &dyn Store,
    content: &Content,
    fields: &[(&str, Field)],
    now: Timestamp,
) -> Result<String> {
    if content.title.is_empty() {
        return Err(Error::InvalidInput("a lesson needs a title; give it a few words".into()));
    }
    // A file that once had these words, and was edited, is another lesson now.
    let has_words = |found: &Document| found.hash() == content.hash();
    let mut hash = content.hash();
    let mut place = place_where(store, &content.id(), &hash, has_words)?;
    if place.is_taken && content.says_more_than(&load(store, &place.id)?) {
        hash = content.hash_with_insight();
        let is_same = |found: &Document| has_words(found) && !content.says_more_than(found);
        place = place_where(store, &document::id(&content.title, &hash), &hash, is_same)?;
    }
    if !place.is_taken {
        let common = [("created", Field::Text(&iso(now))), ("content_hash", Field::Text(&hash))];
        let text = content.render(&place.id, &[fields, &common].concat());
        save(store, &place.id, &text, Durability::Synced)?;
    }
    Ok(place.id)
}

/// Where a lesson belongs.
pub struct Place {
    pub id: String,
    /// Whether the same lesson is there already.
    pub is_taken: bool,
}

/// The place for the imported lesson whose content has `hash`, or had it before the user's edits.
pub fn place(store: &dyn Store, id: &str, hash: &str) -> Result<Place> {
    place_where(store, id, hash, |found| found.has_hash(hash))
}

/// `id`, unless a file that is not the same lesson has that name.
fn place_where(
    store: &dyn Store,
    id: &str,
    hash: &str,
    is_same: impl Fn(&Document) -> bool,
) -> Result<Place> {
    for id in [id.to_owned(), format!("{id}-{}", &hash[..12]), hash.to_owned()] {
        match read(store, &id) {
            Ok(None) => return Ok(Place { id, is_taken: false }),
            Ok(Some(found)) if is_same(&found) => return Ok(Place { id, is_taken: true }),
            Ok(Some(_)) | Err(Error::InvalidInput(_)) => {}
            Err(failure) => return Err(failure),
        }
    }
    Err(Error::InvalidInput(format!("other files have the name of {}; rename them", file(id))))
}

pub fn save(store: &dyn Store, id: &str, text: &str, durability: Durability) -> Result<()> {
    if text.len() > MAX_BYTES {
        return Err(too_long());
    }
    store.replace(&file(id), text.as_bytes(), durability)
}

/// A lesson's document, if there is such a file. One that is no lesson is `InvalidInput`.
pub fn read(store: &dyn Store, id: &str) -> Result<Option<Document>> {
    Shelf::Own.read(store, id)
}

fn too_long() -> Error {
    Error::InvalidInput(format!("it is over {} KiB; shorten or split it", MAX_BYTES / 1024))
}

/// Like [`read`], for an id that a caller gave.
fn load(store: &dyn Store, id: &str) -> Result<Document> {
    match read(store, checked(id)?) {
        Err(Error::InvalidInput(why)) => Err(Error::InvalidInput(format!("{}: {why}", file(id)))),
        outcome => outcome?.ok_or_else(|| unknown(id)),
    }
}

pub fn all(store: &dyn Store, now: Timestamp) -> Result<Listing> {
    let (lessons, problems) = catalogue::read_all(store, Shelf::Own, now)?;
    Ok(Listing { lessons: lessons.into_iter().map(|it| it.lesson).collect(), problems })
}

pub fn resolve(store: &dyn Store, prefix: &str) -> Result<String> {
    catalogue::starting_with(store, Shelf::Own, prefix)?.ok_or_else(|| unknown(prefix))
}

pub fn show(store: &dyn Store, id: &str, now: Timestamp) -> Result<(Lesson, String)> {
    let document = load(store, id)?.screened();
    Ok((document.lesson(id, now), redact(document.text()).to_string()))
}

pub fn promote(store: &dyn Store, ids: &[String], now: Timestamp) -> Result<Vec<Lesson>> {
    let documents = ids.iter().map(|id| load(store, id)).collect::<Result<Vec<_>>>()?;
    let mut lessons = Vec::new();
    for (id, mut document) in ids.iter().zip(documents) {
        if document.is_quarantined() {
            document = document.promoted()?;
            save(store, id, document.text(), Durability::Synced)?;
        }
        lessons.push(document.lesson(id, now));
    }
    reindex(store, now)?;
    Ok(lessons)
}

pub fn forget(store: &dyn Store, ids: &[String], now: Timestamp) -> Result<()> {
    for id in ids {
        store.open(&file(checked(id)?))?.ok_or_else(|| unknown(id))?;
    }
    ids.iter().try_for_each(|id| store.remove(&file(id)))?;
    reindex(store, now)
}

/// The lessons' files, named by id and in its order.
pub fn files(store: &dyn Store) -> Result<Vec<FileInfo>> {
    Shelf::Own.files(store)
}

fn file(id: &str) -> String {
    Shelf::Own.file(id)
}

fn id_of(file_name: &str) -> Option<&str> {
    file_name.strip_suffix(EXTENSION).filter(|id| is_id(id))
}

/// Editors keep their drafts and locks in names that start with a dot.
fn is_id(id: &str) -> bool {
    !id.starts_with('.') && !id.contains(['/', '\\']) && id.len() < 253 && crate::path::is_valid(id)
}

fn checked(id: &str) -> Result<&str> {
    if is_id(id) { Ok(id) } else { Err(unknown(id)) }
}

fn unknown(id: &str) -> Error {
    Error::InvalidInput(format!(
        "no lesson is called {id:?}; `neuralmind lessons list` gives the ids"
    ))
}
