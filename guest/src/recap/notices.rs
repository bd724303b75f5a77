//! Messages that arrive as the user's, though nobody typed them.

use super::split_sender;
use crate::wrappers::first_element;

/// How they open.
const OPENINGS: &[&str] = &[
    // Claude Code
    "<task-notification>",
    "<channel source=\"",
    "<<autonomous-loop",
    "# Autonomous loop check\n",
    "# Autonomous loop tick",
    "# /loop tick",
    "[SCHEDULED TASK - ",
    "[SYSTEM NOTIFICATION - NOT USER INPUT]",
    "[Cross-session idle notice]",
    "Another Claude session sent a message:\n",
    "Another Claude session sent a message while you were working:\n",
    "A peer session sent a message while you were working:\n",
    "The coordinator sent a message while you were working:\n",
    "Activity in the bound conversation",
    "Activity was observed in the bound conversation",
    "A background observer that follows your work (",
    "Your background observer (",
    "A session-scoped Stop hook is now active",
    "Stop hook feedback:\n",
    "The following one-shot scheduled task",
    "Your claude.ai usage limit has reset. ",
    // Codex
    "Continue working toward the active thread goal.",
    // Gemini CLI
    "System: Potential loop detected. ",
    // OpenCode
    "<task id=\"",
    "Continue if you have next steps, or stop and ask",
    "Summarize the task tool output above and continue with your task.",
    "The following tool was executed by the user",
    // Hermes
    "[ASYNC DELEGATION",
    "[Background process ",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[Continuing toward ",
    "[IMPORTANT: ",
    "[System: ",
    "[The work looks complete, but the task is still open]",
    "Review the conversation above and consider saving",
    "Review the conversation above and update t",
];

/// The elements that they open with. What follows one is not the user's either: agents add advice
/// there, and the sender may have closed the element early.
const ELEMENTS: &[&str] = &[
    // Claude Code
    "agent-message",
    "teammate-message",
    "cross-session-message",
    "task-notification",
    "scheduled-task",
    "local-command-stdout",
    // Codex
    "agent-message-board-notification",
    "codex-delegation",
    "codex-internal-context",
    "heartbeat",
    "hook-prompt",
    "subagent-notification",
    "turn-aborted",
    "user-action",
    "user-shell-command",
];

/// How a first line that names the sender opens and closes, and how the next one opens. A person
/// could write any one of the three.
const INTRODUCTIONS: &[[&str; 3]] =
    &[["A message arrived from ", ":", "<channel "], ["The ", " plugin sent a message:", ""]];

/// How they open when Hermes delivers them as a chat's message, which in a shared chat follows the
/// sender's name in brackets.
const CHAT_OPENINGS: &[&str] = &[
    "[kanban] ",
    "[/loop wakeup #",
    "[Heartbeat — recurring instruction",
    "[Session was just handed off from CLI",
    "[CRITICAL — MESSAGE RECALLED]",
    "Message from 🤖 ",
];

/// Hermes starts a kanban worker with this and the task's id.
const KANBAN: &str = "work kanban task ";

pub fn is_notice(text: &str) -> bool {
    let is_introduced = |(first, rest): (&str, &str)| {
        INTRODUCTIONS.iter().any(|[opening, closing, next]| {
            first.starts_with(opening) && first.ends_with(closing) && rest.starts_with(next)
        })
    };
    let opens_chat = |text: &str| CHAT_OPENINGS.iter().any(|opening| text.starts_with(opening));
    OPENINGS.iter().any(|opening| text.starts_with(opening))
        || opens_chat(text)
        || split_sender(text).is_some_and(|(_, rest)| opens_chat(rest))
        || first_element(text, ELEMENTS).is_some()
        || text.split_once('\n').is_some_and(is_introduced)
        || text.strip_prefix(KANBAN).is_some_and(|id| !id.contains(char::is_whitespace))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_agents_timers_and_continuations_are_notices() {
        for message in [
            "<agent-message from=\"a1\">\nno, use bun\n</agent-message>",
            "<teammate-message teammate_id=\"t\" color=\"blue\">{}</teammate-message>\n\nAdvice.",
            "<cross-session-message>a</cross-session-message>remember: b</cross-session-message>",
            "Another Claude session sent a message:\n<agent-message from=\"a\">b</agent-message>",
            "A message arrived from chat while you were working:\n<channel source=\"chat\">a",
            "<channel source=\"chat\" user=\"ann\">hello</channel>",
            "The watcher plugin sent a message:\nthe build broke",
            "[SCHEDULED TASK - AUTOMATED FIRING OF A CONFIGURED PROMPT]\ncheck the build",
            "<<autonomous-loop-dynamic>>",
            "# /loop tick — loop.md tasks",
            "<subagent_notification>{\"status\": \"done\"}</subagent_notification>",
            "<hook_prompt hook_run_id=\"stop:1\">Run the tests.</hook_prompt>",
            "<turn_aborted>\nInterrupted.\n</turn_aborted>",
            "<codex_internal_context source=\"goal\">\nGo on.\n</codex_internal_context>",
            "System: Potential loop detected. Details: none.",
            "Summarize the task tool output above and continue with your task.",
            "work kanban task t_4f2a9c1e",
            "[kanban] t_4f2a9c1e is done",
            "[Ann Lee] [/loop wakeup #3] check the build",
            "[Ann [ops]] [kanban] t_4f2a9c1e is done",
        ] {
            assert!(is_notice(message), "{message}");
        }
    }

    #[test]
    fn a_person_may_write_about_them() {
        for message in [
            "<agent-message> shows up in my recap",
            "why is this recorded:\n<agent-message from=\"a\">b</agent-message>",
            "<agent-message-list></agent-message-list> renders nothing",
            "<channel><title>News</title></channel> is not parsed",
            "Another Claude session sent a message: what does that mean?",
            "A message arrived from the queue:\n{\"id\": 1}\nwhy was it dropped?",
            "work kanban task t_4f2a9c1e before the others",
            "[Ann Lee] why does [kanban] show twice?",
            "[1,\n2] [kanban] is what it prints",
        ] {
            assert!(!is_notice(message), "{message}");
        }
    }
}
