//! What differs from one agent to the next.

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::Project;
use serde_json::Value;

use crate::finding::Finding;
use crate::install::Journal;
use crate::protocol::{self, Action, Call, Event, Place};

/// A coding agent. The provided methods speak Claude Code's hook protocol, as most agents do.
pub trait Agent: Sync {
    fn names(&self) -> Names;

    /// Whether a hook's `payload` is this agent's.
    fn has_sent(&self, payload: &Value) -> bool {
        payload["agent"] == self.names().id
    }

    /// Where it is working, and where else its project may be.
    fn place(&self, payload: &Value) -> Place;

    /// Its payload as our one type of event; none if that is not ours to serve.
    fn read(&self, action: Action, payload: Value, cwd: &Path) -> Result<Option<Call>> {
        action.read(payload, cwd)
    }

    /// The files that its own rules or ignore files keep it from reading, when it works in `cwd`.
    /// This runs before every prompt. After an error it is shown no file at all.
    fn unreadable(&self, _project: &Project, _cwd: &Path) -> Result<Vec<Rules>> {
        Ok(Vec::new())
    }

    /// Whether this process was started from its shell, so that its model reads the output.
    fn is_running_us(&self) -> bool {
        false
    }

    /// Whether people other than the machine's owner may be talking to it.
    fn has_gateway(&self) -> bool {
        false
    }

    /// Whether a second registration of our hooks serves the event whose bytes hash to `digest`.
    fn is_served_elsewhere(&self, _project: &Project, _action: &str, _digest: u64) -> bool {
        false
    }

    /// What to print to give the model `context` and the user `notice`, either of which may be
    /// empty; none if there is nothing that this event can be answered with.
    fn reply(&self, event: &Event, context: &str, notice: &str) -> Option<String> {
        protocol::reply(event, context, notice)
    }

    /// Whether the reply to a read reaches its model. If not, a read is only recorded.
    fn awaits_reads(&self) -> bool {
        true
    }

    /// Whether it passes a hook's standard error on to a log of its own.
    fn logs_stderr(&self) -> bool {
        false
    }

    /// Where a copy of `SYNAPSE_MEMORY.md` goes among its own memories of `project`.
    fn overview_copy(&self, _project: &Project) -> Option<PathBuf> {
        None
    }

    /// How it answers one prompt without tools, for `lessons drain`.
    fn one_shot(&self) -> Option<&'static OneShot> {
        None
    }

    /// Wires it to this binary for the project at `root`, and gives the command that undoes that;
    /// none if it is not on this machine.
    fn install(&self, root: &Path, journal: &mut Journal) -> Result<Option<String>>;

    /// Whether it will call this binary for the project at `root`; none if it is not in use.
    fn check(&self, root: &Path) -> Result<Option<Finding>>;

    /// Removes what [`install`](Self::install) adds.
    fn uninstall(&self, root: &Path, journal: &mut Journal) -> Result<()>;
}

/// What an agent is called.
pub struct Names {
    /// Its program, and the source of the turns that are captured from it.
    pub id: &'static str,
    /// For people.
    pub title: &'static str,
    /// Its check in `doctor`.
    pub check: &'static str,
}

/// What an agent needs on its command line to answer once, with nothing but text.
pub struct OneShot {
    /// The subcommand that comes before the user's own options.
    pub subcommand: Option<&'static str>,
    /// The user may type these, and they are dropped, since the others have them in their place.
    pub implied: &'static [&'static str],
    /// These would give it tools.
    pub refused: &'static [&'static str],
    /// Variables that would.
    pub refused_variables: &'static [&'static str],
    pub flags: &'static [&'static str],
    /// Whether the prompt is the last argument, and not standard input.
    pub takes_argument: bool,
}
