//! Turns the queue into lessons. A transcript is settled only after its lessons are on disk.

use std::fs::File;

use anyhow::{Context, Result};

use super::{Distiller, LESSONS_LOCK, QUEUE_LOCK};
use crate::project::Project;
use crate::sandbox::{Failure, Limits, Sandbox};
use crate::wit::capture::{Correction, Entry, Passage};
use crate::wit::lessons::{Draft, Lesson};
use crate::wit::types::Error;
use crate::{clock, platform};

/// What the user makes of a correction.
pub enum Answer {
    Keep(Draft),
    Drop,
    /// Leaves the rest of its session in the queue.
    Skip,
    Quit,
}

/// The one drain that is running in a project.
pub struct Drain<'a> {
    project: &'a Project,
    /// Whether entries that were set aside get another try.
    retry: bool,
    /// The lessons that it has stored.
    pub lessons: Vec<Lesson>,
    /// The entries that failed, each with its reason.
    pub failures: Vec<Entry>,
    /// How many transcripts were past their retention.
    pub expired: u32,
    _lock: File,
}

impl<'a> Drain<'a> {
    pub fn start(project: &'a Project, retry: bool) -> Result<Self> {
        platform::keep_new_files_private();
        let lock = project.try_lock("drain")?;
        let _lock = lock.context("another drain is running in this project; wait for it to end")?;
        let expired = super::expire(project, &mut project.sandbox(Limits::COMMAND)?)?;
        Ok(Self { project, retry, lessons: Vec::new(), failures: Vec::new(), expired, _lock })
    }

    /// Offers each correction to `ask`. Sessions without one stay queued, for a model.
    pub fn review(
        &mut self,
        mut ask: impl FnMut(&Entry, &Correction) -> Result<Answer>,
    ) -> Result<()> {
        for entry in self.due()?.iter().filter(|entry| entry.has_correction) {
            while let Some(correction) = self.read(entry)?.correction {
                match ask(entry, &correction)? {
                    Answer::Keep(draft) => self.keep(entry, &draft)?,
                    Answer::Drop => {}
                    Answer::Skip => break,
                    Answer::Quit => return Ok(()),
                }
                self.settle(entry, correction.end)?;
            }
        }
        Ok(())
    }

    /// Has `distiller` draw lessons from each session, in at most `max_requests` runs of it.
    pub fn distil(&mut self, distiller: &Distiller, mut max_requests: u32) -> Result<()> {
        for entry in self.due()? {
            loop {
                let passage = self.read(&entry)?;
                if let Some(prompt) = &passage.prompt {
                    let Some(left) = max_requests.checked_sub(1) else { return Ok(()) };
                    max_requests = left;
                    if let Err(reason) = self.digest(&entry, distiller.ask(prompt))? {
                        self.fail(&entry, &reason)?;
                        break;
                    }
                }
                if self.settle(&entry, passage.end)?.is_none() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The whole queue as it is now.
    pub fn pending(&self) -> Result<Vec<Entry>> {
        super::pending(&mut self.guest()?)
    }

    fn due(&self) -> Result<Vec<Entry>> {
        Ok(self.pending()?.into_iter().filter(|entry| self.retry || !entry.set_aside).collect())
    }

    /// A new one for each step, since a guest's time runs out while a person or a model thinks.
    fn guest(&self) -> Result<Sandbox> {
        self.project.sandbox(Limits::COMMAND)
    }

    fn read(&self, entry: &Entry) -> Result<Passage> {
        // Under the lock, so that the passage never ends inside a turn that is being written.
        let _lock = self.project.lock(QUEUE_LOCK)?;
        self.guest()?
            .try_call(|guest, store| guest.neuralmind_memory_capture().call_read(store, &entry.key))
    }

    fn keep(&mut self, entry: &Entry, draft: &Draft) -> Result<()> {
        let _lock = self.project.lock(LESSONS_LOCK)?;
        self.lessons.push(self.guest()?.try_call(|guest, store| {
            guest.neuralmind_memory_capture().call_keep(store, &entry.key, draft, clock::now())
        })?);
        Ok(())
    }

    /// The inner error is the entry's failure; the outer one, such as a full disk, ends the drain.
    fn digest(&mut self, entry: &Entry, reply: Result<String>) -> Result<Result<(), String>> {
        let reply = match reply {
            Ok(reply) => reply,
            Err(cause) => return Ok(Err(format!("{cause:#}"))),
        };
        let _lock = self.project.lock(LESSONS_LOCK)?;
        match self.guest()?.call(|guest, store| {
            guest.neuralmind_memory_capture().call_digest(store, &entry.key, &reply, clock::now())
        })? {
            Ok(lessons) => self.lessons.extend(lessons),
            Err(Error::InvalidInput(reason)) => return Ok(Err(reason)),
            Err(other) => return Err(Failure(other).into()),
        }
        Ok(Ok(()))
    }

    fn settle(&self, entry: &Entry, end: u64) -> Result<Option<Entry>> {
        let _lock = self.project.lock(QUEUE_LOCK)?;
        self.guest()?.try_call(|guest, store| {
            guest.neuralmind_memory_capture().call_settle(store, &entry.key, end)
        })
    }

    fn fail(&mut self, entry: &Entry, reason: &str) -> Result<()> {
        let _lock = self.project.lock(QUEUE_LOCK)?;
        self.failures.push(self.guest()?.try_call(|guest, store| {
            guest.neuralmind_memory_capture().call_fail(store, &entry.key, reason)
        })?);
        Ok(())
    }
}
