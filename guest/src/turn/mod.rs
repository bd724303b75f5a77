//! Puts a turn together: what each event records, and which blocks it gets, within one budget.

mod draft;
mod options;
#[cfg(test)]
mod tests;

use neuralmind_common::settings::OUTPUT_CACHE_MAX;

use crate::error::{Error, Result};
use crate::links::{self, Links};
use crate::recall::{self, Experience, Wanted};
use crate::redact::redact;
use crate::session::{Fact, Session};
use crate::store::Store;
use crate::wit::recall::{Changes, Excerpt, Ranking, Source};
use crate::wit::recap::ShellRun;
use crate::wit::turn::{Activity, Reply, StartKind};
use crate::wit::types::{Features, Request};
use crate::{decisions, lessons, path, recap};
use draft::ReplyDraft;
use options::Options;

/// The events that the model hears of together.
pub struct Turn {
    request: Request,
    options: Options,
    draft: ReplyDraft,
}

impl Turn {
    pub fn new(request: Request) -> Self {
        let draft = ReplyDraft::new(request.settings.max_chars);
        Self { request, options: Options::default(), draft }
    }

    /// Sets an option for the events that follow.
    pub fn set(&mut self, name: &str, value: String) -> Result<()> {
        self.options.set(name, value)
    }

    pub fn start(&mut self, store: &dyn Store, kind: StartKind) -> Reply {
        let Self { request, draft, .. } = self;
        draft.add(|room| recap::opening(store, request, kind, room));
        draft.attempt(recap::prune(store, request));
        // A cleared conversation can keep its id.
        if kind != StartKind::Resumed {
            draft.attempt(Session::of(store, request).forget_shown());
        }
        draft.reply()
    }

    /// The first step of a prompt's recall.
    pub fn rank(
        &self,
        store: &dyn Store,
        message: &str,
        changes: &Changes,
        wanted: &Wanted,
    ) -> Result<Ranking> {
        let request = &self.request;
        let is_on = request.settings.features.contains(Features::RECALL);
        match recap::typed_text(message).filter(|_| is_on) {
            Some(message) => {
                recall::rank(store, request, message, changes, wanted, &experience(store, request))
            }
            None => Ok(Ranking::empty()),
        }
    }

    pub fn prompt(
        &mut self,
        store: &dyn Store,
        message: &str,
        ranking: Ranking,
        sources: &[Source],
    ) -> Reply {
        let Self { request, draft, .. } = self;
        let Some(message) = recap::typed_text(message) else { return draft.reply() };
        let (session, features) = (Session::of(store, request), request.settings.features);
        draft.attempt(recap::record_prompt(store, request, message));
        if features.contains(Features::LESSONS) {
            draft.add(|room| lessons::block(store, message, request.now, room));
        }
        let known = draft.attempt(session.marks()).unwrap_or_default();

        let shows = |excerpt: &Excerpt| {
            features.contains(Features::EXCERPT) && !known.has(Fact::Excerpt(excerpt))
        };
        let findings = recall::block(message, ranking, sources, draft.room(), &shows);
        draft.add(|_| Ok(Some(redact(&findings.text))));
        if features.contains(Features::RECALL) {
            let named = findings.matches.iter().chain(&findings.connected);
            let facts = (named.map(|file| Fact::Named(&file.path)))
                .chain(findings.excerpts.iter().map(Fact::Excerpt));
            draft.attempt(session.mark(&known, facts.chain([Fact::Prompted])));
        }
        if features.contains(Features::DECISIONS) {
            let leading = findings.matches.first().map(|file| &*file.path);
            let block = decisions::for_prompt(store, message, leading, &known, draft.room());
            draft.add_decisions(block, &session, &known);
        }
        draft.reply()
    }

    pub fn before_edit(&mut self, store: &dyn Store, path: &str) -> Reply {
        let Self { request, draft, .. } = self;
        let session = Session::of(store, request);
        let known = draft.attempt(session.marks()).unwrap_or_default();
        if request.settings.features.contains(Features::GUARD) {
            let block = path::check(path)
                .and_then(|path| decisions::for_file(store, path, &known, draft.room()));
            draft.add_decisions(block, &session, &known);
        }
        draft.reply()
    }

    pub fn observe(&mut self, store: &dyn Store, activity: &Activity) -> Reply {
        let Self { request, draft, .. } = self;
        draft.attempt(recap::record_activity(store, request, activity));
        draft.attempt(links::observe(store, request, activity));
        draft.reply()
    }

    pub fn shell(&mut self, store: &dyn Store, run: &ShellRun) -> Reply {
        let max_bytes = self.options.read(OUTPUT_CACHE_MAX);
        self.draft.attempt(recap::shell::record(store, &self.request, run, max_bytes));
        self.draft.reply()
    }

    /// The reply to an event that could not be served at all.
    pub fn fail(&mut self, fault: Error) -> Reply {
        self.draft.attempt::<()>(Err(fault));
        self.draft.reply()
    }
}

/// Recall works without any part of this that cannot be read; the next compaction reports the fault.
fn experience(store: &dyn Store, request: &Request) -> Experience<'static> {
    let links = Links::open(store, request.now).ok();
    let linked = move |path: &str| {
        let files = links.iter().flat_map(|links| links.linked(path).unwrap_or_default());
        files.map(|file| (file.path, file.weight as f32)).collect()
    };
    let recent = Session::of(store, request).recent_files().unwrap_or_default();
    Experience { recent, linked: Box::new(linked) }
}
