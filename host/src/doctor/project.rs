//! Checks of a project's own state.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use neuralmind_common::figures::count;
use neuralmind_memory::build::{self, Plan, Scope};
use neuralmind_memory::links::bundle::{self, BUNDLE};
use neuralmind_memory::{decisions, hook_log, safekeeping};
use neuralmind_runtime::git::Checkout;
use neuralmind_runtime::project::trust::SET_ASIDE;
use neuralmind_runtime::project::{Project, STATE_DIR};
use neuralmind_runtime::wit::index::Summary;
use neuralmind_runtime::{Limits, clock};
use neuralmind_scan::build_command;

use super::{Finding, ago};

/// An older failure is shown, but no longer warned of. Nor is one that a wrong clock dated ahead.
pub fn is_recent(time: f64) -> bool {
    (clock::now() - time).abs() < 24.0 * 3600.0
}

pub fn built(folder: &Path, project: Option<&Project>) -> Finding {
    if let Some(project) = project {
        let (root, state) = (project.root(), project.state_dir());
        return Finding::ok(match state == root.join(STATE_DIR) {
            true => root.display().to_string(),
            false => format!("{}, a worktree whose memory is {}", root.display(), state.display()),
        });
    }
    let state = folder.join(STATE_DIR);
    let build = run_build(folder, "");
    if state.is_symlink() {
        let detail = format!("{} is a symbolic link, which is refused", state.display());
        Finding::fail(detail, format!("remove the link, and {build}"))
    } else if state.exists() {
        Finding::fail(
            format!("{} was not made by your build, so hooks ignore it", state.display()),
            build,
        )
    } else if Checkout::around(folder).is_some_and(|it| it.is_linked() && it.common_dir().is_none())
    {
        Finding::fail("git's list of worktrees lacks this folder", "run `git worktree repair` here")
    } else if let Some((root, _)) = safekeeping::once_built(folder) {
        let fix = format!("{}, which restores its lessons and decisions", run_build(&root, ""));
        Finding::fail(format!("{} has lost its {STATE_DIR}/", root.display()), fix)
    } else {
        Finding::fail(format!("{} is not in a built project", folder.display()), build)
    }
}

pub fn index(project: &Project) -> Result<Option<Finding>> {
    Ok(Some(match describe(project) {
        Ok(Summary { files, symbols, committed, .. }) => {
            let (files, symbols) =
                (count(files as usize, "file"), count(symbols as usize, "symbol"));
            Finding::ok(format!("{files} and {symbols}, indexed {}", ago(committed)))
        }
        Err(cause) if build::is_of_another_release(project, &cause) => {
            Finding::warn("another release wrote the index", build_or_wait(project))
        }
        Err(cause) => Finding::fail(format!("{cause:#}"), run_build(project.root(), " --force")),
    }))
}

pub fn freshness(project: &Project, stale_after: Option<Duration>) -> Result<Option<Finding>> {
    let Ok(Summary { committed, .. }) = describe(project) else { return Ok(None) };
    let changes = change_times(project)?;
    let Some(first) = changes.iter().copied().reduce(f64::min) else {
        return Ok(Some(Finding::ok("the index matches the files")));
    };
    // A file that was moved or unpacked keeps an older time.
    let since = first.max(committed);
    let files = count(changes.len(), "file");
    let detail = format!("the index is stale: {files} changed, starting {}", ago(since));
    let fix = build_or_wait(project);
    let is_overdue = stale_after.is_some_and(|limit| clock::now() - since >= limit.as_secs_f64());
    Ok(Some(if is_overdue { Finding::fail(detail, fix) } else { Finding::warn(detail, fix) }))
}

/// When each file that differs from the index was changed. A deletion has its folder's time.
fn change_times(project: &Project) -> Result<Vec<f64>> {
    let root = project.root();
    let known = build::known_files(&mut project.sandbox(Limits::COMMAND)?)?;
    let plan = Plan::make(root, Scope::choose(project, None)?, &known, &[])?;
    let time = |path: &str| {
        let time = root.join(path).ancestors().find_map(|it| it.metadata().ok()?.modified().ok());
        time.map_or(0.0, |time| clock::nanos(time) as f64 / 1e9)
    };
    Ok(plan.differing(root).map(time).collect())
}

pub fn trust(project: &Project) -> Result<Option<Finding>> {
    let adopt = run_build(project.root(), " --adopt");
    Ok(match (project.committed_state().len(), set_aside(project)) {
        (0, 0) => None,
        (0, files) => Some(Finding::warn(
            format!(
                "{STATE_DIR}/{SET_ASIDE}/ holds {} that may have come with a clone",
                count(files, "file")
            ),
            format!("if they are yours, {adopt}; if not, delete that folder"),
        )),
        (files, _) => Some(Finding::fail(
            format!("git tracks {} in {STATE_DIR}/", count(files, "file")),
            format!(
                "{} to set them aside; if they are yours, {adopt}",
                run_build(project.root(), "")
            ),
        )),
    })
}

pub fn decisions(project: &Project) -> Result<Option<Finding>> {
    // Without an index, that check has said it all.
    let fault = decisions::faults(project).unwrap_or_default().into_iter().next();
    Ok(fault.map(|it| Finding::warn(it, "`neuralmind decisions audit` names every such file")))
}

pub fn team_memory(project: &Project) -> Result<Option<Finding>> {
    Ok(match bundle::check(project) {
        Ok(links) => {
            links.map(|links| Finding::ok(format!("{BUNDLE} has {}", count(links, "link"))))
        }
        Err(cause) => Some(Finding::warn(format!("{cause:#}"), bundle::MEND)),
    })
}

pub fn hook_failures(project: &Project) -> Result<Option<Finding>> {
    let Some(last) = hook_log::failures(project).pop() else {
        return Ok(Some(Finding::ok("no hook has failed")));
    };
    let detail = format!("`{}` failed {}: {}", last.action, ago(last.ts), last.cause);
    let fix =
        format!("mend that cause; deleting {STATE_DIR}/{} clears this", hook_log::FAILURE_LOG);
    Ok(Some(if is_recent(last.ts) { Finding::warn(detail, fix) } else { Finding::ok(detail) }))
}

fn set_aside(project: &Project) -> usize {
    let walk = walkdir::WalkDir::new(project.state_dir().join(SET_ASIDE));
    walk.into_iter().flatten().filter(|entry| !entry.path().is_dir()).count()
}

fn describe(project: &Project) -> Result<Summary> {
    project.sandbox(Limits::COMMAND)?.index().describe()
}

fn build_or_wait(project: &Project) -> String {
    format!("{}; the next session would do it too", run_build(project.root(), ""))
}

fn run_build(root: &Path, flags: &str) -> String {
    format!("run {}", build_command(root, flags))
}
