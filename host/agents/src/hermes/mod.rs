//! Hermes Agent. Its plugin, in `hermes_plugin/`, turns its events into hooks.

mod check;
mod home;
pub mod installer;
mod plugin;
pub mod profiles;
mod server;

use std::path::Path;

use anyhow::Result;
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::settings;
use serde_json::Value;

pub use self::home::Home;
use crate::agent::{Agent, Names, OneShot};
use crate::finding::Finding;
use crate::install::Journal;
use crate::protocol::Place;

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

    fn is_running_us(&self) -> bool {
        settings::variable("HERMES_SESSION_ID").is_some()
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

    fn install(&self, _: &Path, journal: &mut Journal) -> Result<Option<String>> {
        let home = Home::resolve(None)?;
        if !home.is_set_up() {
            return Ok(None);
        }
        installer::install(&home, &installer::Options::default(), journal)?;
        Ok(Some("neuralmind install-hermes-plugin --uninstall".into()))
    }

    fn check(&self, root: &Path) -> Result<Option<Finding>> {
        check::check(root)
    }

    fn uninstall(&self, _: &Path, journal: &mut Journal) -> Result<()> {
        installer::uninstall(&Home::resolve(None)?, journal)
    }
}
