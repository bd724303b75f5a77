//! Whether Claude Code will call this binary.

use std::path::Path;

use anyhow::Result;

use super::command::HOOKS;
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
    let missing = HOOKS.iter().find(|hook| !all.iter().any(|it| it.serves(hook)));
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
        Finding::ok(format!("wired by {}", places.join(" and ")))
    }))
}
