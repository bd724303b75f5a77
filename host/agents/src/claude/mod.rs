//! Claude Code.

mod check;
mod command;
mod denied;
pub mod hooks;
mod json_text;
mod once;
mod settings;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::Project;
use neuralmind_runtime::git::Checkout;
use serde_json::Value;

use self::hooks::Scope;
use crate::agent::{Agent, Names, OneShot};
use crate::finding::Finding;
use crate::install::{Journal, shell_word};
use crate::protocol::{Action, Call, Event, Place};

/// Where it writes notes to itself, in its configuration's folder.
const OWN_FOLDERS: [&str; 3] = ["plans", "projects", "agent-memory"];

pub struct Claude;

impl Agent for Claude {
    fn names(&self) -> Names {
        Names { id: "claude", title: "Claude Code", check: "claude-code" }
    }

    fn place(&self, payload: &Value) -> Place {
        Place { launch_dir: launch_dir(), ..Place::of(payload) }
    }

    /// Its plans and its own memory are no part of the work.
    fn read(&self, action: Action, payload: Value, cwd: &Path) -> Result<Option<Call>> {
        let mut call = action.read(payload, cwd)?;
        if let (Some(Call { event: Event::Edit(files), .. }), Ok(home)) =
            (&mut call, hooks::config_dir())
        {
            files.retain(|file| !OWN_FOLDERS.iter().any(|it| file.starts_with(home.join(it))));
        }
        Ok(call)
    }

    fn unreadable(&self, project: &Project, cwd: &Path) -> Result<Vec<Rules>> {
        denied::rules(project, launch_dir().as_deref().unwrap_or(cwd), cwd)
    }

    fn is_running_us(&self) -> bool {
        is_running_us()
    }

    fn is_served_elsewhere(&self, project: &Project, action: &str, digest: u64) -> bool {
        once::is_served_by_another(project, action, digest)
    }

    /// It names a project's folder by its path, with a dash for all but letters and digits. The
    /// Python NeuralMind replaced only the separators.
    fn overview_copy(&self, project: &Project) -> Option<PathBuf> {
        let (projects, root) =
            (hooks::config_dir().ok()?.join("projects"), project.root().to_str()?);
        let names = [
            root.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
            root.replace(['/', '\\', ':'], "-"),
        ];
        let mut folders = names.iter().map(|name| projects.join(name).join("memory"));
        Some(folders.find(|folder| folder.is_dir())?.join("synapse-activations.md"))
    }

    fn one_shot(&self) -> Option<&'static OneShot> {
        Some(&OneShot {
            subcommand: None,
            implied: &["-p", "--print"],
            refused: &["--tools", "--mcp-config", "--chrome"],
            refused_variables: &[],
            flags: &[
                "--print",
                "--tools=",
                "--strict-mcp-config",
                "--disable-slash-commands",
                "--no-session-persistence",
            ],
            takes_argument: false,
        })
    }

    fn install(&self, root: &Path, journal: &mut Journal) -> Result<Option<String>> {
        if !hooks::is_present(root) {
            return Ok(None);
        }
        let scopes = [Scope::Shared, Scope::Local, Scope::Global];
        let wired = scopes.into_iter().find(|scope| scope.runs_this_binary(root));
        if wired.is_none() && hooks::has_plugin(root) && Scope::usual() == Scope::Shared {
            journal.steps.push("The plugin already provides the hooks".into());
            return Ok(Some("claude plugin uninstall neuralmind".into()));
        }
        let scope = wired.unwrap_or_else(Scope::usual);
        hooks::install(root, scope, journal)?;
        if scope == Scope::Shared && Checkout::around(root).is_some() {
            hooks::repeat_locally(root, journal)?;
        }
        let place = if scope == Scope::Global { "--global".into() } else { shell_word(root) };
        Ok(Some(format!("neuralmind install-hooks {place} --uninstall")))
    }

    fn check(&self, root: &Path) -> Result<Option<Finding>> {
        check::check(root)
    }

    fn uninstall(&self, root: &Path, journal: &mut Journal) -> Result<()> {
        hooks::uninstall(root, &[Scope::Shared, Scope::Local], journal)
    }
}

fn launch_dir() -> Option<PathBuf> {
    env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty()).map(Into::into)
}

fn is_running_us() -> bool {
    env::var_os("CLAUDECODE").is_some_and(|mark| !mark.is_empty())
}
