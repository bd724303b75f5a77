//! What a shell command did to the project: the commits that it made, and the files that it changed.
//!
//! Nobody reports those, so they are told by time. Files that the command names are looked at when
//! it ends. The others are found by a refresh, and matched with the times at which commands ran.

use super::record::{Event, Origin, Record};
use super::runs::{self, Runs};
use super::{Asker, condense};
use crate::error::Result;
use crate::index::Index;
use crate::wit::recap::ShellRun;
use crate::wit::sessions::ShellEffects;
use crate::wit::types::Timestamp;

/// From a command's end to its hook, on a busy machine.
const LAG_SECONDS: f64 = 1.5;
/// For a command whose length is not known.
const MAX_GUESSED_SECONDS: f64 = 600.0;
/// What a command says when it has git write files.
const REWRITING: &[&str] = &[
    "am",
    "checkout",
    "cherry-pick",
    "merge",
    "pull",
    "rebase",
    "reset",
    "revert",
    "stash",
    "switch",
];

pub fn record(asker: &Asker, run: &ShellRun, effects: &ShellEffects) -> Result<()> {
    let Some(record) = Record::of(&asker.request.session.id) else { return Ok(()) };
    let (store, origin) = (asker.store, Origin::of(asker));
    let end = origin.ts;
    let last_event = || record.last_time(store, end).map(|time| time.unwrap_or(0.0));
    let start = match effects.seconds {
        Some(seconds) => end - seconds - LAG_SECONDS,
        None => last_event()?.max(end - MAX_GUESSED_SECONDS),
    };
    let moves: Vec<_> = (effects.reflog.lines().filter_map(Move::parse))
        .filter(|it| it.time >= start.floor())
        .collect();
    // What a checkout, a pull or a rebase has written is no session's work.
    if let Some(rewrite) = moves.iter().rfind(|it| it.rewrites_files(run)) {
        // Git logs whole seconds. If the session was heard from in that one, and this command
        // asks for no such thing, git had finished by then: it made this worktree, say.
        let (mut until, heard) = (end.min(rewrite.time + 1.0), last_event()?);
        if (rewrite.time..until).contains(&heard) && !has_word(run, REWRITING) {
            until = heard;
        }
        runs::note(store, start..=until, None, &origin)?;
    }
    for event in history(run, &moves) {
        record.add(store, &origin, event)?;
    }
    runs::note(store, start..=end, Some(&record), &origin)?;
    runs::claim_found_meanwhile(store, start)?;

    let mut named = effects.named_files.iter().filter(|file| file.modified >= start).peekable();
    let Some(Ok(index)) = named.peek().map(|_| Index::open(store)) else { return Ok(()) };
    let runs = Runs::read(store)?;
    for file in named.filter(|file| !runs.is_gits(file.modified)) {
        let indexed = index.id_of(&file.path)?.map(|id| index.record(id)).transpose()?.flatten();
        if indexed.is_some_and(|it| it.decode().is_ok_and(|it| it.digest != file.digest)) {
            record.add(store, &origin, Event::shell_edit(&file.path))?;
        }
    }
    Ok(())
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
