//! `neuralmind memory`.

use std::path::PathBuf;

use anyhow::Result;
use neuralmind_agents::session::write_overview;
use neuralmind_memory::build;
use neuralmind_memory::links::bundle::{self, BUNDLE, Counts};
use neuralmind_memory::links::{self, Erased, Namespace};
use neuralmind_memory::navigate::open_fresh;
use neuralmind_runtime::Project;

use super::{output, reading};

/// Share with a team which files change together, or forget that
///
/// A link joins two files that are worked on together. A bundle is a JSON file of links.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  neuralmind memory publish\n  neuralmind memory export -o links.json\n  \
    neuralmind memory import links.json\n  neuralmind memory reset --namespace personal"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add your links to .neuralmind-team-memory.json, for you to commit
    Publish {
        /// The project's folder
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Print JSON
        #[arg(short, long)]
        json: bool,
    },
    /// Merge links from a file that `export` or `publish` wrote
    Import {
        /// The bundle
        file: PathBuf,
        /// The project's folder
        #[arg(long, default_value = ".")]
        project_path: PathBuf,
        /// Where to put it, personal or shared [default: the bundle's own]
        #[arg(long)]
        namespace: Option<Namespace>,
        /// Print JSON
        #[arg(short, long)]
        json: bool,
    },
    /// Print your links, the team's or git history's, as JSON
    Export {
        /// The project's folder
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Which: personal, shared or history
        #[arg(long, default_value = "personal")]
        namespace: Namespace,
        /// Write it to this file
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Forget your own links or the team's, and leave everything else
    Reset {
        /// The project's folder
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Which: personal or shared
        #[arg(long, value_parser = erasable)]
        namespace: Namespace,
        /// Print JSON
        #[arg(short, long)]
        json: bool,
    },
}

pub fn run(args: Args) -> Result<()> {
    match args.action {
        Action::Publish { path, json } => {
            let published = bundle::publish(&open_fresh(&path)?)?;
            let Counts { synapses, transitions } = published.counts;
            match (json, published.changed) {
                (true, _) => output::json(&published),
                (_, true) => output::line(format!(
                    "Wrote {BUNDLE}: links {synapses}, transitions {transitions}. Commit it to share them."
                )),
                (_, false) => output::line(format!("{BUNDLE} is up to date.")),
            }
        }
        Action::Import { file, project_path, namespace, json } => {
            let imported = bundle::import(&open_fresh(&project_path)?, &file, namespace)?;
            if json { output::json(&imported) } else { output::line(imported) }
        }
        Action::Export { path, namespace, output: file } => {
            let project = Project::open(&path)?;
            let text = build::mending(&project, || bundle::export(&project, namespace))?;
            file.map_or_else(|| output::line(&text), |file| bundle::write(&file, &text))
        }
        Action::Reset { path, namespace, json } => reset(&reading::open(&path)?, namespace, json),
    }
}

fn reset(project: &Project, namespace: Namespace, json: bool) -> Result<()> {
    let erased = links::reset(project, namespace)?;
    output::note_failure(write_overview(project));
    if namespace == Namespace::Shared && project.root().join(BUNDLE).exists() {
        output::note(format_args!(
            "the links in {BUNDLE} come back when it changes, or with `neuralmind build --force`"
        ));
    }
    if json {
        return output::json(&erased);
    }
    let (Erased { edges, transitions, .. }, name) = (erased, namespace.name());
    output::line(format!("Erased from {name} memory: links {edges}, transitions {transitions}."))
}

/// Elsewhere a branch's name stands for `personal`. Here that would erase more than was asked for.
fn erasable(name: &str) -> Result<Namespace, &'static str> {
    match name.parse() {
        Ok(Namespace::History) => {
            Err("those links are made from git's commits; choose personal or shared")
        }
        Ok(Namespace::Personal) if name != Namespace::Personal.name() => {
            Err("those links are not kept apart; `personal` erases all of your own")
        }
        parsed => parsed.or(Err("choose personal or shared")),
    }
}
