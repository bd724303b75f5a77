//! Puts a turn together: what each event records, and which blocks it gets, within one budget.

use crate::error::Result;
use crate::lessons;
use crate::recall::{self, Experience, Wanted};
use crate::recap;
use crate::redact::{Redacted, redact};
use crate::session::{Fact, Marks, Session};
use crate::store::Store;
use crate::synapses::{self, Synapses};
use crate::wit::recall::{Changes, Excerpt, Ranking, Source};
use crate::wit::recap::ShellRun;
use crate::wit::turn::{Activity, Reply, StartKind};
use crate::wit::types::{Features, Request};
use crate::{decisions, path};

/// Both agents move context of over 10,000 characters to a file.
const MAX_CHARS: u32 = 9_500;

const BETWEEN_BLOCKS: &str = "\n\n";

pub fn start(store: &dyn Store, request: &Request, kind: StartKind) -> Reply {
    let mut reply = Draft::new(request);
    reply.add(|room| recap::opening(store, request, kind, room));
    reply.attempt(recap::prune(store, request));
    // A cleared conversation can keep its id.
    if kind != StartKind::Resumed {
        reply.attempt(Session::of(store, request).forget_shown());
    }
    reply.finish()
}

/// The first step of a prompt's recall.
pub fn rank(
    store: &dyn Store,
    request: &Request,
    message: &str,
    changes: &Changes,
    wanted: &Wanted,
) -> Result<Ranking> {
    match recap::typed_text(message)
        .filter(|_| request.settings.features.contains(Features::RECALL))
    {
        Some(message) => {
            recall::rank(store, request, message, changes, wanted, &experience(store, request))
        }
        None => Ok(Ranking::empty()),
    }
}

/// Recall works without any part of this that cannot be read; the next compaction reports the fault.
fn experience(store: &dyn Store, request: &Request) -> Experience<'static> {
    let synapses = Synapses::open(store, request.now).ok();
    let linked = move |path: &str| {
        let files = synapses.iter().flat_map(|synapses| synapses.linked(path).unwrap_or_default());
        files.map(|file| (file.path, file.weight as f32)).collect()
    };
    let recent = Session::of(store, request).recent_files().unwrap_or_default();
    Experience { recent, linked: Box::new(linked) }
}

pub fn prompt(
    store: &dyn Store,
    request: &Request,
    message: &str,
    ranking: Ranking,
    sources: &[Source],
) -> Reply {
    let mut reply = Draft::new(request);
    let Some(message) = recap::typed_text(message) else { return reply.finish() };
    reply.attempt(recap::record_prompt(store, request, message));
    if request.settings.features.contains(Features::LESSONS) {
        reply.add(|room| lessons::block(store, message, request.now, room));
    }
    let (session, features) = (Session::of(store, request), request.settings.features);
    let known = reply.attempt(session.marks()).unwrap_or_default();

    let shows = |excerpt: &Excerpt| {
        features.contains(Features::EXCERPT) && !known.has(Fact::Excerpt(excerpt))
    };
    let findings = recall::block(message, ranking, sources, reply.room, &shows);
    reply.add(|_| Ok(Some(redact(&findings.text))));
    if features.contains(Features::RECALL) {
        let named = findings.matches.iter().chain(&findings.connected);
        let facts = (named.map(|file| Fact::Named(&file.path)))
            .chain(findings.excerpts.iter().map(Fact::Excerpt));
        reply.attempt(session.mark(&known, facts.chain([Fact::Prompted])));
    }
    if features.contains(Features::DECISIONS) {
        let leading = findings.matches.first().map(|file| &*file.path);
        let block = decisions::for_prompt(store, message, leading, &known, reply.room);
        reply.add_decisions(block, &session, &known);
    }
    reply.finish()
}

pub fn before_edit(store: &dyn Store, request: &Request, path: &str) -> Reply {
    let mut reply = Draft::new(request);
    let session = Session::of(store, request);
    let known = reply.attempt(session.marks()).unwrap_or_default();
    if request.settings.features.contains(Features::GUARD) {
        let block =
            path::check(path).and_then(|path| decisions::for_file(store, path, &known, reply.room));
        reply.add_decisions(block, &session, &known);
    }
    reply.finish()
}

pub fn observe(store: &dyn Store, request: &Request, activity: &Activity) -> Reply {
    let mut reply = Draft::new(request);
    reply.attempt(recap::record_activity(store, request, activity));
    reply.attempt(synapses::observe(store, request, activity));
    reply.finish()
}

pub fn shell(store: &dyn Store, request: &Request, run: &ShellRun, max_bytes: u32) -> Reply {
    let mut reply = Draft::new(request);
    reply.attempt(recap::shell::record(store, request, run, max_bytes));
    reply.finish()
}

/// The length of `text` as the agents count it.
pub fn chars(text: &str) -> usize {
    text.encode_utf16().count()
}

/// A reply in the making. Blocks come first in order of importance.
struct Draft {
    reply: Reply,
    room: usize,
}

impl Draft {
    fn new(request: &Request) -> Self {
        let room = request.settings.max_chars.min(MAX_CHARS) as usize;
        Self { reply: Reply { text: String::new(), faults: Vec::new() }, room }
    }

    /// Keeps a failure for the caller, and lets the turn go on.
    fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| self.reply.faults.push(fault)).ok()
    }

    /// Adds the block that `make` fits into the room that is left.
    fn add<'a>(&mut self, make: impl FnOnce(usize) -> Result<Option<Redacted<'a>>>) {
        let Some(block) = self.attempt(make(self.room)).flatten() else { return };
        let length = chars(&block);
        if length == 0 || length > self.room {
            return;
        }
        if !self.reply.text.is_empty() {
            self.reply.text.push_str(BETWEEN_BLOCKS);
        }
        self.reply.text.push_str(&block);
        self.room = self.room.saturating_sub(length + BETWEEN_BLOCKS.len());
    }

    /// Adds a block that was made for the room that is left, and notes that it has been shown.
    fn add_decisions(&mut self, block: Result<decisions::Block>, session: &Session, known: &Marks) {
        let Some(block) = self.attempt(block) else { return };
        let text = block.text();
        self.add(|_| Ok(Some(redact(&text))));
        self.attempt(session.mark(known, block.facts()));
    }

    fn finish(self) -> Reply {
        self.reply
    }
}
