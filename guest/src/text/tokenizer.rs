//! Turns text into terms: identifiers split at case and underscores, stemmed, and also kept whole.

use std::mem;

use xxhash_rust::xxh3::xxh3_64;

use super::script::{by_script, nfc};
use super::stop_words;
use super::vocabulary::{Stems, Vocabulary};

/// The hash of a normalised word. Only hashes are stored, so an index gives no text away.
pub type Term = u64;

/// A longer run of letters is data, such as base64, and would only bloat the index.
const MAX_WORD_BYTES: usize = 80;

const IS_ASCII_WORD: &[bool; 256] = &{
    let (mut table, mut byte) = ([false; _], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// A letter, a digit or an underscore, or an accent that is stored apart from its letter.
pub fn is_word_char(c: char) -> bool {
    match c {
        '\0'..='\x7f' => IS_ASCII_WORD[c as usize],
        '\u{0300}'..='\u{036f}' | '\u{3099}' | '\u{309a}' => true,
        // The general look-up is slow. Latin, Greek and Cyrillic:
        '\u{e0}'..='\u{f6}'
        | '\u{f8}'..='\u{2c1}'
        | '\u{3a3}'..='\u{3f5}'
        | '\u{400}'..='\u{481}' => true,
        // Hebrew, Arabic, Devanagari and Thai:
        '\u{5d0}'..='\u{5ea}'
        | '\u{620}'..='\u{657}'
        | '\u{900}'..='\u{93b}'
        | '\u{e01}'..='\u{e3a}' => true,
        // Kana, Chinese and Hangul:
        '\u{3041}'..='\u{3096}'
        | '\u{30a1}'..='\u{30fa}'
        | '\u{4e00}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7a3}' => true,
        _ => c.is_alphanumeric(),
    }
}

/// The words of prose, in which a name may touch another script: `UserByIDを直して` is two.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    whole_words(text).flat_map(by_script)
}

/// The runs of letters, digits and underscores in `text`. In code, `get用户` is one name.
pub fn whole_words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let word;
        rest = &rest[leading::<false>(rest)..];
        (word, rest) = rest.split_at(leading::<true>(rest));
        (!word.is_empty()).then_some(word)
    })
}

/// How many bytes at the start of `text` are word characters, or are not. Nearly all are ASCII,
/// which needs no decoding.
#[inline]
fn leading<const IS_WORD: bool>(text: &str) -> usize {
    let goes_on = |byte: u8| IS_ASCII_WORD[usize::from(byte)] == IS_WORD && byte.is_ascii();
    let ascii = text.bytes().position(|byte| !goes_on(byte)).unwrap_or(text.len());
    match text.as_bytes().get(ascii) {
        Some(0x80..) => {
            text[ascii..].find(|c| is_word_char(c) != IS_WORD).map_or(text.len(), |at| ascii + at)
        }
        _ => ascii,
    }
}

/// Whether `word` is made of several, as `snake_case` and `CamelCase` are.
pub fn is_compound(word: &str) -> bool {
    let may_part = |byte: u8| !byte.is_ascii_lowercase() && !byte.is_ascii_digit();
    word.bytes().skip(1).any(may_part) && parts(word).nth(1).is_some()
}

/// How many words `name` is made of.
pub fn part_count(name: &str) -> usize {
    words(name).flat_map(parts).count()
}

pub struct Tokenizer(Vocabulary);

impl Default for Tokenizer {
    fn default() -> Self {
        Self(Vocabulary::borrow())
    }
}

impl Drop for Tokenizer {
    fn drop(&mut self) {
        mem::take(&mut self.0).give_back();
    }
}

impl Tokenizer {
    /// Gives each term of `text` to `each`, in order.
    pub fn terms(&mut self, text: &str, mut each: impl FnMut(Term)) {
        for word in whole_words(text) {
            self.word(word).iter().copied().for_each(&mut each);
        }
    }

    /// The terms of `text`, in a collection.
    pub fn collect<C: Default + Extend<Term>>(&mut self, text: &str) -> C {
        let mut terms = C::default();
        self.terms(text, |term| terms.extend([term]));
        terms
    }

    /// The terms of `name`, without those that stand for a whole compound.
    pub fn parts(&mut self, name: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        for part in words(name).flat_map(parts) {
            terms.extend(self.word(part));
        }
        terms
    }

    /// The terms of one word. For a compound, the last stands for the whole.
    pub fn word(&mut self, word: &str) -> &[Term] {
        self.0.terms(word, |stems, terms| analyse(&nfc(word), stems, terms))
    }
}

