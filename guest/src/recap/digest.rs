//! What is kept of a session once its record goes: `digests/<week>.v1`, a journal for each week.
//!
//! A record's fields are the time, the id, the sender, the kind, the branch, the worktree, the terms
//! and the [`Work`] as JSON. Only the last takes time to read, and a search needs it for few.

use std::collections::BTreeMap;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::Asker;
use super::audience::Viewer;
use super::record::{Line, Record};
use super::weeks::Weeks;
use super::work::{self, Work};
use crate::error::Result;
use crate::store::Reader;
use crate::text::{Term, Tokenizer, one_line};
use crate::wit::types::Timestamp;
use crate::{journal, lists};

pub const WEEKS: Weeks = Weeks("digests");
const SUBSTANTIAL: &str = "work";
/// Enough for a day's prompts.
const MAX_TERMS: usize = 256;
const LATEST_PROMPTS: usize = 5;
/// Holds many digests. Reading in such pieces keeps the memory small, however many there are.
const PIECE_BYTES: usize = 64 << 10;

/// One sender's part of a session, as far as it is quick to read.
pub struct Digest<'a> {
    pub last_active: Timestamp,
    pub id: &'a str,
    pub is_substantial: bool,
    pub branch: Option<&'a str>,
    pub worktree: Option<&'a str>,
    pub terms: &'a str,
    pub rest: Unread,
}

/// Where a digest's [`Work`] is.
pub struct Unread {
    file: Rc<dyn Reader>,
    offset: u64,
    len: usize,
    may_hear: bool,
}

impl Unread {
    /// What `asker` may be shown of it.
    pub fn work(&self, asker: &Asker) -> Option<Work> {
        let json = self.file.read_at(self.offset, self.len).ok()?;
        let work: Work = serde_json::from_slice(&json).ok()?;
        Work { last_words: work.last_words.filter(|_| self.may_hear), ..work }.shown_to(asker)
    }
}

/// Gives `each` the digests that `asker` may see and that have not expired, as far as they are from
/// after `oldest` and in the latest `max_bytes`.
pub fn scan(
    asker: &Asker,
    oldest: Timestamp,
    mut max_bytes: u64,
    mut each: impl FnMut(Digest),
) -> Result<()> {
    let (viewer, oldest) = (Viewer::of(asker.request), oldest.max(asker.oldest_digest()));
    for name in WEEKS.since(asker.store, oldest)?.iter().rev() {
        let Some(file) = asker.store.open(name)?.map(Rc::<dyn Reader>::from) else { continue };
        let mut offset = file.size().saturating_sub(max_bytes);
        max_bytes -= file.size() - offset;
        while offset < file.size() {
            let (piece, mut start) = (file.read_at(offset, PIECE_BYTES)?, 0);
            for end in memchr::memchr_iter(b'\n', &piece) {
                start += journal::last_start(&piece[start..end]).unwrap_or(0);
                let line = str::from_utf8(&piece[start..=end]).unwrap_or_default();
                let digest = parse(line, &file, offset + end as u64, &viewer);
                digest.filter(|it| it.last_active >= oldest).into_iter().for_each(&mut each);
                start = end + 1;
            }
            // The next piece starts with the record that this one has cut, unless that is no digest.
            let cut = journal::last_start(&piece).filter(|at| *at >= start.max(1));
            offset += cut.unwrap_or(PIECE_BYTES) as u64;
        }
    }
    Ok(())
}

/// The digest in `line`, whose newline is at `end` in `file`, if `viewer` may see it.
fn parse<'a>(
    line: &'a str,
    file: &Rc<dyn Reader>,
    end: u64,
    viewer: &Viewer,
) -> Option<Digest<'a>> {
    let fields = journal::records(line).next()?;
    let [time, id, sender, kind, branch, worktree, terms, work] = fields[..] else { return None };
    let [sender, branch, worktree] =
        [sender, branch, worktree].map(|it| Some(it).filter(|it| !it.is_empty()));
    let (last_active, sender) = (time.parse().ok()?, sender.map(str::to_owned));
    let (offset, may_hear) = (end - work.len() as u64, viewer.may_hear(sender.as_ref()));
    let rest = Unread { file: Rc::clone(file), offset, len: work.len(), may_hear };
    let is_substantial = kind == SUBSTANTIAL;
    let digest = Digest { last_active, id, is_substantial, branch, worktree, terms, rest };
    viewer.may_see(sender.as_ref()).then_some(digest)
}

