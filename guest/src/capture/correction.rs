//! Tells a correction from other uses of its words, such as "no problem" or "stop the server".

use crate::lessons::format::{self, Fences};
use crate::wit::lessons::Draft;

/// Words that may come before the one that opens a clause.
const OPENERS: &[&str] = &[
    "ah", "and", "but", "hey", "hm", "hmm", "just", "oh", "ok", "okay", "please", "so", "ugh",
    "um", "wait", "well",
];
const QUESTIONS: &[&str] = &[
    "any", "anything", "are", "can", "did", "does", "how", "is", "what", "what's", "whats", "when",
    "where", "which", "who", "why",
];
/// After "no", these make a courtesy or a report.
const HARMLESS_AFTER_NO: &[&str] = &[
    "big",
    "biggie",
    "changes",
    "clue",
    "doubt",
    "error",
    "errors",
    "further",
    "hurry",
    "idea",
    "issue",
    "issues",
    "matter",
    "module",
    "objection",
    "objections",
    "one",
    "preference",
    "pressure",
    "prob",
    "problem",
    "problems",
    "probs",
    "questions",
    "rush",
    "such",
    "sweat",
    "thank",
    "thanks",
    "wonder",
    "worries",
];
const HARMLESS_AFTER_DONT: &[&str] =
    &["care", "get", "have", "know", "mind", "recall", "remember", "see", "understand", "worry"];
/// Who "don't" can be a rule for; after any other subject it reports, as in "the tests don't pass".
const RULED: &[&str] = &["i", "we", "you", "said"];
const HARMLESS_AFTER_SHOULD_BE: &[&str] = &[
    "able", "alright", "done", "easy", "enough", "fine", "good", "it", "ok", "okay", "quick",
    "ready", "simple",
];

/// Whether the user's message corrects the agent. Code that it quotes says nothing about that.
pub fn is_correction(message: &str) -> bool {
    let mut fences = Fences::default();
    let prose = message.lines().filter(|line| !fences.cover(line));
    prose.flat_map(|line| line.split('`').step_by(2)).any(|prose| {
        let prose = prose.to_lowercase().replace('’', "'").replace(" - ", ",");
        // The one courtesy that a comma splits.
        let prose = prose.replace("no, thank", "no thank");
        let spaced = prose.replace(". ", ",");
        spaced.split([',', ';', ':', '!', '?', '(', ')', '—', '–', '…']).any(corrects)
    })
}

fn corrects(clause: &str) -> bool {
    // Only the ends are trimmed, so that `--no-verify` and `stop.py` are no keywords.
    let words = clause.split_whitespace().map(|word| word.trim_matches(['.', '"', '\'', '*']));
    let words: Vec<_> = words.skip_while(|word| OPENERS.contains(word) || *word == "-").collect();
    let is_question = words.first().is_some_and(|first| QUESTIONS.contains(first));
    (0..words.len()).any(|at| {
        let before = at.checked_sub(1).map_or("", |previous| words[previous]);
        let opens = at == 0 || OPENERS.contains(&before);
        match &words[at..] {
            ["no" | "nope"] => before != "or",
            ["no" | "nope", next, ..] => at == 0 && !HARMLESS_AFTER_NO.contains(next),
            ["wrong", ..] => !is_question && !["nothing", "something", "went"].contains(&before),
            ["actually" | "instead", ..] => !is_question,
            ["stop"] => opens,
            ["stop", next, ..] => {
                next.ends_with("ing")
                    || opens && ["it", "now", "that", "there", "with"].contains(next)
            }
            ["don't" | "dont", rest @ ..] | ["do", "not", rest @ ..] => {
                (opens || RULED.contains(&before))
                    && rest.first().is_none_or(|next| !HARMLESS_AFTER_DONT.contains(next))
            }
            ["never", next, ..] => (opens || before == "we") && *next != "mind",
            ["should", "be", rest @ ..] => {
                !is_question
                    && rest.first().is_none_or(|next| !HARMLESS_AFTER_SHOULD_BE.contains(next))
            }
            _ => false,
        }
    })
}

/// The user's own words as a lesson, without the "no," that they began with.
pub fn draft(message: &str) -> Draft {
    const INTERJECTIONS: [&str; 6] = ["no", "nope", "wrong", "actually", "stop", "wait"];
    let mut rest = message.trim();
    while let Some((first, later)) = rest.split_once([',', '.', '!', ':', ';'])
        && INTERJECTIONS.iter().any(|word| word.eq_ignore_ascii_case(first))
        && later.starts_with(char::is_whitespace)
    {
        rest = later.trim_start();
    }
    Draft {
        title: format::line(rest, 80),
        key_insight: format::line(rest, 400),
        category: "correction".into(),
        tags: Vec::new(),
        body: rest.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrections_are_recognised() {
        for message in [
            "no, use bun not npm",
            "No",
            "NO. Tabs.",
            "oh no",
            "no use the other client",
            "nope",
            "that's wrong",
            "wrong file",
            "actually we deploy on Fridays",
            "it is actually in config.py",
            "stop",
            "please stop adding comments",
            "don't mock the database",
            "Don’t push",
            "we dont use yarn here",
            "do not touch `vendor/`",
            "the port should be 8080",
            "never commit to main",
            "use pnpm instead",
            "no problem, but don't do it again",
            "thanks!\n- don't rename it",
        ] {
            assert!(is_correction(message), "{message}");
        }
    }

    #[test]
    fn other_uses_of_their_words_are_not() {
        for message in [
            "no problem",
            "No worries, thanks!",
            "no, thanks",
            "ok no rush",
            "there is no README yet",
            "answer yes or no",
            "No such file or directory",
            "commit with --no-verify",
            "note the nonstop flag in stop.py",
            "stop the server and restart it",
            "what's wrong with this test?",
            "nothing wrong with that",
            "what does it actually do?",
            "don't worry about it",
            "I don't know",
            "the tests don't pass",
            "never mind",
            "that should be fine",
            "explain this:\n```\nno, wrong\n```",
            "rename `stop`",
        ] {
            assert!(!is_correction(message), "{message}");
        }
    }

    #[test]
    fn a_draft_drops_the_interjection_only() {
        assert_eq!(draft("No, wait: use bun not npm").title, "use bun not npm");
        assert_eq!(draft("no.").title, "no.");
        assert_eq!(draft("stop.py should be empty").title, "stop.py should be empty");
    }
}
