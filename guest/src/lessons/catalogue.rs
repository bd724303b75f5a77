//! The user's lessons and the team's together, as commands list and show them.

use super::document::Document;
use super::shelf::Shelf;
use super::{EXTENSION, is_id, strays, subjects, team, unknown};
use crate::error::{Error, Result};
use crate::redact::redact;
use crate::store::{FileInfo, Store};
use crate::wit::lessons::{Catalogue, Details, Problem};
use crate::wit::types::Timestamp;

/// Starts the id of a team's lesson. None of the user's can have a `/`.
const TEAM: &str = "team/";

pub fn survey(store: &dyn Store, now: Timestamp) -> Result<Catalogue> {
    let (mut lessons, mut problems) = read_all(store, Shelf::Own, now)?;
    problems.iter_mut().for_each(|problem| problem.file.insert_str(0, ".neuralmind/"));
    // The team's copy holds only what could be read.
    lessons.extend(read_all(store, Shelf::Team, now)?.0);
    problems.extend(team::problems(store));
    Ok(Catalogue { lessons, problems })
}

/// A shelf's lessons, and the files in it that are none.
pub fn read_all(
    store: &dyn Store,
    shelf: Shelf,
    now: Timestamp,
) -> Result<(Vec<Details>, Vec<Problem>)> {
    let mut lessons = Vec::new();
    let mut problems = if shelf == Shelf::Own { strays::strays(store)? } else { Vec::new() };
    for id in ids(store, shelf)? {
        match shelf.read(store, &id) {
            Ok(Some(found)) if shelf.hides(store, &found) => {}
            Ok(found) => lessons.extend(found.map(|it| details(shelf, &id, &it, now))),
            Err(Error::InvalidInput(reason) | Error::Storage(reason)) => {
                problems.push(Problem { file: shelf.file(&id), line: None, reason });
            }
            Err(failure) => return Err(failure),
        }
    }
    problems.sort_by(|a, b| a.file.cmp(&b.file));
    Ok((lessons, problems))
}

/// The id that `prefix` stands for. The user's lessons come first, unless it starts with `team/`.
pub fn identify(store: &dyn Store, prefix: &str) -> Result<String> {
    let (shelf, start) = split(prefix);
    if shelf == Shelf::Own
        && let Some(id) = starting_with(store, shelf, start)?
    {
        return Ok(id);
    }
    let id = starting_with(store, Shelf::Team, start)?.ok_or_else(|| unknown(prefix))?;
    Ok(format!("{TEAM}{id}"))
}

pub fn describe(store: &dyn Store, id: &str, now: Timestamp) -> Result<(Details, String)> {
    let (shelf, name) = split(id);
    let document = match shelf {
        Shelf::Own => super::load(store, name)?.screened(),
        Shelf::Team => is_id(name)
            .then(|| shelf.read_to_show(store, name))
            .flatten()
            .ok_or_else(|| unknown(id))?,
    };
    Ok((details(shelf, name, &document, now), redact(document.text()).to_string()))
}

/// The id on a shelf that is `prefix`, or else the only one that starts with it.
pub fn starting_with(store: &dyn Store, shelf: Shelf, prefix: &str) -> Result<Option<String>> {
    let prefix = super::checked(prefix.strip_suffix(EXTENSION).unwrap_or(prefix))?;
    if store.open(&shelf.file(prefix))?.is_some() && !shelf.withholds(store, prefix) {
        return Ok(Some(prefix.to_owned()));
    }
    let mut ids = ids(store, shelf)?.into_iter().filter(|id| id.starts_with(prefix));
    match (ids.next(), ids.next()) {
        (Some(one), Some(other)) => Err(Error::InvalidInput(format!(
            "more than one id starts with {prefix:?}, such as {one} and {other}; give more of it"
        ))),
        (only, _) => Ok(only),
    }
}

pub fn details(shelf: Shelf, id: &str, document: &Document, now: Timestamp) -> Details {
    let id = if shelf == Shelf::Team { format!("{TEAM}{id}") } else { id.to_owned() };
    let files = subjects::declared(document).iter().map(|it| redact(it).to_string()).collect();
    Details { lesson: document.lesson(&id, now), author: shelf.author(document), files }
}

fn ids(store: &dyn Store, shelf: Shelf) -> Result<Vec<String>> {
    let ids = shelf.files(store)?.into_iter().map(|FileInfo { name, .. }| name);
    Ok(ids.filter(|id| !shelf.withholds(store, id)).collect())
}

fn split(id: &str) -> (Shelf, &str) {
    id.strip_prefix(TEAM).map_or((Shelf::Own, id), |name| (Shelf::Team, name))
}
