//! Checks of a project's own state.

use std::path::Path;

use anyhow::Result;

use super::{Finding, ago};
use crate::cli::output::count;
use crate::install::shell_word;
use crate::project::{Project, STATE_DIR};
use crate::sandbox::Limits;
use crate::team::{self, BUNDLE};
use crate::wit::index::Summary;
use crate::{build, clock, hook};

/// An older failure is shown, but no longer warned of.
pub const RECENT_SECONDS: f64 = 24.0 * 3600.0;

pub fn built(folder: &Path, project: Option<&Project>) -> Finding {
    if let Some(project) = project {
        return Finding::ok(project.root().display().to_string());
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
        Err(cause) => Finding::fail(format!("{cause:#}"), run_build(project.root(), " --force")),
    }))
}

pub fn freshness(project: &Project) -> Result<Option<Finding>> {
    if describe(project).is_err() {
        return Ok(None);
    }
    let fix = format!("{}; the next session would do it too", run_build(project.root(), ""));
    Ok(Some(match build::pending(project)? {
        0 => Finding::ok("the index matches the files"),
        files => {
            Finding::warn(format!("the index is stale: {} changed", count(files, "file")), fix)
        }
    }))
}

pub fn trust(project: &Project) -> Result<Option<Finding>> {
    let adopt = run_build(project.root(), " --adopt");
    Ok(match (project.committed_state().len(), set_aside(project)) {
        (0, 0) => None,
        (0, files) => Some(Finding::warn(
            format!(
                "{STATE_DIR}/set-aside/ holds {} that may have come with a clone",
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

pub fn team_memory(project: &Project) -> Result<Option<Finding>> {
    Ok(match team::check(project) {
        Ok(links) => {
            links.map(|links| Finding::ok(format!("{BUNDLE} has {}", count(links, "link"))))
        }
        Err(cause) => Some(Finding::warn(format!("{cause:#}"), team::MEND)),
    })
}

pub fn hook_failures(project: &Project) -> Result<Option<Finding>> {
    let Some(last) = hook::failures(project).pop() else {
        return Ok(Some(Finding::ok("no hook has failed")));
    };
    let detail = format!("`{}` failed {}: {}", last.action, ago(last.ts), last.cause);
    let fix = format!("mend that cause; deleting {STATE_DIR}/{} clears this", hook::FAILURE_LOG);
    let is_recent = clock::now() - last.ts < RECENT_SECONDS;
    Ok(Some(if is_recent { Finding::warn(detail, fix) } else { Finding::ok(detail) }))
}

fn set_aside(project: &Project) -> usize {
    let mut walk = ignore::WalkBuilder::new(project.state_dir().join("set-aside"));
    walk.standard_filters(false).build().flatten().filter(|entry| !entry.path().is_dir()).count()
}

fn describe(project: &Project) -> Result<Summary> {
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    sandbox.try_call(|guest, store| guest.neuralmind_memory_index().call_describe(store))
}

fn run_build(root: &Path, flags: &str) -> String {
    format!("run `neuralmind build {}{flags}`", shell_word(root))
}
