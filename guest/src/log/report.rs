//! Answers those who ask for the log: commands and tools. It changes nothing.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::entry::{self, Before, EXTENSION, Named};
use super::figures::Periods;
use super::tallies::{self, Tally};
use super::titles::Titles;
use super::turns::{self, Turn};
use crate::error::Result;
use crate::path;
use crate::recall::Silence;
use crate::recap::{self, Asker, Prompts, Viewer};
use crate::redact::{line, redact};
use crate::store::Store;
use crate::text::one_line;
use crate::wit::log::{self as wit, LoggedSession, LoggedTurn, MissedFile, NamedFile, Report};
use crate::wit::types::Timestamp;

const MAX_CODE_CHARS: usize = 40;
const UNKNOWN_REASON: &str = "this release does not know the reason";

/// All that is logged of one session.
#[derive(Default)]
struct Stored {
    turns: Vec<Turn>,
    tallies: Vec<Tally>,
}

/// The latest `limit` turns and the figures: of every session, or of the one whose id is or starts
/// with `session`.
pub fn report(asker: &Asker, session: Option<&str>, limit: usize) -> Result<Report> {
    let mut stored = if asker.is_on() { gather(asker, session)? } else { BTreeMap::new() };
    let mut periods = Periods::default();
    stored.values().flat_map(|it| &it.tallies).for_each(|tally| periods.extend(&tally.periods));
    let more_turns = keep_latest(&mut stored, limit, asker.request.now);

    let titles = Titles::new(asker.store);
    let presenter = Presenter { store: asker.store, titles, withheld: RefCell::default() };
    let mut sessions = Vec::new();
    for (id, stored) in stored.iter().filter(|(_, it)| session.is_some() || !it.turns.is_empty()) {
        sessions.push(presenter.session(id, stored, asker.prompts(id)?));
    }
    let recency = |it: &LoggedSession| recency(it.last_active, asker.request.now);
    sessions.sort_by(|a, b| recency(b).total_cmp(&recency(a)));
    let (figures, periods) = (periods.total(), periods.list());
    let withheld_files = presenter.withheld.borrow().len() as u32;
    Ok(Report { sessions, more_turns, withheld_files, figures, periods })
}

/// What `asker` may see, by session.
fn gather(asker: &Asker, session: Option<&str>) -> Result<BTreeMap<String, Stored>> {
    let start = session.map(|id| recap::record_id(id.trim()));
    let is_wanted = |id: &str| match &start {
        Some(start) => start.as_ref().is_some_and(|start| id.starts_with(start)),
        None => true,
    };
    let (viewer, recorded) = (Viewer::of(asker.request), asker.recorded_ids()?);
    let (mut stored, mut tallies) = (BTreeMap::<String, Stored>::new(), tallies::read(asker)?);
    for file in asker.store.list(entry::FOLDER)? {
        let Some(id) = file.name.strip_suffix(EXTENSION).filter(|id| is_wanted(id)) else {
            continue;
        };
        let mut turns = turns::read(asker.store, id)?;
        turns.retain(|turn| viewer.may_see(turn.sender.as_ref()));
        tallies.extend(Tally::of(id, &turns));
        // Its turns go with its record, though its log waits for the next refresh.
        let is_over = !recorded.contains(id) && turns.iter().any(Turn::is_typed);
        if !turns.is_empty() && !is_over {
            stored.entry(id.to_owned()).or_default().turns = turns;
        }
    }
    // Two processes may have tallied one log, or one did and was killed before it deleted it.
    let mut seen = FxHashSet::default();
    for tally in tallies.into_iter().rev() {
        if is_wanted(&tally.id)
            && viewer.may_see(tally.sender.as_ref())
            && seen.insert((tally.id.clone(), tally.sender.clone(), tally.started.to_bits()))
        {
            stored.entry(tally.id.clone()).or_default().tallies.push(tally);
        }
    }
    match (session, start.flatten()) {
        (_, Some(exact)) if stored.contains_key(&exact) => stored.retain(|id, _| *id == exact),
        (Some(start), _) if stored.len() > 1 => return Err(recap::ambiguous(start, stored.len())),
        _ => {}
    }
    Ok(stored)
}

