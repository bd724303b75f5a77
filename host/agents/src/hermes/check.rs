//! Whether Hermes will call this binary.

use std::path::Path;

use anyhow::Result;
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::{Project, settings};

use super::home::Home;
use super::server;
use crate::finding::Finding;
use crate::install::{NAME, is_this_binary, rewire, runs_stranger};

/// None if Hermes is not in use.
pub fn check(root: &Path) -> Result<Option<Finding>> {
    const INSTALL: &str = "run `neuralmind install-hermes-plugin`";
    let home = Home::resolve(None)?;
    if !home.path.is_dir() {
        return Ok(None);
    }
    let plugin = home.plugin();
    let (wiring, config, folder) = (home.wiring()?, plugin.config()?, plugin.folder.display());
    let program = config.binary.filter(|binary| Path::new(binary).exists());
    let program = program.as_deref().unwrap_or(NAME);
    let mut named = settings::get(settings::PROJECT).into_iter().chain(config.project);
    let served = named.find_map(|path| Project::open(&expand_home(path)).ok());

    Ok(Some(if !plugin.exists() {
        Finding::warn(format!("the plugin is not installed in {folder}"), INSTALL)
    } else if !plugin.is_ours() {
        Finding::warn(format!("{folder} holds the Python NeuralMind's plugin"), INSTALL)
    } else if !wiring.is_enabled || wiring.is_disabled {
        let enable = home.command_line(&["plugins", "enable", NAME]);
        Finding::warn("the plugin is not enabled", format!("run `{enable}`"))
    } else if !is_this_binary(program) {
        Finding::warn(runs_stranger("the plugin", program), INSTALL)
    } else if !plugin.belongs_to_hermes() && !plugin.is_current() {
        Finding::warn("the plugin is a copy of another version", INSTALL)
    } else if let Some(problem) = server::entry(&home, None)?.stranger() {
        Finding::warn(problem, rewire("hermes", root))
    } else if let Some(other) = served.filter(|project| project.root() != root) {
        Finding::warn(
            format!("every session is served from {}", other.root().display()),
            "unset NEURALMIND_PROJECT, and run `neuralmind install-hermes-plugin --unpin`",
        )
    } else {
        Finding::ok(format!("wired by {folder}"))
    }))
}
