//! Puts a turn together: what each event records, and which blocks it gets, within one budget.

mod draft;
mod logging;
mod options;
#[cfg(test)]
mod tests;

use neuralmind_common::settings::{
    OUTPUT_CACHE_MAX, RECALL_TRACE, RECALL_WEIGHTS, RECAP_OUTCOME, SESSION_DIGEST_DAYS,
};

use crate::error::{Error, Result};
use crate::lessons::dictation;
use crate::log::{self, Given, Occasion};
use crate::recall::{self, Asked, Experience, Said, Silence, Wanted, Weights};
use crate::recap::{Asker, Beginning, Choices, Opening};
use crate::redact::redact;
use crate::session::{Fact, Marks, Session};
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
    /// The session that has handed this one its task.
    parent: Option<String>,
    /// The session's marks, if they have been read and no event has come since.
    known: Option<Marks>,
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
            parent: None,
            known: None,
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

    pub fn work_for(&mut self, parent: String) {
        self.parent = Some(parent);
    }

    pub fn start(&mut self, store: &dyn Store, beginning: Beginning) -> Reply {
        let opening = self.asker(store).opening(beginning, self.draft.room());
        let Opening { block, survey } = self.draft.attempt(opening).unwrap_or_default();
        self.draft.add(block);
        if let Some(clock) = self.draft.attempt(self.asker(store).prune(survey)).flatten() {
            self.draft.attempt(log::prune(&self.asker(store), &clock));
        }
        let occasion = match beginning {
            Beginning::As(StartKind::Resumed) => return self.draft.reply(),
            Beginning::As(StartKind::Compacted) => Occasion::Compaction,
            Beginning::As(StartKind::Fresh) | Beginning::Cleared(_) => Occasion::Recap,
        };
        let given = self.draft.take_given();
        self.log_block(store, occasion, &given);
        // A cleared conversation can keep its id.
        self.forget_shown(store)
    }

    pub fn forget_shown(&mut self, store: &dyn Store) -> Reply {
        self.known = None;
        self.draft.attempt(Session::of(store, &self.request).forget_shown());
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
        let known = self.take_marks(store);
        let facts = prompts.iter().map(|prompt| Fact::Scheduled(prompt));
        self.draft.attempt(Session::of(store, &self.request).mark(&known, facts));
        self.draft.reply()
    }

    pub fn is_scheduled(&mut self, store: &dyn Store, message: &str) -> bool {
        self.known = Session::of(store, &self.request).marks().ok();
        self.known.as_ref().is_some_and(|known| known.has(Fact::Scheduled(message)))
    }

    /// A turn begins with a `message` that is not the user's.
    pub fn pass(&mut self, store: &dyn Store, message: &str) -> Reply {
        let is_scheduled = self.take_marks(store).has(Fact::Scheduled(message));
        let why = if is_scheduled { Silence::Scheduled } else { Silence::Untyped };
        self.log_prompt(store, Vec::new(), Some(why));
        self.draft.reply()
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
        let weights = self.draft.attempt(weights).unwrap_or_else(Weights::fitted);
        let Some(message) = recap::typed_text(message) else { return self.pass(store, message) };
        let (known, unranked) = (self.take_marks(store), self.why_unranked(store, &ranking));
        let Self { request, draft, dictated, agent, .. } = self;
        let (session, features) = (Session::of(store, request), request.settings.features);
        draft.attempt(Asker::new(store, request).record_prompt(agent.as_deref(), message));
        draft.attempt(precedents::record_prompt(store, request, message));
        if features.contains(Features::LESSONS) {
            let block =
                lessons::for_prompt(store, message, dictated.as_deref(), request.now, draft.room());
            draft.add_lessons(block, &session, &known);
        }

        let shows = |excerpt: &Excerpt| {
            features.contains(Features::EXCERPT) && !known.has(Fact::Excerpt(excerpt))
        };
        let Said { findings, lines, docs } =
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
        let files = if is_shown { logging::named(&findings, docs, &known) } else { Vec::new() };
        let unnamed =
            if findings.considered.is_empty() { Silence::Changed } else { Silence::NoRoom };
        self.log_prompt(store, files, (!is_shown).then(|| unranked.unwrap_or(unnamed)));
        self.draft.reply()
    }

    /// Adds the lessons and decisions about a file that the session has not been shown.
    pub fn before_edit(&mut self, store: &dyn Store, path: &str) -> Reply {
        let features = self.request.settings.features;
        if features.contains(Features::GUARD) && self.draft.attempt(path::check(path)).is_some() {
            let known = self.take_marks(store);
            let Self { request, draft, .. } = self;
            let session = Session::of(store, request);
            if features.contains(Features::LESSONS) {
                let block = lessons::for_file(store, path, &known, request.now, draft.room());
                draft.add_lessons(block, &session, &known);
            }
            let block = decisions::for_file(store, path, &known, draft.room());
            draft.add_decisions(block, &session, &known);
            let given = Given { path: Some(redact(path).into()), ..draft.take_given() };
            self.log_block(store, Occasion::File, &given);
        }
        self.draft.reply()
    }

    pub fn observe(&mut self, store: &dyn Store, activity: &Activity) -> Reply {
        let Self { request, draft, .. } = self;
        draft.attempt(Asker::new(store, request).record_activity(activity));
        draft.attempt(links::observe(store, request, activity));
        let noted = self.note_opened(store, activity);
        self.draft.attempt(noted);
        self.draft.reply()
    }

    pub fn shell(&mut self, store: &dyn Store, run: &ShellRun) -> Reply {
        let max_bytes = self.options.read(OUTPUT_CACHE_MAX);
        self.draft.attempt(recap::last_run::record(store, &self.request, run, max_bytes));
        self.draft.reply()
    }

    /// The reply to an event that could not be served at all.
    pub fn fail(&mut self, fault: Error) -> Reply {
        self.draft.attempt::<()>(Err(fault));
        self.draft.reply()
    }

    /// The session's marks, for an event that may add to them.
    fn take_marks(&mut self, store: &dyn Store) -> Marks {
        let read = || Session::of(store, &self.request).marks();
        let marks = self.known.take().map_or_else(read, Ok);
        self.draft.attempt(marks).unwrap_or_default()
    }

    /// Remembers that the agent has a file, and which prompt led it there.
    fn note_opened(&mut self, store: &dyn Store, activity: &Activity) -> Result<()> {
        self.known = None;
        let (Activity::Read(path) | Activity::Edit(path)) = activity else { return Ok(()) };
        let session = Session::of(store, &self.request);
        if !session.is_recorded() || !path::is_valid(path) {
            return Ok(());
        }
        let (known, is_edit) = (session.marks()?, matches!(activity, Activity::Edit(_)));
        let was_open = known.has(Fact::Opened(path));
        session.mark(&known, [Fact::Opened(path)])?;
        precedents::record_visit(store, &self.request, path, !was_open, is_edit)?;
        self.log_touch(store, path, was_open, is_edit)
    }

    /// The user's own words, if recall is on and they ask for more than a lesson.
    fn to_recall<'a>(&self, message: &'a str) -> Option<&'a str> {
        let is_on = self.request.settings.features.contains(Features::RECALL);
        recap::typed_text(message).filter(|_| is_on && self.dictated.is_none())
    }

    /// Adds what was lent, but for attachments: the project may have ruled those out.
    fn showable(&self, message: &str, mut sources: Vec<Source>) -> Vec<Source> {
        let Some(message) = self.to_recall(message) else { return sources };
        let attached = recall::attachments(message, &self.folder);
        let is_new = |lent: &&Source| sources.iter().all(|it| it.path != lent.path);
        let lent = self.lent.iter().filter(|it| !attached.contains(&it.path)).filter(is_new);
        let lent: Vec<_> = lent.cloned().collect();
        sources.extend(lent);
        sources
    }

    fn weights(&self) -> Result<Weights> {
        let given = self.options.read(RECALL_WEIGHTS);
        given.map_or_else(|| Ok(Weights::fitted()), |text| Weights::parse(&text))
    }
}
