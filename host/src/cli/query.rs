//! `neuralmind query`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde_json::{Value, json};

use super::build::{claim_and_build, describe, root_around};
use super::output;
use crate::build::Options;
use crate::recall;
use crate::wit::recall::{Candidate, Findings, Ranking, Role, Signal};

/// Answer a question with the code that it is about
///
/// Builds the project first, if need be.
#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Examples:\n  \
    neuralmind query \"where are uploads retried?\"\n  \
    neuralmind query ~/src/shop RetryPolicy --explain"
)]
pub struct Args {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// A question, an identifier, an error message or a whole issue
    question: String,
    /// The most tokens that the answer may take, at four characters each
    #[arg(long, default_value_t = 2_000, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(50..=1_000_000))]
    budget: u32,
    /// Which kind of file to answer from
    #[arg(long = "type", value_enum, default_value_t = Kind::Auto)]
    kind: Kind,
    /// Show why each file ranked where it did
    #[arg(long, aliases = ["trace", "trace-verbose", "relevance"])]
    explain: bool,
    /// How many files to look into and explain
    #[arg(long, default_value_t = recall::CANDIDATES, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100))]
    candidates: u32,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
    /// Record nothing, which no query does
    #[arg(long)]
    no_learn: bool,
    // The Python NeuralMind's flags for parts that we do not have.
    #[arg(long, hide = true)]
    projects: Option<String>,
    #[arg(long, hide = true, value_parser = ["default", "unified"])]
    mode: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "")]
    chapter: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "")]
    scope_bias: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Auto,
    Code,
    Docs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    output::ignored(&[
        ("--projects", args.projects.is_some()),
        ("--mode", args.mode.is_some()),
        ("--chapter", args.chapter.is_some()),
        ("--scope-bias", args.scope_bias.is_some()),
    ]);
    ensure!(
        !args.question.trim().is_empty(),
        "the question is empty; try `neuralmind query \"where is X done?\"`"
    );
    let is_only_a_path = args.path == Path::new(".")
        && args.question.contains('/')
        && Path::new(&args.question).is_absolute()
        && Path::new(&args.question).is_dir();
    ensure!(!is_only_a_path, "{} is a folder; put the question after it", args.question);

    let (project, report) = claim_and_build(&root_around(&args.path), false, Options::default())?;
    if report.added == report.summary.files as usize {
        output::note(describe(&report));
    }
    let threshold = crate::settings::from_env().min_similarity;
    let roles: &[Role] = match args.kind {
        Kind::Auto => &[],
        Kind::Code => &[Role::Source, Role::Test, Role::Example],
        Kind::Docs => &[Role::Doc],
    };
    let question = recall::Question {
        text: &args.question,
        roles,
        candidates: args.candidates,
        max_chars: args.budget * 4,
    };
    let (ranking, findings) = recall::ask(&project, &question)?;

    if args.json {
        let mut answer = recall::to_json(&args.question, &findings, report.summary.text_bytes);
        answer["similarity"] = json!(ranking.similarity);
        answer["trace"] = json!(args.explain.then(|| trace(&ranking, &findings)));
        output::json(&answer)?;
    } else if findings.text.is_empty() {
        output::line("Nothing in the project matches that.")?;
    } else {
        if ranking.similarity < threshold {
            output::note("this is a weak match: as a prompt, it would get no recall");
        }
        output::line(&findings.text)?;
        if args.explain {
            output::line(explain(&ranking, &findings, threshold))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn trace(ranking: &Ranking, findings: &Findings) -> Value {
    let signals = |signals: &[Signal]| -> Value {
        signals
            .iter()
            .map(|it| (it.name.clone(), json!({"value": it.value, "points": it.points})))
            .collect::<serde_json::Map<_, _>>()
            .into()
    };
    let file = |it: &Candidate| json!({"path": it.path, "score": it.score, "signals": signals(&it.signals)});
    json!({"similarity": signals(&ranking.signals), "files": findings.considered.iter().map(file).collect::<Vec<_>>()})
}

fn explain(ranking: &Ranking, findings: &Findings, threshold: f32) -> String {
    let list = |signals: &[Signal]| {
        let mut telling: Vec<_> = signals.iter().filter(|it| it.points.abs() >= 0.05).collect();
        telling.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        telling
            .iter()
            .map(|it| format!("{} {:+.1}", it.name, it.points))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let strong = output::STRONG;
    let mut text = format!(
        "\n{strong}Similarity {:.2}{strong:#} (a prompt needs {threshold})\n       {}",
        ranking.similarity,
        list(&ranking.signals),
    );
    for file in &findings.considered {
        text += &format!(
            "\n{:6.1} {strong}{}{strong:#}\n       {}",
            file.score,
            file.path,
            list(&file.signals)
        );
    }
    text
}
