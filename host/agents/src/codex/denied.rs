//! The files that Codex's permission profiles keep it from reading.
//!
//! A hook cannot tell which profile a session has chosen, so it takes the denials of them all.

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::{self, Rules};
use neuralmind_runtime::Project;
use neuralmind_runtime::paths::expand_home;
use serde_json::Value;

use super::home;
use crate::install::Format;
use crate::rule_files::{canonical, ignore_files, settings_with, working_folders};

const WORKSPACE: [&str; 2] = [":workspace_roots", ":project_roots"];
const WILDCARDS: [char; 3] = ['*', '?', '['];

pub fn rules(project: &Project, cwd: &Path) -> Result<Vec<Rules>> {
    let cwd = canonical(cwd);
    let folders = working_folders(project, &cwd, &cwd);
    let managed =
        ["requirements.toml", "config.toml"].map(|name| Path::new("/etc/codex").join(name));
    let in_project = folders.iter().map(|folder| folder.join(".codex/config.toml"));
    let files =
        managed.into_iter().chain(home().map(|it| it.join("config.toml"))).chain(in_project);
    // Codex itself reads no such file, but whoever writes one means it.
    let mut lists = ignore_files(project, &cwd, &[".codexignore"])?;
    for file in files {
        let settings = settings_with(&file, Format::Toml, "permissions")?;
        let paths = denials(&settings["permissions"]);
        let places = paths.iter().flat_map(|path| folders.iter().map(move |it| it.join(path)));
        // It could not work in a denied folder, so a narrower rule must allow the project.
        lists.extend(places.filter(|place| !cwd.starts_with(place)).map(|place| rule(&place)));
    }
    Ok(lists)
}

/// Paths and patterns, absolute or from the workspace.
fn denials(permissions: &Value) -> Vec<PathBuf> {
    let is_denial = |access: &Value| access == "deny" || access == "none";
    let required = permissions["filesystem"]["deny_read"].as_array().into_iter().flatten();
    let mut paths: Vec<_> = required.filter_map(Value::as_str).map(expand_home).collect();
    let profiles = permissions.as_object().into_iter().flat_map(|all| all.values());
    for (place, access) in profiles.filter_map(|it| it["filesystem"].as_object()).flatten() {
        let base = match place.as_str() {
            place if WORKSPACE.contains(&place) => PathBuf::new(),
            place if place.starts_with(':') => continue,
            place => expand_home(place),
        };
        let below = access.as_object().into_iter().flatten().filter(|it| is_denial(it.1));
        paths.extend(below.map(|(path, _)| base.join(path)));
        paths.extend(is_denial(access).then_some(base));
    }
    paths
}

/// For the absolute `pattern`, with the links in its plain leading folders followed.
fn rule(pattern: &Path) -> Rules {
    let pattern: PathBuf = pattern.components().collect();
    let is_plain =
        |folder: &&Path| !folder.to_string_lossy().contains(WILDCARDS) && folder.is_dir();
    let base = pattern.ancestors().find(is_plain).unwrap_or(&pattern);
    let rest = pattern.strip_prefix(base).unwrap_or(&pattern).iter();
    let line: String = rest.map(|name| format!("/{}", name.to_string_lossy())).collect();
    privacy::rules(&canonical(base), vec![if line.is_empty() { "*".into() } else { line }], true)
}
