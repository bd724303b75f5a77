//! Says how much each agent's own rules keep from it.

use std::path::Path;

use anyhow::Result;
use neuralmind_agents::{AGENTS, restrict};
use neuralmind_common::figures::count;
use neuralmind_memory::privacy::{self, Restricted};
use neuralmind_runtime::{Limits, Project};

use super::Finding;

/// None if no agent that starts in `folder` is kept from any file.
pub fn examine(project: &Project, folder: &Path) -> Result<Option<Finding>> {
    let mut details = Vec::new();
    for &agent in AGENTS.iter().filter(|agent| agent.is_present(project.root())) {
        let Restricted { project, faults } = restrict::for_agent(agent, project, folder);
        if let Some(fault) = faults.first() {
            return Ok(Some(Finding::fail(format!("{fault:#}"), "mend that file")));
        }
        if project.withholds() {
            let (shown, withheld) = privacy::shown_files(&mut project.sandbox(Limits::COMMAND)?)?;
            let (title, all) = (agent.names().title, count(shown.len() + withheld, "indexed file"));
            if withheld > 0 {
                details.push(format!("{title}'s rules keep {withheld} of {all} from it"));
            }
        }
    }
    Ok((!details.is_empty()).then(|| Finding::ok(details.join("; "))))
}
