//! Turns the queue into lessons. A transcript is settled only after its lessons are on disk.

use anyhow::{Context, Result};
use neuralmind_runtime::locks::{self, Guard, Lessons, Queue};
use neuralmind_runtime::wit::capture::{Correction, Entry, Passage};
use neuralmind_runtime::wit::lessons::{Draft, Lesson};
use neuralmind_runtime::wit::types::Error;
use neuralmind_runtime::{Failure, Limits, Project, Sandbox, clock, platform};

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
    _lock: Guard<locks::Drain>,
}

impl<'a> Drain<'a> {
    pub fn start(project: &'a Project, retry: bool) -> Result<Self> {
        platform::keep_new_files_private();
        let lock = project.try_hold()?;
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

    /// Has a model draw lessons from each session, in at most `max_requests` calls of `ask`.
    pub fn distil(
        &mut self,
        ask: impl Fn(&str) -> Result<String>,
        mut max_requests: u32,
    ) -> Result<()> {
        for entry in self.due()? {
            loop {
                let passage = self.read(&entry)?;
                if let Some(prompt) = &passage.prompt {
                    let Some(left) = max_requests.checked_sub(1) else { return Ok(()) };
                    max_requests = left;
                    if let Err(reason) = self.digest(&entry, ask(prompt))? {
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
        self.guest()?.capture().pending()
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
        let _lock = self.project.hold::<Queue>()?;
        self.guest()?.capture().read(&entry.key)
    }

    fn keep(&mut self, entry: &Entry, draft: &Draft) -> Result<()> {
        let lock = self.project.hold::<Lessons>()?;
        self.lessons.push(self.guest()?.capture().keep(&lock, &entry.key, draft, clock::now())?);
        Ok(())
    }

    /// The inner error is the entry's failure; the outer one, such as a full disk, ends the drain.
    fn digest(&mut self, entry: &Entry, reply: Result<String>) -> Result<Result<(), String>> {
        let reply = match reply {
            Ok(reply) => reply,
            Err(cause) => return Ok(Err(format!("{cause:#}"))),
        };
        let lock = self.project.hold::<Lessons>()?;
        match self.guest()?.capture().digest(&lock, &entry.key, &reply, clock::now()) {
            Ok(lessons) => self.lessons.extend(lessons),
            Err(error) => match Failure::of(&error) {
                Some(Error::InvalidInput(reason)) => return Ok(Err(reason.clone())),
                _ => return Err(error),
            },
        }
        Ok(Ok(()))
    }

    fn settle(&self, entry: &Entry, end: u64) -> Result<Option<Entry>> {
        let lock = self.project.hold::<Queue>()?;
        self.guest()?.capture().settle(&lock, &entry.key, end)
    }

    fn fail(&mut self, entry: &Entry, reason: &str) -> Result<()> {
        let lock = self.project.hold::<Queue>()?;
        self.failures.push(self.guest()?.capture().fail(&lock, &entry.key, reason)?);
        Ok(())
    }
}
