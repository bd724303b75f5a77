//! `neuralmind prompt-size`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use neuralmind_agents::hermes::Home;
use neuralmind_common::figures;
use neuralmind_memory::build;
use neuralmind_runtime::{Limits, Project, settings};
use serde::Serialize;
use serde_json::Value;

use super::output::{self, STRONG};
use crate::preview;

/// How many questions the typical turn is the median of.
const SAMPLES: usize = 9;

/// Measure the context that is added to a turn
///
/// A typical turn is the median of sample questions about the project's own functions. A first turn
/// adds the recap. Nothing is recorded or sent. NEURALMIND_MAX_CHARS lowers the cap.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind prompt-size
  neuralmind prompt-size --prompt 'why does the upload hang?'
  NEURALMIND_MAX_CHARS=1500 neuralmind prompt-size --json")]
pub struct Args {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Measure this message instead of the samples
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    first_turn: Size,
    typical_turn: Size,
    /// The part of the first turn that is the recap.
    recap: Size,
    max_chars: u32,
    samples: usize,
    /// What `hermes prompt-size --json` printed.
    hermes: Option<Value>,
}

#[derive(Serialize)]
struct Size {
    chars: u64,
    bytes: u64,
    tokens: u64,
}

impl Size {
    fn new(chars: u64, bytes: u64) -> Self {
        Self { chars, bytes, tokens: figures::tokens(chars as usize) as u64 }
    }

    fn of(text: &str) -> Self {
        Self::new(text.chars().count() as u64, text.len() as u64)
    }
}

pub fn run(args: Args) -> Result<()> {
    let project = Project::open(&args.path)?;
    build::mending(&project, || project.sandbox(Limits::COMMAND)?.index().describe())?;
    let questions = match args.prompt {
        Some(prompt) => vec![prompt],
        None => preview::questions(&project, SAMPLES)?,
    };
    let mut faults = BTreeSet::new();
    let mut context = |is_first, message| {
        let outcome = preview::turn(&project, is_first, message)?;
        faults.extend(outcome.faults.iter().map(|fault| format!("{fault:#}")));
        anyhow::Ok(outcome.context)
    };
    let mut turns = Vec::new();
    for question in &questions {
        turns.push((context(false, Some(question))?, question.as_str()));
    }
    turns.sort_by_key(|(context, _)| context.len());
    let median = turns.get(turns.len() / 2);
    let report = Report {
        first_turn: Size::of(&context(true, median.map(|turn| turn.1))?),
        typical_turn: Size::of(median.map_or("", |turn| &turn.0)),
        recap: Size::of(&context(true, None)?),
        max_chars: settings::from_env().max_chars,
        samples: turns.len(),
        hermes: hermes(&project).unwrap_or_else(|cause| {
            output::note(format_args!("Hermes's figures are left out: {cause:#}"));
            None
        }),
    };
    for fault in faults {
        output::note(format_args!("a part of a turn failed, and is not counted: {fault}"));
    }
    if args.json { output::json(&report) } else { print(&report) }
}

fn hermes(project: &Project) -> Result<Option<Value>> {
    let home = Home::resolve(None)?;
    if !home.can_run() {
        return Ok(None);
    }
    // Hermes counts the AGENTS.md of the folder that it runs in.
    std::env::set_current_dir(project.root())?;
    let printed = home.run(&["prompt-size", "--json"])?;
    serde_json::from_str(&printed).context("`hermes prompt-size --json` printed no JSON")
}

fn print(report: &Report) -> Result<()> {
    let row = |label: &str, Size { chars, bytes, tokens }: &Size| {
        output::line(format_args!("  {label:<16}{chars:>8}{bytes:>8}{tokens:>9}"))
    };
    let heading = |title: &str| {
        output::line(format_args!("{STRONG}{title:<18}   chars   bytes  ~tokens{STRONG:#}"))
    };
    heading("NeuralMind")?;
    row("first turn", &report.first_turn)?;
    row("  of it, recap", &report.recap)?;
    row("typical turn", &report.typical_turn)?;
    if let Some(hermes) = &report.hermes {
        heading("Hermes")?;
        for (label, part, chars, bytes) in [
            ("system prompt", "system_prompt", "chars", "bytes"),
            ("  skills index", "skills_index", "chars", "bytes"),
            ("  memory", "memory", "chars", "bytes"),
            ("  user profile", "user_profile", "chars", "bytes"),
            ("tool schemas", "tools", "json_bytes", "json_bytes"),
        ] {
            let figures = hermes[part][chars].as_u64().zip(hermes[part][bytes].as_u64());
            figures.map_or(Ok(()), |(chars, bytes)| row(label, &Size::new(chars, bytes)))?;
        }
    }
    let cap = report.max_chars;
    output::line(format_args!("\nA turn gets at most {cap} characters (NEURALMIND_MAX_CHARS)."))
}
