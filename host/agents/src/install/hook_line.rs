//! The command that runs a hook: how we write it, and how to know one of ours in a file.

use std::path::Path;

use serde_json::{Value, json};

use super::{NAME, is_this_binary, shell_word};

/// Longer than a hook's own deadline, so that the hook gets to log why it was late.
const TIMEOUT_SECONDS: u64 = 10;

/// Names the agent whose file the command is in.
pub const FROM: &str = "--from";

/// A program that is missing or crashes must not cost a prompt or a tool call, as a failing hook
/// does in some agents. `|| true` would be a syntax error in Windows PowerShell.
const SUCCEED: &str = "; exit 0";
const QUIETLY: &str = " 2>/dev/null";

/// An event that we ask an agent for.
#[derive(PartialEq)]
pub struct Hook {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    pub action: &'static str,
}

/// How one agent's file starts this program.
pub struct Launch<'a> {
    pub program: &'a str,
    pub agent: &'static str,
    pub shell: Shell,
    /// How many of the agent's units of time make a second.
    pub per_second: u64,
}

#[derive(Clone, Copy)]
pub enum Shell {
    /// In PowerShell, such a line does nothing and succeeds.
    Posix,
    PowerShell,
    /// The program and its arguments are given apart.
    None,
}

impl Shell {
    /// The one that agents run a line in here.
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };
}

impl Launch<'_> {
    /// The member of a group's `hooks` that runs `action`.
    pub fn entry(&self, action: &str) -> Value {
        let args = ["_hook", action, FROM, self.agent];
        let (program, rest) = (self.program, args.join(" "));
        let mut entry = json!({"type": "command"});
        entry["command"] = json!(match self.shell {
            Shell::Posix => format!("{} {rest}{QUIETLY}{SUCCEED}", shell_word(program)),
            Shell::PowerShell => format!("& '{}' {rest}{SUCCEED}", program.replace('\'', "''")),
            Shell::None => program.to_owned(),
        });
        if matches!(self.shell, Shell::None) {
            entry["args"] = json!(args);
        }
        entry["timeout"] = json!(TIMEOUT_SECONDS * self.per_second);
        entry
    }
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
        if let Some(args) = entry["args"].as_array() {
            let args = args.iter().filter_map(Value::as_str);
            return Self::in_words([line].into_iter().chain(args).map(str::to_owned).collect());
        }
        let line = line.strip_suffix(SUCCEED).unwrap_or(line);
        let line = line.strip_suffix(QUIETLY).unwrap_or(line);
        let as_posix = || Self::in_words(shlex::split(line)?);
        // On Windows a backslash is no escape, and a slash does as well in a path.
        let as_windows = |line: &str| Self::in_words(shlex::split(&line.replace('\\', "/"))?);
        match line.strip_prefix("& ") {
            Some(call) => as_windows(&call.replace("''", r#"'"'"'"#)),
            None => as_posix().or_else(|| as_windows(line)),
        }
    }

    fn in_words(words: Vec<String>) -> Option<Self> {
        let at = words.iter().position(|word| word == "_hook")?;
        let (program, word) = (words.get(at.checked_sub(1)?)?, words.get(at + 1)?);
        let action = word.split(|c: char| !c.is_ascii_lowercase() && c != '-').next()?;
        // The Python NeuralMind also runs as `python -m neuralmind`.
        let is_module = at == 3 && words[1] == "-m";
        let has_more = match &words[at + 2..] {
            [flag, agent] => flag != FROM || !agent.bytes().all(|it| it.is_ascii_lowercase()),
            rest => !rest.is_empty(),
        };
        (is_called(program, NAME) || is_this_binary(program)).then(|| Self {
            program: if is_module { &words[0] } else { program }.clone(),
            action: action.to_owned(),
            is_customised: (at != 1 && !is_module) || has_more || action != word,
        })
    }
}

/// Whether the path `program`, as any system spells it, ends in `name` or `name.exe`.
pub(super) fn is_called(program: &str, name: &str) -> bool {
    let file = Path::new(program.rsplit(['/', '\\']).next().unwrap_or_default());
    file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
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
            r"C:\tools\neuralmind.exe _hook prompt-submit",
            r#""C:\Program Files\NeuralMind.EXE" _hook stop"#,
            r"C:\Python\python.exe -m neuralmind _hook stop",
        ] {
            assert_eq!(is_customised(line), Some(false), "{line}");
        }
    }

    #[test]
    fn what_we_write_is_read_back() {
        let program = "/my apps/it's $(here)/neuralmind";
        for shell in [Shell::Posix, Shell::PowerShell, Shell::None] {
            let entry = Launch { program, agent: "codex", shell, per_second: 1 }.entry("stop");
            let command = Command::of(&entry).unwrap();
            let found = (&*command.program, &*command.action, command.is_customised);
            assert_eq!(found, (program, "stop", false), "{entry}");
        }
    }

    #[test]
    fn a_line_with_more_on_it_is_the_users() {
        for line in [
            "NEURALMIND_MAX_CHARS=900 neuralmind _hook stop",
            "neuralmind _hook stop && ./notify.sh",
            "neuralmind _hook stop;./notify.sh",
            "neuralmind _hook stop --from claude;./notify.sh; exit 0",
        ] {
            assert_eq!(is_customised(line), Some(true), "{line}");
        }
        for line in ["echo 'neuralmind _hook stop'", "not-neuralmind _hook stop", "_hook x", "'"] {
            assert_eq!(is_customised(line), None, "{line}");
        }
    }
}
