//! Finds the lines that hold a message's quoted phrases, identifiers and rare words.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::excerpt::{Passage, showable};
use crate::lists::distinct;
use crate::recall::leads::KEY_WEIGHT;
use crate::recall::measure::is_injected;
use crate::recall::notes;
use crate::recall::quotes::{Quotes, find_loosely, text_of};
use crate::text::{abridged, stands_apart};
use crate::wit::recall::{Candidate, Excerpt, Signal, Source};

const MAX_LINE_CHARS: usize = 140;
/// How many lines are shown for words, and for an identifier that the message asks about.
const WORD_LINES: usize = 4;
const IDENTIFIER_LINES: usize = 10;
/// What a line gains from each, where the rarest word gives 1.
const PHRASE_WEIGHT: f32 = 4.0;
const IDENTIFIER_WEIGHT: f32 = 2.0;

#[derive(PartialEq)]
enum Kind {
    Phrase,
    /// With how many files may hold it that were not read.
    Identifier(usize),
    Word,
}

struct Needle {
    text: String,
    kind: Kind,
    weight: f32,
}

pub struct Needles(Vec<Needle>);

/// The lines to show, out of those that were found.
#[derive(Default)]
pub struct Listing {
    /// Best first, and a line each.
    pub shown: Vec<Excerpt>,
    pub found: usize,
    /// Of an identifier that was searched for everywhere.
    pub census: Option<Census>,
}

pub struct Census {
    pub names: Vec<String>,
    pub files: usize,
    pub unread_files: usize,
}

impl Needles {
    pub fn of(quotes: &Quotes, signals: &[Signal]) -> Self {
        let needle = |text: &str, kind, weight| Needle { text: text.into(), kind, weight };
        let phrases = quotes.phrases().iter().map(|it| needle(it, Kind::Phrase, PHRASE_WEIGHT));
        let identifiers = notes::each(signals, notes::UNREAD).map(|(name, unread)| {
            needle(name, Kind::Identifier(unread as usize), IDENTIFIER_WEIGHT)
        });
        let words = notes::each(signals, notes::WORD)
            .filter(|(word, _)| quotes.identifiers().iter().all(|name| name != word))
            .map(|(word, rarity)| needle(word, Kind::Word, rarity));
        Self(phrases.chain(identifiers).chain(words).filter(|it| !it.text.is_empty()).collect())
    }

    /// Whether the message quotes something, or asks about an identifier.
    pub fn has_exact(&self) -> bool {
        self.0.iter().any(|it| it.kind != Kind::Word)
    }

    pub fn asks_about(&self, name: &str) -> bool {
        self.identifiers().any(|it| it.text == name)
    }

    pub fn has_identifier(&self, text: &str) -> bool {
        self.identifiers().any(|it| !it.lines_in(text).is_empty())
    }

    /// The first phrase that `text` has and each identifier, by a label and with their lines.
    pub fn sightings(&self, text: &str) -> Vec<(&str, Vec<u32>)> {
        let is_found = |(_, lines): &(&str, Vec<u32>)| !lines.is_empty();
        let phrases = self.0.iter().filter(|it| it.kind == Kind::Phrase);
        let phrase = phrases.map(|it| ("quoted text", it.lines_in(text))).find(is_found);
        let names = self.identifiers().map(|it| (&*it.text, it.lines_in(text))).filter(is_found);
        phrase.into_iter().chain(names).collect()
    }

    /// The lines `within` that hold any needle, in order, each with its weight.
    pub fn weigh_lines(&self, text: &str, within: &RangeInclusive<u32>) -> Vec<(u32, f32)> {
        let mut lines = weigh_lines(self.0.iter(), text);
        lines.retain(|(line, _)| within.contains(line));
        lines
    }

