//! `neuralmind decisions`. Its flags, and the order of its arguments, are the Python NeuralMind's.

mod print;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{ValueEnum, value_parser};
use neuralmind_agents::{an_agent_runs_us, restrict};
use neuralmind_memory::decisions::{self, Draft};
use neuralmind_memory::reading::Reading;
use neuralmind_runtime::paths::existing_dir;
use neuralmind_runtime::wit::decisions::Details;
use neuralmind_runtime::{Project, settings};

use super::{output, reading};

/// Record why the code is as it is, and retire what no longer holds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind decisions record --title 'Retry in the uploader' \\
    --rationale 'The transport must be safe to call once' --files src/shop/uploader.py
  neuralmind decisions audit --stale
  neuralmind decisions invalidate 3f9c2ab1 --reason 'The queue retries now'")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Record(Record),
    Query(Query),
    Audit(Audit),
    Invalidate(Invalidate),
    Restore(Restore),
    Scan(Scan),
}

/// Record a decision, which prompts about it get from now on
#[derive(clap::Args)]
#[command(
    after_help = "A list takes every word up to the next flag, so put `--` before a PATH that follows one."
)]
struct Record {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// What was decided
    #[arg(long, allow_hyphen_values = true)]
    title: String,
    /// Why
    #[arg(long, allow_hyphen_values = true)]
    rationale: String,
    /// The files or folders that it is about
    #[arg(long, num_args = 0.., value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The commit at which it is made [default: HEAD]
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// What kind of decision it is
    #[arg(long = "type", value_name = "TYPE", default_value = "ARCHITECTURE")]
    kind: String,
    /// The alternatives that were turned down
    #[arg(long, num_args = 0.., value_name = "TEXT")]
    rejected: Vec<String>,
    /// What supports it
    #[arg(long, num_args = 0.., value_name = "TEXT")]
    evidence: Vec<String>,
    /// How sure you are, from 0 to 1
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    confidence: f64,
    /// More words to find it by
    #[arg(long, num_args = 0.., value_name = "TAG")]
    tags: Vec<String>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// Search the decisions
#[derive(clap::Args)]
struct Query {
    /// Words, a file or a symbol; any one word may match
    query: String,
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The most decisions to list
    #[arg(short = 'n', long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    limit: u32,
    /// Which decisions to search
    #[arg(long, value_enum, ignore_case = true, default_value_t = Wanted::Active)]
    status: Wanted,
    #[arg(long, hide = true, value_parser = ["keyword", "semantic", "hybrid"])]
    mode: Option<String>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Wanted {
    Active,
    Stale,
    Invalidated,
    All,
}

/// List every decision, with its id and status
#[derive(clap::Args)]
struct Audit {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Only those that are stale
    #[arg(long)]
    stale: bool,
    /// Only those whose commit the repository lacks; with --stale, both kinds
    #[arg(long)]
    orphaned: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t = Format::Md)]
    format: Format,
    /// The same as --format json
    #[arg(short, long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Md,
    Json,
}

/// Retire a decision, so that no prompt gets it
#[derive(clap::Args)]
struct Invalidate {
    /// Its id, or the start of it
    id: String,
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Why it no longer holds
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<String>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// Say that a stale or retired decision holds
#[derive(clap::Args)]
struct Restore {
    /// Its id, or the start of it
    id: String,
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The commit at which it holds [default: HEAD]
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// Mark as stale the decisions whose files the last commit changed
#[derive(clap::Args)]
struct Scan {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Go by all the commits after this one
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Print nothing unless a decision has become stale
    #[arg(short, long)]
    quiet: bool,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Record(args) => record(args),
        Command::Query(args) => query(args),
        Command::Audit(args) => audit(args),
        Command::Invalidate(Invalidate { id, path, reason, json }) => {
            let entry = decisions::invalidate(&open(&path)?, &id, &reason.unwrap_or_default())?;
            print::changed("Invalidated", &entry, json)
        }
        Command::Restore(Restore { id, path, commit, json }) => {
            let entry = decisions::restore(&open(&path)?, &id, commit.as_deref())?;
            print::changed("Restored", &entry, json)
        }
        Command::Scan(args) if args.quiet && !args.json => scan_for_git_hook(args),
        Command::Scan(Scan { path, since, json, .. }) => {
            let scan = decisions::scan(&open(&path)?, since.as_deref())?;
            if json { output::json(&scan) } else { print::scan(&scan) }
        }
    }
}

/// The Python NeuralMind's hooks also run where only it has built, and before they run `build`.
fn scan_for_git_hook(Scan { path, since, .. }: Scan) -> Result<()> {
    let folder = existing_dir(&path)?;
    let project = settings::get(settings::DECISION_SCAN).then(|| Project::locate(&folder, None));
    let Some(project) = project.flatten() else { return Ok(()) };
    let project = Reading::begin(restrict::for_command(&project))?.project;
    let scan = decisions::scan(&project, since.as_deref())?;
    if scan.stale.is_empty() { Ok(()) } else { print::scan(&scan) }
}

fn open(path: &Path) -> Result<Project> {
    let project = reading::with_history(path)?;
    decisions::faults(&project)?.iter().for_each(output::note);
    Ok(project)
}

fn record(args: Record) -> Result<()> {
    let Record { title, rationale, files, commit, confidence, rejected, evidence, tags, .. } = args;
    let project = open(&args.path)?;
    let details = Details { kind: args.kind.to_uppercase(), confidence, rejected, evidence, tags };
    let by_agent = an_agent_runs_us();
    let draft = Draft { title, rationale, files, commit, details, by_agent };
    let entry = decisions::record(&project, &args.path, draft)?;
    entry.notes.iter().for_each(output::note);
    print::changed("Recorded", &entry, args.json)
}

fn query(args: Query) -> Result<()> {
    ensure!(!args.query.trim().is_empty(), "the query is empty; name a file, a symbol or a topic");
    output::ignored(&[("--mode", args.mode.is_some_and(|mode| mode != "keyword"))]);
    let status = match args.status {
        Wanted::Active => Some("ACTIVE"),
        Wanted::Stale => Some("STALE"),
        Wanted::Invalidated => Some("INVALIDATED"),
        Wanted::All => None,
    };
    let matches = decisions::list(&open(&args.path)?, Some(&args.query))?;
    let (mut found, others): (Vec<_>, Vec<_>) =
        matches.into_iter().partition(|entry| status.is_none_or(|status| entry.status == status));
    found.truncate(args.limit as usize);
    if args.json {
        return output::json(&found);
    }
    if !others.is_empty() {
        output::note(format!("`--status all` also finds {} of another status", others.len()));
    }
    print::entries(&found, "No decision matches. `neuralmind why` also searches commit messages.")
}

fn audit(args: Audit) -> Result<()> {
    let project = open(&args.path)?;
    let mut entries = decisions::list(&project, None)?;
    let is_filtered = args.stale || args.orphaned;
    let orphans = args.orphaned.then(|| decisions::orphaned(&project, &entries)).transpose()?;
    entries.retain(|entry| {
        let is_orphan = orphans.as_ref().is_some_and(|ids| ids.contains(&entry.id));
        !is_filtered || is_orphan || args.stale && entry.status == "STALE"
    });
    match (args.json || args.format == Format::Json, is_filtered) {
        (true, _) => output::json(&entries),
        (_, true) => print::entries(&entries, "No decision is of that kind."),
        _ => {
            print::entries(&entries, "No decisions yet. `neuralmind decisions record` records one.")
        }
    }
}
