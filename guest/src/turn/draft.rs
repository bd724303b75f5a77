//! A reply in the making, and the room that is left in it.

use neuralmind_common::settings::MAX_CHARS;

use crate::error::{Error, Result};
use crate::log::{Given, lesson_key};
use crate::redact::{Redacted, redact};
use crate::session::{Marks, Session};
use crate::text::Room;
use crate::wit::turn::Reply;
use crate::wrappers::defuse;
use crate::{decisions, lessons};

const BETWEEN_BLOCKS: &str = "\n\n";

/// Blocks come first in order of importance.
pub struct ReplyDraft {
    text: String,
    room: Room,
    /// Those of the present event.
    faults: Vec<Error>,
    /// For the user, not the model.
    notices: Vec<String>,
    /// What has been added since it was last [taken](Self::take_given).
    given: Given,
}

impl ReplyDraft {
    pub fn new(max_chars: u32) -> Self {
        let room = Room::of(max_chars.min(MAX_CHARS.default) as usize);
        Self {
            text: String::new(),
            room,
            faults: Vec::new(),
            notices: Vec::new(),
            given: Given::default(),
        }
    }

    /// Holds the whole text to `max` bytes, what it has so far included.
    pub fn limit_bytes(&mut self, max: usize) {
        let used = if self.text.is_empty() { 0 } else { self.text.len() + BETWEEN_BLOCKS.len() };
        self.room = self.room.at_most_bytes(max.saturating_sub(used));
    }

    pub fn room(&self) -> Room {
        self.room
    }

    /// Keeps a failure for the caller, and lets the turn go on.
    pub fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| self.faults.push(fault)).ok()
    }

    /// Adds `block` if it fits, and says whether it did.
    pub fn add(&mut self, block: Option<Redacted>) -> bool {
        let block = block.map(|block| defuse(&block)).unwrap_or_default();
        if block.is_empty() || !self.room.fits(&block) {
            return false;
        }
        if !self.text.is_empty() {
            self.text.push_str(BETWEEN_BLOCKS);
            self.given.chars += BETWEEN_BLOCKS.len() as u32;
        }
        self.text.push_str(&block);
        self.given.chars += block.chars().count() as u32;
        self.room = self.room.less(&block).less(BETWEEN_BLOCKS);
        true
    }

    /// Adds a block that was made for the room that is left, and notes that it has been shown.
    pub fn add_decisions(
        &mut self,
        block: Result<decisions::Block>,
        session: &Session,
        known: &Marks,
    ) {
        let Some(block) = self.attempt(block) else { return };
        if self.add(Some(redact(&block.text()))) {
            self.attempt(session.mark(known, block.facts()));
            self.given.decisions.extend(block.ids);
        }
    }

    /// The same for lessons.
    pub fn add_lessons(&mut self, block: Result<lessons::Block>, session: &Session, known: &Marks) {
        let Some(block) = self.attempt(block) else { return };
        if self.add(block.text()) {
            self.attempt(session.mark(known, block.facts()));
            self.given.lessons.extend(block.names.iter().map(|name| lesson_key(name)));
        }
    }

    pub fn take_given(&mut self) -> Given {
        std::mem::take(&mut self.given)
    }

    /// Adds a line for the user. It takes none of the room.
    pub fn notify(&mut self, notice: &str) {
        self.notices.push(defuse(&redact(notice).one_line()));
    }

    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Ends an event: all the text so far, and that event's faults.
    pub fn reply(&mut self) -> Reply {
        Reply { text: self.text.clone(), faults: std::mem::take(&mut self.faults) }
    }
}
