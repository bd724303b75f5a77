//! An agent's JSON becomes a [`Call`], and goes no further.
//!
//! The fields are Claude Code's. Our plugins send the same ones, and add `agent`, `pin`,
//! `platform`, `sender_id`, `first_turn` (with a start's `source`) and `tool_input.file_paths`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::paths::expand_home;
use neuralmind_runtime::settings;
use neuralmind_runtime::wit::recap::ShellRun;
use neuralmind_runtime::wit::turn::StartKind;
use neuralmind_runtime::wit::types::Sender;
use serde_json::{Value, json};

use super::shell;
use super::task::Task;

/// Hermes's platforms on which the user is the owner of the machine.
const DESK_PLATFORMS: [&str; 5] = ["", "cli", "tui", "desktop", "acp"];

/// Who may have written a prompt that is a person's: at the keyboard, or through `-p` or an SDK.
const PERSONS_SOURCES: [&str; 2] = ["user", "sdk"];

/// A hook that does something.
#[derive(Clone, Copy)]
pub enum Action {
    Start,
    Prompt,
    Delegate,
    BeforeEdit,
    Edit,
    Read,
    Stop,
    Shell,
    End,
    ToolCall,
}

pub struct Call {
    pub event: Event,
    pub session: String,
    /// The session that reads: a subagent's edits are its parent's work, but what it reads and is
    /// told is its own.
    pub reader: String,
    pub sender: Option<Sender>,
}

impl Call {
    /// The session that its event belongs to.
    pub fn own_session(&self) -> &str {
        match self.event {
            Event::BeforeEdit(_) | Event::Read(_) => &self.reader,
            _ => &self.session,
        }
    }
}

pub enum Event {
    Start(Beginning),
    /// The user clears the conversation. A start follows, under a new id.
    Clear,
    /// On a first turn, the session's `start` may come in the same call.
    Prompt {
        text: String,
        start: Option<Beginning>,
    },
    /// A scheduler or another agent begins a turn with these words.
    Unprompted(String),
    /// A subagent is about to start.
    Delegate(Task),
    BeforeEdit(Vec<PathBuf>),
    Edit(Vec<PathBuf>),
    Read(Vec<PathBuf>),
    /// Claude Code does not repeat the user's message at a turn's end; Hermes does.
    Stop {
        user: String,
        assistant: String,
        /// The prompts that it has arranged to be sent later.
        scheduled: Vec<String>,
    },
    /// With how many seconds it took, if the agent says.
    Shell(ShellRun, Option<f64>),
    /// One of our MCP tools is about to be called, with this input.
    ToolCall(Value),
}

/// How a session starts.
#[derive(Clone, Copy)]
pub enum Beginning {
    As(StartKind),
    Cleared,
    /// It goes on, but no longer has the blocks that it was given.
    Unprimed,
}

impl Beginning {
    fn named(source: Option<&str>) -> Self {
        match source {
            Some("clear") => Self::Cleared,
            Some("startup" | "new") => Self::As(StartKind::Fresh),
            Some("compact") => Self::As(StartKind::Compacted),
            _ => Self::As(StartKind::Resumed),
        }
    }
}

impl Action {
    /// None for a name that has nothing to do, such as the Python NeuralMind's `cap-search`,
    /// `offload` and `pre-compact`, which existing settings still call.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "session-start" => Self::Start,
            "prompt-submit" => Self::Prompt,
            "subagent-task" if settings::get(settings::SUBAGENT_RECALL) => Self::Delegate,
            "stale-guard" => Self::BeforeEdit,
            "edit-activity" => Self::Edit,
            "compress-read" | "read-activity" => Self::Read,
            "compress-bash" => Self::Shell,
            "stop" => Self::Stop,
            "session-end" => Self::End,
            "tool-call" => Self::ToolCall,
            _ => return None,
        })
    }

    /// None for an event that is not ours to serve.
    pub fn read(self, mut payload: Value, cwd: &Path) -> Result<Option<Call>> {
        let subagent = scalar(&payload["agent_id"]);
        let event = match self {
            Self::Start | Self::Prompt | Self::Stop if !subagent.is_empty() => return Ok(None),
            Self::Start => Event::Start(Beginning::named(payload["source"].as_str())),
            Self::Prompt if !is_a_persons(&payload) => {
                Event::Unprompted(take_text(&mut payload["prompt"]).unwrap_or_default())
            }
            Self::Prompt => Event::Prompt {
                text: take_text(&mut payload["prompt"]).context("the event has no `prompt`")?,
                start: (payload["first_turn"] == true)
                    .then(|| Beginning::named(payload["source"].as_str().or(Some("startup")))),
            },
            Self::Delegate => match Task::read(&mut payload)? {
                Some(task) => Event::Delegate(task),
                None => return Ok(None),
            },
            Self::BeforeEdit => Event::BeforeEdit(files(&payload["tool_input"], cwd)?),
            Self::Edit => Event::Edit(files(&payload["tool_input"], cwd)?),
            Self::Stop => Event::Stop {
                user: take_text(&mut payload["last_user_message"]).unwrap_or_default(),
                assistant: take_text(&mut payload["last_assistant_message"]).unwrap_or_default(),
                scheduled: (payload["session_crons"].as_array_mut().into_iter().flatten())
                    .filter_map(|job| take_text(job.get_mut("prompt")?))
                    .collect(),
            },
            Self::Read => Event::Read(files(&payload["tool_input"], cwd)?),
            Self::Shell => {
                let seconds = payload["duration_ms"].as_f64().map(|ms| ms / 1e3);
                Event::Shell(shell::run(&mut payload)?, seconds)
            }
            Self::End if payload["reason"] == "clear" => Event::Clear,
            Self::ToolCall if payload["tool_input"].is_object() => {
                Event::ToolCall(payload["tool_input"].take())
            }
            Self::End | Self::ToolCall => return Ok(None),
        };
        let session = scalar(&payload["session_id"]);
        let reader = match subagent.is_empty() || session.is_empty() {
            true => session.clone(),
            false => format!("{session}-{subagent}"),
        };
        Ok(Some(Call { event, session, reader, sender: sender(&payload) }))
    }
}

