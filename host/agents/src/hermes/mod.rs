//! Hermes Agent. Its plugin, in `hermes_plugin/`, turns its events into hooks.

mod check;
mod home;
pub mod installer;
mod plugin;
pub mod profiles;
pub mod rewind;
mod server;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::{Project, settings};
use serde_json::Value;

pub use self::home::Home;
use crate::agent::{Agent, Names, OneShot};
use crate::finding::Finding;
use crate::install::server::Server;
use crate::install::{Edits, NAME, add_skill};
use crate::protocol::{self, Event, Place};

pub struct Hermes;

impl Agent for Hermes {
    fn names(&self) -> Names {
        Names { id: "hermes", title: "Hermes", check: "hermes" }
    }

    /// The `pin` is the project that the plugin was installed for.
    fn place(&self, payload: &Value) -> Place {
        let pin = payload["pin"].as_str().filter(|pin| !pin.is_empty()).map(str::to_owned);
        let named = settings::get(settings::PROJECT).into_iter().chain(pin).map(expand_home);
        Place { named: named.collect(), ..Place::of(payload) }
    }

    /// The plugin asks about a file that was read as it does about one that was edited.
    fn awaits_reads(&self) -> bool {
        false
    }

    /// The plugin itself appends the context to the message of a turn that a program has begun.
    fn reply(&self, event: &Event, context: &str, notice: &str) -> Option<String> {
        let as_prompt = Event::Prompt { text: String::new(), start: None };
        let event = if matches!(event, Event::Delegate(_)) { &as_prompt } else { event };
        protocol::reply(event, context, notice)
    }

    /// The plugin can only add one to the answer, which recaps and other plugins pass on to a model.
    fn has_private_notices(&self) -> bool {
        false
    }

    fn follows_cd(&self) -> bool {
        true
    }

    fn session_running_us(&self) -> Option<String> {
        settings::variable("HERMES_SESSION_ID")
    }

    fn is_served_elsewhere(&self, _: &Project, _: &str, _: u64) -> bool {
        false
    }

    fn has_gateway(&self) -> bool {
        true
    }

    fn logs_stderr(&self) -> bool {
        true
    }

    fn one_shot(&self) -> Option<&'static OneShot> {
        Some(&OneShot {
            subcommand: Some("chat"),
            implied: &["chat", "-q", "--query", "-Q", "--quiet", "-z", "--oneshot"],
            refused: &["-t", "--toolsets"],
            // While it is set, the task board's tools are added to any toolset.
            refused_variables: &["HERMES_KANBAN_TASK"],
            // An empty list of toolsets means all of them; this one has no tools by default.
            flags: &[
                "--quiet",
                "--toolsets=context_engine",
                "--ignore-rules",
                "--source=tool",
                "--query",
            ],
            takes_argument: true,
        })
    }

    fn is_present(&self, _: &Path) -> bool {
        // A profile that is misnamed is for `install` to report.
        Home::resolve(None).map_or(true, |home| home.is_set_up())
    }

    fn install(&self, root: &Path, edits: &mut Edits) -> Result<()> {
        let home = Home::resolve(None)?;
        // A server that the user has registered stays theirs.
        let mcp = !home.wiring()?.has_server;
        installer::install(&home, &installer::Options { mcp, ..Default::default() }, edits)?;
        if !mcp {
            self.server(root)?.add(edits)?;
        }
        add_skill(&home.path, edits)
    }

    fn server(&self, _: &Path) -> Result<Server> {
        let home = Home::resolve(None)?;
        let shown = home.path.display();
        ensure!(home.is_set_up(), "Hermes is not set up in {shown}; run `hermes setup`");
        server::entry(&home, home.plugin().config()?.project.as_deref())
    }

    fn check(&self, root: &Path, _: &Path) -> Result<Option<Finding>> {
        check::check(root)
    }

    fn uninstall(&self, _: &[PathBuf], edits: &mut Edits) -> Result<()> {
        for home in homes(edits) {
            let plugin = home.plugin();
            let is_another = plugin.exists() && !plugin.is_ours();
            if plugin.belongs_to_hermes() || plugin.folder.is_symlink() || is_another {
                let remove = home.command_line(&["plugins", "remove", NAME]);
                let folder = plugin.folder.display();
                edits.note(format!("this program did not install {folder}; `{remove}` removes it"));
            } else if plugin.folder.exists() {
                // It stays listed if this fails.
                edits.attempt(|edits| installer::uninstall(&home, edits));
                continue;
            }
            edits.list_place(installer::HOMES, &home.path, false);
        }
        Ok(())
    }

    fn data(&self, edits: &Edits) -> Vec<PathBuf> {
        homes(edits).iter().filter_map(|home| rewind::own_data(&home.path)).collect()
    }
}

/// Every home that we may have installed in.
fn homes(edits: &Edits) -> Vec<Home> {
    let usual = Home::resolve(None).map(|home| profiles::family(&home.path));
    let all: BTreeSet<_> =
        usual.into_iter().flatten().chain(edits.places(installer::HOMES)).collect();
    all.into_iter().map(|path| Home { path }).collect()
}
