//! The lessons that a team commits: this checkout's copy of them, and a lesson on its way there.
//!
//! They are the repository's text. No field of theirs gives them an author or an authority.

use serde::{Deserialize, Serialize};

use super::document::{DEFAULT_CATEGORY, Document};
use super::relevance::{BODY_FIELDS, HEADLINE_FIELDS};
use super::shelf::{Shelf, TEAM_FOLDER};
use super::{EXTENSION, Field, load, subjects, sync};
use crate::error::{Error, Result};
use crate::path::is_name_char;
use crate::redact::{line, redact};
use crate::store::{Durability, Store};
use crate::text::{decode, head, with_plain_line_ends};
use crate::wit::lessons::{Problem, Standing, TeamFile, TeamFolder};
use crate::wit::types::Timestamp;

const STATE: &str = "team-lessons.v1.json";
/// Every prompt looks at each file, and every build reads them all.
const MAX_FILES: usize = 200;
const MAX_BYTES: usize = 16 * 1024;
const MAX_NAME: usize = 80;
/// The state is read before every prompt.
const MAX_PROBLEMS: usize = 20;
/// The stamp of a copy that must be made again.
const OUTDATED: u64 = u64::MAX;

/// What is known of the folder besides its lessons.
#[derive(Default, PartialEq, Deserialize, Serialize)]
struct State {
    stamp: u64,
    has_lessons: bool,
    /// Each file that was left out, and why.
    problems: Vec<(String, String)>,
}

/// The stamp of the folder as it was last taken in.
pub fn stamp(store: &dyn Store) -> u64 {
    let has_index = || store.stat(Shelf::Team.index()).is_ok_and(|it| it.is_some());
    state(store).filter(|it| !it.has_lessons || has_index()).map_or(OUTDATED, |it| it.stamp)
}

/// The files that were left out then, by their paths in the project.
pub fn problems(store: &dyn Store) -> Vec<Problem> {
    let problems = state(store).unwrap_or_default().problems.into_iter();
    let shown = problems.filter(|(file, _)| !store.withheld().has(file));
    shown.map(|(file, reason)| Problem { file, line: None, reason }).collect()
}

/// Makes the copy and its index those of `folder`.
pub fn take(store: &dyn Store, folder: &TeamFolder, now: Timestamp) -> Result<()> {
    let mut problems: Vec<_> =
        folder.left_out.iter().map(|it| (&it.file, it.reason.clone())).collect();
    let mut kept = Vec::new();
    for file in &folder.files {
        match admit(file, kept.len()) {
            Ok((id, text)) => {
                let name = Shelf::Team.file(id);
                if store.read(&name)?.as_deref() != Some(text.as_bytes()) {
                    store.replace(&name, text.as_bytes(), Durability::Unsynced)?;
                }
                kept.push(format!("{id}{EXTENSION}"));
            }
            Err(reason) => problems.push((&file.name, reason)),
        }
    }
    for gone in store.list(Shelf::Team.folder())?.iter().filter(|it| !kept.contains(&it.name)) {
        store.remove(&format!("{}/{}", Shelf::Team.folder(), gone.name))?;
    }
    sync::update(store, Shelf::Team, now, u32::MAX)?;

    let placed = |(name, reason): (&String, String)| {
        (format!("{TEAM_FOLDER}/{}", line(name, 2 * MAX_NAME)), reason)
    };
    let problems = problems.into_iter().take(MAX_PROBLEMS).map(placed).collect();
    let new = State { stamp: folder.stamp, has_lessons: !kept.is_empty(), problems };
    if state(store).as_ref() == Some(&new) {
        return Ok(());
    }
    let json = serde_json::to_vec(&new).expect("plain data always serialises");
    store.replace(STATE, &json, Durability::Unsynced)
}

