//! What each session asked and did, and the recap that the next one starts with.

mod audience;
mod block;
mod choice;
mod clearing;
mod condense;
mod digest;
mod effects;
mod filler;
pub mod last_run;
mod lookup;
mod notices;
mod record;
mod retention;
mod runs;
mod search;
#[cfg(test)]
mod tests;
mod typed;
mod weeks;
mod work;

pub use audience::{Viewer, author};
pub use lookup::Prompts;
use neuralmind_common::settings::{RECAP_OUTCOME, SESSION_DIGEST_DAYS};
pub use record::plausible;
pub use retention::clear;
pub use runs::attribute;
pub use search::ambiguous;
pub use typed::{split_sender, typed_text};
pub use weeks::Weeks;

use self::block::Occasion;
use self::choice::Chosen;
use self::record::{Event, Origin, Record};
use self::work::Work;
use crate::clock::Clock;
use crate::error::Result;
use crate::path;
use crate::redact::Redacted;
use crate::store::{FileInfo, Store};
use crate::text::Room;
use crate::time::DAY;
use crate::wit::recap::ShellRun;
use crate::wit::sessions::ShellEffects;
use crate::wit::turn::{Activity, StartKind};
use crate::wit::types::{Features, Request, Timestamp};

/// A session, as it adds to its own record and is shown the others.
pub struct Asker<'a> {
    pub store: &'a dyn Store,
    pub request: &'a Request,
    pub choices: Choices,
}

/// The settings that a request has no place for.
#[derive(Clone, Copy)]
pub struct Choices {
    /// Whether last words, commits and the shell's changes are recorded and shown.
    pub outcome: bool,
    pub digest_days: f64,
}

impl Default for Choices {
    fn default() -> Self {
        Self { outcome: RECAP_OUTCOME.default, digest_days: SESSION_DIGEST_DAYS.default }
    }
}

/// How a session begins.
#[derive(Clone, Copy)]
pub enum Beginning<'a> {
    As(StartKind),
    /// In place of the one that was just cleared in this terminal.
    Cleared(&'a str),
}

/// What a starting session is told.
#[derive(Default)]
pub struct Opening {
    pub block: Option<Redacted<'static>>,
    pub survey: Option<Survey>,
}

/// What was found out about the records for a recap, so that pruning need not do it again.
pub struct Survey {
    files: Vec<FileInfo>,
    /// The session that the next one would be told of too.
    recapped: Option<String>,
}

/// The id that the session called `id` has among the records; an empty one has none.
pub fn record_id(id: &str) -> Option<String> {
    Record::of(id).map(|record| record.id().to_owned())
}

impl<'a> Asker<'a> {
    /// With the usual choices.
    pub fn new(store: &'a dyn Store, request: &'a Request) -> Self {
        Self { store, request, choices: Choices::default() }
    }

    /// Records what the user typed to `agent`.
    pub fn record_prompt(&self, agent: Option<&str>, typed: &str) -> Result<()> {
        let agent = agent.map(condense::name);
        self.record(|| Event::Prompt { text: condense::prompt(typed), agent })
    }

    /// Records an edit. Reads are no part of a recap.
    pub fn record_activity(&self, activity: &Activity) -> Result<()> {
        let path = match activity {
            Activity::Edit(path) => path::check(path)?,
            Activity::EditOutside(path) => path,
            Activity::Read(_) => return Ok(()),
        };
        self.record(|| Event::Edit { path: condense::path(path), by: None })
    }

    /// Records what the agent said at a turn's end.
    pub fn record_reply(&self, text: &str) -> Result<()> {
        if !self.choices.outcome || text.trim().is_empty() {
            return Ok(());
        }
        self.record(|| Event::Reply { text: condense::last_words(text) })
    }

    /// Records the commits that a shell command made, and the files that it changed.
    pub fn record_effects(&self, run: &ShellRun, effects: &ShellEffects) -> Result<()> {
        let is_wanted = self.choices.outcome && self.is_recording();
        if is_wanted { effects::record(self, run, effects) } else { Ok(()) }
    }

    /// Records that the session is being cleared in `terminal`.
    pub fn record_clearing(&self, terminal: &str) -> Result<()> {
        if self.is_recording() { clearing::note(self, terminal) } else { Ok(()) }
    }

    /// The block that a starting session gets, as far as it fits in `room`.
    pub fn opening(&self, beginning: Beginning, room: Room) -> Result<Opening> {
        let alone = |work: Option<Work>, occasion| {
            let chosen = work.map(|work| Chosen { work, aside: None });
            let block = chosen.and_then(|chosen| block::render(&chosen, occasion, self, room));
            Ok(Opening { block, survey: None })
        };
        match beginning {
            _ if !self.is_on() => return Ok(Opening::default()),
            Beginning::As(StartKind::Resumed) => return Ok(Opening::default()),
            Beginning::As(StartKind::Compacted) => return alone(self.own()?, Occasion::Compaction),
            Beginning::As(StartKind::Fresh) => {}
            Beginning::Cleared(terminal) => {
                if let Some(work) = self.cleared(terminal)? {
                    return alone(Some(work), Occasion::Clearing);
                }
            }
        }
        let files = self.files()?;
        let chosen = choice::previous(self, &files)?;
        let block = chosen.as_ref().and_then(|it| block::render(it, Occasion::Start, self, room));
        let recapped = chosen.map(|chosen| chosen.work.id);
        Ok(Opening { block, survey: Some(Survey { files, recapped }) })
    }

    /// Turns the records that are past keeping into digests. Gives the clock, if this is a time to
    /// delete other old files by it too.
    pub fn prune(&self, survey: Option<Survey>) -> Result<Option<Clock>> {
        if self.is_recording() { retention::prune(self, survey) } else { Ok(None) }
    }

    fn files(&self) -> Result<Vec<FileInfo>> {
        self.store.list(record::FOLDER)
    }

    fn own(&self) -> Result<Option<Work>> {
        let record = Record::of(&self.request.session.id);
        record.map_or(Ok(None), |record| search::exactly(self, record.id()))
    }

    /// A session that was cleared before it did anything stands for the one before it.
    fn cleared(&self, terminal: &str) -> Result<Option<Work>> {
        for id in clearing::predecessors(self, terminal)? {
            let record = Record::of(&id).map(|it| Work::read(self, &it, self.request.now));
            let work = match record.transpose()?.flatten() {
                None => search::exactly(self, &id)?,
                recorded => recorded,
            };
            if work.is_some() {
                return Ok(work.filter(|work| work.last_active >= self.oldest_recap()));
            }
        }
        Ok(None)
    }

    fn record(&self, event: impl FnOnce() -> Event) -> Result<()> {
        match Record::of(&self.request.session.id) {
            Some(record) if self.is_recording() => {
                record.add(self.store, &Origin::of(self), event())
            }
            _ => Ok(()),
        }
    }

    pub fn is_on(&self) -> bool {
        self.request.settings.features.contains(Features::RECAP)
    }

    pub fn is_recording(&self) -> bool {
        self.request.settings.features.contains(Features::RECAP | Features::LEARN)
    }

    fn oldest_recap(&self) -> Timestamp {
        self.request.now - self.request.settings.recap_max_age_days * DAY
    }

    pub fn oldest_digest(&self) -> Timestamp {
        self.request.now - self.choices.digest_days * DAY
    }
}
