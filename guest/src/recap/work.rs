//! What a session did, as read from its record or its digest.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::audience::Viewer;
use super::record::{Line, Record, plausible};
use super::{Asker, condense, filler};
use crate::error::Result;
use crate::lists::distinct;
use crate::redact::Redacted;
use crate::text::one_line;
use crate::wit::types::Timestamp;

/// How many files and commits a block lists.
pub const SHOWN_FILES: usize = 12;
pub const SHOWN_COMMITS: usize = 5;
/// A session with fewer prompts that changed nothing was only a side question.
const CONVERSATION_PROMPTS: usize = 3;

/// Its text is as stored, and not yet fit to show.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Work {
    /// Its record's name, without folder and ending.
    pub id: String,
    pub started: Timestamp,
    pub last_active: Timestamp,
    pub agent: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<String>,
    /// Oldest first.
    pub prompts: Vec<String>,
    /// How many a digest has left out, after the first.
    pub more_prompts: usize,
    /// Most recent first, each with whether only the shell changed it.
    pub files: Vec<(String, bool)>,
    pub more_files: usize,
    /// Each one's id and subject, oldest first.
    pub commits: Vec<(String, String)>,
    pub more_commits: usize,
    pub last_words: Option<String>,
    /// The other answers, oldest first. They are searched, and never shown.
    #[serde(skip)]
    pub earlier_words: Vec<String>,
}

impl Work {
    /// What `asker` may see of a record. `undated` serves if no line has a usable time.
    pub fn read(asker: &Asker, record: &Record, undated: Timestamp) -> Result<Option<Self>> {
        let (mut lines, viewer) = (in_order(record, asker)?, Viewer::of(asker.request));
        lines.retain(|line| viewer.may_see(line.sender.as_ref()));
        lines.retain(|line| line.kind != "reply" || viewer.may_hear(line.sender.as_ref()));
        Ok(Self::of(record, lines, undated).shown_to(asker))
    }

    pub fn of(record: &Record, lines: Vec<Line>, undated: Timestamp) -> Self {
        let mut work = Self {
            id: record.id().to_owned(),
            started: lines.iter().find_map(|line| line.ts).unwrap_or(undated),
            last_active: lines.last().and_then(|line| line.ts).unwrap_or(undated),
            branch: lines.last().and_then(|line| line.branch.clone()),
            worktree: lines.last().and_then(|line| line.worktree.clone()),
            ..Self::default()
        };
        // The answer to "thanks" says nothing of the work.
        let mut is_working = true;
        for line in lines {
            work.agent = line.agent.or(work.agent);
            match (line.kind.as_str(), line.text, line.path) {
                ("prompt", Some(text), _) => {
                    is_working = !filler::is_courtesy(&text);
                    let answered = work.last_words.take_if(|_| filler::says_something(&text));
                    work.earlier_words.extend(answered);
                    work.prompts.push(text);
                }
                ("edit", _, Some(path)) if !path.is_empty() => {
                    is_working = true;
                    work.files.push((path, line.by.is_some()));
                }
                ("commit", Some(subject), _) => {
                    is_working = true;
                    work.commits.push((line.id.unwrap_or_default(), subject));
                }
                ("undo", _, _) => work.undo(line.id.as_deref(), line.back_to.as_deref()),
                ("reply", Some(text), _) if is_working => {
                    work.earlier_words.extend(work.last_words.replace(text));
                }
                _ => {}
            }
        }
        work.files.reverse();
        if work.prompts.iter().any(|text| filler::says_something(text)) {
            work.prompts.retain(|text| filler::says_something(text));
        }
        work.tidy();
        work
    }

    /// Adds a later part of the same session.
    pub fn extend(&mut self, later: Self) {
        let earlier = std::mem::replace(self, later);
        self.started = earlier.started.min(self.started);
        self.agent = self.agent.take().or(earlier.agent);
        self.prompts.splice(..0, earlier.prompts);
        self.more_prompts += earlier.more_prompts;
        self.files.extend(earlier.files);
        self.more_files += earlier.more_files;
        self.commits.splice(..0, earlier.commits);
        self.more_commits += earlier.more_commits;
        self.tidy();
    }

