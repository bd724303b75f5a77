//! `neuralmind fleet status`.

use std::path::PathBuf;

use anyhow::Result;
use neuralmind_agents::fleet::{self, Installation, LastEvent, Search, mirror};
use neuralmind_runtime::{Limits, Project, clock};
use serde::Serialize;

use crate::cli::output::{self, STRONG};

/// Show the shims' project, the imports, the queue and the last failure
#[derive(clap::Args)]
pub struct Args {
    /// The home that the shims were installed for
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// The project's folder [default: the one that the shims use]
    #[arg(long, value_name = "PATH")]
    project_path: Option<PathBuf>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Status {
    built: bool,
    project: Option<PathBuf>,
    /// Why there is no project.
    problem: Option<String>,
    shims: Option<PathBuf>,
    mode: String,
    documents: u32,
    occurrences: u32,
    promotion_candidates: Vec<String>,
    pending: usize,
    pending_corrections: usize,
    set_aside: usize,
    mirrors: Vec<PathBuf>,
    last_event: Option<LastEvent>,
}

pub fn run(args: Args) -> Result<()> {
    let home = args.home.as_deref();
    let search = Search::new(home, None);
    let project = args.project_path.as_deref().map_or_else(|| search.project(), Project::open);
    let shims = Installation::at(home)?;
    let mut status = Status {
        shims: shims.exists().then(|| shims.shim_dir()),
        mode: fleet::mode(),
        mirrors: mirror::state_dir().into_iter().chain(mirror::metrics_file()).collect(),
        last_event: fleet::last_event(home, project.as_ref().ok()),
        ..Status::default()
    };
    match project {
        Ok(project) => status.count(&project)?,
        Err(cause) => status.problem = Some(cause.to_string()),
    }
    if status.built && args.project_path.is_none() {
        search.passed_over().iter().for_each(|place| output::note(format!("{place} is not built")));
    }
    if args.json { output::json(&status) } else { status.print() }
}

impl Status {
    fn count(&mut self, project: &Project) -> Result<()> {
        let mut sandbox = project.sandbox(Limits::COMMAND)?;
        let ledger = sandbox.fleet().ledger(clock::now())?;
        let (set_aside, pending): (Vec<_>, Vec<_>) =
            sandbox.capture().pending()?.into_iter().partition(|entry| entry.set_aside);
        (self.built, self.project) = (true, Some(project.root().to_owned()));
        (self.documents, self.occurrences) = (ledger.documents, ledger.occurrences);
        self.promotion_candidates = ledger.promotion_candidates;
        (self.pending, self.set_aside) = (pending.len(), set_aside.len());
        self.pending_corrections = pending.iter().filter(|entry| entry.has_correction).count();
        Ok(())
    }

    fn print(&self) -> Result<()> {
        let row =
            |name: &str, value: &str| output::line(format!("{STRONG}{name:<21}{STRONG:#} {value}"));
        let shown = |path: &PathBuf| path.display().to_string();
        row(
            "Project",
            &self.project.as_ref().map(shown).or(self.problem.clone()).unwrap_or_default(),
        )?;
        let not_installed = || "not installed; run `neuralmind fleet install`".to_owned();
        row("Shims", &self.shims.as_ref().map_or_else(not_installed, shown))?;
        row("Mode", &self.mode)?;
        if self.built {
            row("Documents", &self.documents.to_string())?;
            row("Occurrences", &self.occurrences.to_string())?;
            row("Promotion candidates", &self.promotion_candidates.len().to_string())?;
            self.promotion_candidates.iter().try_for_each(|id| row("", id))?;
            let Self { pending, pending_corrections, set_aside, .. } = self;
            row(
                "Queued sessions",
                &format!(
                    "{pending} ({pending_corrections} with a correction), {set_aside} set aside"
                ),
            )?;
        }
        self.mirrors.iter().try_for_each(|path| row("Also written to", &shown(path)))?;
        self.last_event.iter().try_for_each(|event| row("Last failure", &event.to_string()))
    }
}
