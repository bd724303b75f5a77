//! Whether Claude Code will call this binary.

use std::path::Path;

use anyhow::Result;
use neuralmind_runtime::settings::{self, SUBAGENT_RECALL};

use super::hooks::{self, ADDED, HOOKS};
use super::scope::{self, Scope};
use super::{Claude, users_server};
use crate::agent::Agent;
use crate::finding::Finding;
use crate::install::hook_line::Hook;
use crate::install::{NAME, hook_file, is_this_binary, rewire, shell_word};

/// For a session that starts in `folder` of the project at `root`; none if Claude Code is not in use.
pub fn check(root: &Path, folder: &Path) -> Result<Option<Finding>> {
    let (mut all, mut places) = (Vec::new(), Vec::new());
    for (scope, project) in scope::loaded_in(root) {
        let settings = scope.load(&project)?;
        if !settings.registrations.is_empty() {
            places.push(scope.file(&project)?.path.display().to_string());
        }
        all.extend(settings.registrations);
    }
    let has_plugin = scope::has_plugin(root);
    let lacks = |hook: &Hook| !all.iter().any(|it| it.serves(hook));
    let missing = HOOKS.iter().find(|hook| ADDED.iter().all(|it| it.0 != **hook) && lacks(hook));
    let install = format!("run `neuralmind install-hooks {}`", shell_word(root));
    let init = rewire("claude", root);
    places.extend(has_plugin.then(|| "the plugin".to_owned()));

    Ok(Some(if places.is_empty() {
        if !Claude.is_present(root) {
            return Ok(None);
        }
        Finding::warn("the hooks are not installed", init)
    } else if let Some(file) = turned_off_by(folder)? {
        Finding::warn("every hook is turned off", format!("remove `disableAllHooks` from {file}"))
    } else if let Some((problem, fix)) = hooks::stranger(root)? {
        Finding::warn(problem, fix)
    } else if has_plugin && !is_this_binary(NAME) {
        let detail = "the plugin runs `neuralmind` from PATH, which is not this binary";
        Finding::warn(detail, "put this binary first on PATH")
    } else if let Some(hook) = missing.filter(|_| !has_plugin) {
        Finding::warn(hook_file::missing(hook), install)
    } else if !is_wired_in(folder) {
        let detail = format!("only a session that starts in {} has the hooks", root.display());
        Finding::warn(detail, init)
    } else if let Some(problem) = users_server()?.stranger() {
        Finding::warn(problem, init)
    } else {
        let wired = format!("wired by {}", places.join(" and "));
        let is_wanted =
            |hook: &Hook| hook.action != "subagent-task" || settings::get(SUBAGENT_RECALL);
        let added = ADDED.iter().filter(|(hook, _)| is_wanted(hook) && lacks(hook));
        let (uses, fixes): (Vec<_>, Vec<_>) =
            added.filter_map(|(hook, what)| Some((*what, update(root, has_plugin, hook)?))).unzip();
        match fixes.into_iter().next() {
            Some(fix) => Finding::advise(
                format!("{wired}, without the hook for {}", uses.join(", for ")),
                fix,
            ),
            None if has_plugin => Finding::ok(wired),
            None => Finding::ok(match gaps(root)?.join(", nor ") {
                gaps if gaps.is_empty() => wired,
                gaps => format!("{wired}, but not {gaps}: for that, {init}"),
            }),
        }
    }))
}

/// The file that turns every hook off for a session that starts in `folder`.
fn turned_off_by(folder: &Path) -> Result<Option<String>> {
    for (scope, project) in scope::loaded_in(folder) {
        if let Some(is_off) = scope.load(&project)?.value["disableAllHooks"].as_bool() {
            return Ok(is_off.then_some(scope.file(&project)?.path.display().to_string()));
        }
    }
    Ok(None)
}

/// What `init` would add to hooks that work.
fn gaps(root: &Path) -> Result<Vec<&'static str>> {
    let own = users_server()?;
    let users = own.settings().unwrap_or_default();
    let has_tools = own.is_in(&users)
        || Claude.server(root)?.exists()
        || users["projects"][&*root.to_string_lossy()]["mcpServers"][NAME].is_object();
    let gaps = [
        (is_wired_throughout(root), "in subfolders or worktrees"),
        (has_tools, "with the MCP tools"),
    ];
    Ok(gaps.into_iter().filter(|(is_there, _)| !is_there).map(|(_, gap)| gap).collect())
}

fn is_wired_in(folder: &Path) -> bool {
    let mut files = scope::loaded_in(folder).into_iter();
    scope::has_plugin(folder) || files.any(|(scope, project)| scope.runs_this_binary(&project))
}

fn is_wired_throughout(root: &Path) -> bool {
    let (scope, folder) = scope::throughout(root);
    scope.runs_this_binary(&folder) || Scope::Global.runs_this_binary(root)
}

/// How to add `hook` where the others are; none if the plugin has it.
fn update(root: &Path, has_plugin: bool, hook: &Hook) -> Option<String> {
    if has_plugin {
        let id = scope::plugin_without(hook)?;
        return Some(format!("run `claude plugin update {}`", shell_word(&id)));
    }
    let mut files = scope::loaded_in(root).into_iter();
    let (scope, project) = files.find(|(scope, project)| scope.runs_this_binary(project))?;
    Some(format!("run `{}`", hooks::command_for(scope, &project)))
}
