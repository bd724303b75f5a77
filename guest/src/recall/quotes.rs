//! Finds what a message quotes in the candidates' text: strings, error messages and identifiers.

use memchr::memmem;

use super::features::{Feature, OUTRIGHT};
use super::lines::clip;
use super::mentions::is_path;
use crate::lists::distinct;
use crate::text::{is_compound, words};
use crate::wit::recall::Source;

/// Each is a pass over every candidate's text.
const MAX_PHRASES: usize = 6;
const MAX_IDENTIFIERS: usize = 2;
const PHRASE_BYTES: std::ops::RangeInclusive<usize> = 10..=160;

pub struct Quotes {
    phrases: Vec<String>,
    /// Only of a short message, which is then likely to ask where they are used.
    identifiers: Vec<String>,
    is_one_line: bool,
}

/// What a file gains by holding quoted phrases.
pub struct Quoted<'a> {
    pub path: &'a str,
    pub feature: Feature,
    pub value: f32,
}

impl Quotes {
    pub fn of(message: &str) -> Self {
        let message = clip(message);
        let typed = message.split_whitespace().filter(|chunk| !is_path(chunk)).flat_map(words);
        let is_one_line = !message.trim().contains('\n');
        let compounds =
            distinct(typed.take_while(|_| is_one_line).filter(|word| is_compound(word)));
        let mut identifiers: Vec<_> = compounds.map(str::to_owned).collect();
        if identifiers.len() > MAX_IDENTIFIERS {
            identifiers.clear();
        }
        Self { phrases: phrases(&message), identifiers, is_one_line }
    }

    pub fn phrases(&self) -> &[String] {
        &self.phrases
    }

    pub fn identifiers(&self) -> &[String] {
        &self.identifiers
    }

    /// What is worth a search of the whole project.
    pub fn sought(&self) -> impl Iterator<Item = &String> {
        self.phrases.iter().filter(|_| self.is_one_line).chain(&self.identifiers)
    }

    /// Where `text` holds the first phrase that it has.
    pub fn find_phrase(&self, text: &str) -> Option<usize> {
        self.phrases.iter().find_map(|phrase| find_loosely(text, phrase).next())
    }

    /// The `sources` that hold a phrase.
    pub fn measure<'a>(&self, sources: impl IntoIterator<Item = &'a Source>) -> Vec<Quoted<'a>> {
        let mut shares: Vec<_> = sources.into_iter().map(|source| (source, 0.0f32)).collect();
        for phrase in &self.phrases {
            let holds =
                |it: &&mut (&Source, f32)| find_loosely(&it.0.text, phrase).next().is_some();
            let holders: Vec<_> = shares.iter_mut().filter(holds).collect();
            let share = 1.0 / holders.len() as f32;
            holders.into_iter().for_each(|(_, sum)| *sum += share);
        }
        let (feature, most) = match self.is_one_line {
            true => (Feature::QuotedAlone, OUTRIGHT),
            false => (Feature::Quoted, 1.0),
        };
        let holders = shares.into_iter().filter(|(.., share)| *share > 0.0);
        holders
            .map(|(it, share)| Quoted { path: &it.path, feature, value: most * share.min(1.0) })
            .collect()
    }
}

/// Where `needle` is in `text`, with its first letter in either case: people seldom copy that.
pub fn find_loosely<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    let skipped = usize::from(needle.len() > 1 && needle.as_bytes()[0].is_ascii_alphabetic());
    let (first, rest) = needle.as_bytes().split_at(skipped);
    let starts =
        memmem::find_iter(text.as_bytes(), rest).filter_map(move |at| at.checked_sub(skipped));
    starts.filter(move |&at| text.as_bytes()[at..at + skipped].eq_ignore_ascii_case(first))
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
    let (_, text) =
        LABELS.iter().filter(|it| line.contains(*it)).find_map(|it| line.split_once(it))?;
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
