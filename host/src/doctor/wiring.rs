//! Checks that each agent will call this binary for this project.

use std::path::Path;

use neuralmind_agents::AGENTS;
use neuralmind_memory::hook_log;
use neuralmind_runtime::Project;
use serde::Serialize;

use super::{Check, Finding, Status, Wiring, ago, variables};

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Every agent that was found is wired.
    Wired,
    /// One is, and another is not.
    Partial,
    /// None is.
    Inert,
}

pub fn examine(folder: &Path, project: Option<&Project>) -> Wiring {
    let root = project.map_or(folder, Project::root);
    let mut checks = Vec::new();
    let (mut any_wired, mut any_amiss) = (false, false);
    for agent in AGENTS {
        let (name, found) = (agent.names().check, agent.check(root, folder));
        any_wired |= matches!(&found, Ok(Some(finding)) if finding.status == Status::Ok);
        let finding = match found {
            Ok(found) => found.unwrap_or_else(|| Finding::ok("not found on this machine")),
            Err(cause) => Finding::unable(&cause),
        };
        any_amiss |= finding.status != Status::Ok;
        checks.push(Check { name, finding });
    }
    checks.extend(variables::examine().map(|finding| Check { name: "settings", finding }));

    let last = project.and_then(|project| hook_log::latencies(project).pop());
    let activity = last.map_or("no hook has run here yet".into(), |last| {
        format!("`{}` ran {}, in {:.1} ms", last.action, ago(last.ts), last.ms)
    });
    checks.push(Check { name: "activity", finding: Finding::ok(activity) });
    let state = match (any_wired, any_amiss) {
        (true, false) => State::Wired,
        (true, true) => State::Partial,
        (false, _) => State::Inert,
    };
    Wiring { state, checks }
}
