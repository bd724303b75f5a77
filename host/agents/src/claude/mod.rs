//! Claude Code.

mod check;
mod denied;
pub mod hooks;
mod memory_folder;
mod scope;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::paths::is_too_wide;
use neuralmind_runtime::{Project, settings};
use serde_json::Value;

pub use self::scope::Scope;
use self::scope::config_dir;
use crate::agent::{Agent, Names, OneShot};
use crate::finding::Finding;
use crate::install::server::Server;
use crate::install::{Edits, Format, NAME, add_skill, is_this_binary, remove_skill};
use crate::protocol::{Action, Call, Event, Place, once};
use crate::rule_files;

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
        if let (Some(Call { event: Event::Edit(files), .. }), Ok(home)) = (&mut call, config_dir())
        {
            files.retain(|file| !OWN_FOLDERS.iter().any(|it| file.starts_with(home.join(it))));
        }
        Ok(call)
    }

    fn unreadable(&self, project: &Project, cwd: &Path) -> Result<Vec<Rules>> {
        let mut rules = denied::rules(project, launch_dir().as_deref().unwrap_or(cwd), cwd)?;
        // Cursor runs the same hooks.
        if settings::variable("CURSOR_VERSION").is_some() {
            rules.extend(rule_files::ignore_files(project, cwd, &[".cursorignore"])?);
        }
        Ok(rules)
    }

    fn follows_cd(&self) -> bool {
        true
    }

    fn session_running_us(&self) -> Option<String> {
        settings::variable("CLAUDE_CODE_SESSION_ID")
    }

    fn is_running_us(&self) -> bool {
        settings::variable("CLAUDECODE").is_some()
    }

    fn process_id(&self) -> Option<u32> {
        settings::variable("CLAUDE_PID")?.parse().ok()
    }

    fn is_served_elsewhere(&self, project: &Project, action: &str, digest: u64) -> bool {
        match launch_dir() {
            Some(folder) if settings::get(settings::NO_LEARN) => {
                hooks::is_outranked(action, &folder)
            }
            _ => once::is_served_by_another(project, self.names().id, action, digest),
        }
    }

    fn is_wired_by_project(&self, cwd: &Path) -> bool {
        let folder = launch_dir().unwrap_or_else(|| cwd.to_owned());
        // In the home folder, that file is the user's own.
        !is_too_wide(&folder) && !Scope::Shared.registrations(&folder).is_empty()
    }

    fn overview_copy(&self, project: &Project) -> Option<PathBuf> {
        memory_folder::overview_copy(project.root())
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

    fn is_present(&self, root: &Path) -> bool {
        which::which("claude").is_ok()
            || root.join(".claude").is_dir()
            || config_dir().is_ok_and(|folder| folder.is_dir())
    }

    fn install(&self, root: &Path, edits: &mut Edits) -> Result<()> {
        let has_plugin = scope::has_plugin(root) && is_this_binary(NAME);
        let wired = hooks::wired_scope(root);
        if wired.is_some() || !has_plugin {
            hooks::install_throughout(root, wired.unwrap_or_else(Scope::usual), edits)?;
        }
        if has_plugin {
            edits
                .journal
                .steps
                .push("The plugin already provides the hooks, tools and skill".into());
            return Ok(());
        }
        users_server()?.add(edits)?;
        add_skill(&config_dir()?, edits)
    }

    fn server(&self, root: &Path) -> Result<Server> {
        Server::for_project(root, ".mcp.json")
    }

    fn check(&self, root: &Path, folder: &Path) -> Result<Option<Finding>> {
        check::check(root, folder)
    }

    fn uninstall(&self, projects: &[PathBuf], edits: &mut Edits) -> Result<()> {
        for root in projects {
            edits.attempt(|edits| hooks::uninstall_unlisted(root, edits));
            edits.attempt(|edits| memory_folder::remove_copies(root, edits));
        }
        edits.attempt(|edits| hooks::uninstall_if_there(Path::new(""), Scope::Global, edits));
        if projects.iter().any(|root| scope::has_plugin(root)) {
            edits.note(format!("you installed the plugin; run `claude plugin uninstall {NAME}`"));
        }
        users_server()?.note_if_left(edits);
        remove_skill(&config_dir()?, edits)
    }
}

/// Among the servers that it starts in every project, without asking.
fn users_server() -> Result<Server> {
    let is_moved = settings::variable("CLAUDE_CONFIG_DIR").is_some();
    let folder = if is_moved { config_dir()? } else { config_dir()?.with_file_name("") };
    Server::for_user(folder.join(".claude.json"), Format::Json, &["mcpServers"])
}

fn launch_dir() -> Option<PathBuf> {
    env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty()).map(Into::into)
}
