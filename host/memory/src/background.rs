//! Asks for a refresh, with no daemon: a hook that sees a reason starts one detached build.

#[cfg_attr(unix, path = "background/unix.rs")]
#[cfg_attr(windows, path = "background/windows.rs")]
mod os;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, io};

use anyhow::{Context, Result};
use neuralmind_runtime::{Project, clock, locks};

/// The least and the most time from one refresh to the next that is due.
pub(crate) const INTERVAL_SECONDS: RangeInclusive<f64> = 2.0..=60.0;

/// Files that are known to have changed since the last build began, one a line.
const EDITED: &str = "edited";
/// Those that the running build has taken on.
const TAKEN: &str = "edited.taken";
/// Says that a shell command has run since the last build began.
const SHELL: &str = "shell-ran";

static IS_OUR_PROGRAM: AtomicBool = AtomicBool::new(false);

/// Says that this executable is `neuralmind`, and so can be started again to refresh.
pub fn allow() {
    IS_OUR_PROGRAM.store(true, Ordering::Relaxed);
}

/// Starts a refresh if git has moved, or the last one is old.
pub fn refresh_if_due(project: &Project) -> Result<()> {
    let is_recent = |due: f64| (0.0..=*INTERVAL_SECONDS.end()).contains(&(due - clock::now()));
    match project.last_visit() {
        Some(visit) if is_recent(visit.due) && visit.git == project.git_state() => Ok(()),
        _ => refresh(project),
    }
}

/// Starts a refresh in a detached process, unless one is running.
///
/// Only the `neuralmind` command can; in any other program this does nothing, so call
/// [`build::run`](crate::build::run).
pub fn refresh(project: &Project) -> Result<()> {
    start(project, false)
}

/// Like [`refresh`], but every file is read again.
pub fn rebuild(project: &Project) -> Result<()> {
    start(project, true)
}

fn start(project: &Project, force: bool) -> Result<()> {
    if !IS_OUR_PROGRAM.load(Ordering::Relaxed) {
        return Ok(());
    }
    let Some(lock) = project.try_hold::<locks::Refresh>()? else { return Ok(()) };
    let mut args = vec![OsStr::new("_refresh"), project.root().as_os_str()];
    args.extend(force.then_some(OsStr::new("--force")));
    log::debug!("starting a refresh");
    // Windows would not let a worktree be removed while a process is in it.
    os::detach(&env::current_exe()?, &args, &project.state_dir(), lock.into_file())
        .context("cannot start a refresh; run `neuralmind build`")
}

/// The files that prompts must read for themselves until a build has indexed them.
pub struct Pending;

impl Pending {
    pub fn add(project: &Project, path: &str) -> Result<()> {
        project.append_state(EDITED, &format!("{path}\n")).map(drop)
    }

    /// A shell command may have changed any file.
    pub fn note_shell(project: &Project) -> Result<()> {
        project.append_state(SHELL, "").map(drop)
    }

    /// Whether one has, since the last build began.
    pub fn has_shell(project: &Project) -> bool {
        project.state_file(SHELL).exists()
    }

    /// Newest first.
    pub fn read(project: &Project) -> Vec<String> {
        // In this order, a rename between the two reads loses nothing.
        let lists = [EDITED, TAKEN].map(|name| project.read_state(name).unwrap_or_default());
        let mut seen = HashSet::new();
        let paths = lists.iter().flat_map(|list| list.lines().rev());
        paths.filter(|path| seen.insert(*path)).map(str::to_owned).collect()
    }

    /// A build begins. What changes from now on is left for the next one to find.
    pub(crate) fn take(project: &Project) -> io::Result<()> {
        let state = project.own_dir();
        ignore_missing(fs::remove_file(state.join(SHELL)))?;
        // Prompts still need the list of a build that was killed. The newer one waits for the next.
        if state.join(TAKEN).exists() {
            return Ok(());
        }
        ignore_missing(fs::rename(state.join(EDITED), state.join(TAKEN)))
    }

    /// The build has indexed what it took.
    pub(crate) fn settle(project: &Project) -> io::Result<()> {
        ignore_missing(fs::remove_file(project.state_file(TAKEN)))
    }
}

fn ignore_missing(outcome: io::Result<()>) -> io::Result<()> {
    outcome
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
