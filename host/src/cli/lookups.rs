//! `neuralmind next`, `why` and `stats`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use neuralmind_common::figures::count;
use neuralmind_memory::links::Namespace;
use neuralmind_memory::{decisions, related, stats};
use neuralmind_runtime::Project;
use serde_json::json;

use super::output::{self, STRONG};
use super::{reading, turn_log};

/// Show which files usually come after a file
#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
#[command(after_help = "Example:\n  neuralmind next src/shop/sessions.py")]
pub struct Next {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// One of its files, by its path or its name
    file: PathBuf,
    /// How many files to show
    #[arg(short, long, default_value_t = 5)]
    n: usize,
    /// Use only this source: personal, shared or history
    #[arg(long)]
    namespace: Option<Namespace>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// Show the decisions about a file, a symbol or a topic, and the commits that explain it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind why upload_with_retry
  neuralmind why src/shop/uploader.py
  neuralmind why 'why do we require passkeys'")]
pub struct Why {
    /// What to look up
    #[arg(required = true)]
    query: Vec<String>,
    /// The project's folder
    #[arg(long, default_value = ".")]
    project_path: PathBuf,
    /// How many decisions to show, and how many commits
    #[arg(short, long, default_value_t = 5)]
    n: u32,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// Show the index's size, what has been learned, and how well recall does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  neuralmind stats --json")]
pub struct Stats {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn next(args: Next) -> Result<()> {
    let project = reading::with_history(&args.path)?;
    let found = related::next(&project, &args.file, args.namespace, args.n)?;
    if !project.root().join(&found.from_node).is_file() {
        output::note(format!("the project has no file {}", found.from_node));
    }
    if args.json {
        output::json(&found)?;
    } else if found.next.is_empty() {
        output::line(format!("Nothing is known to follow {} yet.", found.from_node))?;
    } else {
        output::line(format!("{STRONG}After {}:{STRONG:#}", found.from_node))?;
        for step in &found.next {
            output::line(format!("{:>4.0}%  {}", step.probability * 100.0, step.to_node))?;
        }
    }
    Ok(())
}

pub fn why(args: Why) -> Result<()> {
    let query = args.query.join(" ");
    ensure!(!query.trim().is_empty(), "the query is empty; name a file, a symbol or a topic");
    let found = decisions::why(&reading::with_history(&args.project_path)?, &query, args.n)?;
    found.notes.iter().for_each(output::note);
    let decisions = match found.decisions.is_empty() {
        true => "No recorded decision matches.",
        false => &found.context,
    };
    match (args.json, found.commits.is_empty()) {
        (true, _) => output::json(&found),
        (_, false) => output::line(format!("{decisions}\n\n{}", found.commits_text)),
        _ if found.decisions.is_empty() => output::line(format!(
            "{decisions} No commit's message was found to explain it either.\n\
             `neuralmind decisions record`, or a `Decision:` line in a commit message, records one."
        )),
        _ => output::line(decisions),
    }
}

pub fn stats(args: Stats) -> Result<()> {
    // Scripts ask `stats --json` whether a folder is built.
    if args.json && args.path.is_dir() && Project::locate(&args.path, None).is_none() {
        let folder = dunce::canonicalize(&args.path)?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        return output::json(&json!({"project": name, "built": false}));
    }
    let project = Project::open(&args.path)?;
    let (stats, note) = stats::promptly(&project, &project.request("", None))?;
    note.into_iter().for_each(output::note);
    match args.json {
        true => output::json(&stats),
        false => print_stats(&stats),
    }
}

fn print_stats(stats::Report { stats, figures, since }: &stats::Report) -> Result<()> {
    let row =
        |label: &str, text: String| output::line(format!("{STRONG}{label:<10}{STRONG:#} {text}"));
    let index = &stats.index;
    let age = jiff::SignedDuration::try_from(Duration::from_secs(index.age_seconds))?;
    row("Project", stats.project.clone())?;
    let files = count(index.files as usize, "file");
    let symbols = count(index.symbols as usize, "symbol");
    row("Index", format!("{files}, {symbols}, {:.1} MB", index.bytes as f64 / 1e6))?;
    row("Updated", format!("{age:#} ago"))?;
    for (at, (namespace, links)) in stats.synapses.namespaces.iter().enumerate() {
        let text = format!(
            "{}: {}, {}",
            namespace.name(),
            count(links.edges as usize, "link"),
            count(links.transitions as usize, "transition")
        );
        row(if at == 0 { "Learned" } else { "" }, text)?;
    }
    row("Decisions", stats.decisions.to_string())?;
    match since {
        Some(since) => {
            row(
                "Turns",
                format!("{} since {since}; `neuralmind log` has the latest", figures.turns),
            )?;
            turn_log::measures(figures)
                .into_iter()
                .try_for_each(|(label, text)| row(label, text))?;
        }
        None => row("Turns", turn_log::why_none().into())?,
    }
    for (at, (action, it)) in stats.hooks.iter().enumerate() {
        let text = format!(
            "{action}: median {:.1} ms, p95 {:.1} ms, of {}",
            it.p50_ms, it.p95_ms, it.count
        );
        row(if at == 0 { "Hooks" } else { "" }, text)?;
    }
    Ok(())
}
