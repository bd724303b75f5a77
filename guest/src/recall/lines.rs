//! Tells a message's lines apart: its title, its prose, and what was pasted.

use std::borrow::Cow;

use super::mentions;

/// A longer message is a pasted log or file, and only its two ends are read.
const MAX_BYTES: usize = 24 * 1024;
const MAX_QUESTION_BYTES: usize = 400;

/// The parts of `message` that are read.
pub fn clip(message: &str) -> Cow<'_, str> {
    if message.len() <= MAX_BYTES {
        return message.into();
    }
    let head = &message[..message.floor_char_boundary(MAX_BYTES / 8)];
    let tail = &message[message.ceil_char_boundary(message.len() - MAX_BYTES / 8)..];
    // After so much pasted text, the last line is the question, unless there is one on top.
    let last = tail.trim_end().rsplit('\n').next().unwrap_or_default();
    let last = &last[last.ceil_char_boundary(last.len().saturating_sub(MAX_QUESTION_BYTES))..];
    let first = head.trim_start().lines().next().unwrap_or_default();
    let first = if is_prose(first) && first.len() < MAX_QUESTION_BYTES { first } else { "" };
    format!("{last} {first}\n{head}\n{tail}").into()
}

/// Which line says what the message is about.
pub fn title(lines: &[&str]) -> usize {
    let first = usize::from(lines.len() > 1 && is_greeting(lines[0]));
    // Someone who opens with pasted output asks their question after it.
    let opens_with_paste = lines.get(first).is_some_and(|line| is_output(line));
    lines.iter().rposition(|line| opens_with_paste && is_prose(line)).unwrap_or(first)
}

/// Whether `line` is the first of a Python stack trace.
pub fn opens_traceback(line: &str) -> bool {
    line.starts_with("Traceback (")
}

fn is_greeting(line: &str) -> bool {
    let mut words = crate::text::words(line).map(str::to_lowercase);
    words.next().is_some_and(|word| ["hi", "hello", "hey"].contains(&&*word)) && words.count() < 3
}

fn is_output(line: &str) -> bool {
    // A time or a date, and not the number of a list's item or of an HTTP status.
    let is_stamp = |word: &str| word.len() > 4 && word.starts_with(|c: char| c.is_ascii_digit());
    opens_traceback(line)
        || line.starts_with("```")
        || mentions::is_frame(line)
        || line.starts_with(['$', '{', '>'])
        || line.split_whitespace().next().is_some_and(is_stamp)
}

/// Whether most of a line's words are plain ones.
pub fn is_prose(line: &str) -> bool {
    let is_plain = |word: &&str| {
        word.trim_end_matches(['.', ',', '?', ':', '!'])
            .chars()
            .all(|c| c.is_alphabetic() || c == '\'')
    };
    let plain = line.split_whitespace().filter(is_plain).count();
    !opens_traceback(line)
        && plain >= 3
        && plain * 5 >= line.split_whitespace().count() * 3
        && !mentions::is_frame(line)
}
