//! Says at a session's start that a project's memory has gone, as it does with `git clean -xfd`.

use std::path::Path;

use neuralmind_memory::safekeeping;

use crate::agent::Agent;
use crate::install::shell_word;
use crate::protocol::{Call, Event};

const FOR_THE_MODEL: &str = "NeuralMind is off in this project, as its .neuralmind/ folder was \
    deleted or replaced. The user can run `neuralmind build` in the project's root to turn it on \
    again, with its lessons and decisions.";

/// None unless `call` starts a session of the user's own, in a project that was once built.
pub fn reply(call: &Call, agent: &dyn Agent, cwd: &Path) -> Option<String> {
    let is_start = matches!(call.event, Event::Start(_) | Event::Prompt { start: Some(_), .. });
    let (root, copies) =
        (is_start && call.sender.is_none()).then(|| safekeeping::once_built(cwd))??;
    let notice = format!(
        "NeuralMind is off: .neuralmind/ was deleted or replaced, as by `git clean` or `git stash \
         -a`. Pop any such stash, then run `neuralmind build {}`, which brings your lessons and \
         decisions back. To leave it off, delete {}.",
        shell_word(&root),
        shell_word(&copies),
    );
    agent.reply(&call.event, FOR_THE_MODEL, &notice.replace(char::is_control, " "))
}
