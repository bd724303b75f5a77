//! What a shell command did to the project: the commits that it made, and the files that it changed.
//!
//! Nobody reports those, so they are told by time. Files that the command names are looked at when
//! it ends. The others are found by the next refresh, and matched with the times at which commands ran.

use super::record::{Event, Origin, Record};
use super::{Asker, condense};
use crate::error::Result;
use crate::index::Index;
use crate::store::Store;
use crate::wit::recap::ShellRun;
use crate::wit::sessions::{ChangedFile, ShellEffects};
use crate::wit::types::Timestamp;
use crate::{journal, path};

/// When this checkout's latest commands ran, and for which sessions.
const RUNS: &str = "shell-runs";
/// From a command's end to its hook, on a busy machine.
const LAG_SECONDS: f64 = 1.5;
/// For a command whose length is not known.
const MAX_GUESSED_SECONDS: f64 = 600.0;
/// Bounds what one refresh adds to the records.
const MAX_FILES: usize = 200;

pub fn record(asker: &Asker, run: &ShellRun, effects: &ShellEffects) -> Result<()> {
    let Some(record) = Record::of(&asker.request.session.id) else { return Ok(()) };
    let (store, origin) = (asker.store, Origin::of(asker));
    let end = origin.ts;
    let start = match effects.seconds {
        Some(seconds) => end - seconds - LAG_SECONDS,
        None => (record.last_time(store, end)?.unwrap_or(0.0)).max(end - MAX_GUESSED_SECONDS),
    };
    let moves: Vec<_> = (effects.reflog.lines().filter_map(Move::parse))
        .filter(|it| it.time >= start.floor())
        .collect();
    for event in history(run, &moves) {
        record.add(store, &origin, event)?;
    }
    let note = |end: Timestamp, id: &str| {
        let fields = [&start.to_string(), &end.to_string(), id, &origin.to_json()];
        journal::add_recent(store, RUNS, &fields)
    };
    note(end, record.id())?;
    // What a checkout, a pull or a rebase has written is no session's work.
    let rewritten =
        moves.iter().rfind(|it| it.rewrites_files(run)).map(|it| end.min(it.time + 1.0));
    rewritten.map_or(Ok(()), |until| note(until, ""))?;

    let since = rewritten.unwrap_or(start).max(start);
    let mut named = effects.named_files.iter().filter(|file| file.modified >= since).peekable();
    let Some(Ok(index)) = named.peek().map(|_| Index::open(store)) else { return Ok(()) };
    for file in named {
        let indexed = index.id_of(&file.path)?.map(|id| index.record(id)).transpose()?.flatten();
        if indexed.is_some_and(|it| it.decode().is_ok_and(|it| it.digest != file.digest)) {
            record.add(store, &origin, Event::shell_edit(&file.path))?;
        }
    }
    Ok(())
}

/// Records each of the `changed` files for the session whose command was running when it was written.
pub fn attribute(store: &dyn Store, changed: &[ChangedFile]) -> Result<()> {
    let text = journal::recent(store, RUNS)?;
    let runs: Vec<_> = journal::records(&text).filter_map(|fields| Run::parse(&fields)).collect();
    let with_run = changed.iter().filter(|file| path::is_valid(&file.path)).filter_map(|file| {
        let during = runs.iter().filter(|run| (run.start..=run.end).contains(&file.modified));
        // Of commands that ran side by side, the short one is likelier than the test suite.
        let run = during
            .min_by_key(|run| (run.record.is_some(), ((run.end - run.start) * 1e3) as u64))?;
        Some((file, run.record.as_ref()?, &run.origin))
    });
    (with_run.take(MAX_FILES))
        .try_for_each(|(file, record, at)| record.add(store, at, Event::shell_edit(&file.path)))
}

/// The commits that `run` made or undid, in order. One that it gives no sign of is more likely the
/// user's own, made while tests ran.
fn history(run: &ShellRun, moves: &[Move]) -> Vec<Event> {
    let is_asked_for = has_word(run, &["commit", "cherry-pick", "revert"]);
    let mut announced: Vec<_> = run.stdout.lines().filter_map(announced_commit).collect();
    let commit = |id, text| Event::Commit { id: condense::name(id), text: condense::subject(text) };
    let mut events = Vec::new();
    for it in moves {
        let back_to = (it.action == "reset").then(|| condense::name(it.id));
        if it.action == "commit (amend)" || back_to.is_some() && it.id != it.old {
            events.push(Event::Undo { id: condense::name(it.old), back_to });
        }
        let mut is_announced = || announced.extract_if(.., |(id, _)| *id == it.id).count() > 0;
        if it.is_commit() && (is_announced() || is_asked_for) {
            events.push(commit(it.id, it.subject));
        }
    }
    // The rest were made in a submodule or another worktree, or where git keeps no such log.
    let elsewhere = announced.into_iter().filter(|_| is_asked_for);
    events.extend(elsewhere.map(|(id, subject)| commit(id, subject)));
    events
}

fn has_word(run: &ShellRun, any_of: &[&str]) -> bool {
    let mut words = run.command.split(|c: char| !c.is_alphanumeric() && c != '-');
    words.any(|word| any_of.contains(&word))
}

/// A time in which files were written: by a session's command or, without a record, by git.
struct Run {
    start: Timestamp,
    end: Timestamp,
    record: Option<Record>,
    origin: Origin,
}

impl Run {
    fn parse(fields: &[&str]) -> Option<Self> {
        let [start, end, id, origin] = fields else { return None };
        let (start, end) = (start.parse().ok()?, end.parse().ok()?);
        Some(Self {
            start,
            end,
            record: Record::of(id),
            origin: serde_json::from_str(origin).ok()?,
        })
    }
}

/// A line of git's log of `HEAD`.
struct Move<'a> {
    old: &'a str,
    id: &'a str,
    time: Timestamp,
    action: &'a str,
    subject: &'a str,
}

impl<'a> Move<'a> {
    /// `OLD NEW Name <address> SECONDS ZONE`, a tab, and `ACTION: SUBJECT`.
    fn parse(line: &'a str) -> Option<Self> {
        let (head, message) = line.split_once('\t')?;
        let (action, subject) = message.split_once(": ").unwrap_or((message, ""));
        let (id, time) =
            (head.split(' ').nth(1)?.get(..7)?, head.rsplit(' ').nth(1)?.parse().ok()?);
        Some(Self { old: head.get(..7)?, id, time, action, subject })
    }

    fn rewrites_files(&self, run: &ShellRun) -> bool {
        match self.action {
            // Making a branch is logged so too.
            "checkout" => self.old != self.id,
            // So is a stash, and the log does not say whether a reset was hard.
            "reset" => !has_word(run, &["reset"]) || has_word(run, &["--hard", "stash"]),
            action => !action.starts_with("commit"),
        }
    }

    fn is_commit(&self) -> bool {
        self.action.starts_with("commit") || matches!(self.action, "cherry-pick" | "revert")
    }
}

/// `[main 1a2b3c4] Subject`, as git prints it.
fn announced_commit(line: &str) -> Option<(&str, &str)> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, id) = place.rsplit_once(' ')?;
    (id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| (&id[..7], subject))
}
