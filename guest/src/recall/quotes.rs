//! Finds what a message quotes in the candidates' text: strings, error messages and identifiers.

use memchr::memmem::Finder;

use super::features::{Feature, OUTRIGHT};
use super::lines::clip;
use crate::lists::distinct;
use crate::text::{is_compound, is_word_char, words};
use crate::wit::recall::{Candidate, Source};

/// Each is a pass over every candidate's text.
const MAX_PHRASES: usize = 6;
const MAX_IDENTIFIERS: usize = 2;
const PHRASE_BYTES: std::ops::RangeInclusive<usize> = 10..=160;
const MAX_LINES: usize = 3;

pub struct Quotes {
    phrases: Vec<String>,
    /// Only of a short message, which is then likely to ask where they are used.
    identifiers: Vec<String>,
    is_one_line: bool,
}

/// A quote, and the lines of one file that hold it.
pub struct Sighting {
    pub label: String,
    pub lines: Vec<u32>,
}

impl Quotes {
    pub fn of(message: &str) -> Self {
        let message = clip(message);
        let mut identifiers: Vec<_> =
            words(&message).filter(|word| is_compound(word)).map(str::to_owned).collect();
        identifiers.dedup();
        let is_one_line = !message.trim().contains('\n');
        if identifiers.len() > MAX_IDENTIFIERS || !is_one_line {
            identifiers.clear();
        }
        Self { phrases: phrases(&message), identifiers, is_one_line }
    }

    /// Raises the candidates that hold a quoted phrase, and sorts them again.
    pub fn rescore(&self, matches: &mut [Candidate], sources: &[Source]) {
        let mut shares = vec![0.0f32; matches.len()];
        for finder in self.phrases.iter().map(Finder::new) {
            let holds = |file: &Candidate| {
                text_of(sources, &file.path).is_some_and(|it| finder.find(it.as_bytes()).is_some())
            };
            let holders: Vec<_> = (0..matches.len()).filter(|&at| holds(&matches[at])).collect();
            holders.iter().for_each(|&at| shares[at] += 1.0 / holders.len() as f32);
        }
        for (file, share) in matches.iter_mut().zip(shares).filter(|(_, share)| *share > 0.0) {
            let signal = match self.is_one_line {
                true => Feature::QuotedAlone.signal(OUTRIGHT * share.min(1.0)),
                false => Feature::Quoted.signal(share.min(1.0)),
            };
            file.score += file.signals.push_mut(signal).points;
        }
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    }

    /// Where `text` holds the first phrase that it has, and each identifier.
    pub fn sightings(&self, text: &str) -> Vec<Sighting> {
        let phrase = self.phrases.iter().find_map(|phrase| sight(text, phrase, "quoted text"));
        let names = self.identifiers.iter().filter_map(|name| sight(text, name, name));
        phrase.into_iter().chain(names).collect()
    }
}

/// The strings and error messages that a [clipped](clip) message quotes.
pub fn phrases(message: &str) -> Vec<String> {
    let phrases = (message.lines())
        .flat_map(|line| error_text(line).into_iter().chain(quoted(line)))
        .map(|phrase| phrase.trim().trim_end_matches('.'))
        .filter(|phrase| PHRASE_BYTES.contains(&phrase.len()) && phrase.contains(' '));
    distinct(phrases).take(MAX_PHRASES).map(str::to_owned).collect()
}

/// The fixed part of the error message on `line`.
fn error_text(line: &str) -> Option<&str> {
    const LABELS: [&str; 4] = ["Error: ", "Exception: ", "Warning: ", "error: "];
    let (_, text) = LABELS.iter().find_map(|label| line.split_once(label))?;
    // An error's own quotes hold the values that were formatted into it.
    text.split(['\'', '"', '`', ':', '(']).max_by_key(|part| part.len())
}

pub fn text_of<'a>(sources: &'a [Source], path: &str) -> Option<&'a str> {
    sources.iter().find(|source| source.path == path).map(|source| source.text.as_str())
}

/// The parts of `line` in quotes. An apostrophe inside a word opens none.
fn quoted(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        loop {
            let start = rest.find(['\'', '"', '`', '“', '‘'])?;
            let mark = rest[start..].chars().next()?;
            let is_in_word = rest[..start].ends_with(char::is_alphanumeric);
            rest = &rest[start + mark.len_utf8()..];
            let closing = match mark {
                '“' => '”',
                '‘' => '’',
                same => same,
            };
            if let Some((inside, after)) = (!is_in_word).then(|| rest.split_once(closing)).flatten()
            {
                rest = after;
                return Some(inside);
            }
        }
    })
}

fn sight(text: &str, needle: &str, label: &str) -> Option<Sighting> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), needle);
    let whole = starts.filter(|&at| {
        !text[..at].ends_with(is_word_char) && !text[at + needle.len()..].starts_with(is_word_char)
    });
    let line_of = |at: usize| memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() as u32 + 1;
    let mut lines: Vec<_> = whole.take(MAX_LINES).map(line_of).collect();
    lines.dedup();
    (!lines.is_empty()).then(|| Sighting { label: label.to_owned(), lines })
}