fn analyse(word: &str, stems: &mut Stems, terms: &mut Vec<Term>) {
    if !word.is_ascii() && word.contains(is_unspaced) {
        // With no spaces to go by, each pair of characters is a term.
        for run in word.split(|c| !is_unspaced(c)) {
            let starts = run.char_indices().map(|(at, _)| at);
            let ends = starts.clone().chain([run.len()]).skip(2);
            terms.extend(starts.zip(ends).map(|(start, end)| xxh3_64(&run.as_bytes()[start..end])));
        }
        return word.split(is_unspaced).for_each(|rest| analyse(rest, stems, terms));
    }
    if by_script(word).nth(1).is_some() {
        return by_script(word).for_each(|piece| analyse(piece, stems, terms));
    }
    if word.len() > MAX_WORD_BYTES
        || word.starts_with(|c: char| c.is_ascii_digit()) && !is_code(word)
    {
        return;
    }
    let (mut whole, mut count) = (String::with_capacity(word.len()), 0);
    for part in parts(word) {
        let start = whole.len();
        if part.is_ascii() {
            whole.push_str(part);
            whole[start..].make_ascii_lowercase();
        } else {
            whole.push_str(&part.to_lowercase());
        }
        let part = &whole[start..];
        if part.len() > 1 && !stop_words::contains(part) {
            terms.push(stems.of(part));
        }
        count += 1;
    }
    if count > 1 {
        terms.push(stems.of(&whole));
    }
}

/// Short numbers such as 404 or 3d are names; other numbers are noise.
fn is_code(word: &str) -> bool {
    word.len() == 3 || word.len() == 2 && word.ends_with(char::is_alphabetic)
}

/// Chinese, Japanese and Thai characters.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// `parseHTTPHeader_v2` is `parse`, `HTTP`, `Header`, `v2`.
fn parts(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('_');
        let mut chars = rest.char_indices();
        let (_, mut previous) = chars.next()?;
        let end = chars.find(|&(at, c)| {
            // The `s` of `URLs` starts no word.
            let starts_word = || {
                let after = &rest[at + c.len_utf8()..];
                after.starts_with(char::is_lowercase) && after != "s"
            };
            let is_boundary =
                c == '_' || c.is_uppercase() && (!previous.is_uppercase() || starts_word());
            previous = c;
            is_boundary
        });
        let (part, later) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        rest = later;
        Some(part)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<Term> {
        Tokenizer::default().collect(text)
    }

    #[test]
    fn identifiers_split_at_case_and_underscores() {
        let split = |word| parts(word).collect::<Vec<_>>().join(" ");
        assert_eq!(split("parseHTTPHeader_v2"), "parse HTTP Header v2");
        assert_eq!(split("__init__"), "init");
        assert_eq!(split("findURLs"), "find URLs");
        assert_eq!(split("größeÄndern"), "größe Ändern");
    }

    #[test]
    fn spellings_of_one_name_share_their_terms() {
        assert_eq!(terms("RetryPolicy"), terms("retry_policies"));
        assert_eq!(terms("the uploads of a retrying"), terms("upload retry"));
        assert_eq!(terms("RetryPolicy")[..2], terms("retry policy"));
    }

    #[test]
    fn unspaced_scripts_match_by_pairs() {
        assert!(terms("修复上传重试upload").contains(&terms("重试")[0]));
        assert!(terms("修复上传重试upload").contains(&terms("upload")[0]));
    }

    #[test]
    fn a_name_has_its_terms_beside_any_script() {
        assert_eq!(terms("vat_rate를 고쳐줘"), terms("vat_rate 를 고쳐줘"));
        assert_eq!(words("UserByIDを直して").collect::<Vec<_>>(), ["UserByID", "を直して"]);
        assert_eq!(whole_words("get用户()").collect::<Vec<_>>(), ["get用户"]);
    }

    #[test]
    fn composed_and_decomposed_words_share_their_terms() {
        let decomposed = "re\u{301}sume\u{301} \u{1112}\u{1161}\u{11ab} カ\u{3099}イト\u{3099}";
        assert_eq!(terms(decomposed), terms("résumé 한 ガイド"));
    }

    #[test]
    fn the_quick_ways_to_a_word_agree_with_unicode() {
        let is_accent = |c| matches!(c, '\u{0300}'..='\u{036f}' | '\u{3099}' | '\u{309a}');
        for c in '\0'..='\u{ffff}' {
            assert_eq!(is_word_char(c), c.is_alphanumeric() || c == '_' || is_accent(c), "{c:?}");
        }
        let text = "é—a_1 (größe)·x「名前y」\u{a0}z.";
        let expected = text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty());
        assert!(whole_words(text).eq(expected));
    }

    #[test]
    fn data_gives_no_terms() {
        assert!(terms(&format!("0xdeadbeef 1234567 {}", "Qk".repeat(50))).is_empty());
    }
}