/// The file that shares one of the user's lessons. It has only the fields that say what the lesson
/// is, and none that says where it came from. `folders` are replaced in its text.
pub fn to_share(
    store: &dyn Store,
    id: &str,
    folders: &[(String, String)],
    now: Timestamp,
) -> Result<TeamFile> {
    let document = load(store, id)?.screened();
    let refused = |why: &str| Error::InvalidInput(format!("{id} cannot be shared: {why}"));
    match document.standing(now) {
        Standing::Active => {}
        Standing::Retired => return Err(refused("it is retired")),
        Standing::Quarantined | Standing::Withheld => {
            return Err(refused("it waits for promotion; read it, and `promote` it first"));
        }
    }
    let public = |text: &str| {
        let text = folders.iter().fold(text.to_owned(), |text, (from, to)| moved(&text, from, to));
        redact(&with_plain_line_ends(&text)).to_string()
    };
    // A field that repeats the body would outlast a teammate's edit of the body, and hide it.
    let body = public(document.body());
    let bare = Document::parse(format!("---\n---\n{body}")).ok();
    let is_implied = |key: &str, value: &str| match (key, &bare) {
        ("title", Some(bare)) => value == bare.title(),
        ("key_insight", Some(bare)) => value == bare.opening(),
        _ => (key, value) == ("category", DEFAULT_CATEGORY),
    };
    let mut yaml = String::new();
    let keys = ["title", "category", "key_insight", "domain", "forget_after"];
    for key in keys.into_iter().chain(HEADLINE_FIELDS).chain(BODY_FIELDS) {
        match &document.values(key).map(public).collect::<Vec<_>>()[..] {
            [] => {}
            [value] if is_implied(key, value) => {}
            [value] => yaml += &format!("{key}: {}\n", Field::Text(value)),
            values => yaml += &format!("{key}: {}\n", Field::List(values)),
        }
    }
    let files = subjects::declared(&document).iter().map(|it| public(it)).collect();
    for (key, values) in
        [("tags", document.tags().map(public).collect::<Vec<_>>()), ("files", files)]
    {
        if !values.is_empty() {
            yaml += &format!("{key}: {}\n", Field::List(&values));
        }
    }
    let text = match yaml.is_empty() && !body.starts_with("---") {
        true => format!("{body}\n"),
        false => format!("---\n{yaml}---\n\n{body}\n"),
    };
    // An id is made of the title's words, which may have been a private path's.
    let stem = match public(document.title()) {
        title if title == document.title() => redact(id).to_string(),
        title => super::document::id(&title, &document.hash()),
    };
    let stem = head(&stem, MAX_NAME).replace(|c| !is_name_char(c), "-");
    let file = TeamFile { name: format!("{stem}{EXTENSION}"), content: text.into_bytes() };
    admit(&file, 0).map_err(|why| refused(&why))?;
    Ok(file)
}

/// `text` with `to` for the folder `from`, wherever that is a whole path or the start of one.
fn moved(text: &str, from: &str, to: &str) -> String {
    let from = from.trim_end_matches(['/', '\\']);
    let (mut changed, mut end) = (String::new(), 0);
    for (at, _) in text.match_indices(from).filter(|_| !from.is_empty()) {
        let after = text[at + from.len()..].trim_start_matches('.');
        if !text[..at].ends_with(is_name_char) && !after.starts_with(is_name_char) {
            changed.extend([&text[end..at], to]);
            end = at + from.len();
        }
    }
    changed + &text[end..]
}

/// A file's id and its text to store, or else why it is left out. `before` others were admitted.
fn admit(file: &TeamFile, before: usize) -> std::result::Result<(&str, String), String> {
    let is_plain = |id: &&str| id.chars().count() <= MAX_NAME && id.chars().all(is_name_char);
    let Some(id) = super::id_of(&file.name).filter(is_plain) else {
        return Err(format!(
            "its name must be up to {MAX_NAME} letters, digits and dashes, then `{EXTENSION}`"
        ));
    };
    if before >= MAX_FILES {
        return Err(format!("only the first {MAX_FILES} lessons are read; merge or delete some"));
    }
    if file.content.len() > MAX_BYTES {
        return Err(format!("it is over {} KiB; shorten or split it", MAX_BYTES / 1024));
    }
    match Document::parse(redact(&decode(&file.content)).to_string()) {
        Ok(document) => Ok((id, document.screened().text().to_owned())),
        Err(Error::InvalidInput(why)) => Err(why),
        Err(_) => Err("it is no lesson".into()),
    }
}

/// None if it cannot be read.
fn state(store: &dyn Store) -> Option<State> {
    store.read(STATE).ok()?.map_or(Some(State::default()), |it| serde_json::from_slice(&it).ok())
}
