//! `neuralmind recap`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use neuralmind_agents::fleet::mirror;
use neuralmind_common::figures::count;
use neuralmind_memory::{sessions, worktrees};
use neuralmind_runtime::locks::{Lessons, Queue};
use neuralmind_runtime::project::{Project, STATE_DIR};
use neuralmind_runtime::wit::recap::{Erasure, Summary};
use neuralmind_runtime::wit::types::{Features, Settings};
use neuralmind_runtime::{Failure, Limits};
use serde_json::json;

use super::{output, reading};

/// Show the recap that the next new session will get
#[derive(clap::Args)]
#[command(after_help = "Examples:
  neuralmind recap
  neuralmind recap --session 3f9c2ab1
  neuralmind recap ~/src/shop --clear")]
pub struct Args {
    /// A folder in the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Show this session's instead; `neuralmind sessions` has the ids, and the start of one will do
    #[arg(long, value_name = "ID", conflicts_with = "clear")]
    session: Option<String>,
    /// Delete the project's stored prompts, digests, transcripts and shell output instead
    #[arg(long)]
    clear: bool,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    match Project::open(&args.path) {
        Ok(project) if args.clear => clear(&project, args.json),
        Ok(project) => show(&reading::restricted(&project), &args),
        Err(error) if args.session.is_some() => Err(error),
        // Having no recap is no failure, but leaving records that were to be deleted is.
        Err(unbuilt)
            if args.path.is_dir() && !(args.clear && args.path.join(STATE_DIR).exists()) =>
        {
            match (args.json, args.clear) {
                (true, true) => output::json(&json!({"cleared": 0})),
                (true, false) => output::json(&json!({"recap": null})),
                (false, _) => output::line(format!("No session is recorded: {unbuilt}.")),
            }
        }
        Err(error) => Err(error),
    }
}

fn clear(project: &Project, as_json: bool) -> Result<()> {
    worktrees::gather(project);
    let (_lessons, queue) = (project.hold::<Lessons>()?, project.hold::<Queue>()?);
    let Erasure { records, transcripts, shell_outputs, other_files, lessons, left, faults } =
        project.sandbox(Limits::COMMAND)?.recap().erase(&queue)?;
    let left = left.iter().map(|name| project.state_dir().join(name));
    let left: Vec<_> =
        left.chain(mirror::transcripts()).map(|path| path.display().to_string()).collect();
    if as_json {
        output::json(&json!({
            "cleared": records,
            "transcripts": transcripts,
            "shell_outputs": shell_outputs,
            "other_files": other_files,
            "left": {"lessons": lessons, "paths": left},
        }))?;
    } else {
        let counts = [
            (records, "session record"),
            (transcripts, "transcript"),
            (shell_outputs, "shell output"),
            (other_files, "related file"),
        ];
        let counts = counts.map(|(number, noun)| count(number as usize, noun));
        output::line(format!("Deleted {}.", counts.join(", ")))?;
        if lessons > 0 {
            let lessons = count(lessons as usize, "lesson");
            output::line(format!(
                "Left {lessons}, which may quote a session: see `neuralmind lessons list` and `forget`."
            ))?;
        }
        for path in left {
            output::line(format!("Left {path}, which is another program's and may hold prompts."))?;
        }
        output::line("Your agents keep their own transcripts.")?;
    }
    let faults: Vec<_> = faults.into_iter().map(|fault| Failure(fault).to_string()).collect();
    ensure!(faults.is_empty(), "not everything was deleted: {}", faults.join("; "));
    Ok(())
}

fn show(project: &Project, Args { session, json: as_json, .. }: &Args) -> Result<()> {
    let request = project.request("", None);
    let found = sessions::recap(project, &request, session.as_deref())?;
    if let Some(id) = session.as_ref().filter(|_| found.is_none()) {
        ensure!(request.settings.features.contains(Features::RECAP), why_none(&request.settings));
        bail!("no session has the id `{id}`; `neuralmind sessions` lists them");
    }
    if !as_json {
        return output::line(found.map_or_else(|| why_none(&request.settings), |it| it.0.text));
    }
    let recap = found.map(|(Summary { prompts, files, text, .. }, digest)| {
        let mut recap = sessions::to_json(&digest);
        (recap["prompts"], recap["files"]) = (prompts.into(), files.into());
        recap["text"] = text.into();
        recap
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
