//! What turns were given and how well that did, as plain data for commands and pages.
//!
//! `wit/log.wit` says what each field means.

use std::ops::AddAssign;

use anyhow::Result;
use neuralmind_runtime::wit::log as wit;
use neuralmind_runtime::wit::types::Request;
use neuralmind_runtime::{Limits, Project, clock};
use serde::{Serialize, Serializer};

use crate::sessions;

/// The latest `limit` turns that `request` may see, and the figures of all of them. A `session`, by
/// its id or the start of that, narrows both; the log has no session if there is no such one.
pub fn read(
    project: &Project,
    request: &Request,
    session: Option<&str>,
    limit: u32,
) -> Result<Log> {
    let report = project.turn(request, Limits::COMMAND)?.log(session, limit)?;
    let mut days: Vec<Day> = Vec::new();
    for (start, figures) in report.periods {
        let (date, figures) = (sessions::in_local_zone(start, "%Y-%m-%d"), figures.into());
        match days.last_mut() {
            Some(day) if day.date == date => day.figures += figures,
            _ => days.push(Day { date, figures }),
        }
    }
    Ok(Log {
        sessions: report.sessions.into_iter().map(Session::from).collect(),
        more_turns: report.more_turns,
        withheld_files: report.withheld_files,
        figures: report.figures.into(),
        days,
    })
}

#[derive(Debug, Serialize)]
pub struct Log {
    /// Most recent first.
    pub sessions: Vec<Session>,
    /// How many more a higher limit would list.
    pub more_turns: u32,
    /// How many of the listed turns' files are left out.
    pub withheld_files: u32,
    pub figures: Figures,
    /// Oldest first, and only those with a turn.
    pub days: Vec<Day>,
}

#[derive(Debug, Serialize)]
pub struct Day {
    /// In the user's time zone.
    pub date: String,
    pub figures: Figures,
}

#[derive(Debug, Serialize)]
pub struct Session {
    pub id: String,
    pub agent: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<String>,
    pub started: Time,
    pub last_active: Time,
    pub figures: Figures,
    /// Oldest first.
    pub turns: Vec<Turn>,
}

/// Its size, decisions and lessons are those of all its blocks together.
#[derive(Debug, Serialize)]
pub struct Turn {
    pub time: Time,
    pub typed: bool,
    pub prompt: Option<String>,
    pub chars: u64,
    pub tokens: u64,
    pub silence: Option<String>,
    pub reason: Option<String>,
    pub files: Vec<NamedFile>,
    pub decisions: Vec<String>,
    pub lessons: Vec<String>,
    pub missed: Vec<MissedFile>,
    pub blocks: Vec<Block>,
}

#[derive(Debug, Serialize)]
pub struct NamedFile {
    pub path: String,
    pub rank: u32,
    pub kind: String,
    pub was_open: bool,
    pub opened: bool,
    pub edited: bool,
}

#[derive(Debug, Serialize)]
pub struct MissedFile {
    pub path: String,
    pub was_open: bool,
    /// Always true, so that both kinds of file can be read alike.
    pub opened: bool,
    pub edited: bool,
    pub created: bool,
}

#[derive(Debug, Serialize)]
pub struct Block {
    pub time: Time,
    pub occasion: String,
    pub path: Option<String>,
    pub chars: u32,
    pub tokens: u32,
    pub files: Vec<String>,
    pub decisions: Vec<String>,
    pub lessons: Vec<String>,
}

/// Seconds since the Unix epoch, which are serialised as ISO 8601.
#[derive(Clone, Copy, Debug)]
pub struct Time(pub f64);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&clock::iso(self.0))
    }
}

macro_rules! figures {
    ($($field:ident),*) => {
        #[derive(Clone, Copy, Debug, Default, Serialize)]
        pub struct Figures { $(pub $field: u64),* }

        impl From<wit::Figures> for Figures {
            fn from(figures: wit::Figures) -> Self {
                Self { $($field: figures.$field.into()),* }
            }
        }

        impl AddAssign for Figures {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)*
            }
        }
    };
}

figures! {
    turns, blocks, useful_blocks, turns_needing_file, turns_named_needed, idle_turns, quiet_turns, tokens
}

impl From<wit::LoggedSession> for Session {
    fn from(session: wit::LoggedSession) -> Self {
        Self {
            id: session.id,
            agent: session.agent,
            branch: session.branch,
            worktree: session.worktree,
            started: Time(session.started),
            last_active: Time(session.last_active),
            figures: session.figures.into(),
            turns: session.turns.into_iter().map(Turn::from).collect(),
        }
    }
}

impl From<wit::LoggedTurn> for Turn {
    fn from(turn: wit::LoggedTurn) -> Self {
        let named = |wit::NamedFile { path, rank, kind, was_open, opened, edited }| NamedFile {
            path,
            rank,
            kind,
            was_open,
            opened,
            edited,
        };
        let missed = |wit::MissedFile { path, was_open, edited, created }| MissedFile {
            path,
            was_open,
            opened: true,
            edited,
            created,
        };
        let (silence, reason) = turn.silence.map(|it| (it.code, it.reason)).unzip();
        let blocks: Vec<_> = turn.blocks.into_iter().map(Block::from).collect();
        Self {
            time: Time(turn.time),
            typed: turn.is_typed,
            prompt: turn.prompt,
            chars: blocks.iter().map(|block| u64::from(block.chars)).sum(),
            tokens: blocks.iter().map(|block| u64::from(block.tokens)).sum(),
            silence,
            reason,
            files: turn.files.into_iter().map(named).collect(),
            decisions: blocks.iter().flat_map(|block| block.decisions.clone()).collect(),
            lessons: blocks.iter().flat_map(|block| block.lessons.clone()).collect(),
            missed: turn.missed.into_iter().map(missed).collect(),
            blocks,
        }
    }
}

impl From<wit::Block> for Block {
    fn from(block: wit::Block) -> Self {
        let wit::Block { time, occasion, path, chars, tokens, files, decisions, lessons } = block;
        Self { time: Time(time), occasion, path, chars, tokens, files, decisions, lessons }
    }
}
