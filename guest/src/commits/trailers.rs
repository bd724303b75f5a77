//! Reads `Decision:` and `Subjects:` lines out of a commit message.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::lines::{goes_on, is_prose};
use crate::redact::{MARKER_START, redact};
use crate::text::{abridged, one_line};

/// These keep five decisions well within a turn's budget.
const MAX_RATIONALE_CHARS: usize = 600;
const MAX_SUBJECT_CHARS: usize = 160;
pub const MAX_SUBJECTS: usize = 12;
/// Even a squashed release has fewer.
const MAX_PER_COMMIT: usize = 100;
const SEPARATORS: [char; 3] = [',', '，', '、'];

/// A decision as its commit states it, redacted.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Trailer {
    pub rationale: String,
    pub subjects: Vec<String>,
}

impl Trailer {
    /// Backticked spans of the rationale join the `listed` subjects.
    pub fn new<'a>(rationale: &str, listed: impl IntoIterator<Item = &'a str>) -> Self {
        let clean = |text: &str| String::from(redact(text).one_line());
        let rationale = clean(rationale);
        let mut candidates: Vec<_> = listed.into_iter().map(clean).collect();
        let spans: Vec<_> = rationale.split('`').collect();
        let closed = spans[..spans.len() - 1].iter().skip(1).step_by(2);
        candidates.extend(closed.map(|span| (*span).to_owned()));

        let mut subjects: Vec<String> = Vec::new();
        for subject in &candidates {
            let subject = subject.trim().trim_matches('`').trim_end_matches("()").trim();
            let is_new = !subjects.iter().any(|seen| seen.to_lowercase() == subject.to_lowercase());
            let fits = (1..=MAX_SUBJECT_CHARS).contains(&subject.chars().count());
            if is_new && fits && subjects.len() < MAX_SUBJECTS && !subject.contains(MARKER_START) {
                subjects.push(subject.to_owned());
            }
        }
        Self { rationale: abridged(&rationale, MAX_RATIONALE_CHARS), subjects }
    }
}

/// A `Decision:` or a `Subjects:` line, with those that continue it.
struct Field {
    is_decision: bool,
    value: String,
    paragraph: usize,
    lines: Range<usize>,
}

impl Field {
    /// Whether the line at `at`, which is not indented further, is the rest of this field, wrapped.
    fn runs_into(&self, lines: &[&str], at: usize) -> bool {
        if self.is_decision {
            return goes_on(&self.value, lines, at);
        }
        let so_far = self.value.trim_end();
        (so_far.is_empty() || so_far.ends_with(SEPARATORS)) && is_prose(lines[at].trim_start())
    }
}

/// The lines of `message` that are no part of a decision or of its subjects.
pub fn other_lines(message: &str) -> impl Iterator<Item = &str> {
    let mut fields = fields(message).into_iter().map(|field| field.lines).peekable();
    lines(message).enumerate().filter_map(move |(number, line)| {
        fields.next_if(|field| field.end <= number);
        let is_taken = fields.peek().is_some_and(|field| field.contains(&number));
        (!is_taken && labelled(line.trim_start()).is_none()).then_some(line)
    })
}

fn lines(message: &str) -> impl Iterator<Item = &str> {
    message.trim_start_matches('\u{feff}').lines()
}

pub fn trailers(message: &str) -> Vec<Trailer> {
    let fields = fields(message);
    let decisions = fields.iter().enumerate().filter(|(_, field)| field.is_decision);
    decisions
        .filter(|(_, decision)| !one_line(&decision.value).is_empty())
        .take(MAX_PER_COMMIT)
        .map(|(at, decision)| {
            let listed = subjects_of(&fields, at).map_or("", |subjects| &subjects.value);
            Trailer::new(&decision.value, listed.split(SEPARATORS))
        })
        .collect()
}

/// The `Subjects:` that belongs to the decision at `at`. In a paragraph that opens with `Subjects:`,
/// they come before their decisions; in any other, after. Of several in a row, the last wins.
fn subjects_of(fields: &[Field], at: usize) -> Option<&Field> {
    let is_subjects = |field: &&Field| !field.is_decision;
    let is_near = |field: &&Field| field.paragraph == fields[at].paragraph;
    let (before, after) = (&fields[..at], &fields[at + 1..]);
    let has_decision =
        |paragraph| fields.iter().any(|field| field.paragraph == paragraph && field.is_decision);
    let is_alone = |field: &&Field| !has_decision(field.paragraph);
    if before.iter().find(is_near).is_some_and(|first| is_subjects(&first)) {
        return before.iter().rfind(is_subjects);
    }
    let following = after.iter().take_while(|field| is_near(field) || is_alone(field));
    let listed = following.skip_while(|field| !is_subjects(field)).take_while(is_subjects).last();
    listed.or_else(|| before.last().filter(|_| before.iter().all(|field| is_alone(&field))))
}

fn fields(message: &str) -> Vec<Field> {
    let (mut fields, mut paragraph): (Vec<Field>, _) = (Vec::new(), 0);
    // The indentation of the last field, while further lines may still join it.
    let mut open = None;
    let all: Vec<_> = lines(message).collect();
    for (number, line) in all.iter().enumerate() {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if let Some((is_decision, value)) = labelled(text) {
            if fields.len() == 4 * MAX_PER_COMMIT {
                break;
            }
            let (value, lines) = (value.to_owned(), number..number + 1);
            fields.push(Field { is_decision, value, paragraph, lines });
            open = Some(indent);
        } else if let Some(field) = fields.last_mut()
            && let Some(opened) = open.filter(|_| !text.is_empty())
            && (indent > opened || indent == opened && field.runs_into(&all, number))
        {
            field.lines.end = number + 1;
            field.value.push(' ');
            field.value.push_str(text);
        } else {
            paragraph += usize::from(text.is_empty());
            open = None;
        }
    }
    fields
}

