//! Text that is safe to show.

use std::{error, fmt};

/// An error in what the user asked for. It names no host path, so a chat may show it.
#[derive(Debug)]
pub struct Mistake(pub String);

impl fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl error::Error for Mistake {}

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
    // Only a NUL byte cannot be quoted, and no path holds one.
    one_line(&shlex::try_quote(text).unwrap_or(text.into()))
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
