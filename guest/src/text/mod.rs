//! Text as the index sees it, and as blocks show it.

mod decode;
mod markdown;
mod room;
mod script;
mod stop_words;
mod tokenizer;
mod vocabulary;

pub use decode::{decode, with_plain_line_ends};
pub use markdown::{Fences, code_span, fence};
pub use room::Room;
pub use script::{is_glued, nfc};
pub use tokenizer::{Term, Tokenizer, is_compound, is_word_char, part_count, whole_words, words};

/// `text` with each run of white space or control characters as one space.
pub fn one_line(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || c.is_control());
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Whether `word`, which may hold punctuation, is in `text` and not only as part of a longer word.
pub fn has_whole_word(text: &str, word: &str) -> bool {
    !word.is_empty() && text.match_indices(word).any(|(at, _)| stands_apart(text, at, word.len()))
}

/// Whether no word runs into the `len` bytes at `at`, or out of them.
pub fn stands_apart(text: &str, at: usize, len: usize) -> bool {
    !text[..at].ends_with(is_word_char) && !text[at + len..].starts_with(is_word_char)
}

/// The length of `text` as the agents count it.
pub fn chars(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The first `limit` characters.
pub fn head(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// Input that was refused, as an error's message may repeat it.
pub fn quoted(input: &str) -> String {
    format!("{:?}", head(input, 200))
}

/// The first `limit` characters, and `…` if more followed.
pub fn abridged(text: &str, limit: usize) -> String {
    let kept = head(text, limit);
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}

/// At most `bytes` from each end, with a line end for what is left out.
pub fn both_ends(text: &str, bytes: usize) -> String {
    let head = text.floor_char_boundary(bytes);
    let tail = text.ceil_char_boundary(text.len().saturating_sub(bytes)).max(head);
    [&text[..head], if tail > head { "\n" } else { "" }, &text[tail..]].concat()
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
