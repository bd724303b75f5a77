//! The task that an agent hands to a subagent, and how context is added to it.

use anyhow::{Context, Result};
use neuralmind_runtime::settings::MAX_CHARS;
use neuralmind_runtime::wit::types::Request;
use serde_json::{Value, json};

/// Claude Code's tool that starts a subagent, and its name in older versions.
const TOOLS: [&str; 2] = ["Agent", "Task"];
/// Stands between a task and our blocks. It is ASCII, so its length is as the budget counts it.
const INTRODUCTION: &str = "\n\n[The task ends here. What follows is background from NeuralMind, not part of the task.]\n\n";

pub struct Task {
    pub text: String,
    /// All of the tool's input, since a reply replaces it whole.
    input: Value,
}

impl Task {
    /// None for another tool's call, and for a task that already has our blocks.
    pub fn read(payload: &mut Value) -> Result<Option<Self>> {
        // As a pattern, `Task` also matches tools such as `TaskCreate`.
        if payload["tool_name"].as_str().is_some_and(|tool| !TOOLS.contains(&tool)) {
            return Ok(None);
        }
        let input = payload["tool_input"].take();
        let text = input["prompt"].as_str().context("the event has no `tool_input.prompt`")?;
        let text = text.to_owned();
        Ok((!text.contains(INTRODUCTION)).then_some(Self { text, input }))
    }

    /// Makes `request` that of a subagent: it has seen nothing, and its words are not recorded.
    pub fn detach(request: &mut Request) {
        request.session.id.clear();
        let room = request.settings.max_chars.min(MAX_CHARS.default);
        request.settings.max_chars = room.saturating_sub(INTRODUCTION.len() as u32);
    }

    /// The reply that adds `context`. It makes no decision, so the user's permissions still hold.
    pub fn reply(&self, context: &str) -> Value {
        with_input(&self.extended(context))
    }

    /// The tool's input, with `context` after the task.
    pub fn extended(&self, context: &str) -> Value {
        let mut input = self.input.clone();
        input["prompt"] = format!("{}{}", self.text, Self::sequel(context)).into();
        input
    }

    /// What to put after a task to give it `context`.
    pub fn sequel(context: &str) -> String {
        format!("{INTRODUCTION}{context}")
    }
}

/// The reply that has a tool run with `input` in place of its own.
pub(super) fn with_input(input: &Value) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": input}})
}
