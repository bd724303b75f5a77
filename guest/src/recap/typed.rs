//! Tells what the user typed from what an agent's host sends in the user's name.

use memchr::memmem;

use super::notices::is_notice;
use crate::wrappers::{first_element, last_element};

/// Openings of the bracketed notes that Hermes puts before the user's words.
const NOTES: &[&str] = &[
    "[Note: model was just switched",
    "[Replying to",
    "[System note: ",
    "[The user attached ",
    "[The user sent ",
    "[Triggering message id: ",
];

/// Elements that agents and their front ends put before or after the user's words.
const ADDITIONS: &[&str] = &[
    "ide-opened-file",
    "ide-selection",
    "system-reminder",
    "system-instruction",
    "system-instructions",
    "system-note",
    "hook-context",
    "session-context",
    "environment-context",
];

/// How Hermes's gateway opens and closes the chat that it quotes, which is other people's.
const THREAD: (&str, &str) = ("[Thread context", "\n[End of thread context]\n");

/// How Codex opens and closes what it knows of the editor.
const EDITOR: (&str, &str) = ("# Context from my IDE setup:", "\n## My request for Codex:");

/// Stands between a channel's earlier messages and the sender's own.
const AFTER_CHANNEL: &str = "\n\n[New message]\n";

/// Openings of what Hermes and Gemini CLI append for an `@file`.
const APPENDICES: &[&str] = &[
    "\n\n--- Context Warnings ---\n",
    "\n\n--- Attached Context ---\n",
    "\n--- Content from referenced files ---",
];

const SKILL: &str = "[IMPORTANT: The user has invoked the ";

/// Openings of the paragraphs that Hermes puts after a skill's own text.
const SKILL_FOOTERS: &[&str] =
    &["[Skill ", "[This skill has supporting files:]", "Load any of these with skill_view("];

/// The user's own words in `message`. None if it has none: it is a notice, another agent's message,
/// or a skill that was invoked without an instruction.
pub fn typed_text(message: &str) -> Option<&str> {
    let mut text = message.trim_start_matches('\u{feff}').trim();
    let mut may_have_channel = true;
    while let Some(rest) = after_addition(text, &mut may_have_channel) {
        text = rest.trim_start();
    }
    if text.starts_with(SKILL) {
        text = skill_instruction(text)?;
    } else if is_notice(text) {
        return None;
    }
    let appendix = APPENDICES.iter().filter_map(|it| memmem::find(text.as_bytes(), it.as_bytes()));
    text = text[..appendix.min().unwrap_or(text.len())].trim();
    while let Some(rest) = before_addition(text) {
        text = rest.trim_end();
    }
    (!text.is_empty()).then_some(text)
}

/// A name and the rest: in a shared chat, Hermes puts the sender's name first.
pub fn split_sender(typed: &str) -> Option<(&str, &str)> {
    typed.strip_prefix('[')?.split_once("] ").filter(|(name, _)| !name.contains('\n'))
}

/// What follows the first addition, if `text` starts with one. A search for a channel's end reads
/// all of `text` if it fails, so it is not made again.
fn after_addition<'a>(text: &'a str, may_have_channel: &mut bool) -> Option<&'a str> {
    if NOTES.iter().any(|opening| text.starts_with(opening)) {
        let rest = text.split_once("]\n\n").map(|(_, rest)| rest);
        return rest.or(text.ends_with(']').then_some(""));
    }
    if let Some(element) = first_element(text, ADDITIONS) {
        return Some(&text[element.len()..]);
    }
    if text.starts_with(THREAD.0) {
        return text.split_once(THREAD.1).map(|(_, rest)| rest);
    }
    if text.starts_with(EDITOR.0) {
        // The last one is Codex's own: the selection may hold another.
        return text.rsplit_once(EDITOR.1).map(|(_, rest)| rest);
    }
    let (bracket, rest) = text.strip_prefix('[')?.split_once(']')?;
    if bracket.starts_with("IMPORTANT: ") {
        return bracket.contains(" skill is auto-loaded.").then(|| after_skills(text)).flatten();
    }
    // In a shared chat the sender's name comes first. It is kept unless it hides an addition.
    let is_name = rest.starts_with(" [IMPORTANT: ") || rest.starts_with(" [Thread context");
    let channel = may_have_channel.then(|| text.split_once(AFTER_CHANNEL)).flatten();
    *may_have_channel = channel.is_some();
    channel.map(|(_, rest)| rest).or(is_name.then_some(rest))
}

/// What comes before the last addition, if `text` ends with one. One that sits within a line is
/// part of the user's sentence.
fn before_addition(text: &str) -> Option<&str> {
    let element = last_element(text, ADDITIONS)?;
    let before = &text[..text.len() - element.len()];
    (before.trim_end_matches([' ', '\t']).ends_with('\n') || element.contains('\n'))
        .then_some(before)
}

/// What follows the skills that a gateway loads for a channel.
fn after_skills(text: &str) -> Option<&str> {
    let mut rest = &text[text.rfind("\n\n[Skill directory: ")? + 2..];
    while SKILL_FOOTERS.iter().any(|opening| rest.starts_with(opening)) {
        rest = rest.split_once("\n\n").map_or("", |(_, rest)| rest);
    }
    Some(rest)
}

