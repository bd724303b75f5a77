//! Recorded decisions, and the changes of any decision's status: the user's data, a small file each.
//!
//! Every checkout shares them, and has a catalogue of its own. A log of their names lets a prompt
//! read only those that are newer than its catalogue.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteVec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::notes::{self, StatusName};
use crate::error::{Error, Result};
use crate::store::{Durability, FileInfo, Store};
use crate::text::{decode, one_line};
use crate::wit::decisions::Status;
use crate::wit::types::Timestamp;
use crate::{hash, journal, redact};

const FOLDER: &str = "decisions";
const LOG: &str = "decisions.log";
const VERSION: u32 = 1;
/// Among 20,000 decisions, two share an id once in 5,000 projects.
const ID_DIGITS: usize = 10;
/// Above any file that we write.
const MAX_FILE_BYTES: u64 = 2 << 20;
/// Bounds a prompt's work in a checkout whose catalogue is far behind: some 2,000 names.
const MAX_LOG_BYTES: u64 = 48 << 10;

#[derive(Deserialize, Serialize)]
pub struct Recorded {
    pub title: String,
    pub rationale: String,
    /// A folder's path ends in `/`.
    pub files: Vec<String>,
    pub commit: String,
    pub time: Timestamp,
    pub by_agent: bool,
    #[serde(rename = "type")]
    pub kind: String,
    pub confidence: f64,
    pub rejected: Vec<String>,
    pub evidence: Vec<String>,
    pub tags: Vec<String>,
    pub seen: Seen,
}

impl Recorded {
    /// All that its author wrote.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let details = self.rejected.iter().chain(&self.evidence).chain(&self.tags);
        [&self.title, &self.rationale, &self.kind].into_iter().chain(details)
    }
}

#[derive(Deserialize, Serialize)]
pub struct StatusChange {
    #[serde(with = "StatusName")]
    pub status: Status,
    pub reason: String,
    pub commit: String,
    pub time: Timestamp,
    pub seen: Seen,
}

/// The code as it was when someone vouched for a decision. Only later changes make that stale.
#[derive(Default, Deserialize, Serialize)]
pub struct Seen {
    /// The index's digests of its files, in hexadecimal.
    pub digests: Vec<String>,
    /// What it names, and was already gone.
    pub gone: Vec<String>,
}

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// Files that were read, by their decisions' ids.
#[derive(Default)]
pub struct Records {
    pub recorded: BTreeMap<String, Recorded>,
    changes: BTreeMap<String, BTreeMap<u32, StatusChange>>,
    /// Each file that could not be used, with the cause.
    pub faults: Vec<String>,
}

impl Records {
    pub fn all(store: &dyn Store) -> Result<Self> {
        Ok(Self::named(store, files(store)?.iter().map(|file| &*file.name).collect()))
    }

    /// Those that were written after the log had `logged` bytes.
    pub fn since(store: &dyn Store, logged: u64) -> Result<Self> {
        let Some(log) = store.open(LOG)?.filter(|log| log.size() != logged) else {
            return Ok(Self::default());
        };
        // A log that has shrunk was deleted, and begun again.
        let start = if logged < log.size() { logged } else { 0 };
        let start = start.max(log.size().saturating_sub(MAX_LOG_BYTES));
        let tail = log.read_at(start, (log.size() - start) as usize)?.into_string_lossy();
        Ok(Self::named(store, journal::records(&tail).map(|fields| fields[0]).collect()))
    }

    /// Oldest first.
    pub fn changes(&self, id: &str) -> impl DoubleEndedIterator<Item = &StatusChange> {
        self.changes.get(id).into_iter().flat_map(BTreeMap::values)
    }

    pub fn ids(&self) -> BTreeSet<&str> {
        self.recorded.keys().chain(self.changes.keys()).map(String::as_str).collect()
    }

    fn named(store: &dyn Store, names: BTreeSet<&str>) -> Self {
        let mut records = Self::default();
        for name in names {
            if let Err(cause) = records.take_in(store, name) {
                let fault = format!("{FOLDER}/{name}: {cause}");
                records.faults.push(redact::line(&fault, 300).into());
            }
        }
        records
    }