/// One session, from the digests of its earlier parts and what its record has now.
pub fn joined(digests: &[Unread], recorded: Option<Work>, asker: &Asker) -> Option<Work> {
    let mut parts: Vec<_> = digests.iter().filter_map(|it| it.work(asker)).collect();
    parts.extend(recorded);
    parts.sort_by(|a, b| {
        a.started.total_cmp(&b.started).then(b.last_active.total_cmp(&a.last_active))
    });
    // Two processes may have digested one record, or one did and was killed before it deleted it.
    parts.dedup_by(|shorter, longer| shorter.started == longer.started);
    parts.sort_by(|a, b| a.last_active.total_cmp(&b.last_active));
    parts.into_iter().reduce(|mut whole, later| {
        whole.extend(later);
        whole
    })
}

/// Stores a digest of `record` for each sender who did any work in it.
pub fn keep(asker: &Asker, record: &Record, undated: Timestamp) -> Result<()> {
    let mut by_sender: BTreeMap<Option<String>, Vec<Line>> = BTreeMap::new();
    for line in work::in_order(record, asker)? {
        by_sender.entry(line.sender.clone()).or_default().push(line);
    }
    for (sender, lines) in by_sender {
        let work = Work::of(record, lines, undated);
        if !work.is_worth_telling() {
            continue;
        }
        let work = work.fit_to_show();
        let terms = terms_of(&work, &mut Tokenizer::default());
        let terms: String = terms.into_iter().map(spelled).collect();
        let kind = if work.is_substantial() { SUBSTANTIAL } else { "" };
        let work = work.shortened(LATEST_PROMPTS);
        let fields = [
            &work.last_active.to_string(),
            &work.id,
            // A sender's field is never empty, whatever a foreign line held.
            &sender.map(|hash| format!("{:-<1}", one_line(&hash))).unwrap_or_default(),
            kind,
            work.branch.as_deref().unwrap_or_default(),
            work.worktree.as_deref().unwrap_or_default(),
            &terms,
            &serde_json::to_string(&work).expect("plain fields always serialise"),
        ];
        asker.store.append(&WEEKS.name(work.last_active), journal::record(&fields).as_bytes())?;
    }
    Ok(())
}

/// A session's words, the most telling first.
pub fn terms_of(work: &Work, tokenizer: &mut Tokenizer) -> Vec<Term> {
    let texts = (work.prompts.iter().take(1).chain(&work.branch).chain(&work.last_words))
        .chain(work.commits.iter().map(|(_, subject)| subject))
        .chain(work.prompts.iter().rev())
        .chain(work.files.iter().map(|(path, _)| path))
        .chain(work.earlier_words.iter().rev());
    let ids = work.commits.iter().rev().filter_map(|(id, _)| commit_term(id));
    let terms = ids.chain(texts.flat_map(|text| tokenizer.collect::<Vec<_>>(text)));
    lists::distinct(terms).take(MAX_TERMS).collect()
}

/// The term for a word that could be a commit's id, which is no word to the tokenizer.
pub fn commit_term(word: &str) -> Option<Term> {
    let start = word.get(..7).filter(|_| word.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some(xxh3_64(start.to_ascii_lowercase().as_bytes()))
}

/// The top 28 bits in hexadecimal, and a space. Among 2,000 sessions, about one word in a thousand
/// finds one by chance.
pub fn spelled(term: Term) -> String {
    format!("{:07x} ", term >> 36)
}
