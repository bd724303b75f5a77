//! `neuralmind metrics`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use neuralmind_agents::fleet;
use neuralmind_common::figures::rounded;
use neuralmind_runtime::wit::fleet::Window;
use neuralmind_runtime::{Limits, Sandbox, clock};
use serde_json::{Value, json};

use super::output::{self, STRONG};

/// Show how often and how fast `fleet recall` found lessons
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind metrics stats
  neuralmind metrics stats --metrics-path ~/.learnings/metrics.jsonl --json")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Stats(Stats),
}

/// Show the hits, tokens and latency of fleet recalls, with p50 and p95
#[derive(clap::Args)]
struct Stats {
    /// The project's folder [default: the one that the shims use]
    #[arg(long, value_name = "PATH")]
    project_path: Option<PathBuf>,
    /// Read this file of metric lines, such as reflect's, in place of the project's
    #[arg(long, value_name = "FILE", conflicts_with = "project_path")]
    metrics_path: Option<PathBuf>,
    /// The length of the recent window
    #[arg(long, default_value_t = 7, value_name = "DAYS")]
    window_days: u32,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(Args { command: Command::Stats(args) }: Args) -> Result<()> {
    let (mut sandbox, lines) = match &args.metrics_path {
        Some(path) => {
            let lines = fs::read(path)
                .with_context(|| format!("cannot read {} (check the path)", path.display()))?;
            (Sandbox::start(None, Limits::COMMAND)?, Some(lines))
        }
        None => (fleet::project(args.project_path.as_deref())?.sandbox(Limits::COMMAND)?, None),
    };
    let since = clock::now() - f64::from(args.window_days) * 86_400.0;
    let (all, recent) = sandbox.fleet().stats(lines.as_deref(), since)?;
    if args.json {
        // reflect's names. `last_7d` keeps its name whatever the window.
        return output::json(
            &json!({"window_days": args.window_days, "all_time": to_json(&all), "last_7d": to_json(&recent)}),
        );
    }
    let last = format!("Last {} days", args.window_days);
    output::line(format!("{STRONG}{:<22}{:>10}{last:>16}{STRONG:#}", "", "All time"))?;
    for ((label, _, all), (.., recent)) in figures(&all).into_iter().zip(figures(&recent)) {
        let [all, recent] =
            [all, recent].map(|it| if it.is_null() { "-".into() } else { it.to_string() });
        output::line(format!("{label:<22}{all:>10}{recent:>16}"))?;
    }
    Ok(())
}

fn to_json(window: &Window) -> Value {
    figures(window).into_iter().map(|(_, key, value)| (key, value)).collect()
}

/// Each figure with its label and its key.
fn figures(window: &Window) -> [(&'static str, &'static str, Value); 8] {
    let measured = |value: f64| json!((window.recalls > 0).then(|| rounded(value, 2)));
    [
        ("Events", "total_events", window.events.into()),
        ("Fleet shadow recalls", "fleet_shadow_events", window.recalls.into()),
        ("Recalls with hits", "fleet_shadow_events_with_hits", window.recalls_with_hits.into()),
        ("Average hits", "fleet_shadow_avg_hits", measured(window.mean_hits)),
        ("Average tokens", "fleet_shadow_avg_tokens", measured(window.mean_tokens)),
        ("Average latency (ms)", "fleet_shadow_avg_latency_ms", measured(window.mean_latency_ms)),
        ("p50 latency (ms)", "fleet_shadow_p50_latency_ms", measured(window.p50_latency_ms)),
        ("p95 latency (ms)", "fleet_shadow_p95_latency_ms", measured(window.p95_latency_ms)),
    ]
}
