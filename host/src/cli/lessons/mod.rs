//! `neuralmind lessons`.

mod drain;
mod listing;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use neuralmind_agents::{an_agent_runs_us, fleet, restrict};
use neuralmind_memory::lessons::{self, team};
use neuralmind_memory::reading::PATIENCE;
use neuralmind_memory::safekeeping;
use neuralmind_runtime::locks::{Guard, Lessons};
use neuralmind_runtime::project::Project;
use neuralmind_runtime::wit::lessons::{Details, Draft, Lesson, Origin, Standing};
use neuralmind_runtime::{Limits, Sandbox, clock, platform};
use serde_json::json;

use self::listing::{awaits_promotion, print, print_all, to_json};
use super::output;
use super::reading;

/// Keep the corrections that every agent should remember
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind lessons add 'Install packages with bun, not npm'
  neuralmind lessons add 'Write a new migration, never edit one' --files 'migrations/*.sql'
  neuralmind lessons drain
  neuralmind lessons list --quarantined
  neuralmind lessons promote use-bun
  neuralmind lessons share use-bun")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The project's folder [default: the one you are in, or else the fleet's]
    #[arg(long, global = true, value_name = "PATH")]
    project_path: Option<PathBuf>,
    /// Print JSON
    #[arg(short, long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    Add(Add),
    /// List the lessons
    List {
        /// Only those that wait for promotion
        #[arg(long)]
        quarantined: bool,
    },
    /// Print a lesson's document
    Show {
        /// Its id, or the start of it
        id: String,
    },
    /// Approve lessons that are in quarantine, so that agents get them
    Promote {
        /// Their ids, or the start of each
        #[arg(required = true)]
        ids: Vec<String>,
    },
    /// Delete lessons
    Forget {
        /// Their ids, or the start of each
        #[arg(required = true)]
        ids: Vec<String>,
    },
    /// Put lessons in .neuralmind-lessons/, to commit for your team
    Share {
        /// Their ids, or the start of each
        #[arg(required = true)]
        ids: Vec<String>,
    },
    Drain(drain::Args),
}

/// Write a lesson
#[derive(clap::Args)]
struct Add {
    /// The lesson in a line; it is found by its words
    title: String,
    /// What to do, if the title does not say [default: the body's first line]
    #[arg(long, alias = "key-insight", value_name = "TEXT")]
    insight: Option<String>,
    /// More about it, in Markdown; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Other words to find it by, separated by commas
    #[arg(long, alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// Files, folders or globs that it is about; the agent is shown it on first reading one
    #[arg(long, alias = "file", num_args = 1.., value_name = "FILE")]
    files: Vec<String>,
    /// Its kind
    #[arg(long, default_value = "lesson")]
    category: String,
    /// Show it to no agent until you run `lessons promote`
    #[arg(long)]
    quarantine: bool,
}

pub fn run(Args { command, project_path, json }: Args) -> Result<ExitCode> {
    let project = &project(project_path.as_deref())?;
    let done = |()| ExitCode::SUCCESS;
    let outcome = match command {
        Command::Add(args) => add(project, args, json).map(done),
        Command::List { quarantined } => list(project, quarantined, json).map(done),
        Command::Show { id } => show(project, &id, json).map(done),
        Command::Promote { ids } => promote(project, &ids, json).map(done),
        Command::Forget { ids } => forget(project, &ids, json).map(done),
        Command::Share { ids } => share(project, &ids, json).map(done),
        Command::Drain(args) => drain::run(project, args, json),
    };
    output::note_failure(safekeeping::mirror(project));
    outcome
}

/// The given project, the one that the command is run in, or else the fleet's.
fn project(given: Option<&Path>) -> Result<Project> {
    reading::open(given.unwrap_or(Path::new("."))).or_else(|error| match given {
        Some(_) => Err(error),
        None => fleet::Search::new(None, None).project().map_err(|_| error),
    })
}

/// Starts a guest for a command that changes the lessons.
pub fn exclusive(project: &Project) -> Result<(Sandbox, Guard<Lessons>)> {
    platform::keep_new_files_private();
    let lock = project.hold()?;
    Ok((project.sandbox(Limits::COMMAND)?, lock))
}

/// Starts a guest for one that only reads them. It keeps no lock, as a pager may keep it waiting.
fn synced(project: &Project) -> Result<Sandbox> {
    platform::keep_new_files_private();
    // The team's lessons are files of the project, which an agent's rules may keep from it.
    let shown = restrict::for_command(project).by_exclusions();
    shown.faults.iter().for_each(|fault| output::note(format_args!("{fault:#}")));
    let mut sandbox = shown.project.sandbox(Limits::COMMAND)?;
    let lock = project.hold_within::<Lessons>(PATIENCE);
    if let Err(cause) = lock.and_then(|it| lessons::sync_holding(project, &mut sandbox, &it)) {
        output::note(format_args!("prompts may not see the latest changes yet: {cause:#}"));
    }
    Ok(sandbox)
}

