//! Text as the index sees it, and as blocks show it.

mod span;
mod stop_words;
mod tokenizer;

pub use span::code_span;
pub use tokenizer::{Term, Tokenizer, is_compound, words};

/// `text` with each run of white space or control characters as one space.
pub fn one_line(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || c.is_control());
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A code fence that nothing in `text` can close.
pub fn fence(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat((longest + 1).max(3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_break_out_of_its_line_or_fence() {
        assert_eq!(one_line(" a\r\n## b\u{2028}c\u{1b}d "), "a ## b c d");
        assert_eq!(fence("plain `code`"), "```");
        assert_eq!(fence("a\n````\nb"), "`````");
    }
}
