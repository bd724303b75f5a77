//! Says at a session's start why a project that should have a memory has none.

use std::path::Path;

use anyhow::Result;
use neuralmind_memory::safekeeping;
use neuralmind_runtime::wit::turn::StartKind;
use neuralmind_runtime::wit::types::{Request, Session};
use neuralmind_runtime::{Limits, Sandbox, clock, settings};

use crate::agent::Agent;
use crate::install::shell_word;
use crate::protocol::{Beginning, Call, Event};

const FOR_THE_MODEL: &str = "NeuralMind is off in this project, as its .neuralmind/ folder was \
    deleted or replaced. The user can run `neuralmind build` in the project's root to turn it on \
    again, with its lessons and decisions.";

/// None if there is nothing to say of `cwd`, which is in no built project.
pub fn reply(call: &Call, agent: &dyn Agent, cwd: &Path) -> Option<String> {
    cleaned(call, agent, cwd).or_else(|| never_built(call, agent, cwd))
}

/// A teammate has committed the hooks.
fn never_built(call: &Call, agent: &dyn Agent, cwd: &Path) -> Option<String> {
    let is_new = matches!(call.event, Event::Start(Beginning::As(StartKind::Fresh)));
    (is_new && agent.is_wired_by_project(cwd)).then_some(())?;
    let notice =
        "This project uses NeuralMind: run `neuralmind init` in it to turn that on for you.";
    agent.reply(&call.event, "", notice)
}

/// The memory has gone, as it does with `git clean -xfd`. That is said when a session of the user's
/// own starts, or dictates a lesson.
fn cleaned(call: &Call, agent: &dyn Agent, cwd: &Path) -> Option<String> {
    let message = match &call.event {
        _ if call.sender.is_some() => return None,
        Event::Start(_) | Event::Prompt { start: Some(_), .. } => None,
        Event::Prompt { text, .. } => Some(text),
        _ => return None,
    };
    let (root, copies) = safekeeping::once_built(cwd)?;
    message.is_none_or(|text| dictates(text).unwrap_or(false)).then_some(())?;
    let notice = format!(
        "NeuralMind is off, and stores nothing: .neuralmind/ was deleted or replaced, as by \
         `git clean` or `git stash -a`. Pop any such stash, then run `neuralmind build {}`, which \
         brings your lessons and decisions back. To leave it off, delete {}.",
        shell_word(&root),
        shell_word(&copies),
    );
    agent.reply(&call.event, FOR_THE_MODEL, &notice.replace(char::is_control, " "))
}

fn dictates(message: &str) -> Result<bool> {
    let session = Session { id: String::new(), sender: None, branch: None };
    let request = Request { session, now: clock::now(), settings: settings::from_env() };
    Sandbox::start(None, Limits::for_hook())?.into_turn(&request)?.dictates(message)
}
