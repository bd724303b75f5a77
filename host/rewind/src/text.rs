//! Small helpers for text: showing it safely, and matching names.

use std::{error, fmt};

/// An error in what the user asked for. It names no host path, so a chat may show it.
#[derive(Debug)]
pub struct UserError(pub String);

impl fmt::Display for UserError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl error::Error for UserError {}

/// Escapes whatever could start a new line or drive the terminal.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        let breaks_or_reorders =
            matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if breaks_or_reorders || (character.is_control() && character != '\t') {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// `text` as one word of a command that the user may paste.
pub fn shell_word(text: &str) -> String {
    one_line(&neuralmind_agents::install::shell_word(text))
}

/// A pattern has at most one `*`, and may end in another. A glob library would compile the
/// patterns on every turn.
pub fn matches_any(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| match pattern.split_once('*') {
        None => name == *pattern,
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| {
            end.strip_suffix('*').map_or(rest.ends_with(end), |middle| rest.contains(middle))
        }),
    })
}
