//! Whether Claude Code will call this binary.

use std::path::Path;

use anyhow::Result;
use neuralmind_runtime::settings::{self, SUBAGENT_RECALL};

use super::command::{ADDED, HOOKS, Hook};
use super::hooks::{self, Scope};
use crate::finding::Finding;
use crate::install::{NAME, is_this_binary, shell_word};

/// None if Claude Code is not in use.
pub fn check(root: &Path) -> Result<Option<Finding>> {
    let (mut all, mut places, mut all_off) = (Vec::new(), Vec::new(), None);
    for scope in Scope::ALL {
        let (settings, file) = (scope.load(root)?, scope.file(root)?.display().to_string());
        if let Some(is_off) = settings.value["disableAllHooks"].as_bool() {
            all_off.get_or_insert(is_off.then(|| file.clone()));
        }
        if !settings.registrations.is_empty() {
            places.push(file);
        }
        all.extend(settings.registrations);
    }
    let has_plugin = hooks::has_plugin(root);
    let lacks = |hook: &Hook| !all.iter().any(|it| it.serves(hook));
    let missing = HOOKS.iter().find(|hook| ADDED.iter().all(|it| it.0 != **hook) && lacks(hook));
    let install = format!("run `neuralmind install-hooks {}`", shell_word(root));
    places.extend(has_plugin.then(|| "the plugin".to_owned()));

    Ok(Some(if places.is_empty() {
        if !hooks::is_present(root) {
            return Ok(None);
        }
        Finding::warn("the hooks are not installed", install)
    } else if let Some(file) = all_off.flatten() {
        Finding::warn("every hook is turned off", format!("remove `disableAllHooks` from {file}"))
    } else if let Some((problem, fix)) = hooks::stranger(root)? {
        Finding::warn(problem, fix)
    } else if has_plugin && !is_this_binary(NAME) {
        let detail = "the plugin runs `neuralmind` from PATH, which is not this binary";
        Finding::warn(detail, "put this binary first on PATH")
    } else if let Some(hook) = missing.filter(|_| !has_plugin) {
        Finding::warn(format!("the {} hook `{}` is missing", hook.event, hook.action), install)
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
            None => Finding::ok(wired),
        }
    }))
}

/// How to add `hook` where the others are; none if the plugin has it.
fn update(root: &Path, has_plugin: bool, hook: &Hook) -> Option<String> {
    if has_plugin {
        let id = hooks::plugin_without(hook)?;
        return Some(format!("run `claude plugin update {}`", shell_word(&id)));
    }
    let place = match Scope::ALL.into_iter().find(|scope| scope.runs_this_binary(root))? {
        Scope::Local => format!("{} --local", shell_word(root)),
        Scope::Shared => shell_word(root),
        Scope::Global => "--global".to_owned(),
    };
    Some(format!("run `{NAME} install-hooks {place}`"))
}
