//! Keeps the index fresh with no daemon: a hook that sees a reason starts one detached build.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io};

use anyhow::{Context, Result};

use super::{Options, Report, run};
use crate::project::Project;
use crate::{clock, platform};

/// When the next refresh is due, and how git's files looked before the last one.
const REFRESHED: &str = "refreshed";
/// Files that are known to have changed since the last build began, one a line.
const EDITED: &str = "edited";
/// Those that the running build has taken on.
const TAKEN: &str = "edited.taken";

/// Only a walk finds an editor's new file. Walks may take this share of the time between them.
const WALKING_SHARE: f64 = 0.02;
const INTERVAL_SECONDS: std::ops::RangeInclusive<f64> = 2.0..=60.0;
/// A refresh goes round again for edits made meanwhile, but does not become a daemon.
const MAX_ROUNDS: usize = 4;

static IS_OUR_PROGRAM: AtomicBool = AtomicBool::new(false);

/// Says that this executable is `neuralmind`, and so can be started again to refresh.
pub fn allow_background_refresh() {
    IS_OUR_PROGRAM.store(true, Ordering::Relaxed);
}

/// The files that prompts must read for themselves until a build has indexed them.
pub struct Pending;

impl Pending {
    pub fn add(project: &Project, path: &str) -> Result<()> {
        project.append_state(EDITED, &format!("{path}\n")).map(drop)
    }

    /// Newest first.
    pub fn read(project: &Project) -> Vec<String> {
        // In this order, a rename between the two reads loses nothing.
        let lists = [EDITED, TAKEN].map(|name| project.read_state(name).unwrap_or_default());
        let mut seen = std::collections::HashSet::new();
        let paths = lists.iter().flat_map(|list| list.lines().rev());
        paths.filter(|path| seen.insert(*path)).map(str::to_owned).collect()
    }
}

/// A build's bookkeeping. What changes after it begins is left for the next one to find.
pub(super) struct Visit {
    git: String,
}

impl Visit {
    pub fn begin(project: &Project) -> Result<Self> {
        let git = git_state(project);
        if git_has_moved(project) {
            Project::claim(project.root(), false)?;
        }
        let state = project.state_dir();
        // Prompts still need the list of a build that was killed. The newer one waits for the next.
        if !state.join(TAKEN).exists() {
            ignore_missing(fs::rename(state.join(EDITED), state.join(TAKEN)))?;
        }
        Ok(Self { git })
    }

    pub fn end(self, project: &Project, report: &Report) -> Result<()> {
        // A build that indexed something says nothing of what a bare walk costs.
        let walk = if report.has_changes() { 0.0 } else { report.took.as_secs_f64() };
        let interval =
            (walk / WALKING_SHARE).clamp(*INTERVAL_SECONDS.start(), *INTERVAL_SECONDS.end());
        project.write_state(REFRESHED, &format!("{}\n{}", clock::now() + interval, self.git))?;
        Ok(ignore_missing(fs::remove_file(project.state_dir().join(TAKEN)))?)
    }
}

/// Whether a commit, a checkout, a pull or staging has happened since the last build began.
pub fn git_has_moved(project: &Project) -> bool {
    last_visit(project).is_none_or(|(_, git)| git != git_state(project))
}

/// Starts a refresh if git has moved, or the last one is old.
pub fn refresh_if_due(project: &Project) -> Result<()> {
    let is_recent = |due: f64| (0.0..=*INTERVAL_SECONDS.end()).contains(&(due - clock::now()));
    match last_visit(project) {
        Some((due, git)) if is_recent(due) && git == git_state(project) => Ok(()),
        _ => refresh_in_background(project),
    }
}

/// Starts a refresh in a detached process, unless one is running.
///
/// Only the `neuralmind` command can; in any other program this does nothing, so call [`run`].
pub fn refresh_in_background(project: &Project) -> Result<()> {
    start_refresh(project, false)
}

pub fn start_refresh(project: &Project, force: bool) -> Result<()> {
    if !IS_OUR_PROGRAM.load(Ordering::Relaxed) {
        return Ok(());
    }
    let Some(lock) = project.try_lock("refresh")? else { return Ok(()) };
    let mut command = Command::new(env::current_exe()?);
    command.arg("_refresh").arg(project.root()).args(force.then_some("--force"));
    // As its stdin the lock passes to the child without a gap. An inherited stdout would keep
    // the agent waiting for the hook's pipe to close.
    command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
    platform::detach(&mut command);
    command.spawn().map(drop).context("cannot start a refresh; run `neuralmind build`")
}

/// The detached process.
pub fn refresh(root: &Path, mut force: bool) -> Result<()> {
    platform::yield_to_others();
    let project = Project::find(root, None).context("the project is not built")?;
    let _lock: Option<File> = project.try_lock("refresh")?;
    for _ in 0..MAX_ROUNDS {
        let outcome = run(&project, &Options { force, ..Options::default() });
        outcome.inspect_err(|error| {
            crate::hook::log_failure(&project, "refresh", &format!("{error:#}"))
        })?;
        if Pending::read(&project).is_empty() && !git_has_moved(&project) {
            break;
        }
        force = false;
    }
    Ok(())
}

fn last_visit(project: &Project) -> Option<(f64, String)> {
    let text = project.read_state(REFRESHED)?;
    let (due, git) = text.split_once('\n')?;
    Some((due.parse().ok()?, git.to_owned()))
}

fn git_state(project: &Project) -> String {
    let Some(checkout) = project.checkout() else { return String::new() };
    let look = |name| {
        let metadata = fs::metadata(checkout.git_dir.join(name)).ok()?;
        Some((metadata.len(), clock::nanos(metadata.modified().ok()?)))
    };
    format!("{:?}", ["HEAD", "index", "logs/HEAD"].map(look))
}

fn ignore_missing(outcome: io::Result<()>) -> io::Result<()> {
    outcome
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
