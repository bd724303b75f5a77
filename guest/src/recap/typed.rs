//! Tells what the user typed from what an agent's host sends in the user's name.

/// Openings of messages that nobody typed.
const NOTICES: &[&str] = &[
    "<task-notification>",
    "[ASYNC DELEGATION",
    "[Background process ",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[Continuing toward ",
    "[IMPORTANT: ",
    "[System: ",
    "Review the conversation above and consider saving",
    "Review the conversation above and update t",
];

/// Openings of the bracketed notes that Hermes puts before the user's words.
const NOTES: &[&str] = &[
    "[Note: model was just switched",
    "[Replying to",
    "[System note: ",
    "[The user sent ",
    "[Triggering message id: ",
];

/// Claude Code's editor extensions put these elements before the user's words.
const ELEMENTS: &[(&str, &str)] = &[
    ("<ide_opened_file>", "</ide_opened_file>"),
    ("<ide_selection>", "</ide_selection>"),
    ("<system-reminder>", "</system-reminder>"),
];

const SKILL: &str = "[IMPORTANT: The user has invoked the ";

/// The user's own words in `message`. None if it has none: a task notification, a host's notice,
/// Hermes's background review, or a skill that was invoked without an instruction.
pub fn typed_text(message: &str) -> Option<&str> {
    let mut text = message.trim_start_matches('\u{feff}').trim();
    while let Some(rest) = after_note(text) {
        text = rest.trim_start();
    }
    if text.starts_with(SKILL) {
        text = skill_instruction(text)?.trim();
    } else if NOTICES.iter().any(|opening| text.starts_with(opening)) {
        return None;
    }
    (!text.is_empty()).then_some(text)
}

fn after_note(text: &str) -> Option<&str> {
    if NOTES.iter().any(|opening| text.starts_with(opening)) {
        return text
            .split_once("]\n\n")
            .map(|(_, rest)| rest)
            .or(text.ends_with(']').then_some(""));
    }
    let (_, closing) = ELEMENTS.iter().find(|(opening, _)| text.starts_with(opening))?;
    text.split_once(closing).map(|(_, rest)| rest)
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
            "[ASYNC DELEGATION COMPLETE — d1]\nresult",
            "[System note: The previous turn was interrupted by a restart.]",
            "[IMPORTANT: The user has invoked the \"tdd\" skill.]\n\n# TDD\nWrite a test first.",
        ] {
            assert_eq!(typed_text(message), None, "{message}");
        }
    }

    #[test]
    fn the_users_words_are_taken_out_of_their_wrapping() {
        for message in [
            "\u{feff} fix the [x] uploader\n",
            "[System note: A new message has arrived.]\n\n[Replying to: \"a\"]\n\nfix the [x] uploader",
            "<ide_opened_file>The user opened a.py</ide_opened_file>\nfix the [x] uploader",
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
    fn a_prompt_that_only_resembles_a_notice_is_kept() {
        for message in ["why is <task-notification> recorded?", "Review the conversation above"] {
            assert_eq!(typed_text(message), Some(message));
        }
    }
}