    fn tidy(&mut self) {
        self.prompts.dedup();
        let files = std::mem::take(&mut self.files);
        let by_tools: BTreeSet<_> =
            files.iter().filter(|(_, by_shell)| !by_shell).map(|(path, _)| path).collect();
        let paths = distinct(files.iter().map(|(path, _)| path));
        self.files = paths.map(|path| (path.clone(), !by_tools.contains(path))).collect();
        if self.files.len() > SHOWN_FILES {
            // One run of a formatter must not push the real edits out of sight.
            self.files.sort_by_key(|(_, by_shell)| *by_shell);
        }
        let mut ids = BTreeSet::new();
        self.commits.retain(|(id, _)| ids.insert(id.clone()));
    }

    /// Drops the commit `id` and, if `HEAD` went `back_to` another, those between the two.
    fn undo(&mut self, id: Option<&str>, back_to: Option<&str>) {
        let find = |id| self.commits.iter().rposition(|commit| Some(&*commit.0) == id);
        let Some(last) = find(id) else { return };
        let first = back_to.map_or(last, |_| find(back_to).map_or(0, |kept| kept + 1));
        let undone = self.commits.get(first..=last).unwrap_or_default().to_vec();
        self.commits.retain(|commit| !undone.contains(commit));
    }

    /// Without what `asker` is not to be shown; none if that leaves only greetings.
    pub fn shown_to(mut self, asker: &Asker) -> Option<Self> {
        let (withheld, has_outcome) = (asker.store.withheld(), asker.choices.outcome);
        self.files
            .retain(|(path, by_shell)| (has_outcome || !by_shell) && !withheld.has_anywhere(path));
        if !has_outcome {
            (self.commits, self.more_commits, self.last_words) = (Vec::new(), 0, None);
            self.earlier_words.clear();
        }
        self.is_worth_telling().then_some(self)
    }

    pub fn is_worth_telling(&self) -> bool {
        self.has_changes() || self.prompts.iter().any(|text| filler::says_something(text))
    }

    /// Whether it was more than a side question.
    pub fn is_substantial(&self) -> bool {
        self.has_changes() || self.prompts.len() + self.more_prompts >= CONVERSATION_PROMPTS
    }

    fn has_changes(&self) -> bool {
        !self.files.is_empty() || !self.commits.is_empty()
    }

    /// With all of its text redacted, on one line and cut short, whatever wrote it.
    pub fn fit_to_show(mut self) -> Self {
        let each = |texts: Vec<&mut String>, fit: fn(&str) -> Redacted<'static>| {
            texts.into_iter().for_each(|text| *text = fit(text).into());
        };
        let names = [&mut self.agent, &mut self.branch, &mut self.worktree];
        let (ids, subjects): (Vec<_>, _) = self.commits.iter_mut().map(|(a, b)| (a, b)).unzip();
        each(names.into_iter().flatten().chain(ids).collect(), condense::name);
        each(subjects, condense::subject);
        each(self.prompts.iter_mut().collect(), condense::prompt);
        each(self.files.iter_mut().map(|(path, _)| path).collect(), condense::path);
        each(self.last_words.iter_mut().collect(), condense::last_words);
        self.id = one_line(&self.id);
        self
    }

    /// With only its first prompt, and its latest prompts, files and commits.
    pub fn shortened(mut self, latest_prompts: usize) -> Self {
        let dropped = self.prompts.len().saturating_sub(1 + latest_prompts);
        if dropped > 0 {
            self.more_prompts += self.prompts.drain(1..=dropped).len();
        }
        self.more_files += self.files.drain(self.files.len().min(SHOWN_FILES)..).len();
        let dropped = self.commits.len().saturating_sub(SHOWN_COMMITS);
        self.more_commits += self.commits.drain(..dropped).len();
        self
    }
}

/// A record's lines in order of time, each with its sender.
pub fn in_order(record: &Record, asker: &Asker) -> Result<Vec<Line>> {
    let mut lines = record.lines(asker.store)?;
    lines.retain(|line| {
        matches!(line.kind.as_str(), "prompt" | "edit" | "commit" | "undo" | "reply")
    });
    let (mut time, mut speaker) = (None, None);
    for line in &mut lines {
        time = line.ts.and_then(|ts| plausible(ts, asker.request.now)).or(time);
        line.ts = time;
        // A tool's event may not say whose turn it was.
        if line.kind == "prompt" {
            speaker.clone_from(&line.sender);
        } else if line.sender.is_none() {
            line.sender.clone_from(&speaker);
        }
    }
    // Hooks run side by side, and a record that was saved from pruning has its old lines last.
    lines.sort_by(|a, b| a.ts.unwrap_or(0.0).total_cmp(&b.ts.unwrap_or(0.0)));
    Ok(lines)
}