/// A scheduler's or another agent's prompt has a `source` that says so, where the agent gives one.
fn is_a_persons(payload: &Value) -> bool {
    let source = payload["source"].as_str().filter(|source| !source.is_empty());
    // With `first_turn`, it is the start's.
    !payload["first_turn"].is_null() || source.is_none_or(|it| PERSONS_SOURCES.contains(&it))
}

/// The line that gives the model `context`, if the event can take any, and the user `notice`. None
/// if that leaves nothing to say.
pub fn reply(event: &Event, context: &str, notice: &str) -> Option<String> {
    let adding =
        |name| json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}});
    let reply = match event {
        _ if context.is_empty() && notice.is_empty() => return None,
        Event::Start(_) => adding("SessionStart"),
        Event::Prompt { .. } => adding("UserPromptSubmit"),
        Event::BeforeEdit(_) => adding("PreToolUse"),
        Event::Read(_) | Event::Shell(..) if !context.is_empty() => adding("PostToolUse"),
        Event::Delegate(task) if !context.is_empty() => task.reply(context),
        _ if notice.is_empty() => return None,
        _ => json!({}),
    };
    Some(with_notice(reply, notice))
}

/// The line for `reply`, which also shows the user `notice` unless that is empty.
pub fn with_notice(mut reply: Value, notice: &str) -> String {
    if !notice.is_empty() {
        reply["systemMessage"] = notice.into();
    }
    format!("{reply}\n")
}

/// A text or a number, as an id may be either; empty for anything else.
pub fn scalar(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

pub(super) fn take_text(value: &mut Value) -> Option<String> {
    match value.take() {
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// A gateway's unnamed sender is still a sender: as the desk, all others would see their prompts.
pub fn sender(payload: &Value) -> Option<Sender> {
    let sender =
        Sender { platform: scalar(&payload["platform"]), id: scalar(&payload["sender_id"]) };
    let is_desk = sender.id.is_empty() && DESK_PLATFORMS.contains(&sender.platform.as_str());
    (!is_desk).then_some(sender)
}

fn files(tool_input: &Value, cwd: &Path) -> Result<Vec<PathBuf>> {
    let one = ["file_path", "notebook_path", "path"].iter().map(|key| &tool_input[key]);
    let one = one.filter_map(Value::as_str).find(|path| !path.is_empty());
    let many = tool_input["file_paths"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let files: Vec<_> = many.chain(one).map(|path| cwd.join(expand_home(path))).collect();
    ensure!(!files.is_empty(), "the event has no `tool_input.file_path`");
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(action: Action, payload: Value) -> Call {
        action.read(payload, Path::new("/project")).unwrap().unwrap()
    }

    #[test]
    fn every_spelling_of_a_path_is_read() {
        for input in [
            json!({"file_path": "/project/a"}),
            json!({"file_path": "", "notebook_path": "a"}),
            json!({"path": "a"}),
            json!({"file_paths": ["a", 7]}),
        ] {
            let event = call(Action::Edit, json!({"tool_input": input})).event;
            assert!(matches!(event, Event::Edit(files) if files == [Path::new("/project/a")]));
        }
        assert!(Action::Edit.read(json!({"tool_input": "a"}), Path::new("/")).is_err());
    }

    #[test]
    fn a_subagent_shares_only_its_edits_with_its_session() {
        let payload =
            json!({"session_id": 7, "agent_id": "a1", "prompt": "x", "tool_input": {"path": "a"}});
        assert_eq!(call(Action::Edit, payload.clone()).own_session(), "7");
        assert_eq!(call(Action::Read, payload.clone()).own_session(), "7-a1");
        assert_eq!(call(Action::BeforeEdit, payload.clone()).own_session(), "7-a1");
        assert!(Action::Prompt.read(payload, Path::new("/")).unwrap().is_none());
    }

    #[test]
    fn any_event_can_have_a_notice_for_the_user() {
        let parsed = |event, context, notice| {
            reply(&event, context, notice).map(|line| serde_json::from_str::<Value>(&line).unwrap())
        };
        let start = parsed(Event::Start(Beginning::Cleared), "recap", "hello").unwrap();
        assert_eq!(start["hookSpecificOutput"]["additionalContext"], "recap");
        assert_eq!(start["systemMessage"], "hello");
        assert_eq!(parsed(Event::Edit(vec![]), "", "hi"), Some(json!({"systemMessage": "hi"})));
        assert_eq!(parsed(Event::Edit(vec![]), "lost", ""), None);
        assert_eq!(parsed(Event::Read(vec![]), "", ""), None);
    }

    #[test]
    fn only_the_desk_has_no_sender() {
        let of = |payload| sender(&payload).map(|who| format!("{}:{}", who.platform, who.id));
        assert_eq!(of(json!({})), None);
        assert_eq!(of(json!({"platform": "cli", "sender_id": ""})), None);
        assert_eq!(of(json!({"platform": "telegram", "sender_id": 12})).unwrap(), "telegram:12");
        assert_eq!(of(json!({"platform": "webhook"})).unwrap(), "webhook:");
    }
}
