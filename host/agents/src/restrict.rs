//! Whose rules on reading apply to an answer.

use std::path::Path;

use neuralmind_memory::privacy::Restricted;
use neuralmind_runtime::Project;

use crate::agent::Agent;
use crate::clients::EDITORS;
use crate::list::AGENTS;
use crate::rule_files;

/// For an `agent` that works in `cwd`.
pub fn for_agent(agent: &dyn Agent, project: &Project, cwd: &Path) -> Restricted {
    by_all([agent].into_iter(), project, cwd)
}

/// For a client of the MCP server that calls itself `name`. Claude Code's rules hold for every
/// client, as a wrapper or a proxy may hide that one.
pub fn for_client(name: &str, project: &Project, cwd: &Path) -> Restricted {
    let name = name.to_lowercase();
    let is_it = |agent: &&dyn Agent| name.contains(agent.names().id) || agent.is_running_us();
    let agents = [AGENTS[0]].into_iter().chain(AGENTS[1..].iter().copied().filter(is_it));
    let editors = EDITORS.iter().filter(|editor| name.contains(editor.id));
    editors
        .filter_map(|editor| editor.ignore_file)
        .fold(by_all(agents, project, cwd), |all, file| {
            all.by(rule_files::ignore_files(project, cwd, &[file]))
        })
}

/// For a reader that could be any agent.
pub fn for_any_agent(project: &Project, cwd: &Path) -> Restricted {
    by_all(AGENTS.iter().copied(), project, cwd)
}

/// For a command: the rules of the agent whose shell runs it, and none for a person's own.
pub fn for_command(project: &Project) -> Restricted {
    let running = AGENTS.iter().copied().filter(|agent| agent.is_running_us());
    by_all(running, project, Path::new("."))
}

fn by_all<'a>(
    agents: impl Iterator<Item = &'a dyn Agent>,
    project: &Project,
    cwd: &Path,
) -> Restricted {
    agents.fold(Restricted::new(project), |all, agent| all.by(agent.unreadable(project, cwd)))
}
