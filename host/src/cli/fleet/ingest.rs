//! `neuralmind fleet ingest`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use neuralmind_agents::fleet::{self, Kind, mirror};
use neuralmind_runtime::clock;
use neuralmind_runtime::wit::fleet::{IngestOptions, IngestReport};
use neuralmind_runtime::wit::lessons::Problem;
use serde_json::{Value, json};

use crate::cli::output;

/// Import a fleet's memory files, or reflect's documents, as quarantined lessons
#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds the files, or documents/
    #[arg(long, value_name = "DIR")]
    root: PathBuf,
    /// What to import, separated by commas [default: all]
    #[arg(long, value_delimiter = ',', value_parser = |kind: &str| Kind::from_str(kind.trim(), true)
        .map_err(|_| "choose from patterns, discoveries, corrections and documents"))]
    kinds: Vec<Kind>,
    /// Report, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Quarantine only the documents that reflect has in quarantine
    #[arg(long)]
    trust_documents: bool,
    /// Import again what you have forgotten since an earlier import
    #[arg(long)]
    restore: bool,
    /// Accepted for reflect's sake; the index is always kept up to date
    #[arg(long, hide = true)]
    no_reindex: bool,
    /// The project's folder [default: the one that the shims use]
    #[arg(long, value_name = "PATH")]
    project_path: Option<PathBuf>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let shown = args.root.display();
    ensure!(
        args.root.is_dir(),
        "{shown} is not a folder; give the one that holds the fleet's files"
    );
    let root = dunce::canonicalize(&args.root)?;
    let project = fleet::project(args.project_path.as_deref())?;
    let kinds = if args.kinds.is_empty() { Kind::value_variants() } else { &args.kinds };
    let (files, unreadable) = fleet::gather(&root, kinds);
    if files.is_empty() && unreadable.is_empty() {
        output::note(format!("{shown} has none of the files that `neuralmind fleet ingest` reads"));
    }
    let options = [
        (args.dry_run, IngestOptions::DRY_RUN),
        (args.trust_documents, IngestOptions::TRUST_DOCUMENTS),
        (args.restore, IngestOptions::RESTORE),
    ];
    let options = options
        .iter()
        .filter(|(is_on, _)| *is_on)
        .fold(IngestOptions::empty(), |all, it| all | it.1);

    let (mut sandbox, lock) = crate::cli::lessons::exclusive(&project)?;
    let mut report =
        sandbox.fleet().ingest(&lock, &root.to_string_lossy(), &files, options, clock::now())?;
    if let Err(cause) = mirror::metrics(&report.metric_lines) {
        output::note(format!("{cause:#}"));
    }
    let code = if unreadable.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    report.skipped.extend(unreadable);
    if args.json { print_json(&report, args.dry_run) } else { print(&report, args.dry_run) }?;
    Ok(code)
}

fn print(report: &IngestReport, dry_run: bool) -> Result<()> {
    for Problem { file, line, reason } in &report.skipped {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        output::line(format!("{file}{line}: skipped: {reason}"))?;
    }
    output::line(format!(
        "{} {}; {} already stored, {} retracted, {} skipped.",
        if dry_run { "Would import" } else { "Imported" },
        report.imported,
        report.duplicates,
        report.retracted,
        report.skipped.len()
    ))?;
    if report.forgotten > 0 {
        output::line(format!(
            "Left out {} that you forgot; --restore brings them back.",
            report.forgotten
        ))?;
    }
    if report.imported > 0 && !dry_run {
        output::line("`neuralmind lessons list --quarantined` shows what waits for promotion.")?;
    }
    Ok(())
}

fn print_json(report: &IngestReport, dry_run: bool) -> Result<()> {
    let problem = |it: &Problem| json!({"file": it.file, "line": it.line, "reason": it.reason});
    output::json(&json!({
        "dry_run": dry_run,
        "imported": report.imported,
        "duplicates": report.duplicates,
        "forgotten": report.forgotten,
        "retracted": report.retracted,
        "skipped": report.skipped.iter().map(problem).collect::<Value>(),
    }))
}
