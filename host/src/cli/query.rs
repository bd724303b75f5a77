//! `neuralmind query`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use neuralmind_memory::build::Options;
use neuralmind_memory::reading::Reading;
use neuralmind_memory::recall::{self, CHARS_PER_TOKEN};
use neuralmind_runtime::Project;
use neuralmind_runtime::paths::existing_dir;
use neuralmind_runtime::wit::recall::{Candidate, Findings, Ranking, Role, Signal};
use neuralmind_scan as scan;
use serde_json::{Value, json};

use super::build::{claim_and_build, describe, implied_root, root_around};
use super::navigate::check_is_not_a_word;
use super::output::{self, STRONG};
use super::reading;
use crate::json::relevance;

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
    /// A folder of the project [default: the built project or the repository that you are in]
    path: Option<PathBuf>,
    /// A question, an identifier, an error message or a whole issue
    question: String,
    /// The most tokens that the answer may take, at four characters each
    #[arg(long, default_value_t = 2_000, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(50..=1_000_000))]
    budget: u32,
    /// Which kind of file to answer from
    #[arg(long = "type", value_enum, default_value_t = Kind::Auto)]
    kind: Kind,
    /// Show why each file ranked where it did
    #[arg(long, visible_alias = "trace")]
    explain: bool,
    /// With --json, also give each file's score and its definitions' lines
    #[arg(long)]
    relevance: bool,
    /// Ask these projects instead, and share the budget between them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    projects: Vec<String>,
    /// How many files to look into and explain
    #[arg(long, default_value_t = recall::CANDIDATES, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100))]
    candidates: u32,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
    /// Accepted for scripts; a query never records anything
    #[arg(long)]
    no_learn: bool,
    // The Python NeuralMind's flags for what every query here does.
    #[arg(long, hide = true)]
    trace_verbose: bool,
    #[arg(long, hide = true, value_parser = ["default", "unified"])]
    mode: Option<String>,
    // Its flags for parts that we do not have.
    #[arg(long, hide = true)]
    chapter: Option<String>,
    #[arg(long, hide = true, value_parser = ["balanced", "content", "code"])]
    scope_bias: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// Any
    Auto,
    /// Source, tests and examples
    Code,
    /// Documentation
    Docs,
}

pub fn run(args: Args) -> Result<()> {
    output::ignored(&[
        ("--chapter", args.chapter.is_some()),
        ("--scope-bias", args.scope_bias.is_some()),
    ]);
    ensure!(
        !args.question.trim().is_empty(),
        "the question is empty; try `neuralmind query \"where is X done?\"`"
    );
    let as_path = Path::new(&args.question);
    let is_only_a_path = args.path.is_none()
        && (as_path.is_absolute() || args.question.starts_with('.'))
        && as_path.is_dir();
    ensure!(!is_only_a_path, "{} is a folder; put the question after it", args.question);

    let projects: Vec<_> =
        args.projects.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect();
    if !projects.is_empty() {
        return ask_each(&args, &projects);
    }
    let root = match args.path.as_deref().filter(|path| *path != Path::new(".")) {
        Some(path) => check_is_not_a_word(path).map(|()| root_around(path))?,
        None => implied_root()?,
    };
    let answer = Answer::find(&args, &root, args.budget)?;
    if args.json { output::json(&answer.to_json(&args)) } else { answer.print(&args) }
}

/// Scores do not compare between projects, so each answers apart, the surest first.
fn ask_each(args: &Args, projects: &[&str]) -> Result<()> {
    let budget = args.budget / projects.len() as u32;
    let mut answers = Vec::new();
    for &name in projects {
        answers.push((name, Answer::find(args, &root_around(Path::new(name)), budget)?));
    }
    answers.sort_by(|(_, a), (_, b)| b.ranking.similarity.total_cmp(&a.ranking.similarity));
    if args.json {
        let labelled = |(name, answer): &(&str, Answer)| {
            let mut value = answer.to_json(args);
            value["project"] = json!(name);
            value
        };
        let answers: Vec<_> = answers.iter().map(labelled).collect();
        let tokens: u64 = answers.iter().filter_map(|answer| answer["tokens"].as_u64()).sum();
        return output::json(&json!({
            "query": args.question,
            "projects": projects,
            "tokens": tokens,
            "answers": answers,
        }));
    }
    for (at, (name, answer)) in answers.iter().enumerate() {
        let gap = if at == 0 { "" } else { "\n" };
        output::line(format_args!("{gap}{STRONG}# {name}{STRONG:#}\n"))?;
        answer.print(args)?;
    }
    Ok(())
}

/// Makes the canonical path `root` a project if it is none, and says whether it did.
fn build_if_new(root: &Path) -> Result<bool> {
    if Project::find(root, None).is_some() {
        return Ok(false);
    }
    // As one project, a folder of several would serve one's code in another.
    if let Some(reason) = scan::unlike_a_project(root) {
        let build = scan::build_command(root, "");
        bail!("{reason}; go to one project or give its path, or run {build} to make it all one");
    }
    let (_, report) = claim_and_build(root, false, Options::default())?;
    output::note(format_args!("built {}. {}", root.display(), describe(&report)));
    Ok(true)
}

/// What one project says.
struct Answer {
    ranking: Ranking,
    findings: Findings,
    text_bytes: u64,
}

impl Answer {
    fn find(args: &Args, root: &Path, budget: u32) -> Result<Self> {
        let is_new = build_if_new(&existing_dir(root)?)?;
        let Reading { project, summary, build_notes, .. } = reading::told(reading::begin(root)?);
        if !is_new {
            build_notes.iter().for_each(output::note);
        }
        let roles: &[Role] = match args.kind {
            Kind::Auto => &[],
            Kind::Code => &[Role::Source, Role::Test, Role::Example],
            Kind::Docs => &[Role::Doc],
        };
        let question = recall::Question {
            text: &args.question,
            roles,
            candidates: args.candidates,
            max_chars: budget * CHARS_PER_TOKEN as u32,
        };
        let (ranking, findings) = recall::ask(&project, &question)?;
        Ok(Self { ranking, findings, text_bytes: summary.text_bytes })
    }

    fn to_json(&self, args: &Args) -> Value {
        let Self { ranking, findings, text_bytes } = self;
        let mut answer = recall::to_json(&args.question, findings, *text_bytes);
        answer["similarity"] = json!(ranking.similarity);
        answer["trace"] = json!(args.explain.then(|| trace(ranking, findings)));
        if args.relevance {
            answer["relevance"] = relevance(findings);
        }
        answer
    }

    fn print(&self, args: &Args) -> Result<()> {
        let Self { ranking, findings, .. } = self;
        if findings.text.is_empty() {
            return output::line(match findings.considered.is_empty() {
                true => "Nothing in the project matches that.",
                false => "No answer fits; raise --budget.",
            });
        }
        let threshold = neuralmind_runtime::settings::from_env().min_similarity;
        if ranking.similarity < threshold {
            output::note("this is a weak match: as a prompt, it would get no recall");
        }
        output::line(&findings.text)?;
        if args.explain { output::line(explain(ranking, findings, threshold)) } else { Ok(()) }
    }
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
    let mut text = format!(
        "\n{STRONG}Similarity {:.2}{STRONG:#} (a prompt needs {threshold})\n       {}",
        ranking.similarity,
        list(&ranking.signals),
    );
    for file in &findings.considered {
        text += &format!(
            "\n{:6.1} {STRONG}{}{STRONG:#}\n       {}",
            file.score,
            file.path,
            list(&file.signals)
        );
    }
    text
}