    /// The uses of the identifiers in all `sources`, or else the best lines of the `named` files that
    /// none of the `passages` has. A mere word counts only in a file that is marked as likely.
    pub fn list<'a>(
        &self,
        named: impl Iterator<Item = (&'a Candidate, bool)>,
        sources: &'a [Source],
        passages: &[Passage],
    ) -> Listing {
        let named: Vec<_> = named.map(|(file, is_likely)| (&*file.path, is_likely)).collect();
        let others = sources.iter().map(|it| &*it.path).filter(|it| crate::path::is_valid(it));
        let everywhere: Vec<_> =
            distinct(named.iter().map(|(path, _)| *path).chain(others)).collect();
        let find = |paths: &[&'a str], needles: &[&Needle]| -> Vec<(&'a str, u32, f32)> {
            let in_file = |&path: &&'a str| {
                let lines = weigh_lines(
                    needles.iter().copied(),
                    text_of(sources, path).unwrap_or_default(),
                );
                lines.into_iter().map(move |(line, weight)| (path, line, weight))
            };
            paths.iter().flat_map(in_file).collect()
        };
        let identifiers: Vec<_> = self.identifiers().collect();
        let mut lines = find(&everywhere, &identifiers);
        let unread = |it: &&Needle| if let Kind::Identifier(unread) = it.kind { unread } else { 0 };
        let census = (!lines.is_empty()).then(|| Census {
            names: identifiers.iter().map(|it| it.text.clone()).collect(),
            files: distinct(lines.iter().map(|(path, ..)| *path)).count(),
            unread_files: identifiers.iter().map(unread).sum(),
        });
        if census.is_none() {
            let those = |wanted: bool| -> Vec<_> {
                named.iter().filter(|(_, is_likely)| *is_likely == wanted).map(|it| it.0).collect()
            };
            let sure: Vec<_> = self.0.iter().filter(|it| it.weight >= KEY_WEIGHT).collect();
            lines = find(&those(true), &self.0.iter().collect::<Vec<_>>());
            lines.extend(find(&those(false), &sure));
            lines.retain(|(path, line, _)| !passages.iter().any(|it| it.shows(path, *line)));
            lines.sort_by(|a, b| b.2.total_cmp(&a.2));
        }
        let limit = if census.is_some() { IDENTIFIER_LINES } else { WORD_LINES };
        let show = |&(path, line, _): &(&str, u32, f32)| {
            let text = showable(text_of(sources, path).unwrap_or_default(), &(line..=line));
            let text = abridged(text.trim(), MAX_LINE_CHARS);
            Excerpt { path: path.into(), first_line: line, last_line: line, text }
        };
        let shown = lines.iter().filter(|(path, ..)| !is_injected(path)).take(limit).map(show);
        Listing { shown: shown.collect(), found: lines.len(), census }
    }

    fn identifiers(&self) -> impl Iterator<Item = &Needle> {
        self.0.iter().filter(|it| matches!(it.kind, Kind::Identifier(_)))
    }
}

impl Listing {
    pub fn retain(&mut self, shows: &dyn Fn(&Excerpt) -> bool) {
        self.shown.retain(shows);
    }

    /// Drops a line, if it has one.
    pub fn shorten(&mut self) -> bool {
        self.shown.pop().is_some()
    }
}

impl Needle {
    /// A word counts as a part of a longer one too.
    fn lines_in(&self, text: &str) -> Vec<u32> {
        let is_whole = |&at: &usize| {
            let (before, rest) = text.split_at(at);
            let is_apart = stands_apart(text, at, self.text.len());
            match self.kind {
                Kind::Word => {
                    !before.ends_with(char::is_alphabetic) || rest.starts_with(char::is_uppercase)
                }
                Kind::Phrase => is_apart,
                Kind::Identifier(_) => is_apart && rest.starts_with(&self.text),
            }
        };
        let (mut line, mut counted) = (1, 0);
        let line_of = |at: usize| {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..at]).count() as u32;
            counted = at;
            line
        };
        let mut lines: Vec<_> =
            find_loosely(text, &self.text).filter(is_whole).map(line_of).collect();
        lines.dedup();
        lines
    }
}

fn weigh_lines<'a>(needles: impl Iterator<Item = &'a Needle>, text: &str) -> Vec<(u32, f32)> {
    let mut weights = BTreeMap::new();
    for needle in needles {
        needle
            .lines_in(text)
            .into_iter()
            .for_each(|line| *weights.entry(line).or_default() += needle.weight);
    }
    weights.into_iter().collect()
}