/// Drops all but the latest `limit` turns, and counts those that it dropped.
fn keep_latest(stored: &mut BTreeMap<String, Stored>, limit: usize, now: Timestamp) -> u32 {
    let mut turns = Vec::new();
    for (nth, session) in stored.values().enumerate() {
        turns.extend(session.turns.iter().map(|turn| (recency(turn.time, now), nth)));
    }
    turns.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut dropped = vec![0; stored.len()];
    turns.iter().skip(limit).for_each(|(_, nth)| dropped[*nth] += 1);
    stored
        .values_mut()
        .zip(dropped)
        .for_each(|(session, count)| drop(session.turns.drain(..count)));
    turns.len().saturating_sub(limit) as u32
}

fn recency(time: Timestamp, now: Timestamp) -> Timestamp {
    recap::plausible(time, now).unwrap_or(0.0)
}

/// Makes what anything may have written fit to show.
struct Presenter<'a> {
    store: &'a dyn Store,
    titles: Titles<'a>,
    /// The paths that it has left out.
    withheld: RefCell<FxHashSet<String>>,
}

impl Presenter<'_> {
    fn session(&self, id: &str, stored: &Stored, mut prompts: Prompts) -> LoggedSession {
        let mut periods = Periods::default();
        stored.tallies.iter().for_each(|tally| periods.extend(&tally.periods));
        // From the end, since the earlier turns may have been dropped, and prompts can share a time.
        let turn = |turn: &Turn| {
            self.turn(turn, turn.is_typed().then(|| prompts.take_last_at(turn.time)).flatten())
        };
        let mut turns: Vec<_> = stored.turns.iter().rev().map(turn).collect();
        turns.reverse();
        LoggedSession {
            id: one_line(id),
            agent: prompts.agent,
            branch: prompts.branch,
            worktree: prompts.worktree,
            started: stored.tallies.iter().map(|it| it.started).fold(f64::MAX, f64::min),
            last_active: stored.tallies.iter().map(|it| it.last_active).fold(0.0, f64::max),
            figures: periods.total(),
            turns,
        }
    }

    fn turn(&self, turn: &Turn, prompt: Option<String>) -> LoggedTurn {
        let named = |(file, rank): (&Named, u32)| {
            let touch = turn.touch_of(&file.path);
            Some(NamedFile {
                path: self.path(&file.path)?,
                rank,
                kind: line(&file.kind, MAX_CODE_CHARS).into(),
                was_open: file.was_open,
                opened: touch.is_some(),
                edited: touch.is_some_and(|it| it.is_edit),
            })
        };
        let is_named: FxHashSet<_> = turn.named().iter().map(|file| &file.path).collect();
        let missed =
            turn.touches.iter().filter(|it| !is_named.contains(&it.path)).filter_map(|it| {
                Some(MissedFile {
                    path: self.path(&it.path)?,
                    was_open: it.before == Before::Open,
                    edited: it.is_edit,
                    created: it.before == Before::Missing,
                })
            });
        let silence = turn.silence().map(|code| wit::Silence {
            code: line(code, MAX_CODE_CHARS).into(),
            reason: Silence::from_code(code).map_or(UNKNOWN_REASON, Silence::words).into(),
        });
        let blocks = turn.blocks.iter().filter(|block| block.given.chars > 0);
        LoggedTurn {
            time: turn.time,
            is_typed: turn.is_typed(),
            prompt,
            silence,
            files: turn.named().iter().zip(1..).filter_map(named).collect(),
            missed: missed.collect(),
            blocks: blocks.map(|block| self.block(block)).collect(),
        }
    }

    fn block(&self, block: &turns::Block) -> wit::Block {
        let given = &block.given;
        wit::Block {
            time: block.time,
            occasion: block.occasion.name().into(),
            path: given.path.as_deref().and_then(|path| self.path(path)),
            chars: given.chars,
            tokens: block.tokens(),
            files: given.files.iter().filter_map(|file| self.path(&file.path)).collect(),
            decisions: given.decisions.iter().map(|id| self.titles.of_decision(id)).collect(),
            lessons: given.lessons.iter().map(|key| self.titles.of_lesson(key)).collect(),
        }
    }

    fn path(&self, path: &str) -> Option<String> {
        let path = path::check(path).ok()?;
        if self.store.withheld().has(path) {
            self.withheld.borrow_mut().insert(path.to_owned());
            return None;
        }
        Some(redact(path).into())
    }
}
