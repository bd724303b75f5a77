//! `neuralmind recap`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::output;
use crate::project::{Project, STATE_DIR};
use crate::sandbox::Limits;
use crate::wit::recap::Summary;
use crate::wit::types::{Features, Settings};

/// Show the recap that the next new session will get
#[derive(clap::Args)]
#[command(after_help = "Examples:
  neuralmind recap
  neuralmind recap ~/src/shop --clear")]
pub struct Args {
    /// A folder in the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Delete the project's session records instead
    #[arg(long)]
    clear: bool,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match Project::open(&args.path) {
        Ok(project) if args.clear => clear(&project, args.json)?,
        Ok(project) => show(&project, args.json)?,
        // Having no recap is no failure, but leaving records that were to be deleted is.
        Err(unbuilt)
            if args.path.is_dir() && !(args.clear && args.path.join(STATE_DIR).exists()) =>
        {
            match (args.json, args.clear) {
                (true, true) => output::json(&json!({"cleared": 0}))?,
                (true, false) => output::json(&json!({"recap": null}))?,
                (false, _) => output::line(format!("No session is recorded: {unbuilt}."))?,
            }
        }
        Err(error) => return Err(error),
    }
    Ok(ExitCode::SUCCESS)
}

fn clear(project: &Project, as_json: bool) -> Result<()> {
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    match sandbox.try_call(|guest, store| guest.neuralmind_memory_recap().call_clear(store))? {
        count if as_json => output::json(&json!({"cleared": count})),
        1 => output::line("Deleted 1 session record."),
        count => output::line(format!("Deleted {count} session records.")),
    }
}

fn show(project: &Project, as_json: bool) -> Result<()> {
    let request = project.request("", None);
    let summary = project
        .sandbox(Limits::COMMAND)?
        .try_call(|guest, store| guest.neuralmind_memory_recap().call_previous(store, &request))?;
    if !as_json {
        return output::line(
            summary.map_or_else(|| why_none(&request.settings), |found| found.text),
        );
    }
    let recap = summary.map(|Summary { last_active, branch, prompts, files, text }| {
        json!({
            "last_active": last_active,
            "branch": branch,
            "prompts": prompts,
            "files": files,
            "text": text,
        })
    });
    output::json(&json!({"recap": recap}))
}

fn why_none(settings: &Settings) -> String {
    if !settings.features.contains(Features::RECAP) {
        return "No recap: NEURALMIND_SESSION_RECAP turns it off.".into();
    }
    let days = settings.recap_max_age_days;
    format!("No recap: no session has worked in this project in the last {days} days.")
}
