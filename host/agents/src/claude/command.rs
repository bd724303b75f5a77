//! The hooks that we register, and how to know one of ours in a settings file.

use std::path::Path;

use serde_json::Value;

use crate::install::{NAME, is_this_binary};

/// Longer than a hook's own deadline, so that the hook gets to log why it was late.
pub const TIMEOUT_SECONDS: u64 = 10;

const EDITS: Option<&str> = Some("Edit|Write|NotebookEdit");

const SUBAGENTS: Hook =
    Hook { event: "PreToolUse", matcher: Some("Agent|Task"), action: "subagent-task" };
const CLEAR: Hook = Hook { event: "SessionEnd", matcher: Some("clear"), action: "session-end" };
const OUR_TOOLS: Hook =
    Hook { event: "PreToolUse", matcher: Some("^mcp__.*__neuralmind_"), action: "tool-call" };

/// An install from release 0.1.0 lacks these, and works without what they are for.
pub const ADDED: [(Hook, &str); 3] =
    [(SUBAGENTS, "subagents"), (CLEAR, "/clear"), (OUR_TOOLS, "tools in worktrees")];

/// Every hook that does something. `claude_plugin/hooks/hooks.json` has the same.
pub const HOOKS: [Hook; 11] = [
    Hook { event: "SessionStart", matcher: None, action: "session-start" },
    Hook { event: "UserPromptSubmit", matcher: None, action: "prompt-submit" },
    Hook { event: "PreToolUse", matcher: EDITS, action: "stale-guard" },
    SUBAGENTS,
    OUR_TOOLS,
    Hook { event: "PostToolUse", matcher: EDITS, action: "edit-activity" },
    Hook { event: "PostToolUse", matcher: Some("Read"), action: "compress-read" },
    Hook { event: "PostToolUse", matcher: Some("Bash"), action: "compress-bash" },
    Hook { event: "PostToolUseFailure", matcher: Some("Bash"), action: "compress-bash" },
    Hook { event: "Stop", matcher: None, action: "stop" },
    CLEAR,
];

#[derive(PartialEq)]
pub struct Hook {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    pub action: &'static str,
}

/// A hook's command that runs `neuralmind _hook`.
#[derive(Clone)]
pub struct Command {
    /// The path or name that starts NeuralMind.
    pub program: String,
    pub action: String,
    /// Whether the user has put more on the line, which makes it theirs.
    pub is_customised: bool,
}

impl Command {
    /// Reads one entry of a group's `hooks`.
    pub fn of(entry: &Value) -> Option<Self> {
        let line = entry["command"].as_str()?;
        let words = match entry["args"].as_array() {
            Some(args) => {
                let args = args.iter().filter_map(Value::as_str);
                [line].into_iter().chain(args).map(str::to_owned).collect()
            }
            None => shlex::split(line)?,
        };
        let at = words.iter().position(|word| word == "_hook")?;
        let (program, word) = (words.get(at.checked_sub(1)?)?, words.get(at + 1)?);
        let action = word.split(|c: char| !c.is_ascii_lowercase() && c != '-').next()?;
        let is_ours = Path::new(program).file_stem().is_some_and(|stem| stem == NAME)
            || is_this_binary(program);
        // The Python NeuralMind also runs as `python -m neuralmind`.
        let is_module = at == 3 && words[1] == "-m";
        is_ours.then(|| Self {
            program: if is_module { &words[0] } else { program }.clone(),
            action: action.to_owned(),
            is_customised: (at != 1 && !is_module) || words.len() > at + 2 || action != word,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_customised(line: &str) -> Option<bool> {
        Command::of(&json!({"command": line})).map(|command| command.is_customised)
    }

    #[test]
    fn our_own_commands_are_known_in_every_spelling() {
        for line in [
            "neuralmind _hook stop",
            "'/my apps/neuralmind' _hook cap-search",
            "/bin/neuralmind.exe  _hook stop",
            "/venv/bin/python -m neuralmind _hook stop",
        ] {
            assert_eq!(is_customised(line), Some(false), "{line}");
        }
        let program =
            Command::of(&json!({"command": "/a b/neuralmind", "args": ["_hook", "stop"]}));
        assert_eq!(program.unwrap().program, "/a b/neuralmind");
    }

    #[test]
    fn a_line_with_more_on_it_is_the_users() {
        for line in [
            "NEURALMIND_MAX_CHARS=900 neuralmind _hook stop",
            "neuralmind _hook stop && ./notify.sh",
            "neuralmind _hook stop;./notify.sh",
        ] {
            assert_eq!(is_customised(line), Some(true), "{line}");
        }
        for line in ["echo 'neuralmind _hook stop'", "not-neuralmind _hook stop", "_hook x", "'"] {
            assert_eq!(is_customised(line), None, "{line}");
        }
    }
}
