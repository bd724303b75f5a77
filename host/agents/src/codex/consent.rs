//! Whether the user has let Codex run our hooks. Giving that consent is left to them.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::ID;
use crate::install::hook_file::{HookFile, Registration};
use crate::install::{NAME, hook_line};

/// Codex usually answers in a fraction of a second.
const PATIENCE: Duration = Duration::from_secs(20);
/// With these on, it would go to the network as it starts.
const OFFLINE: [&str; 4] = [
    "features.plugins=false",
    "features.apps=false",
    "analytics.enabled=false",
    "otel.metrics_exporter=\"none\"",
];

/// Whether one of our `hooks` has no consent on record in Codex's `config`, or is switched off.
pub fn is_lacking(config: &Value, hooks: &HookFile) -> bool {
    let states = config["hooks"]["state"].as_object();
    let is_allowed = |hook: &Registration| {
        let place = format!("hooks.json:{}:{}:{}", hook.event, hook.group, hook.index);
        // Its keys start with a file's path, and spell the event in snake case.
        let is_its =
            |key: &str| key.replace('_', "").to_lowercase().ends_with(&place.to_lowercase());
        let mut own = states.into_iter().flatten().filter(|(key, _)| is_its(key));
        own.any(|(_, state)| state["trusted_hash"].is_string() && state["enabled"] != false)
    };
    !hooks.registrations.iter().all(is_allowed)
}

/// Whether Codex says that a hook of ours is not trusted, as after a change to it. Only Codex can
/// check the hash that it has recorded.
pub fn has_lapsed(root: &Path) -> bool {
    let Some(answer) = list_hooks(root) else { return false };
    let hooks = answer["result"]["data"][0]["hooks"].as_array().into_iter().flatten();
    let mut ours = hooks.filter(|hook| hook_line::Command::of(hook).is_some());
    ours.any(|hook| hook["source"] == "user" && hook["trustStatus"] != "trusted")
}

fn list_hooks(root: &Path) -> Option<Value> {
    let mut codex = Command::new(which::which(ID).ok()?)
        .args(OFFLINE.iter().flat_map(|setting| ["-c", setting]))
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let (mut input, output) = (codex.stdin.take()?, codex.stdout.take()?);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(output).lines().map_while(Result::ok);
        let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        sender.send(messages.find(|message| message["id"] == "list"))
    });
    let client = json!({"name": NAME, "version": env!("CARGO_PKG_VERSION")});
    let requests = [
        json!({"id": "start", "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": "list", "method": "hooks/list", "params": {"cwds": [root.to_string_lossy()]}}),
    ];
    let sent = requests.iter().try_for_each(|request| writeln!(input, "{request}"));
    let answer = sent.ok().and_then(|()| receiver.recv_timeout(PATIENCE).ok()?);
    // The end of its input ends it too, where the process is only a launcher.
    drop(input);
    let _ = codex.kill().and_then(|()| codex.wait());
    answer
}
