//! `neuralmind log`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use neuralmind_common::figures::count;
use neuralmind_memory::sessions::in_local_zone;
use neuralmind_memory::turn_log::{self, Block, Figures, MissedFile, NamedFile, Session, Turn};
use neuralmind_runtime::settings;

use super::output::{self, GOOD, STRONG, WARNING};
use super::reading;

/// How many of a turn's missed files are listed, and how much of its prompt.
const MISSED_FILES: usize = 5;
const PROMPT_CHARS: usize = 100;

/// Show what recent turns were given, and which of the files the agent then used
///
/// Each turn has its prompt, its files, decisions and lessons, and their size; or the reason why it
/// got no file. The latest comes last. Tokens are an estimate: characters divided by four.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  neuralmind log
  neuralmind log --session 3f9c2ab1 --n 100
  neuralmind log --json")]
pub struct Args {
    /// A folder in the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Only this session; the start of its id will do
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The most turns to show
    #[arg(short, long, default_value = "10")]
    n: NonZeroU32,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let project = reading::restricted(&reading::open(&args.path)?);
    let request = project.request("", None);
    let log = turn_log::read(&project, &request, args.session.as_deref(), args.n.get())?;
    if let Some(id) = args.session.filter(|_| log.sessions.is_empty()) {
        ensure!(settings::get(settings::SESSION_RECAP), why_none());
        bail!("no session with the id `{id}` is in the log; `neuralmind log` has the latest");
    }
    if log.withheld_files > 0 {
        let files = count(log.withheld_files as usize, "file");
        output::note(format!("the turns leave out {files} that the agent may not read"));
    }
    if args.json {
        return output::json(&log);
    }
    if log.sessions.is_empty() {
        return output::line(match log.days.is_empty() {
            true => format!("Turns: {}.", why_none()),
            false => "No recent turn is logged; `neuralmind stats` counts the earlier ones.".into(),
        });
    }
    let earlier = count(log.more_turns as usize, "earlier turn");
    let earlier = (log.more_turns > 0).then(|| format!("{earlier}; `--n` shows more."));
    let parts = earlier.into_iter().chain(log.sessions.iter().rev().map(session));
    output::line(parts.collect::<Vec<_>>().join("\n\n"))
}

/// Why the log is empty.
pub fn why_none() -> &'static str {
    match (settings::get(settings::SESSION_RECAP), settings::get(settings::NO_LEARN)) {
        (false, _) => "none is shown, as NEURALMIND_SESSION_RECAP turns the log off",
        (_, true) => "none is logged, as NEURALMIND_NO_LEARN is set",
        _ => "none is logged in this project yet",
    }
}

/// Each measure's label and its line, for `stats`.
pub fn measures(it: &Figures) -> [(&'static str, String); 4] {
    let measure = |part: u64, whole: u64, noun: &str, what: &str| {
        let percent = (whole > 0).then(|| format!(" ({:.0}%)", 100.0 * part as f64 / whole as f64));
        format!("{part} of {}{} {what}", count(whole as usize, noun), percent.unwrap_or_default())
    };
    let useful = "named an unopened file that the agent then opened";
    let named = "that edited an unopened file had one among the first five named";
    let each = it.tokens.checked_div(it.turns).map(|each| format!(", or {each} a turn"));
    [
        ("Useful", measure(it.useful_blocks, it.blocks, "block", useful)),
        ("Named", measure(it.turns_named_needed, it.turns_needing_file, "turn", named)),
        ("Quiet", measure(it.quiet_turns, it.idle_turns, "turn", "that touched no file got none")),
        ("Tokens", format!("about {} added{} (an estimate)", it.tokens, each.unwrap_or_default())),
    ]
}

fn session(session: &Session) -> String {
    let Session { id, figures, .. } = session;
    let worktree = session.worktree.as_ref().map(|name| format!("worktree {name}"));
    let blocks = count(figures.blocks as usize, "block");
    let facts = [session.agent.clone(), session.branch.clone(), worktree].into_iter().flatten();
    let facts = facts.chain([
        count(figures.turns as usize, "turn"),
        format!("{} of {blocks} useful", figures.useful_blocks),
        size(figures.tokens),
    ]);
    let mut text =
        format!("{STRONG}Session {id}{STRONG:#}  {}", facts.collect::<Vec<_>>().join(", "));
    if session.turns.is_empty() {
        text += "\n\nIts turns are no longer kept.";
    }
    session.turns.iter().fold(text, |text, it| format!("{text}\n\n{}", turn(it)))
}

fn turn(turn: &Turn) -> String {
    let stand_in = if turn.typed { "(its prompt is no longer kept)" } else { "(not your prompt)" };
    let time = in_local_zone(turn.time.0, "%m-%d %H:%M");
    let prompt = output::shortened(turn.prompt.as_deref().unwrap_or(stand_in), PROMPT_CHARS);
    let mut text = format!("{time}  {STRONG}{prompt}{STRONG:#}");
    let mut rows = |label: &str, values: Vec<String>| {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        text.extend(labels.zip(values).map(|(label, value)| format!("\n  {label:11}{value}")));
    };
    rows("No file", turn.reason.iter().cloned().collect());
    rows("Named", turn.files.iter().map(named).collect());
    rows("Missed", missed(&turn.missed));
    rows("Decisions", turn.decisions.clone());
    rows("Lessons", turn.lessons.clone());
    rows("Added", (turn.tokens > 0).then(|| added(turn)).into_iter().collect());
    text
}

fn named(file: &NamedFile) -> String {
    let remarks =
        [(file.kind != "match").then_some(&*file.kind), file.was_open.then_some("was open")];
    let remarks: Vec<_> = remarks.into_iter().flatten().collect();
    let remarks =
        if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
    match file.opened {
        true => format!("{GOOD}{:8}{GOOD:#}{}{remarks}", verb(file.edited), file.path),
        false => format!("{:8}{}{remarks}", "unused", file.path),
    }
}

/// Those that were neither open nor new, the edited ones first.
fn missed(files: &[MissedFile]) -> Vec<String> {
    let mut files: Vec<_> = files.iter().filter(|file| !file.was_open && !file.created).collect();
    files.sort_by_key(|file| !file.edited);
    let row =
        |file: &&MissedFile| format!("{WARNING}{:8}{WARNING:#}{}", verb(file.edited), file.path);
    let more = files.len().checked_sub(MISSED_FILES).filter(|more| *more > 0);
    files
        .iter()
        .take(MISSED_FILES)
        .map(row)
        .chain(more.map(|more| format!("+{more} more")))
        .collect()
}

fn verb(is_edit: bool) -> &'static str {
    if is_edit { "edited" } else { "opened" }
}

/// The turn's size, and its parts unless it is all the prompt's.
fn added(turn: &Turn) -> String {
    let part = |block: &Block| {
        let occasion = match (block.occasion.as_str(), &block.path) {
            (_, Some(path)) => format!("for {path}"),
            ("recap", _) => "for the recap".into(),
            ("prompt", _) => "for the prompt".into(),
            ("task", _) => "for a subagent's task".into(),
            (other, _) => format!("for a {other}"),
        };
        format!("{} {occasion}", block.tokens)
    };
    match turn.blocks.iter().all(|block| block.occasion == "prompt") {
        true => size(turn.tokens),
        false => {
            let parts: Vec<_> = turn.blocks.iter().map(part).collect();
            format!("{}: {}", size(turn.tokens), parts.join(", "))
        }
    }
}

fn size(tokens: u64) -> String {
    format!("about {}", count(tokens as usize, "token"))
}
