//! What one session has touched and been told.
//!
//! Its trail lists the files that it read and edited. Its marks are hashes of facts, such as "this
//! excerpt was shown". Only the ends of both files are read, so a long session costs no more.

use bstr::ByteSlice;
use memchr::memmem;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use crate::clock::Clock;
use crate::error::Result;
use crate::store::Store;
use crate::time::DAY;
use crate::wit::recall::Excerpt;
use crate::wit::types::{Features, Request, Timestamp};
use crate::{journal, path};

const FOLDER: &str = "sessions";
/// About the last 80 reads and edits.
const TRAIL_BYTES: usize = 4096;
/// The last 2,048 marks: more than fit in a conversation between two compactions.
const MARK_BYTES: usize = 16 * 1024;
/// Follows the marks of what a compaction took out of the conversation.
const COMPACTED: &[u8; 8] = b"COMPACT\n";
/// Claude Code lists only the start of a long scheduled prompt.
const SCHEDULED_CHARS: usize = 400;
/// Sessions are forgotten after this long, or when there are more files than `KEPT_FILES`.
const KEPT_SECONDS: f64 = 30.0 * DAY;
const KEPT_FILES: usize = 400;

/// A read or an edit.
#[derive(Debug, PartialEq)]
pub struct Visit {
    pub path: String,
    pub is_edit: bool,
    pub time: Timestamp,
}

