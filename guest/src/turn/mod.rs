//! Puts a turn together: what each event records, and which blocks it gets, within one budget.

mod draft;
mod options;
#[cfg(test)]
mod tests;

use neuralmind_common::settings::{
    OUTPUT_CACHE_MAX, RECALL_TRACE, RECALL_WEIGHTS, RECAP_OUTCOME, SESSION_DIGEST_DAYS,
};

use crate::error::{Error, Result};
use crate::lessons::dictation;
use crate::recall::{self, Asked, Experience, Said, Wanted, Weights};
use crate::recap::{Asker, Beginning, Choices, Opening};
use crate::redact::redact;
use crate::session::{Fact, Session};
use crate::store::Store;
use crate::wit::recall::{Changes, Excerpt, Findings, Ranking, Source};
use crate::wit::recap::ShellRun;
use crate::wit::turn::{Activity, Reply, StartKind};
use crate::wit::types::{Features, Request};
use crate::{decisions, lessons, links, path, precedents, recap};
use draft::ReplyDraft;
use options::Options;

/// The events that the model hears of together.
pub struct Turn {
    request: Request,
    options: Options,
    draft: ReplyDraft,
    agent: Option<String>,
    /// Where the agent works; empty at the project's root.
    folder: String,
    lent: Vec<Source>,
    /// The lesson that the user's message has just become.
    dictated: Option<String>,
}

impl Turn {
    pub fn new(request: Request) -> Self {
        let draft = ReplyDraft::new(request.settings.max_chars);
        Self {
            request,
            options: Options::default(),
            draft,
            agent: None,
            folder: String::new(),
            lent: Vec::new(),
            dictated: None,
        }
    }

    /// Sets an option for the events that follow.
    pub fn set(&mut self, name: &str, value: String) -> Result<()> {
        self.options.set(name, value)
    }

    pub fn limit_bytes(&mut self, max: u32) {
        self.draft.limit_bytes(max as usize);
    }

    pub fn run_by(&mut self, agent: String) {
        self.agent = Some(agent);
    }

    pub fn start(&mut self, store: &dyn Store, beginning: Beginning) -> Reply {
        let opening = self.asker(store).opening(beginning, self.draft.room());
        let Opening { block, survey } = self.draft.attempt(opening).unwrap_or_default();
        self.draft.add(block);
        self.draft.attempt(self.asker(store).prune(survey));
        // A cleared conversation can keep its id.
        if !matches!(beginning, Beginning::As(StartKind::Resumed)) {
            self.draft.attempt(Session::of(store, &self.request).forget_shown());
        }
        self.draft.reply()
    }

    /// This session, among the records of all.
    pub fn asker<'a>(&'a self, store: &'a dyn Store) -> Asker<'a> {
        let outcome = self.options.read(RECAP_OUTCOME);
        let choices = Choices { outcome, digest_days: self.options.read(SESSION_DIGEST_DAYS) };
        Asker { store, request: &self.request, choices }
    }

    /// An event that only adds to the session's record.
    pub fn record(&mut self, store: &dyn Store, add: impl FnOnce(&Asker) -> Result<()>) -> Reply {
        self.draft.attempt(add(&self.asker(store)));
        self.draft.reply()
    }

    pub fn work_in(&mut self, folder: &str) -> Result<()> {
        self.folder = path::check(folder)?.to_owned();
        Ok(())
    }

    /// Notes `prompts` that the session will be sent, and that nobody will have typed.
    pub fn schedule(&mut self, store: &dyn Store, prompts: &[String]) -> Reply {
        let session = Session::of(store, &self.request);
        let facts = prompts.iter().map(|prompt| Fact::Scheduled(prompt));
        self.draft.attempt(session.marks().and_then(|known| session.mark(&known, facts)));
        self.draft.reply()
    }

    pub fn is_scheduled(&self, store: &dyn Store, message: &str) -> bool {
        let marks = Session::of(store, &self.request).marks();
        marks.is_ok_and(|known| known.has(Fact::Scheduled(message)))
    }

    /// Whether `message` asks for a lesson to be stored.
    pub fn dictates(&self, message: &str) -> bool {
        dictation::dictated(message, &self.request).is_some()
    }

    pub fn remember(&mut self, store: &dyn Store, message: &str) -> Reply {
        if let Some(text) = dictation::dictated(message, &self.request) {
            let receipt = dictation::remember(store, &self.request, text);
            self.draft.attempt(receipt.fault.map_or(Ok(()), Err));
            self.draft.add(Some(redact(&receipt.block)));
            self.draft.notify(&receipt.notice);
            self.dictated = receipt.id;
        }
        self.draft.reply()
    }

    /// What the user should be told of the events so far.
    pub fn notices(&self) -> Vec<String> {
        self.draft.notices().to_vec()
    }

    /// The files whose text would help to rank `message`.
    pub fn leads(&self, store: &dyn Store, message: &str) -> Result<Vec<String>> {
        self.to_recall(message).map_or(Ok(Vec::new()), |it| recall::leads(store, it, &self.folder))
    }

    pub fn lend(&mut self, sources: Vec<Source>) {
        self.lent = sources;
    }

