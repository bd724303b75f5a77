//! `neuralmind doctor`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use jiff::SpanRelativeTo;
use neuralmind_agents::finding::Status;
use neuralmind_runtime::paths::existing_dir;

use super::output::{self, ERROR, GOOD, WARNING};
use crate::doctor::{self, Check};

/// Check the index and each agent's setup, and say how to fix them
///
/// Exits with 1 if a check fails, and with 0 if there are only warnings.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind doctor
  neuralmind doctor ~/shop --json")]
pub struct Args {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
    /// Fail, rather than warn, if the index has been stale for this long, such as 30m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    stale_after: Option<Duration>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let report = doctor::examine(&existing_dir(&args.path)?, args.stale_after);
    if args.json {
        output::json(&report)?;
    } else {
        report.checks.iter().chain(&report.wiring.checks).try_for_each(print)?;
    }
    Ok(if report.status == Status::Fail { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn print(Check { name, finding }: &Check) -> Result<()> {
    let (style, label) = match finding.status {
        Status::Ok => (GOOD, "ok"),
        Status::Warn => (WARNING, "warn"),
        Status::Fail => (ERROR, "fail"),
    };
    output::line(format_args!("{style}{label:<4}{style:#}  {name:<13}  {}", finding.detail))?;
    if !finding.fix.is_empty() {
        output::line(format_args!("{:21}fix: {}", "", finding.fix))?;
    }
    Ok(())
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let with_unit = || {
        let span: jiff::Span = text.parse().ok()?;
        span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    let seconds = text.parse().ok().map(Duration::from_secs);
    seconds.or_else(with_unit).ok_or("give a time such as 90s, 30m, 2h or 1d")
}
