//! The permission rules on a session's own command line, which Claude Code does not pass to a hook.

use std::fs;

use neuralmind_runtime::platform;

use crate::agent::Agent;
use crate::claude::Claude;

#[derive(Debug, Default, PartialEq)]
pub struct Arguments {
    /// Each `--settings`: a file, or JSON.
    pub settings: Vec<String>,
    /// The rules of `--disallowedTools`.
    pub denied_tools: Vec<String>,
}

impl Arguments {
    /// Those of the Claude Code that started this process. Only Linux shows them.
    pub fn of_session() -> Self {
        let named = Claude.process_id();
        // An MCP server is not told the id, but is the session's own child.
        let parent = || platform::parent_id().filter(|_| Claude.is_running_us());
        let line =
            named.or_else(parent).and_then(|id: u32| fs::read(format!("/proc/{id}/cmdline")).ok());
        Self::parse(String::from_utf8_lossy(&line.unwrap_or_default()).split('\0'))
    }

    fn parse<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let (mut arguments, mut flag) = (Self::default(), "");
        for word in words.take_while(|word| *word != "--") {
            let mut value = word;
            if word.starts_with('-') {
                (flag, value) = word.split_once('=').unwrap_or((word, ""));
            }
            match flag {
                _ if value.is_empty() => {}
                "--settings" => {
                    arguments.settings.push(value.to_owned());
                    flag = "";
                }
                "--disallowedTools" | "--disallowed-tools" => {
                    arguments.denied_tools.extend(entries(value).map(str::to_owned));
                }
                _ => {}
            }
        }
        arguments
    }
}

/// Commas and spaces part the rules, except inside a rule's brackets.
fn entries(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0u32;
    let parts_them = move |c| {
        depth = (depth + u32::from(c == '(')).saturating_sub(u32::from(c == ')'));
        depth == 0 && matches!(c, ',' | ' ')
    };
    list.split(parts_them).filter(|entry| !entry.is_empty())
}

#[test]
fn rules_are_found_however_the_flags_are_spelled() {
    let line = "claude|--settings=a.json|fix it|--disallowedTools|Bash(a b),Read(c, d) Edit|Read(e)\
                |-p|Read(f)|--settings|{}|--|--settings|g";
    let Arguments { settings, denied_tools } = Arguments::parse(line.split('|'));
    assert_eq!(settings, ["a.json", "{}"]);
    assert_eq!(denied_tools, ["Bash(a b)", "Read(c, d)", "Edit", "Read(e)"]);
}