    fn take_in(&mut self, store: &dyn Store, name: &str) -> std::result::Result<(), String> {
        match parse_name(name).ok_or("its name is neither ID.json nor ID.NUMBER.json")? {
            (id, None) => self.recorded.extend(read(store, name)?.map(|it| (id.to_owned(), it))),
            (id, Some(number)) => {
                let change = read(store, name)?.map(|change| (number, change));
                self.changes.entry(id.to_owned()).or_default().extend(change);
            }
        }
        Ok(())
    }
}

/// The id of the decision with these words. Case and spacing do not count.
pub fn id_of_words(words: &str) -> String {
    hash::sha256(&one_line(words).to_lowercase())[..ID_DIGITS].to_owned()
}

pub fn write(store: &dyn Store, id: &str, recorded: &Recorded) -> Result<()> {
    put(store, &format!("{id}.json"), recorded)
}

/// Changes are numbered, so that their order does not rest on a clock.
pub fn write_changes(store: &dyn Store, changes: &[(&str, StatusChange)]) -> Result<()> {
    let (files, mut last) = (files(store)?, BTreeMap::new());
    for (id, number) in files.iter().filter_map(|file| parse_name(&file.name)) {
        let last: &mut u32 = last.entry(id).or_default();
        *last = number.unwrap_or(0).max(*last);
    }
    changes.iter().try_for_each(|(id, change)| {
        let number = last.get(id).map_or(1, |last| last.saturating_add(1));
        put(store, &format!("{id}.{number}.json"), change)
    })
}

pub fn logged(store: &dyn Store) -> Result<u64> {
    Ok(store.stat(LOG)?.map_or(0, |log| log.size))
}

/// A hash that changes with any stored decision, even one that is edited or put back by hand.
pub fn fingerprint(store: &dyn Store) -> Result<u64> {
    let files = files(store)?.into_iter().chain(store.stat(notes::FILE)?).chain(store.stat(LOG)?);
    let hash =
        |it: FileInfo| xxh3_64(format!("{} {} {}", it.name, it.size, it.modified).as_bytes());
    Ok(files.map(hash).fold(0, u64::wrapping_add))
}

fn files(store: &dyn Store) -> Result<Vec<FileInfo>> {
    let mut files = store.list(FOLDER)?;
    files.retain(|file| file.name.ends_with(".json") && !file.name.starts_with('.'));
    Ok(files)
}

/// A decision's id, and for a change its number.
fn parse_name(name: &str) -> Option<(&str, Option<u32>)> {
    let (id, rest) = name.strip_suffix(".json")?.split_at_checked(ID_DIGITS)?;
    let number = if rest.is_empty() { None } else { Some(rest.strip_prefix('.')?.parse().ok()?) };
    id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).then_some((id, number))
}

fn put(store: &dyn Store, name: &str, content: &impl Serialize) -> Result<()> {
    let path = format!("{FOLDER}/{name}");
    let text = serde_json::to_string_pretty(&Versioned { version: VERSION, content })
        .map_err(|cause| Error::Storage(format!("{path}: {cause}")))?;
    store.replace(&path, (text + "\n").as_bytes(), Durability::Synced)?;
    store.append(LOG, journal::record(&[name]).as_bytes())
}

/// Deletes what a killed writer left.
pub fn tidy(store: &dyn Store) -> Result<()> {
    store.remove_drafts(FOLDER)
}

/// None if the file has been deleted.
fn read<T: DeserializeOwned>(
    store: &dyn Store,
    name: &str,
) -> std::result::Result<Option<T>, String> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let unreadable = |_| "it cannot be read".to_owned();
    let Some(file) = store.open(&format!("{FOLDER}/{name}")).map_err(unreadable)? else {
        return Ok(None);
    };
    if file.size() > MAX_FILE_BYTES {
        return Err(format!("it has more than {MAX_FILE_BYTES} bytes"));
    }
    let bytes = file.read_all().map_err(unreadable)?;
    let text = decode(&bytes);
    let damaged = |cause: serde_json::Error| cause.to_string();
    match serde_json::from_str::<Header>(&text).map_err(damaged)?.version {
        VERSION => serde_json::from_str(&text).map(Some).map_err(damaged),
        version => Err(format!("its version is {version}, and this release reads {VERSION}")),
    }
}
