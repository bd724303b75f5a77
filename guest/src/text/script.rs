//! Text beyond ASCII: its one normal form, and the scripts that touch a Latin name with no space.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// `text` with its accents and syllables composed. A keyboard types `é` as one character, and
/// macOS may store it as two.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return text.into();
    }
    text.nfc().collect::<String>().into()
}

/// Whether `c` is of a script that writes no spaces, or glues particles to a foreign word.
pub fn is_glued(c: char) -> bool {
    matches!(c,
        // Hebrew, Arabic, the scripts of India and South-East Asia, and Hangul's letters.
        '\u{0590}'..='\u{1cff}'
        // Kana, ideographs and Hangul's syllables.
        | '\u{3005}'..='\u{3007}'
        | '\u{3040}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ffdc}'
        | '\u{20000}'..='\u{3ffff}'
    )
}

/// Cuts `word` where a [glued](is_glued) script meets another: `vat_rate를` is `vat_rate` and `를`.
/// Underscores at a cut go with the other script, as in `修改_cache` and `__init__을`.
pub fn by_script(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let end = if rest.is_ascii() { None } else { first_cut(rest) };
        let (piece, later) = rest.split_at(end.unwrap_or(rest.len()));
        rest = later;
        (!piece.is_empty()).then_some(piece)
    })
}

fn first_cut(word: &str) -> Option<usize> {
    let mut letters = word.char_indices().filter(|(_, c)| *c != '_');
    let opens_glued = is_glued(letters.next()?.1);
    let (at, _) = letters.find(|(_, c)| is_glued(*c) != opens_glued)?;
    Some(if opens_glued { word[..at].trim_end_matches('_').len() } else { at })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_cut_where_its_script_changes() {
        for expected in [
            "vat_rate 를",
            "UserByID を直して",
            "请修改 _cache 和 v2",
            "__init__ 을",
            "แก้ vat_rate หน่อย",
            "ב parse",
            "사용자_조회",
            "größeÄndern",
            "___",
        ] {
            let word = expected.replace(' ', "");
            assert_eq!(by_script(&word).collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn only_decomposed_text_is_copied() {
        assert_eq!(nfc("cafe\u{301} \u{1112}\u{1161}\u{11ab} か\u{3099}"), "café 한 が");
        assert!(matches!([nfc("cafe"), nfc("café 한")], [Cow::Borrowed(_), Cow::Borrowed(_)]));
    }
}
