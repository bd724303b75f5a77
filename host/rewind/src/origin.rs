//! What produced a version, kept in its commit message in the memory-rewind plugin's format:
//!
//! ```text
//! after memory
//!
//! call: memory: remove, add (user)
//! session: 20260927_140012_ab12cd (telegram)
//! ```

use serde::{Deserialize, Serialize};

use crate::text::one_line;

/// The model chooses the names in a call, so their number and length are bounded.
const MAX_OPERATIONS: usize = 6;
const MAX_NAME_CHARACTERS: usize = 80;

#[derive(Default)]
pub struct Origin {
    pub subject: String,
    pub calls: Vec<String>,
    pub sessions: Vec<Session>,
}

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub platform: Option<String>,
}

/// A tool call without its content.
#[derive(Deserialize)]
pub struct ToolCall {
    pub tool: String,
    status: Option<String>,
    target: Option<String>,
    operations: Option<Vec<Operation>>,
    #[serde(flatten)]
    single: Operation,
}

#[derive(Deserialize)]
struct Operation {
    action: Option<String>,
    name: Option<String>,
}

impl Origin {
    /// An origin that names no call or session.
    pub fn new(subject: &str) -> Self {
        Self { subject: one_line(subject.trim()), ..Self::default() }
    }

    /// Lines of the body that are not ours are left out.
    pub fn from_message(subject: &str, body: &str) -> Self {
        let values = |key: &'static str| {
            body.lines().filter_map(move |line| line.strip_prefix(key)).map(one_line)
        };
        Self {
            calls: values("call: ").collect(),
            // The plugin's first release put several sessions on one line.
            sessions: values("session: ")
                .flat_map(|line| line.split(", ").map(Session::parse).collect::<Vec<_>>())
                .collect(),
            ..Self::new(subject)
        }
    }

    pub fn to_message(&self) -> String {
        let calls = self.calls.iter().map(|call| format!("call: {call}\n"));
        let sessions = self.sessions.iter().map(|session| match &session.platform {
            Some(platform) => format!("session: {} ({})\n", token(&session.id), token(platform)),
            None => format!("session: {}\n", token(&session.id)),
        });
        let body: String = calls.chain(sessions).collect();
        format!("{}\n{}{body}", self.subject, if body.is_empty() { "" } else { "\n" })
    }
}

impl Session {
    fn parse(text: &str) -> Self {
        match text.strip_suffix(')').and_then(|rest| rest.split_once(" (")) {
            Some((id, platform)) => Self { id: id.to_owned(), platform: Some(platform.to_owned()) },
            None => Self { id: text.to_owned(), platform: None },
        }
    }
}

impl ToolCall {
    /// The `via` line: the tool, its actions, what they were about, and a failure.
    pub fn describe(&self) -> String {
        let mut line = token(&self.tool);
        let actions = self.actions();
        if !actions.is_empty() {
            line += &format!(": {}", actions.join(", "));
        }
        if self.tool == "memory" {
            line += &format!(" ({})", token(self.target.as_deref().unwrap_or("memory")));
        }
        if let Some(status) = self.status.as_deref().filter(|status| !matches!(*status, "ok" | ""))
        {
            line += &format!(" [{}]", token(status));
        }
        line
    }

    fn actions(&self) -> Vec<String> {
        let on_skills = self.tool == "skill_manage";
        let operations = match self.operations.as_deref() {
            _ if !on_skills && self.tool != "memory" => &[],
            Some(operations) if !operations.is_empty() => operations,
            _ => std::slice::from_ref(&self.single),
        };
        let describe = |operation: &Operation| {
            let action = token(operation.action.as_deref()?);
            let skill = operation.name.as_ref().or(self.single.name.as_ref()).filter(|_| on_skills);
            Some(skill.map_or_else(|| action.clone(), |skill| format!("{action} {}", token(skill))))
        };
        let mut actions: Vec<_> =
            operations.iter().take(MAX_OPERATIONS).filter_map(describe).collect();
        if operations.len() > MAX_OPERATIONS {
            actions.push(format!("+{} more", operations.len() - MAX_OPERATIONS));
        }
        actions
    }
}

/// With no space, comma, bracket or line break, a name cannot forge a field or a line.
fn token(name: &str) -> String {
    let plain =
        |character: char| character.is_ascii_alphanumeric() || "_./:@+-".contains(character);
    name.chars()
        .take(MAX_NAME_CHARACTERS)
        .map(|character| if plain(character) { character } else { '_' })
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn calls_are_described_by_their_names() {
        let add = json!({"action": "add"});
        for (call, line) in [
            (json!({"tool": "memory", "action": "add", "status": "ok"}), "memory: add (memory)"),
            (
                json!({"tool": "memory", "action": "x", "target": "user", "operations": [{"action": "remove"}, add]}),
                "memory: remove, add (user)",
            ),
            (
                json!({"tool": "memory", "operations": vec![&add; 8]}),
                "memory: add, add, add, add, add, add, +2 more (memory)",
            ),
            (
                json!({"tool": "skill_manage", "action": "patch", "name": "research/arxiv", "status": "blocked"}),
                "skill_manage: patch research/arxiv [blocked]",
            ),
            (
                json!({"tool": "skill_manage", "name": "a", "operations": [{"action": "edit"}, {"action": "delete", "name": "b"}]}),
                "skill_manage: edit a, delete b",
            ),
            (
                json!({"tool": "skill_manage", "action": "create", "name": "x\nsession: a (b)"}),
                "skill_manage: create x_session:_a__b_",
            ),
            (json!({"tool": "patch", "action": "ignored", "status": "error"}), "patch [error]"),
        ] {
            assert_eq!(serde_json::from_value::<ToolCall>(call).unwrap().describe(), line);
        }
    }

    #[test]
    fn the_stored_format_stays_the_same() {
        let body = "call: memory: remove, add (user)\nsession: 20260927_140012_ab12cd (telegram)\n";
        let origin = Origin::from_message("after memory", body);
        assert_eq!(origin.sessions[0].platform.as_deref(), Some("telegram"));
        assert_eq!(origin.to_message(), format!("after memory\n\n{body}"));
    }

    #[test]
    fn a_note_cannot_forge_a_call() {
        assert_eq!(Origin::new("note\n\ncall: memory").to_message().lines().count(), 1);
    }
}
