//! What a shell command did to the project: the commits that it made, and the files that it changed.
//!
//! Nobody reports those, so they are told by time. Files that the command names are looked at when
//! it ends. The others are found by the next refresh, and matched with the times at which commands ran.

use super::record::{Event, Origin, Record};
use super::{Asker, condense};
use crate::error::Result;
use crate::index::Index;
use crate::store::Store;
use crate::text::words;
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
/// Words of the git commands that commit.
const COMMITTING: [&str; 3] = ["commit", "cherry", "revert"];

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
    for (id, subject) in commits(run, &moves, !effects.reflog.is_empty()) {
        let (id, text) = (condense::name(id), condense::subject(subject));
        record.add(store, &origin, Event::Commit { id, text })?;
    }
    let note = |end: Timestamp, id: &str| {
        let fields = [&start.to_string(), &end.to_string(), id, &origin.to_json()];
        journal::add_recent(store, RUNS, &fields)
    };
    note(end, record.id())?;
    // What a checkout, a pull or a rebase has written is no session's work.
    if let Some(last) = moves.iter().rfind(|it| it.rewrites_files()) {
        note(end.min(last.time + 1.0), "")?;
    }

    let mut named = effects.named_files.iter().filter(|file| file.modified >= start).peekable();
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

/// The ids and subjects of the commits that `run` made. One that it gives no sign of is more likely
/// the user's own, made while tests ran.
fn commits<'a>(run: &'a ShellRun, moves: &[Move<'a>], has_log: bool) -> Vec<(&'a str, &'a str)> {
    let is_asked_for = words(&run.command).any(|word| COMMITTING.contains(&word));
    let announced: Vec<_> = run.stdout.lines().filter_map(announced_commit).collect();
    if !has_log {
        return if is_asked_for { announced } else { Vec::new() };
    }
    let made = moves.iter().filter(|it| it.is_commit()).map(|it| (it.id, it.subject));
    made.filter(|(id, _)| is_asked_for || announced.iter().any(|it| it.0 == *id)).collect()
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
    id: &'a str,
    has_moved: bool,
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
        Some(Self { id, has_moved: !head.starts_with(id), time, action, subject })
    }

    /// Making a branch is logged as a checkout too.
    fn rewrites_files(&self) -> bool {
        !self.action.starts_with("commit") && (self.has_moved || self.action != "checkout")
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
