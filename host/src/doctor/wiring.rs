//! Checks that each agent will call this binary for this project.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::{Check, Finding, Status, Wiring, ago, variables};
use crate::install::claude::{self, HOOKS, Scope};
use crate::install::hermes::Home;
use crate::install::{NAME, is_this_binary, shell_word};
use crate::project::Project;
use crate::{hook, settings};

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
    for (name, found) in [("claude-code", claude_code(root)), ("hermes", hermes(root))] {
        any_wired |= matches!(&found, Ok(Some(finding)) if finding.status == Status::Ok);
        let finding = match found {
            Ok(found) => found.unwrap_or_else(|| Finding::ok("not found on this machine")),
            Err(cause) => Finding::unable(&cause),
        };
        any_amiss |= finding.status != Status::Ok;
        checks.push(Check { name, finding });
    }
    checks.extend(variables::examine().map(|finding| Check { name: "settings", finding }));

    let last = project.and_then(|project| hook::latencies(project).pop());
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

/// None if Claude Code is not in use.
fn claude_code(root: &Path) -> Result<Option<Finding>> {
    let (mut entries, mut places, mut all_off) = (Vec::new(), Vec::new(), None);
    for scope in Scope::ALL {
        let (settings, file) = (scope.load(root)?, scope.file(root)?.display().to_string());
        if let Some(is_off) = settings.value["disableAllHooks"].as_bool() {
            all_off.get_or_insert(is_off.then(|| file.clone()));
        }
        if !settings.entries.is_empty() {
            places.push(file);
        }
        entries.extend(settings.entries);
    }
    let has_plugin = claude::has_plugin(root);
    let missing = HOOKS.iter().find(|hook| !entries.iter().any(|entry| entry.serves(hook)));
    let install = format!("run `neuralmind install-hooks {}`", shell_word(root));
    places.extend(has_plugin.then(|| "the plugin".to_owned()));

    Ok(Some(if places.is_empty() {
        if !claude::is_present(root) {
            return Ok(None);
        }
        Finding::warn("the hooks are not installed", install)
    } else if let Some(file) = all_off.flatten() {
        Finding::warn("every hook is turned off", format!("remove `disableAllHooks` from {file}"))
    } else if let Some((problem, fix)) = claude::stranger(root)? {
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

/// None if Hermes is not in use.
fn hermes(root: &Path) -> Result<Option<Finding>> {
    const INSTALL: &str = "run `neuralmind install-hermes-plugin`";
    let home = Home::resolve(None)?;
    if !home.path.is_dir() {
        return Ok(None);
    }
    let plugin = home.plugin();
    let (wiring, config, folder) = (home.wiring()?, plugin.config()?, plugin.folder.display());
    let program = config.binary.filter(|binary| Path::new(binary).exists());
    let program = program.as_deref().unwrap_or(NAME);
    let mut named = settings::text("PROJECT").into_iter().chain(config.project);
    let served = named.find_map(|path| Project::open(&hook::expand_home(&path)).ok());

    Ok(Some(if !plugin.exists() {
        Finding::warn(format!("the plugin is not installed in {folder}"), INSTALL)
    } else if !plugin.is_ours() {
        Finding::warn(format!("{folder} holds the Python NeuralMind's plugin"), INSTALL)
    } else if wiring.enabled.is_none() || wiring.disabled.is_some() {
        let enable = home.command_line(&["plugins", "enable", NAME]);
        Finding::warn("the plugin is not enabled", format!("run `{enable}`"))
    } else if !is_this_binary(program) {
        Finding::warn(format!("the plugin runs `{program}`, which is not this binary"), INSTALL)
    } else if !plugin.belongs_to_hermes() && !plugin.is_current() {
        Finding::warn("the plugin is a copy of another version", INSTALL)
    } else if let Some(other) = served.filter(|project| project.root() != root) {
        Finding::warn(
            format!("every session is served from {}", other.root().display()),
            "unset NEURALMIND_PROJECT, and run `neuralmind install-hermes-plugin --unpin`",
        )
    } else {
        Finding::ok(format!("wired by {folder}"))
    }))
}
