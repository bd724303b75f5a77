//! `neuralmind stats`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use neuralmind_common::figures::count;
use neuralmind_memory::stats;
use neuralmind_runtime::Project;
use serde_json::json;

use super::output::{self, STRONG};
use super::turn_log;

/// Show the index's size, what has been learned, and how well recall does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  neuralmind stats --json")]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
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
