//! Claude Code's settings files, and which of them a session loads.

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_runtime::git::Checkout;
use serde_json::Value;

use crate::install::hook_file::{HookFile, Registration};
use crate::install::hook_line::Hook;
use crate::install::{NAME, UserFile, folder_in_home, is_this_binary, read};

/// Which of Claude Code's settings files.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The project's `settings.local.json`, which is this user's own.
    Local,
    /// The project's `settings.json`, which a team commits.
    Shared,
    /// The user's `settings.json`, for every project.
    Global,
}

impl Scope {
    /// The shared file, unless its command would not start this binary: that is a name on PATH, in
    /// a line for a POSIX shell, which Windows may lack.
    pub fn usual() -> Self {
        if is_this_binary(NAME) && !cfg!(windows) { Self::Shared } else { Self::Local }
    }

    pub fn file(self, project: &Path) -> Result<UserFile> {
        Ok(match self {
            Self::Local => UserFile::in_project(project, ".claude/settings.local.json"),
            Self::Shared => UserFile::in_project(project, ".claude/settings.json"),
            Self::Global => UserFile::own(config_dir()?.join("settings.json")),
        })
    }

    /// The settings in that file; empty ones if it does not exist.
    pub fn load(self, project: &Path) -> Result<HookFile> {
        HookFile::load(&self.file(project)?)
    }

    /// Whether that file has hooks that start this binary.
    pub fn runs_this_binary(self, project: &Path) -> bool {
        self.registrations(project).iter().any(|entry| is_this_binary(&entry.command.program))
    }

    /// Our commands in that file; none if it cannot be read.
    pub fn registrations(self, project: &Path) -> Vec<Registration> {
        self.load(project).map(|settings| settings.registrations).unwrap_or_default()
    }
}

/// The files that a session loads when it starts in `folder`, nearest first, each with its project.
pub fn loaded_in(folder: &Path) -> Vec<(Scope, PathBuf)> {
    let own = [Scope::Local, Scope::Shared].map(|scope| (scope, folder.to_owned()));
    let above = main_checkout(folder).filter(|top| top != folder).map(|top| (Scope::Local, top));
    own.into_iter().chain(above).chain([(Scope::Global, folder.to_owned())]).collect()
}

/// The narrowest file that a session loads wherever it starts in the project at `root`.
pub fn throughout(root: &Path) -> (Scope, PathBuf) {
    // A submodule is a repository of its own, and so is not reached from the one around it.
    match main_checkout(root).filter(|top| !top.join(".gitmodules").exists()) {
        Some(top) => (Scope::Local, top),
        None => (Scope::Global, root.to_owned()),
    }
}

/// The top of the repository's main checkout; none outside git, or if it is bare.
pub fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let checkout = Checkout::around(folder)?;
    if checkout.is_linked() { checkout.main_worktree() } else { Some(checkout.top) }
}

pub fn config_dir() -> Result<PathBuf> {
    folder_in_home("CLAUDE_CONFIG_DIR", ".claude")
}

/// Whether our plugin is enabled, by the nearest scope that says.
pub fn has_plugin(project: &Path) -> bool {
    let choice = |(scope, folder): (Scope, PathBuf)| {
        let settings = scope.load(&folder).ok()?;
        let plugins = settings.value["enabledPlugins"].as_object()?.iter();
        let ours = plugins.filter(|(id, _)| is_our_plugin(id));
        ours.map(|(_, enabled)| *enabled == true).max()
    };
    loaded_in(project).into_iter().find_map(choice).unwrap_or(false)
}

/// The id of our plugin, if Claude Code's copy of it is known to lack `hook`.
pub fn plugin_without(hook: &Hook) -> Option<String> {
    let list = read(&config_dir().ok()?.join("plugins/installed_plugins.json")).ok()??;
    let list: Value = serde_json::from_str(&list).ok()?;
    let (id, copies) = list["plugins"].as_object()?.iter().find(|(id, _)| is_our_plugin(id))?;
    let lacks_it = |copy: &Value| {
        let file = Path::new(copy["installPath"].as_str()?).join("hooks/hooks.json");
        let registrations = HookFile::parse(&read(&file).ok()??).ok()?.registrations;
        Some(!registrations.iter().any(|entry| entry.serves(hook)))
    };
    copies.as_array()?.iter().filter_map(lacks_it).min()?.then(|| id.clone())
}

fn is_our_plugin(id: &str) -> bool {
    id.split('@').next() == Some(NAME)
}