/// Whether the line is a decision or its subjects, and its value, if it is either.
/// A squash merge puts bullets before the lines of the commits that it joins.
fn labelled(line: &str) -> Option<(bool, &str)> {
    let (label, value) =
        line.trim_start_matches(['*', '-', '+', '•', ' ', '\t']).split_once(':')?;
    let is_decision = label.eq_ignore_ascii_case("decision");
    (is_decision || label.eq_ignore_ascii_case("subjects")).then_some((is_decision, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_give_their_decisions_and_subjects() {
        let cases: &[(&str, &[&str])] = &[
            ("Fix\n\nDecision: keep it\n  small\nSubjects: a, `b()`, A", &["keep it small [a b]"]),
            ("Fix\r\n\r\nDECISION: use `f()` and ` g\r\n", &["use `f()` and ` g [f]"]),
            ("Decision: one\nSubjects: a\nDecision: two\nSubjects: b", &["one [a]", "two [b]"]),
            ("Decision: one\nDecision: two\nSubjects: b", &["one [b]", "two [b]"]),
            ("Subjects: a\nDecision: one\nSubjects: b\nDecision: two", &["one [a]", "two [b]"]),
            ("Decision: one\n\nDecision: two\nSubjects: b", &["one []", "two [b]"]),
            ("Decision: one\n\nSubjects: a\nSubjects: b", &["one [b]"]),
            ("Subjects: a\n\nDecision: one", &["one [a]"]),
            (
                "Squash\n\n* Decision: one\n  more\n* Other\n\n    Decision: two\n    prose",
                &["one more []", "two prose []"],
            ),
            (
                "Decision: we keep it in\nRedis, as it\nexpires.\nAlso tidy.",
                &["we keep it in Redis, as it expires. []"],
            ),
            (
                "Decision: a store, e.g.\nsqlite\nSubjects: a,\nb\nprose",
                &["a store, e.g. sqlite [a b]"],
            ),
            (
                "Decision: for one\nreason: see\nhttps://a.example",
                &["for one reason: see https://a.example []"],
            ),
            ("Decision: pass\n--force and\n3.5 more", &["pass --force and 3.5 more []"]),
            ("Decision:\nbelow\n\nprose", &["below []"]),
            ("    Decision: one\nprose", &["one []"]),
            ("Decision: 重试放在上传器\nSubjects: 上传器，重试", &["重试放在上传器 [上传器 重试]"]),
            ("\u{feff}Decision: one", &["one []"]),
            (
                "Decision: use password:\u{a0}\u{1}hunter22",
                &["use password: [REDACTED:generic-secret-assignment] []"],
            ),
            ("Decision: \u{1b}\nSubjects: a", &[]),
            ("Decision:\nSubjects: a", &[]),
            ("A hard decision: none\n> Decision: quoted", &[]),
        ];
        for (message, expected) in cases {
            let shown = |it: &Trailer| format!("{} [{}]", it.rationale, it.subjects.join(" "));
            assert_eq!(
                trailers(message).iter().map(shown).collect::<Vec<_>>(),
                *expected,
                "{message}"
            );
        }
    }

    #[test]
    fn the_sentence_tells_a_wrapped_line_from_a_trailer_or_a_list() {
        for (first, rest, goes_on) in [
            ("keep it in Redis rather than", "Postgres: it expires keys for us", true),
            ("timeouts are capped at", "30. Longer ones hang", true),
            ("retries are capped at", "1. More would charge twice", true),
            ("timeouts never exceed", "30. Longer ones hang", true),
            ("serve it from the U.S.", "East region only", true),
            ("pick a store (e.g.", "Redis) that expires keys", true),
            ("keep it in Redis", "Postgres: drop the table", false),
            ("turn it on", "Ticket: SHOP-12", false),
            ("turn it on", "Link: https://a.example", false),
            ("turn it on", "Test: ran the suite", false),
            ("turn it on", "Reviewed-by: ada lovelace", false),
            ("turn it on", "fix(api): trim it", false),
            ("turn it on", "Closes: #1 #2", false),
            ("the steps are", "1. Build\n   it\n2. Ship", false),
            ("keep it", "9. Build\n10. Ship", false),
            ("keep it in main.c.", "Also tidy", false),
            ("go with plan B.", "Also tidy", false),
            ("stay on 3.9.", "Also tidy", false),
            ("serve it from the U.S.", "Ticket: SHOP-12", false),
        ] {
            let expected = if goes_on { format!("{first} {rest}") } else { first.to_owned() };
            assert_eq!(trailers(&format!("Decision: {first}\n{rest}"))[0].rationale, expected);
        }
    }

    #[test]
    fn a_wrapped_decision_ends_before_what_is_not_prose() {
        for next in [
            "Signed-off-by: A <a@example.com>",
            "co-authored-by: A",
            "Refs: #12",
            "Closes #12",
            "BREAKING CHANGE: it is gone",
            "fix(api): trim it",
            "* Other",
            "- other",
            "2. other",
            "---------",
            "> quoted",
            "# Conflicts:",
            "(cherry picked from commit abcdef0)",
            "This reverts commit abcdef0.",
            "See merge request acme/shop!12",
        ] {
            let message = format!("Fix\nDecision: keep it\nsmall\n{next}");
            assert_eq!(trailers(&message)[0].rationale, "keep it small", "{next}");
            assert_eq!(other_lines(&message).collect::<Vec<_>>(), ["Fix", next]);
        }
    }
}
