//! Finds out why an agent gets no context, and says how to mend it.

mod lessons;
mod machine;
mod privacy;
mod project;
mod rules;
mod variables;
mod wiring;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use neuralmind_agents::finding::{Finding, Status};
use neuralmind_memory::stall;
use neuralmind_runtime::{Project, git};
use serde::Serialize;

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

/// Examines the canonical path `folder`. An index that has been stale for `stale_after` fails.
pub fn examine(folder: &Path, stale_after: Option<Duration>) -> Report {
    let project = Project::open(folder).ok();
    let built = project::built(folder, project.as_ref());
    let mut checks = vec![Check { name: "project", finding: built }];
    let no_sandbox = machine::sandbox();
    // Without a guest, these would all fail for that one cause.
    if let Some(project) = project.as_ref().filter(|_| no_sandbox.is_none()) {
        // A check gives none when it has nothing to say.
        for (name, found) in [
            ("index", project::index(project)),
            ("freshness", with_git(project, move |it| project::freshness(it, stale_after))),
            ("storage", machine::storage(project)),
            ("lock", machine::lock(project)),
            ("git", with_git(project, machine::git)),
            ("privacy", privacy::examine(project, folder)),
            ("rules", with_git(project, rules::rules)),
            ("trust", with_git(project, project::trust)),
            ("lessons", lessons::lessons(project)),
            ("decisions", project::decisions(project)),
            ("team-memory", project::team_memory(project)),
            ("hook-failures", project::hook_failures(project)),
        ] {
            let finding = found.unwrap_or_else(|cause| Some(Finding::unable(&cause)));
            checks.extend(finding.map(|finding| Check { name, finding }));
        }
    }
    checks.extend(no_sandbox.map(|finding| Check { name: "sandbox", finding }));
    checks.extend(lessons::fleet().map(|finding| Check { name: "fleet", finding }));
    let wiring = wiring::examine(folder, project.as_ref());
    let statuses = checks.iter().chain(&wiring.checks).map(|check| check.finding.status);
    Report { status: statuses.max().unwrap_or(Status::Ok), wiring, checks }
}

/// Makes a check that runs git, or says that git hangs.
fn with_git(
    project: &Project,
    check: impl FnOnce(&Project) -> Result<Option<Finding>> + Send + 'static,
) -> Result<Option<Finding>> {
    let project = project.clone();
    stall::unless_git_hangs(move || check(&project)).or_else(|cause| {
        let run: git::Run = cause.downcast()?;
        Ok(Some(Finding::warn(format!("not checked, as {}", run.detail()), run.fix())))
    })
}

/// How long ago a time in seconds since the Unix epoch was.
fn ago(time: f64) -> String {
    match (neuralmind_runtime::clock::now() - time) as u64 / 60 {
        0 => "just now".into(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
