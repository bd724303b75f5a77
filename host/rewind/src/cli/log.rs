//! `log`: lists versions with their origins, losses and matches.

use std::io::{self, Write};
use std::num::NonZero;

use anyhow::Result;
use jiff::tz::TimeZone;
use neuralmind_common::figures::count;
use serde_json::{Value, json};

use super::{Profile, not_blank};
use crate::entries;
use crate::history::{History, Version};
use crate::text::one_line;
use crate::tracked::{Target, is_memory_file};
use crate::tree::{Change, Contents};

/// A first version holds every bundled skill; listing them all would bury the rest.
pub const MAX_FILES_LISTED: usize = 10;
/// A search holds the files of this many versions in memory at once.
const VERSIONS_PER_BATCH: usize = 100;
const MAX_EXCERPT_CHARACTERS: usize = 160;

#[derive(Debug, clap::Args)]
pub struct LogArgs {
    /// Only versions that changed this: memory, user, soul or skills/<path>
    target: Option<String>,
    /// How many versions to list
    #[arg(short = 'n', long, default_value = "20")]
    limit: NonZero<usize>,
    /// Only versions in which this text appeared or vanished (literal, in any case)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = not_blank)]
    grep: Option<String>,
    /// Print a JSON array, with every changed file
    #[arg(short, long)]
    json: bool,
}

pub fn run(profile: &Profile, args: &LogArgs, out: &mut dyn Write) -> Result<()> {
    let target = profile.target(args.target.as_deref())?;
    let items = match &args.grep {
        Some(text) => search(&profile.history, &target, text, args.limit.get())?,
        None => newest(&profile.history, &target, args.limit.get())?,
    };
    if args.json {
        return Ok(writeln!(out, "{:#}", items.iter().map(LogItem::to_json).collect::<Value>())?);
    }
    if items.is_empty() {
        match &args.grep {
            Some(text) => writeln!(out, "{text:?} appeared or vanished in no version.")?,
            None => writeln!(out, "{}", nothing_recorded(&target))?,
        }
    }
    Ok(items.iter().try_for_each(|item| item.write(MAX_FILES_LISTED, out))?)
}

pub fn nothing_recorded(target: &Target) -> String {
    let of = target.path().map(|path| format!(" of {}", one_line(path))).unwrap_or_default();
    format!("No version{of} has been recorded yet.")
}

/// A version with what its files' contents say about it.
pub struct LogItem {
    version: Version,
    /// The memory files of which it lost most, each with how much.
    losses: Vec<(String, String)>,
    matches: Vec<GrepMatch>,
}

struct GrepMatch {
    path: String,
    appeared: bool,
    line: String,
}

pub fn newest(history: &History, target: &Target, limit: usize) -> Result<Vec<LogItem>> {
    let versions = history.versions(target, Some(limit))?;
    let changes = versions.iter().flat_map(|version| &version.changes);
    let contents = history
        .contents(changes.filter(|change| is_memory_file(&change.path)).flat_map(Change::ids))?;
    Ok(versions.into_iter().map(|version| LogItem::new(version, &contents)).collect())
}

fn search(history: &History, target: &Target, text: &str, limit: usize) -> Result<Vec<LogItem>> {
    let text = text.to_lowercase();
    let mut versions = history.versions(target, None)?.into_iter().peekable();
    let mut found = Vec::new();
    while found.len() < limit && versions.peek().is_some() {
        let batch: Vec<_> = versions.by_ref().take(VERSIONS_PER_BATCH).collect();
        let contents = history
            .contents(batch.iter().flat_map(|version| &version.changes).flat_map(Change::ids))?;
        for version in batch {
            let find = |change| GrepMatch::find(change, &contents, &text);
            let matches: Vec<_> = version.changes.iter().filter_map(find).collect();
            if !matches.is_empty() {
                found.push(LogItem { matches, ..LogItem::new(version, &contents) });
            }
        }
    }
    found.truncate(limit);
    Ok(found)
}

impl GrepMatch {
    /// A change matches when it alters how often the lowercase `text` occurs.
    fn find(change: &Change, contents: &Contents, text: &str) -> Option<Self> {
        let (old, new) = change.sides(contents);
        let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
        let [before, after] = [&old, &new].map(|side| side.to_lowercase().matches(text).count());
        let (more, fewer) = if after > before { (&new, &old) } else { (&old, &new) };
        (before != after).then(|| {
            let is_cause = |line: &&str| {
                line.to_lowercase().contains(text) && !fewer.lines().any(|other| other == *line)
            };
            let line = more.lines().find(is_cause).unwrap_or(text).trim();
            Self {
                path: change.path.clone(),
                appeared: after > before,
                line: line.chars().take(MAX_EXCERPT_CHARACTERS).collect(),
            }
        })
    }
}

impl LogItem {
    /// `contents` must hold both sides of the version's changes to memory files.
    pub fn new(version: Version, contents: &Contents) -> Self {
        let loss = |change: &Change| {
            let (old, new) = change.sides(contents);
            Some((change.path.clone(), entries::describe_loss(old, new)?))
        };
        let memories = version.changes.iter().filter(|change| is_memory_file(&change.path));
        let losses = memories.filter_map(loss).collect();
        Self { version, losses, matches: Vec::new() }
    }

    pub fn write(&self, max_files: usize, out: &mut dyn Write) -> io::Result<()> {
        let Version { id, time, origin, changes } = &self.version;
        let time = TimeZone::system().to_datetime(*time).strftime("%Y-%m-%d %H:%M").to_string();
        let files = count(changes.len(), "file");
        writeln!(out, "{}  {time}  {}  ({files})", id.short(), origin.subject)?;
        for call in &origin.calls {
            writeln!(out, "    via   {call}")?;
        }
        for session in &origin.sessions {
            let platform = session.platform.as_ref().map(|platform| format!("{platform}, "));
            writeln!(out, "    from  {}session {}", platform.unwrap_or_default(), session.id)?;
        }
        for change in changes.iter().take(max_files) {
            writeln!(out, "    {}  {}", change.status(), one_line(&change.path))?;
        }
        if changes.len() > max_files {
            writeln!(out, "    ... and {} more", changes.len() - max_files)?;
        }
        for (path, how_much) in &self.losses {
            writeln!(out, "    !  lost most of {path}: {how_much}")?;
        }
        for GrepMatch { path, appeared, line } in &self.matches {
            let event = if *appeared { "+  appeared in" } else { "-  vanished from" };
            writeln!(out, "    {event} {}: {}", one_line(path), one_line(line))?;
        }
        Ok(())
    }

    fn to_json(&self) -> Value {
        let Version { id, time, origin, changes } = &self.version;
        let file = |change: &Change| {
            let lost_most = self.losses.iter().any(|(path, _)| *path == change.path);
            json!({"path": change.path, "status": change.status(), "lost_most": lost_most})
        };
        let found = |found: &GrepMatch| json!({"path": found.path, "appeared": found.appeared, "line": found.line});
        json!({
            "id": id,
            "time": time.to_string(),
            "subject": origin.subject,
            "calls": origin.calls,
            "sessions": origin.sessions,
            "files": changes.iter().map(file).collect::<Value>(),
            "matches": self.matches.iter().map(found).collect::<Value>(),
        })
    }
}