    /// The first step of a prompt's recall.
    pub fn rank(
        &self,
        store: &dyn Store,
        message: &str,
        changes: &Changes,
        wanted: &Wanted,
    ) -> Result<Ranking> {
        let Some(message) = self.to_recall(message) else { return Ok(Ranking::empty()) };
        let asked = Asked {
            message,
            experience: &Experience::of(store, &self.request, &self.folder, &self.lent),
            weights: &self.weights()?,
            min_similarity: self.request.settings.min_similarity,
            is_traced: self.options.read(RECALL_TRACE),
        };
        recall::rank(store, &asked, changes, wanted)
    }

    pub fn answer(
        &self,
        message: &str,
        ranking: Ranking,
        sources: Vec<Source>,
        room: usize,
    ) -> Findings {
        let weights = self.weights().unwrap_or_else(|_| Weights::fitted());
        recall::answer(message, ranking, &self.showable(message, sources), &weights, room)
    }

    pub fn prompt(
        &mut self,
        store: &dyn Store,
        message: &str,
        ranking: Ranking,
        sources: Vec<Source>,
    ) -> Reply {
        let (weights, sources) = (self.weights(), self.showable(message, sources));
        let Self { request, draft, dictated, agent, .. } = self;
        let weights = draft.attempt(weights).unwrap_or_else(Weights::fitted);
        let Some(message) = recap::typed_text(message) else { return draft.reply() };
        let (session, features) = (Session::of(store, request), request.settings.features);
        draft.attempt(Asker::new(store, request).record_prompt(agent.as_deref(), message));
        draft.attempt(precedents::record_prompt(store, request, message));
        let known = draft.attempt(session.marks()).unwrap_or_default();
        if features.contains(Features::LESSONS) {
            let block =
                lessons::for_prompt(store, message, dictated.as_deref(), request.now, draft.room());
            draft.add_lessons(block, &session, &known);
        }

        let shows = |excerpt: &Excerpt| {
            features.contains(Features::EXCERPT) && !known.has(Fact::Excerpt(excerpt))
        };
        let Said { findings, lines } =
            recall::block(message, ranking, &sources, &weights, draft.room(), &shows);
        if self.options.read(RECALL_TRACE) {
            draft.attempt(recall::trace::finish(store, &findings));
        }
        let is_shown = draft.add(Some(redact(&findings.text)));
        if features.contains(Features::RECALL) {
            let named = findings.matches.iter().chain(&findings.connected);
            let facts = (named.map(|file| Fact::Named(&file.path)))
                .chain(findings.excerpts.iter().chain(&lines).map(Fact::Excerpt))
                .filter(|_| is_shown);
            draft.attempt(session.mark(&known, facts.chain([Fact::Prompted])));
        }
        if features.contains(Features::DECISIONS) {
            let leading = findings.matches.first().filter(|file| recall::holds_words(file));
            let leading = leading.map(|file| &*file.path);
            let block = decisions::for_prompt(store, message, leading, &known, draft.room());
            draft.add_decisions(block, &session, &known);
        }
        draft.reply()
    }

    /// Adds the lessons and decisions about a file that the session has not been shown.
    pub fn before_edit(&mut self, store: &dyn Store, path: &str) -> Reply {
        let Self { request, draft, .. } = self;
        let features = request.settings.features;
        if features.contains(Features::GUARD) && draft.attempt(path::check(path)).is_some() {
            let session = Session::of(store, request);
            let known = draft.attempt(session.marks()).unwrap_or_default();
            if features.contains(Features::LESSONS) {
                let block = lessons::for_file(store, path, &known, request.now, draft.room());
                draft.add_lessons(block, &session, &known);
            }
            let block = decisions::for_file(store, path, &known, draft.room());
            draft.add_decisions(block, &session, &known);
        }
        draft.reply()
    }

    pub fn observe(&mut self, store: &dyn Store, activity: &Activity) -> Reply {
        let Self { request, draft, .. } = self;
        draft.attempt(Asker::new(store, request).record_activity(activity));
        draft.attempt(links::observe(store, request, activity));
        draft.attempt(note_opened(store, request, activity));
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

    /// The user's own words, if recall is on.
    fn to_recall<'a>(&self, message: &'a str) -> Option<&'a str> {
        recap::typed_text(message)
            .filter(|_| self.request.settings.features.contains(Features::RECALL))
    }

    /// Adds what was lent, but for attachments: the project may have ruled those out.
    fn showable(&self, message: &str, mut sources: Vec<Source>) -> Vec<Source> {
        let Some(message) = self.to_recall(message) else { return sources };
        let attached = recall::attachments(message, &self.folder);
        sources.extend(self.lent.iter().filter(|it| !attached.contains(&it.path)).cloned());
        sources
    }

    fn weights(&self) -> Result<Weights> {
        let given = self.options.read(RECALL_WEIGHTS);
        given.map_or_else(|| Ok(Weights::fitted()), |text| Weights::parse(&text))
    }
}

/// Remembers that the agent has a file, and which prompt led it there.
fn note_opened(store: &dyn Store, request: &Request, activity: &Activity) -> Result<()> {
    let (Activity::Read(path) | Activity::Edit(path)) = activity else { return Ok(()) };
    let session = Session::of(store, request);
    if !session.is_recorded() || !path::is_valid(path) {
        return Ok(());
    }
    let (known, is_edit) = (session.marks()?, matches!(activity, Activity::Edit(_)));
    session.mark(&known, [Fact::Opened(path)])?;
    precedents::record_visit(store, request, path, !known.has(Fact::Opened(path)), is_edit)
}