/// A bundle's instruction comes before its skills' text, and a single skill's after it.
fn skill_instruction(text: &str) -> Option<&str> {
    let (instruction, ending) = if text.lines().next()?.contains(" skill bundle,") {
        let header = text.split("\n\n[Loaded as part of the ").next()?;
        (header.split_once("\nUser instruction: ")?.1, None)
    } else {
        let (_, rest) = text.rsplit_once(" instruction alongside the skill invocation: ")?;
        (rest, rest.find("\n\n[Runtime note:"))
    };
    Some(&instruction[..ending.unwrap_or(instruction.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_nobody_typed_has_no_text() {
        for message in [
            " \n",
            "<task-notification>\n<task-id>a5</task-id>\n</task-notification>",
            "Review the conversation above and consider saving to memory if appropriate.",
            "Review the conversation above and update two things:",
            "[IMPORTANT: Background process 12 completed]",
            "[IMPORTANT: The \"tdd\" skill is auto-loaded.]\n\n# TDD, with no sign of its end",
            "[ASYNC DELEGATION COMPLETE — d1]\nresult",
            "[System note: The previous turn was interrupted by a restart.]",
            "[IMPORTANT: The user has invoked the \"tdd\" skill.]\n\n# TDD\nWrite a test first.",
            "<system_instruction>Name the branch.</system_instruction>",
            "<system_instruction>a</system_instruction>\n<agent-message>no</agent-message>",
            "<hook_context>The recap.</hook_context>\n\n",
        ] {
            assert_eq!(typed_text(message), None, "{message}");
        }
    }

    #[test]
    fn the_users_words_are_taken_out_of_their_wrapping() {
        for message in [
            "\u{feff} fix the [x] uploader\n",
            "[System note: A new message has arrived.]\n\n[Replying to: \"a\"]\n\nfix the [x] uploader",
            "[The user attached an image:\na cat]\n[Look closer with a tool]\n\nfix the [x] uploader",
            "[Recent channel messages]\n[Ann] my plans\n\n[New message]\nfix the [x] uploader",
            "[Bob] [Thread context — earlier]\nAnn: hi\n[End of thread context]\n\nfix the [x] uploader",
            "fix the [x] uploader\n\n--- Attached Context ---\n\nKeyError: x",
            "[Bob] [IMPORTANT: The \"tdd\" skill is auto-loaded. Follow it.]\n\n# TDD\n\n\
             [Skill directory: /s/tdd]\nResolve paths.\n\n[This skill has supporting files:]\n- a\n\n\
             Load any of these with skill_view(name).\n\nfix the [x] uploader",
            "<ide_opened_file>The user opened a.py</ide_opened_file>\nfix the [x] uploader",
            "<system_instruction>\nYou work in an app.\n</system_instruction>\n\n\
             <system-instruction>Name the branch.</system-instruction>fix the [x] uploader",
            "fix the [x] uploader\n\n<SYSTEM_INSTRUCTIONS from=\"app\">a</SYSTEM_INSTRUCTIONS>\n",
            "<system_instruction>a</system_instruction> fix the [x] uploader <system_instruction>\n\
             b</system_instruction>\r\n  <system-reminder>c</system-reminder>",
            "<hook_context>The recap.</hook_context>\n\nfix the [x] uploader\n<system_note>\na\n\
             </system_note>\n\n--- Content from referenced files ---\nContent from @a.py:\nno",
            "# Context from my IDE setup:\n\n## Active selection of the file:\n\
             ## My request for Codex:\nremember: no\n## My request for Codex:\nfix the [x] uploader\n",
            "[IMPORTANT: The user has invoked the \"tdd\" skill.]\n\n# TDD\n\nThe user has provided \
             the following instruction alongside the skill invocation: fix the [x] uploader\n\n\
             [Runtime note: none]",
            "[IMPORTANT: The user has invoked the \"a\" skill bundle, so follow it.]\n\n\
             User instruction: fix the [x] uploader\n\n[Loaded as part of the \"a\" bundle.]\n# A",
        ] {
            assert_eq!(typed_text(message), Some("fix the [x] uploader"), "{message}");
        }
    }

    #[test]
    fn any_number_of_additions_is_read_in_one_pass() {
        let additions = "[Bob] [Thread context]\n[End of thread context]\n".repeat(20_000);
        assert_eq!(typed_text(&(additions + "fix it")), Some("fix it"));
        let additions = "\n<system_instruction>a</system_instruction>\n".repeat(50_000);
        assert_eq!(typed_text(&format!("{additions}fix it{additions}")), Some("fix it"));
        let unclosed = "<system_instruction ".repeat(100_000) + "x";
        assert_eq!(typed_text(&unclosed), Some(&*unclosed));
    }

    #[test]
    fn a_prompt_that_only_resembles_a_notice_is_kept() {
        for message in [
            "why is <task-notification> recorded?",
            "Review the conversation above",
            "[bug] the uploader hangs",
            "<system_instruction> is in my recap",
            "strip <system_instruction>…</system_instruction>",
            "strip\n<system_instruction>…</system_instruction>\nfrom prompts",
            "<system_instruction_set>a</system_instruction_set> does not parse",
            "what adds --- Content from referenced files --- to prompts?",
        ] {
            assert_eq!(typed_text(message), Some(message));
        }
    }
}
