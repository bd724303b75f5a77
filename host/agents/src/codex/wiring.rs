//! Our hooks, server and skill in Codex's home, where one consent holds for every project.

use std::path::Path;

use anyhow::Result;

use super::{ID, consent, home};
use crate::finding::Finding;
use crate::install::hook_file::{self, HookFile};
use crate::install::hook_line::{Hook, Launch, Shell};
use crate::install::server::Server;
use crate::install::{Edits, Format, UserFile, add_skill, binary, remove_skill, rewire};

/// A change to one of these costs every user their consent to it.
const HOOKS: [Hook; 6] = [
    Hook { event: "SessionStart", matcher: None, action: "session-start" },
    Hook { event: "UserPromptSubmit", matcher: None, action: "prompt-submit" },
    Hook { event: "PreToolUse", matcher: Some("apply_patch"), action: "stale-guard" },
    Hook { event: "PostToolUse", matcher: Some("apply_patch"), action: "edit-activity" },
    Hook { event: "PostToolUse", matcher: Some("Bash"), action: "compress-bash" },
    Hook { event: "Stop", matcher: None, action: "stop" },
];

const CONSENT: &str = "start `codex`, type /hooks, and trust those that run neuralmind";

pub fn install(edits: &mut Edits) -> Result<()> {
    let (file, count) = (hooks_file()?, edits.changes.len());
    let launch = Launch { program: &binary()?, agent: ID, shell: Shell::NATIVE, per_second: 1 };
    hook_file::install(&file, &HOOKS, &launch, edits)?;
    let is_changed = edits.changes.len() > count;
    let server = server()?;
    server.add(edits)?;
    add_skill(&home()?, edits)?;
    if is_changed || consent::is_lacking(&server.settings()?, &HookFile::load(&file)?) {
        edits.note(format!("Codex skips a hook until you allow it: {CONSENT}"));
    }
    Ok(())
}

pub fn uninstall(edits: &mut Edits) -> Result<()> {
    let file = hooks_file()?;
    if edits.read(&file)?.is_some_and(|text| hook_file::may_be_wired(&text)) {
        edits.attempt(|edits| hook_file::uninstall(&file, edits));
    }
    let has_others = edits.read(&file)?.is_some_and(|text| text.contains("\"command\""));
    if has_others && edits.changes.iter().any(|change| change.place.ends_with("hooks.json")) {
        edits.note("Codex knows a hook by its position, so check your other ones with /hooks");
    }
    remove_skill(&home()?, edits)
}

pub fn server() -> Result<Server> {
    Server::for_user(home()?.join("config.toml"), Format::Toml, &["mcp_servers"])
}

pub fn check(root: &Path) -> Result<Finding> {
    let (file, server, init) = (hooks_file()?, server()?, rewire(ID, root));
    let (hooks, config) = (HookFile::load(&file)?, server.settings()?);
    let shown = file.path.display();
    let switch =
        ["hooks", "codex_hooks"].into_iter().find(|name| config["features"][name] == false);

    Ok(if hooks.registrations.is_empty() {
        Finding::warn("the hooks are not installed", init)
    } else if let Some(name) = switch {
        let fix = format!("remove `features.{name}` from {}", server.file.path.display());
        Finding::warn("every hook is turned off", fix)
    } else if let Some(problem) = hooks.problem(&HOOKS, &shown) {
        Finding::warn(problem, init)
    } else if consent::is_lacking(&config, &hooks) || consent::has_lapsed(root) {
        Finding::warn("Codex skips the hooks, as you have not allowed them all", CONSENT)
    } else if let Some(problem) = server.stranger_in(&config) {
        Finding::warn(problem, init)
    } else if !server.is_in(&config) {
        Finding::advise(format!("wired by {shown}, but not with the MCP tools"), init)
    } else {
        Finding::ok(format!("wired by {shown}"))
    })
}

fn hooks_file() -> Result<UserFile> {
    Ok(UserFile::own(home()?.join("hooks.json")))
}
