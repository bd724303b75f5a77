//! `neuralmind lessons drain`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use neuralmind_agents::distiller::Distiller;
use neuralmind_memory::lessons::{self, Answer, Drain};
use neuralmind_runtime::wit::capture::{Correction, Entry};
use neuralmind_runtime::wit::lessons::{Details, Draft};
use neuralmind_runtime::{Limits, Project};
use serde_json::{Value, json};

use super::listing;
use crate::cli::ask;
use crate::cli::output::{self, STRONG};

const HOW_TO_CAPTURE: &str = "\
Nothing was queued. Turns are captured only with NEURALMIND_CAPTURE=1 where the agent runs: under
`env` in Claude Code's settings, or in Hermes's .env. To store a lesson at once, start a prompt with
`remember:`.";

/// Turn captured sessions into lessons, corrections first
///
/// Offers you each correction to keep, edit or drop. With --command, a model drafts the lessons
/// instead, and they stay in quarantine until you promote them. Set NEURALMIND_CAPTURE=1 for your
/// agent to have its turns captured.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind lessons drain
  neuralmind lessons drain --command 'claude -p'
  neuralmind lessons drain --command 'hermes chat -q' --max 5")]
pub struct Args {
    /// What asks the model: `claude -p`, `hermes chat -q`, or any program that reads a prompt on
    /// standard input and prints the reply
    #[arg(long, alias = "with")]
    command: Option<String>,
    /// The most times to run the command
    #[arg(long, default_value_t = 20, value_name = "N")]
    max: u32,
    /// How long each run may take
    #[arg(long, default_value_t = 300, value_name = "SECONDS")]
    timeout: u64,
    /// Include the sessions that were set aside after three failures
    #[arg(long)]
    retry: bool,
}

pub fn run(project: &Project, args: Args, json: bool) -> Result<ExitCode> {
    let timeout = Duration::from_secs(args.timeout);
    let distiller = args.command.map(|line| Distiller::new(&line, timeout)).transpose()?;
    let mut drain = Drain::start(project, args.retry)?;
    let was_empty = drain.pending()?.is_empty() && drain.expired == 0;
    match &distiller {
        None => drain.review(offer)?,
        Some(distiller) => {
            if !distiller.is_without_tools() {
                output::note("only claude and hermes have their tools turned off for you");
            }
            drain.distil(|prompt| distiller.ask(prompt), args.max)?;
        }
    }
    for entry in &drain.failures {
        let fate = if entry.set_aside { "is set aside" } else { "stays queued" };
        let reason = entry.last_failure.as_deref().unwrap_or_default();
        output::note(format!("session {} {fate}: {reason}", entry.key));
    }
    let (set_aside, pending): (Vec<_>, Vec<_>) =
        drain.pending()?.into_iter().partition(|it| it.set_aside);
    let stored = super::described(&mut project.sandbox(Limits::COMMAND)?, &drain.lessons)?;
    if json {
        output::json(&json!({
            "lessons": stored.iter().map(|lesson| listing::to_json(project, lesson)).collect::<Value>(),
            "failed": drain.failures.len(),
            "pending": pending.len(),
            "set_aside": set_aside.len(),
            "expired": drain.expired,
        }))?;
    } else {
        summarise(&drain, &stored, &pending, set_aside.len())?;
        if was_empty {
            output::line(HOW_TO_CAPTURE)?;
        }
    }
    Ok(if drain.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn summarise(drain: &Drain, stored: &[Details], pending: &[Entry], set_aside: usize) -> Result<()> {
    stored.iter().try_for_each(listing::print)?;
    let corrections = pending.iter().filter(|entry| entry.has_correction).count();
    output::line(format!(
        "Lessons stored: {}. Sessions still queued: {} ({corrections} with a correction).",
        drain.lessons.len(),
        pending.len()
    ))?;
    if stored.iter().any(listing::awaits_promotion) {
        output::line("Read one with `neuralmind lessons show ID`, then `promote` or `forget` it.")?;
    }
    if set_aside > 0 {
        output::line(format!("Sessions set aside: {set_aside}. Pass --retry to try them again."))?;
    }
    if drain.expired > 0 {
        let days = lessons::retention_days();
        output::line(format!("Sessions deleted after {days} days: {}.", drain.expired))?;
    }
    Ok(())
}

/// The dialogue is on standard error, so that standard output is only the result.
fn offer(entry: &Entry, correction: &Correction) -> Result<Answer> {
    let speaker = if entry.from_gateway { "gateway sender" } else { "user" };
    output::aside(format_args!("\n{STRONG}{} session {}{STRONG:#}", entry.source, entry.key));
    if !correction.before.is_empty() {
        output::aside(format_args!("  agent: {}", correction.before));
    }
    // All that would be kept is shown, since keeping it is its promotion.
    for line in correction.draft.body.lines() {
        output::aside(format_args!("  {speaker}: {line}"));
    }
    loop {
        let Some(choice) = ask::line("[k]eep, [e]dit, [d]rop, [s]kip or [q]uit?")? else {
            return Ok(Answer::Quit);
        };
        match choice.to_lowercase().as_str() {
            "k" | "keep" => return Ok(Answer::Keep(correction.draft.clone())),
            "d" | "drop" => return Ok(Answer::Drop),
            "s" | "skip" => return Ok(Answer::Skip),
            "q" | "quit" => return Ok(Answer::Quit),
            "e" | "edit" => {
                if let Some(title) =
                    ask::line("The lesson, in a line:")?.filter(|line| !line.is_empty())
                {
                    let (key_insight, body) = (String::new(), String::new());
                    return Ok(Answer::Keep(Draft {
                        title,
                        key_insight,
                        body,
                        ..correction.draft.clone()
                    }));
                }
            }
            _ => {}
        }
    }
}
