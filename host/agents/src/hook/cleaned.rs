//! Says at a session's start that a project's memory has gone, as it does with `git clean -xfd`.

use std::path::Path;

use anyhow::Result;
use neuralmind_memory::safekeeping;
use neuralmind_runtime::wit::types::{Request, Session};
use neuralmind_runtime::{Limits, Sandbox, clock, settings};

use crate::agent::Agent;
use crate::install::shell_word;
use crate::protocol::{Call, Event};

const FOR_THE_MODEL: &str = "NeuralMind is off in this project, as its .neuralmind/ folder was \
    deleted or replaced. The user can run `neuralmind build` in the project's root to turn it on \
    again, with its lessons and decisions.";

/// None unless `call` starts a session of the user's own or dictates a lesson, in a project that was
/// once built.
pub fn reply(call: &Call, agent: &dyn Agent, cwd: &Path) -> Option<String> {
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
