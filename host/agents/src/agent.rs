//! What differs from one agent to the next.

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_memory::privacy::Rules;
use neuralmind_runtime::Project;
use serde_json::Value;

use crate::finding::Finding;
use crate::install::Edits;
use crate::install::server::Server;
use crate::protocol::{self, Action, Call, Event, Place, once};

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
        self.session_running_us().is_some()
    }

    /// The id of its session, if this process was started from that one's shell and it says so.
    fn session_running_us(&self) -> Option<String> {
        None
    }

    /// Its process, if that has started this one and says so. A hook's own parent is a shell.
    fn process_id(&self) -> Option<u32> {
        None
    }

    /// Whether people other than the machine's owner may be talking to it.
    fn has_gateway(&self) -> bool {
        false
    }

    /// Whether a second registration of our hooks serves the event whose bytes hash to `digest`.
    fn is_served_elsewhere(&self, project: &Project, action: &str, digest: u64) -> bool {
        once::is_served_by_another(project, self.names().id, action, digest)
    }

    /// How many bytes of UTF-8 it passes to its model whole, if that can be fewer than our budget.
    fn max_bytes(&self) -> Option<u32> {
        None
    }

    /// Whether the files of the project around `cwd` ask it to run our hooks, as a team's clone does.
    fn is_wired_by_project(&self, _cwd: &Path) -> bool {
        false
    }

    /// What to print to give the model `context` and the user `notice`, either of which may be
    /// empty; none if there is nothing that this event can be answered with.
    fn reply(&self, event: &Event, context: &str, notice: &str) -> Option<String> {
        protocol::reply(event, context, notice)
    }

    /// Whether a notice reaches the user alone. If not, there is none for each block.
    fn has_private_notices(&self) -> bool {
        true
    }

    /// Whether its shell keeps a `cd`, so that an event has the folder where a command ended.
    fn follows_cd(&self) -> bool {
        false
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

    /// Whether it seems to be in use on this machine, or in the project at `root`.
    fn is_present(&self, root: &Path) -> bool;

    /// Gives it the hooks, the tools and the skill, wherever it starts in the project at `root`.
    fn install(&self, root: &Path, edits: &mut Edits) -> Result<()>;

    /// Where `install-mcp` gives it the tools alone.
    fn server(&self, root: &Path) -> Result<Server>;

    /// Whether it will call this binary when it starts in `folder` of the project at `root`; none if
    /// it is not in use.
    fn check(&self, root: &Path, folder: &Path) -> Result<Option<Finding>>;

    /// Removes what is ours from its usual places, and from those of `projects`. What the receipt
    /// lists has gone before; an older release, or another machine, may have added the rest.
    fn uninstall(&self, projects: &[PathBuf], edits: &mut Edits) -> Result<()>;

    /// The folders in which we keep data of its own, outside any project.
    fn data(&self, _edits: &Edits) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// What an agent is called.
pub struct Names {
    /// Its program, and the source of the turns that are captured from it.
    pub id: &'static str,
    /// For people.
    pub title: &'static str,
    /// Its check in `doctor`, and its name as a client of `install-mcp`.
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
