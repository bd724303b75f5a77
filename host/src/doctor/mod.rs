//! Finds out why an agent gets no context, and says how to mend it.

mod lessons;
mod project;
mod wiring;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::project::Project;

/// A check of a built project. It gives none when it has nothing to say.
type ProjectCheck = fn(&Project) -> Result<Option<Finding>>;

/// In the order of the report. To add a check, add a line.
const PROJECT_CHECKS: &[(&str, ProjectCheck)] = &[
    ("index", project::index),
    ("freshness", project::freshness),
    ("trust", project::trust),
    ("lessons", lessons::lessons),
    ("team-memory", project::team_memory),
    ("hook-failures", project::hook_failures),
];

#[derive(Serialize)]
pub struct Report {
    /// The worst of all the checks.
    pub status: Status,
    pub wiring: Wiring,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Wiring {
    pub state: wiring::State,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Serialize)]
pub struct Finding {
    pub status: Status,
    pub detail: String,
    /// Empty when all is well.
    pub fix: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Fail,
}

impl Finding {
    pub fn ok(detail: impl Into<String>) -> Self {
        Self { status: Status::Ok, detail: detail.into(), fix: String::new() }
    }

    /// Something is lost, but the memory works.
    pub fn warn(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warn, detail: detail.into(), fix: fix.into() }
    }

    /// The memory does not work until this is mended.
    pub fn fail(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Fail, detail: detail.into(), fix: fix.into() }
    }
}

/// Examines the canonical path `folder`. Hooks that have not run for `stale_after` count as idle.
pub fn examine(folder: &Path, stale_after: Duration) -> Report {
    let project = Project::open(folder).ok();
    let built = project::built(folder, project.as_ref());
    let mut checks = vec![Check { name: "project", finding: built }];
    if let Some(project) = &project {
        for (name, check) in PROJECT_CHECKS {
            let unable = |cause| Finding::warn(format!("{cause:#}"), "mend that, and check again");
            let finding = check(project).unwrap_or_else(|cause| Some(unable(cause)));
            checks.extend(finding.map(|finding| Check { name, finding }));
        }
    }
    checks.extend(lessons::fleet().map(|finding| Check { name: "fleet", finding }));
    let wiring = wiring::examine(folder, project.as_ref(), stale_after);
    let statuses = checks.iter().chain(&wiring.checks).map(|check| check.finding.status);
    Report { status: statuses.max().unwrap_or(Status::Ok), wiring, checks }
}

/// How long ago a time in seconds since the Unix epoch was.
fn ago(time: f64) -> String {
    match (crate::clock::now() - time) as u64 / 60 {
        0 => "just now".into(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
