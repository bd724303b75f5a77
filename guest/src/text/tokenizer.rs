//! Turns text into terms: identifiers split at case and underscores, stemmed, and also kept whole.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::script::{by_script, nfc};
use super::stop_words;

/// The hash of a normalised word. Only hashes are stored, so an index gives no text away.
pub type Term = u64;

/// A longer run of letters is data, such as base64, and would only bloat the index.
const MAX_WORD_BYTES: usize = 80;

/// A letter, a digit or an underscore, or an accent that is stored apart from its letter.
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '\u{0300}'..='\u{036f}' | '\u{3099}' | '\u{309a}')
}

/// The words of prose, in which a name may touch another script: `UserByIDを直して` is two.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    whole_words(text).flat_map(by_script)
}

/// The runs of letters, digits and underscores in `text`. In code, `get用户` is one name.
pub fn whole_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// Whether `word` is made of several, as `snake_case` and `CamelCase` are.
pub fn is_compound(word: &str) -> bool {
    parts(word).nth(1).is_some()
}

/// How many words `name` is made of.
pub fn part_count(name: &str) -> usize {
    words(name).flat_map(parts).count()
}

pub struct Tokenizer {
    stemmer: Stemmer,
    /// Where in `known` the terms of each word seen so far are. Stemming is most of the work.
    seen: FxHashMap<u64, Range<u32>>,
    known: Vec<Term>,
}

impl Default for Tokenizer {
    fn default() -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        Self { stemmer, seen: FxHashMap::default(), known: Vec::new() }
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
        let range = self.seen.entry(xxh3_64(word.as_bytes())).or_insert_with(|| {
            let start = self.known.len() as u32;
            analyse(&nfc(word), &self.stemmer, &mut self.known);
            start..self.known.len() as u32
        });
        &self.known[range.start as usize..range.end as usize]
    }
}

fn analyse(word: &str, stemmer: &Stemmer, terms: &mut Vec<Term>) {
    if word.contains(is_unspaced) {
        // With no spaces to go by, each pair of characters is a term.
        for run in word.split(|c| !is_unspaced(c)) {
            let starts = run.char_indices().map(|(at, _)| at);
            let ends = starts.clone().chain([run.len()]).skip(2);
            terms.extend(starts.zip(ends).map(|(start, end)| xxh3_64(&run.as_bytes()[start..end])));
        }
        return word.split(is_unspaced).for_each(|rest| analyse(rest, stemmer, terms));
    }
    if by_script(word).nth(1).is_some() {
        return by_script(word).for_each(|piece| analyse(piece, stemmer, terms));
    }
    if word.len() > MAX_WORD_BYTES
        || word.starts_with(|c: char| c.is_ascii_digit()) && !is_code(word)
    {
        return;
    }
    let stem = |word: &str| xxh3_64(stemmer.stem(word).as_bytes());
    let mut whole = String::new();
    for part in parts(word).map(str::to_lowercase) {
        if part.len() > 1 && !stop_words::contains(&part) {
            terms.push(stem(&part));
        }
        whole.push_str(&part);
    }
    if is_compound(word) {
        terms.push(stem(&whole));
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
            let after = &rest[at + c.len_utf8()..];
            // The `s` of `URLs` starts no word.
            let starts_word = after.starts_with(char::is_lowercase) && after != "s";
            let is_boundary =
                c == '_' || c.is_uppercase() && (!previous.is_uppercase() || starts_word);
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
    fn data_gives_no_terms() {
        assert!(terms(&format!("0xdeadbeef 1234567 {}", "Qk".repeat(50))).is_empty());
    }
}