/// Something that has happened in a session.
#[derive(Clone, Copy)]
pub enum Fact<'a> {
    /// It had a prompt that recall could have answered.
    Prompted,
    /// Recall named this file.
    Named(&'a str),
    /// It edited this file.
    Edited(&'a str),
    /// It read or edited this file. A compaction undoes this.
    Opened(&'a str),
    /// It was shown this code, at whichever line. A compaction undoes this.
    Excerpt(&'a Excerpt),
    /// It was shown the decision with this line. A compaction undoes this.
    Decision(&'a str),
    /// It was shown the lesson with this line. A compaction undoes this.
    Lesson(&'a str),
    /// Its agent has arranged to be sent this prompt.
    Scheduled(&'a str),
}

impl Fact<'_> {
    fn mark(self) -> [u8; 8] {
        let hash = |text: &str, seed| xxh3_64_with_seed(text.as_bytes(), seed);
        let mark = match self {
            Self::Prompted => hash("", 1),
            Self::Named(path) => hash(path, 2),
            Self::Edited(path) => hash(path, 3),
            Self::Excerpt(excerpt) => hash(&excerpt.text, hash(&excerpt.path, 4)),
            Self::Decision(line) => hash(line, 5),
            Self::Opened(path) => hash(path, 6),
            Self::Lesson(line) => hash(line, 7),
            Self::Scheduled(prompt) => {
                hash(&prompt.trim().chars().take(SCHEDULED_CHARS).collect::<String>(), 8)
            }
        };
        mark.to_le_bytes()
    }
}

/// The facts that a session is known for.
#[derive(Default)]
pub struct Marks {
    bytes: Vec<u8>,
    /// Where the marks since the last compaction start.
    conversation: usize,
}

impl Marks {
    pub fn has(&self, fact: Fact) -> bool {
        let is_text = matches!(
            fact,
            Fact::Opened(_) | Fact::Excerpt(_) | Fact::Decision(_) | Fact::Lesson(_)
        );
        // A search at every offset, since a torn write shifts the marks after it.
        let marks = &self.bytes[if is_text { self.conversation } else { 0 }..];
        memmem::find(marks, &fact.mark()).is_some()
    }
}

/// A session's files. One without an id has none.
pub struct Session<'a> {
    store: &'a dyn Store,
    stem: Option<String>,
    may_write: bool,
}

impl<'a> Session<'a> {
    pub fn of(store: &'a dyn Store, request: &Request) -> Self {
        let id = &request.session.id;
        let stem =
            (!id.is_empty()).then(|| format!("{FOLDER}/{:032x}.v1", xxh3_128(id.as_bytes())));
        Self { store, stem, may_write: request.settings.features.contains(Features::LEARN) }
    }

    /// Whether what it does is stored.
    pub fn is_recorded(&self) -> bool {
        self.may_write && self.stem.is_some()
    }

    /// Its latest reads and edits, newest first.
    pub fn trail(&self) -> Result<Vec<Visit>> {
        let bytes = self.tail("trail", TRAIL_BYTES)?;
        let visit = |fields: Vec<&str>| match fields[..] {
            [kind @ ("read" | "edit"), time, path] if path::is_valid(path) => Some(Visit {
                path: path.to_owned(),
                is_edit: kind == "edit",
                time: time.parse::<u64>().ok()? as Timestamp,
            }),
            _ => None,
        };
        let mut trail: Vec<_> = journal::records(&bytes.to_str_lossy()).filter_map(visit).collect();
        trail.reverse();
        Ok(trail)
    }

    pub fn visit(&self, visit: &Visit) -> Result<()> {
        let kind = if visit.is_edit { "edit" } else { "read" };
        let record = journal::record(&[kind, &(visit.time as u64).to_string(), &visit.path]);
        self.append("trail", record.as_bytes())
    }

    pub fn marks(&self) -> Result<Marks> {
        let bytes = self.tail("marks", MARK_BYTES)?;
        Ok(Marks { conversation: memmem::rfind(&bytes, COMPACTED).unwrap_or(0), bytes })
    }

    /// Records those `facts` that are not `known` yet.
    pub fn mark<'f>(&self, known: &Marks, facts: impl IntoIterator<Item = Fact<'f>>) -> Result<()> {
        let new = facts.into_iter().filter(|fact| !known.has(*fact));
        self.append("marks", &new.flat_map(Fact::mark).collect::<Vec<_>>())
    }

    /// Notes that what it was shown has left its conversation.
    pub fn forget_shown(&self) -> Result<()> {
        match self.tail("marks", COMPACTED.len())?.is_empty() {
            true => Ok(()),
            false => self.append("marks", COMPACTED),
        }
    }

    fn tail(&self, extension: &str, len: usize) -> Result<Vec<u8>> {
        let Some(stem) = &self.stem else { return Ok(Vec::new()) };
        self.store.tail(&format!("{stem}.{extension}"), len)
    }

    fn append(&self, extension: &str, bytes: &[u8]) -> Result<()> {
        match &self.stem {
            Some(stem) if self.may_write && !bytes.is_empty() => {
                self.store.append(&format!("{stem}.{extension}"), bytes)
            }
            _ => Ok(()),
        }
    }
}

/// Deletes the files of sessions that are long over.
pub fn prune(store: &dyn Store, clock: &Clock) -> Result<()> {
    let mut files = clock.files(store, FOLDER)?;
    files.sort_by(|a, b| b.modified.total_cmp(&a.modified));
    for (rank, file) in files.iter().enumerate() {
        if rank >= KEPT_FILES || clock.surely() - file.modified > KEPT_SECONDS {
            store.remove(&format!("{FOLDER}/{}", file.name))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::MemoryStore;
    use crate::testing::request;

    fn excerpt(first_line: u32, text: &str) -> Excerpt {
        Excerpt { path: "a.py".into(), first_line, last_line: first_line, text: text.into() }
    }

    #[test]
    fn an_excerpt_stays_shown_until_it_changes_or_the_session_compacts() {
        let store = MemoryStore::default();
        let session = Session::of(&store, &request("s", 0.0));
        let shown = excerpt(1, "def f(): pass");
        session.mark(&Marks::default(), [Fact::Excerpt(&shown), Fact::Named("a.py")]).unwrap();

        let marks = session.marks().unwrap();
        assert!(marks.has(Fact::Excerpt(&excerpt(9, "def f(): pass"))));
        assert!(!marks.has(Fact::Excerpt(&excerpt(1, "def f(): return"))));
        let other = Session::of(&store, &request("other", 0.0));
        assert!(!other.marks().unwrap().has(Fact::Excerpt(&shown)));

        session.forget_shown().unwrap();
        let marks = session.marks().unwrap();
        assert!(!marks.has(Fact::Excerpt(&shown)));
        assert!(marks.has(Fact::Named("a.py")));
    }

    #[test]
    fn a_long_sessions_trail_is_its_end_newest_first() {
        let store = MemoryStore::default();
        let session = Session::of(&store, &request("../../s", 0.0));
        for path in ["old.py"].into_iter().chain(["a.py", "b.py"].repeat(500)) {
            session.visit(&Visit { path: path.into(), is_edit: false, time: 1.0 }).unwrap();
        }
        let paths: Vec<_> = session.trail().unwrap().into_iter().map(|it| it.path).collect();
        assert_eq!(paths[..2], ["b.py", "a.py"]);
        assert!(!paths.contains(&"old.py".into()));
        assert_eq!(store.list(FOLDER).unwrap().len(), 1);
    }

    #[test]
    fn only_sessions_that_are_long_over_are_pruned() {
        let store = MemoryStore::default();
        for (id, day) in [("old", 0.0), ("new", 20.0)] {
            store.now.set(day * DAY);
            Session::of(&store, &request(id, 0.0))
                .mark(&Marks::default(), [Fact::Prompted])
                .unwrap();
        }
        let is_known =
            |id| Session::of(&store, &request(id, 0.0)).marks().unwrap().has(Fact::Prompted);
        for (day, known) in [(440.0, [true, true]), (40.0, [true, true]), (41.0, [false, true])] {
            prune(&store, &Clock::read(&store, day * DAY).unwrap()).unwrap();
            assert_eq!(["old", "new"].map(is_known), known, "{day}");
        }
    }
}
