//! A reply in the making, and the room that is left in it.

use neuralmind_common::settings::MAX_CHARS;

use crate::error::{Error, Result};
use crate::redact::{Redacted, redact};
use crate::session::{Marks, Session};
use crate::text::chars;
use crate::wit::turn::Reply;
use crate::wrappers::defuse;
use crate::{decisions, lessons};

const BETWEEN_BLOCKS: &str = "\n\n";

/// Blocks come first in order of importance.
pub struct ReplyDraft {
    text: String,
    room: usize,
    /// Those of the present event.
    faults: Vec<Error>,
    /// For the user, not the model.
    notices: Vec<String>,
}

impl ReplyDraft {
    pub fn new(max_chars: u32) -> Self {
        let room = max_chars.min(MAX_CHARS.default) as usize;
        Self { text: String::new(), room, faults: Vec::new(), notices: Vec::new() }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// Keeps a failure for the caller, and lets the turn go on.
    pub fn attempt<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| self.faults.push(fault)).ok()
    }

    /// Adds the block that `make` fits into the room that is left.
    pub fn add<'a>(&mut self, make: impl FnOnce(usize) -> Result<Option<Redacted<'a>>>) {
        let Some(block) = self.attempt(make(self.room)).flatten() else { return };
        let length = chars(&block);
        if length == 0 || length > self.room {
            return;
        }
        if !self.text.is_empty() {
            self.text.push_str(BETWEEN_BLOCKS);
        }
        self.text.push_str(&defuse(&block));
        self.room = self.room.saturating_sub(length + BETWEEN_BLOCKS.len());
    }

    /// Adds a block that was made for the room that is left, and notes that it has been shown.
    pub fn add_decisions(
        &mut self,
        block: Result<decisions::Block>,
        session: &Session,
        known: &Marks,
    ) {
        let Some(block) = self.attempt(block) else { return };
        let text = block.text();
        self.add(|_| Ok(Some(redact(&text))));
        self.attempt(session.mark(known, block.facts()));
    }

    /// The same for lessons.
    pub fn add_lessons(&mut self, block: Result<lessons::Block>, session: &Session, known: &Marks) {
        let Some(block) = self.attempt(block) else { return };
        self.add(|_| Ok(block.text()));
        self.attempt(session.mark(known, block.facts()));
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
