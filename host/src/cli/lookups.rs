//! `neuralmind next` and `neuralmind why`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use neuralmind_memory::links::Namespace;
use neuralmind_memory::{decisions, related};

use super::output::{self, STRONG};
use super::reading;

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