fn add(project: &Project, args: Add, json: bool) -> Result<()> {
    let mut body = args.body.unwrap_or_default();
    if body == "-" {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).context("cannot read the body from standard input")?;
        body = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
    }
    let key_insight = args.insight.unwrap_or_default();
    let draft =
        Draft { title: args.title, key_insight, category: args.category, tags: args.tags, body };
    let here = std::env::current_dir().ok().filter(|it| project.relative(it).is_some());
    let files = lessons::patterns(project, here.as_deref().unwrap_or(project.root()), &args.files)?;
    let review = if args.quarantine { Origin::UNREVIEWED } else { Origin::empty() };
    let origin = if an_agent_runs_us() { review | Origin::AGENT } else { review };
    let (mut sandbox, lock) = exclusive(project)?;
    let added = sandbox.lessons().put(&lock, &draft, &files, origin, clock::now())?;
    note_if_retired(&added.lesson);
    if json { output::json(&to_json(project, &added)) } else { print(&added) }
}

fn list(project: &Project, quarantined: bool, json: bool) -> Result<()> {
    let mut all = synced(project)?.lessons().survey(clock::now())?;
    for problem in &all.problems {
        output::note(format!("{} is left out: {}", problem.file, problem.reason));
    }
    all.lessons.retain(|details| !quarantined || awaits_promotion(details));
    match (json, all.lessons.is_empty(), quarantined) {
        (false, true, true) => output::line("No lesson is in quarantine."),
        (false, true, false) => output::line(
            "No lessons yet. Start a prompt with `remember:`, or run `neuralmind lessons add TITLE`.",
        ),
        _ => print_all(project, &all.lessons, json),
    }
}

fn show(project: &Project, prefix: &str, json: bool) -> Result<()> {
    let mut sandbox = synced(project)?;
    let id = sandbox.lessons().identify(prefix)?;
    let (details, text) = sandbox.lessons().describe(&id, clock::now())?;
    if json {
        return output::json(&to_json(project, &details));
    }
    if let Some(path) = team::path_of(&id) {
        output::line(format!("From the repository's {path}, not from you:\n"))?;
    }
    output::line(text.trim_end())
}

fn promote(project: &Project, prefixes: &[String], json: bool) -> Result<()> {
    let ids = own_ids(project, prefixes, "only an edit of that file changes it")?;
    let (mut sandbox, lock) = exclusive(project)?;
    let promoted = sandbox.lessons().promote(&lock, &ids, clock::now())?;
    promoted.iter().for_each(note_if_retired);
    print_all(project, &described(&mut sandbox, &promoted)?, json)
}

fn note_if_retired(Lesson { id, standing, .. }: &Lesson) {
    if *standing == Standing::Retired {
        output::note(format!("{id} is retired; remove its `superseded_by` or `forget_after`"));
    }
}

fn forget(project: &Project, prefixes: &[String], json: bool) -> Result<()> {
    let ids = own_ids(project, prefixes, "delete that file, and commit that")?;
    let (mut sandbox, lock) = exclusive(project)?;
    let copies = sandbox.lessons().shared_copies()?;
    lessons::forget(project, &mut sandbox, &lock, &ids)?;
    for copy in copies.iter().filter(|copy| ids.contains(&copy.id)) {
        let path = format!("{}/{}", team::FOLDER, copy.name);
        output::note(format!("it was shared, and holds wherever {path} is; delete that too"));
    }
    match json {
        true => output::json(&json!({"forgotten": ids})),
        false => ids.iter().try_for_each(|id| output::line(format!("Forgot {id}"))),
    }
}

fn share(project: &Project, prefixes: &[String], json: bool) -> Result<()> {
    // Started first, while new files still get the permissions that a project's files have.
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let ids = own_ids_in(&mut sandbox, prefixes, "it is shared already")?;
    let paths = team::share(project, &mut sandbox, &ids)?;
    let ignored: Vec<_> = paths.iter().filter(|path| team::is_ignored(project, path)).collect();
    for path in &ignored {
        output::note(format!(
            "git ignores {path}, so nobody else will get it; add `!{}/` to .gitignore",
            team::FOLDER
        ));
    }
    let pairs = ids.iter().zip(&paths);
    if json {
        let shared = pairs.map(|(id, path)| {
            json!({"id": id, "path": project.root().join(path).to_string_lossy(), "ignored": ignored.contains(&path)})
        });
        return output::json(&json!({"shared": shared.collect::<Vec<_>>()}));
    }
    pairs.into_iter().try_for_each(|(id, path)| output::line(format!("Shared {id} as {path}")))?;
    output::line("Read what was written, and commit it. Your own copy is kept until it is merged.")
}

/// The ids of the user's own lessons. One of the team's is refused, with `advice`.
fn own_ids(project: &Project, prefixes: &[String], advice: &str) -> Result<Vec<String>> {
    own_ids_in(&mut synced(project)?, prefixes, advice)
}

fn own_ids_in(sandbox: &mut Sandbox, prefixes: &[String], advice: &str) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for prefix in prefixes {
        let id = sandbox.lessons().identify(prefix)?;
        let path = team::path_of(&id).unwrap_or_default();
        ensure!(path.is_empty(), "{id} is the repository's {path}; {advice}");
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

fn described(sandbox: &mut Sandbox, lessons: &[Lesson]) -> Result<Vec<Details>> {
    lessons.iter().map(|it| Ok(sandbox.lessons().describe(&it.id, clock::now())?.0)).collect()
}
