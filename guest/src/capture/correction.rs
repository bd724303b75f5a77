//! Tells a correction from other uses of its words, such as "no problem" or "stop the server".

use crate::redact::line;
use crate::text::Fences;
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
#[rustfmt::skip]
const HARMLESS_AFTER_NO: &[&str] = &[
    "big", "biggie", "changes", "clue", "complaints", "concerns", "doubt", "error",
    "errors", "failures", "further", "hard", "hurry", "idea", "issue", "issues", "luck", "matter",
    "module", "objection", "objections", "offence", "offense", "one", "output", "preference",
    "pressure", "prob", "problem", "problemo", "problems", "probs", "questions", "rush", "stress",
    "such", "sweat", "thank", "thanks", "trouble", "warnings", "wonder", "worries", "worry",
];
/// Later in a clause that opens with "no", these make it a report: "no tests were found".
const REPORTING: &[&str] = &["are", "found", "has", "have", "is", "was", "were"];
/// A message of these words alone turns down an offer, or approves: "no, that's all, thanks".
#[rustfmt::skip]
const CONTENTED: &[&str] = &[
    "actually", "all", "fine", "for", "good", "great", "i'm", "is", "it", "it's", "looks", "mind",
    "never", "no", "nope", "now", "ok", "okay", "perfect", "thank", "thanks", "that", "that's",
    "thats", "this", "we're", "worked", "works", "you",
];
#[rustfmt::skip]
const HARMLESS_AFTER_NOT: &[&str] = &[
    "bad", "important", "necessarily", "now", "really", "sure", "today", "urgent", "working", "yet",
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
    let message = message.to_lowercase().replace('’', "'");
    let mut fences = Fences::default();
    let prose = message.lines().filter(|line| !fences.cover(line));
    !is_contented(&message)
        && prose.flat_map(|line| line.split('`').step_by(2)).any(|prose| {
            let prose =
                prose.replace("no, thank", "no thank").replace(" - ", ",").replace(". ", ",");
            prose.split([',', ';', ':', '!', '?', '(', ')', '—', '–', '…']).any(corrects)
        })
}

fn is_contented(message: &str) -> bool {
    let words = message.split(|c: char| !c.is_alphanumeric() && c != '\'');
    let mut words = words.filter(|word| !word.is_empty());
    words.clone().all(|word| CONTENTED.contains(&word))
        && words.any(|word| !["no", "nope", "never"].contains(&word))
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
            ["no" | "nope", "that" | "this" | "it" | "we" | "you", ..] => at == 0,
            ["no" | "nope", "need", "to", "apologise" | "apologize" | "hurry" | "worry", ..] => {
                false
            }
            ["no" | "nope", next, rest @ ..] => {
                at == 0
                    && !HARMLESS_AFTER_NO.contains(next)
                    && !rest.iter().take(2).any(|word| REPORTING.contains(word))
            }
            ["wrong" | "incorrect", ..] => {
                !is_question && !["not", "nothing", "something", "went"].contains(&before)
            }
            ["not", "what", "i" | "we", ..]
            | ["not", "like", "that" | "this", ..]
            | ["not", "how", "we", ..]
            | ["i", "told", "you", ..]
            | ["from", "now", "on", ..]
            | ["you", "forgot" | "shouldn't", ..] => true,
            ["not", "right" | "correct"] => true,
            // "use bun not npm", and "bun, not npm".
            ["use", _, "not", _, ..] => opens,
            ["not", next] => at == 0 && !HARMLESS_AFTER_NOT.contains(next),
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
        title: line(rest, 80).into(),
        key_insight: line(rest, 400).into(),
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
            "use bun, not npm",
            "no that is the old client",
            "no semicolons please",
            "that's not what I asked for",
            "that is not right",
            "I told you to keep the flag",
            "you forgot the changelog",
            "from now on run the linter first",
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
            "No problem at all",
            "no, that's all for now",
            "no I'm good, thanks",
            "no need to apologize",
            "no tests were found",
            "no luck, it still hangs",
            "actually that works, thanks",
            "you're not wrong",
            "not sure, not yet",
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
