//! Who calls one of our MCP tools, and from where. The server outlives an agent's change of worktree
//! and serves all of a gateway's senders, so a hook or the plugin adds that to the call's arguments.

use std::path::PathBuf;

use neuralmind_runtime::git::Checkout;
use neuralmind_runtime::wit::types::Request;
use neuralmind_runtime::{Project, settings};
use serde_json::{Value, json};

use super::{Place, sender};

const KEY: &str = "_caller";

/// The argument `_caller`: `{cwd, platform, sender_id, shared_senders}`, each optional.
pub struct Caller(Value);

impl Caller {
    pub fn of(arguments: &Value) -> Self {
        Self(arguments[KEY].clone())
    }

    /// Where the agent works.
    pub fn cwd(&self) -> Option<PathBuf> {
        self.0["cwd"].as_str().map(PathBuf::from)
    }

    /// A request in its name, which records nothing. `is_desk` says that no gateway can be calling.
    pub fn request(&self, project: &Project, is_desk: bool) -> Request {
        let mut request = project.request("", sender(&self.0));
        let shared = &mut request.settings.shared_senders;
        match self.0["shared_senders"].as_str().filter(|list| !list.trim().is_empty()) {
            Some(list) => *shared = Some(settings::senders(list)),
            // It may be any sender, who must not see another's sessions.
            None if !is_desk && self.0["platform"].is_null() => *shared = Some(Vec::new()),
            None => {}
        }
        request
    }
}

/// The reply that adds the caller to a tool's `input`, if the agent has left the checkout that it was
/// started in. It makes no decision, so the user's permissions still hold.
pub fn reply(input: &Value, place: &Place) -> Option<String> {
    let top = |folder| Some(Checkout::around(folder)?.top);
    (top(&place.cwd)? != top(place.launch_dir.as_ref()?)?).then(|| {
        let mut input = input.clone();
        input[KEY] = json!({"cwd": place.cwd.to_string_lossy()});
        format!("{}\n", super::task::with_input(&input))
    })
}
