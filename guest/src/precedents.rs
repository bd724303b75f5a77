//! What earlier prompts led to: hashes of each one's words, and the files that were then opened.
//!
//! All sessions append to one journal. When it is full it replaces the one before, so a prompt reads
//! a fixed amount, which holds the last few hundred turns.

use bstr::ByteVec;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::index::Key;
use crate::redact::redact;
use crate::store::Store;
use crate::text::{Tokenizer, head};
use crate::wit::types::{Features, Request};
use crate::{journal, lists, path, table};

/// Among the sessions' files, so that they too are deleted when they are old.
const NEWER: &str = "sessions/turns";
const OLDER: &str = "sessions/turns.old";
const FULL_BYTES: usize = 64 * 1024;
/// What a long prompt is about shows in its start.
const PROMPT_CHARS: usize = 600;
const MAX_TERMS: usize = 24;

/// A prompt, and the work that followed it.
#[derive(Default)]
pub struct Precedent<'a> {
    /// It is from the session that is asking.
    pub is_own: bool,
    /// How many sessions have had a prompt since its own last did.
    pub sessions_ago: usize,
    terms: &'a str,
    /// The files that its session had not opened before.
    pub opened: Vec<&'a str>,
    pub edited: Vec<&'a str>,
}

impl Precedent<'_> {
    pub fn terms(&self) -> impl Iterator<Item = Key> {
        let keys = self.terms.split(' ').filter_map(|key| u64::from_str_radix(key, 16).ok());
        keys.filter(|key| key >> Key::BITS == 0).map(Key)
    }
}

/// The terms by which a prompt is remembered.
fn terms_of(prompt: &str) -> Vec<Key> {
    let terms: Vec<_> = Tokenizer::default().collect(head(&redact(prompt), PROMPT_CHARS));
    lists::distinct(terms.into_iter().map(Key::term)).take(MAX_TERMS).collect()
}

pub fn record_prompt(store: &dyn Store, request: &Request, prompt: &str) -> Result<()> {
    let Some(session) = recorded(request) else { return Ok(()) };
    if store.stat(NEWER)?.is_some_and(|file| file.size >= FULL_BYTES as u64) {
        store.rename(NEWER, OLDER)?;
    }
    let terms: Vec<_> = terms_of(prompt).iter().map(|term| format!("{:x}", term.0)).collect();
    store.append(NEWER, journal::record(&["prompt", &session, &terms.join(" ")]).as_bytes())
}

/// Records that the session has opened a file for the first time, edited it, or both.
pub fn record_visit(
    store: &dyn Store,
    request: &Request,
    path: &str,
    is_first: bool,
    is_edit: bool,
) -> Result<()> {
    let Some(session) = recorded(request).filter(|_| is_first || is_edit) else { return Ok(()) };
    let kinds = [is_first.then_some("open"), is_edit.then_some("edit")].into_iter().flatten();
    let records: String = kinds.map(|kind| journal::record(&[kind, &session, path])).collect();
    store.append(NEWER, records.as_bytes())
}

pub fn clear(store: &dyn Store) -> Result<()> {
    store.remove(OLDER).and(store.remove(NEWER))
}

/// The journal's latest part.
#[derive(Default)]
pub struct Precedents {
    text: String,
    own: String,
}

impl Precedents {
    pub fn read(store: &dyn Store, request: &Request) -> Result<Self> {
        let newer = store.tail(NEWER, FULL_BYTES)?;
        let mut bytes = store.tail(OLDER, FULL_BYTES - newer.len())?;
        bytes.extend(newer);
        Ok(Self { text: bytes.into_string_lossy(), own: tag(request) })
    }

    /// Newest first.
    pub fn turns(&self) -> Vec<Precedent<'_>> {
        let mut turns: Vec<(&str, Precedent)> = Vec::new();
        let mut latest = FxHashMap::default();
        for fields in journal::records(&self.text) {
            let [kind, session, text] = fields[..] else { continue };
            if kind == "prompt" {
                latest.insert(session, turns.len());
                turns.push((session, Precedent { terms: text, ..Precedent::default() }));
            } else if let Some(&at) = latest.get(session).filter(|_| path::is_valid(text)) {
                let Precedent { opened, edited, .. } = &mut turns[at].1;
                let files = if kind == "edit" { edited } else { opened };
                if !files.contains(&text) {
                    files.push(text);
                }
            }
        }
        let mut ages = FxHashMap::default();
        let dated = turns.into_iter().rev().map(|(session, turn)| {
            let next = ages.len();
            let sessions_ago = *ages.entry(session).or_insert(next);
            Precedent { is_own: session == self.own, sessions_ago, ..turn }
        });
        dated.collect()
    }
}

/// The session's name in the journal, if its prompts are recorded.
fn recorded(request: &Request) -> Option<String> {
    let is_on = request.settings.features.contains(Features::RECAP | Features::LEARN);
    (is_on && !request.session.id.is_empty()).then(|| tag(request))
}

fn tag(request: &Request) -> String {
    format!("{:x}", table::key(&request.session.id) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::MemoryStore;
    use crate::testing::request;

    #[test]
    fn files_belong_to_their_own_sessions_last_prompt() {
        let (store, one, other) =
            (MemoryStore::default(), request("one", 0.0), request("two", 0.0));
        record_prompt(&store, &one, "retry the upload").unwrap();
        record_prompt(&store, &other, "total the invoice").unwrap();
        record_visit(&store, &one, "upload.py", true, true).unwrap();
        record_visit(&store, &other, "known.py", false, false).unwrap();

        let precedents = Precedents::read(&store, &other).unwrap();
        let [own, earlier] = &precedents.turns()[..] else { panic!() };
        assert!(own.is_own && own.opened.is_empty());
        assert_eq!((&earlier.opened, &earlier.edited), (&vec!["upload.py"], &vec!["upload.py"]));
        assert_eq!(earlier.terms().collect::<Vec<_>>(), terms_of("retry the upload"));
    }

    #[test]
    fn the_journal_keeps_its_size_and_its_latest_turns() {
        let (store, request) = (MemoryStore::default(), request("one", 0.0));
        for nth in 0..2_000 {
            record_prompt(&store, &request, "retry the upload with a longer backoff").unwrap();
            record_visit(&store, &request, &format!("src/{nth}.py"), true, false).unwrap();
        }
        let size: u64 = store.list("sessions").unwrap().iter().map(|file| file.size).sum();
        assert!(size < 2 * FULL_BYTES as u64 + 500, "{size}");
        let precedents = Precedents::read(&store, &request).unwrap();
        let turns = precedents.turns();
        assert!(turns.len() > 500 && turns[0].opened == ["src/1999.py"]);
    }
}
