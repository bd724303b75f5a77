//! Goes through the strings of a JSON document, with the path and the line of each.
//!
//! serde_json tells no value's place, and gives nothing of a document with a fault. Here it reads
//! only the strings, and all else but brackets is passed over, such as the marks of a merge conflict.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Deserializer;

/// One step of a path.
pub enum Step<'a> {
    /// To an object's member, as the file spells its name.
    Key(&'a str),
    /// To an array's item, from 0.
    Item(usize),
}

/// Far deeper than any output's data. It bounds the path's memory.
const MAX_DEPTH: usize = 1000;

pub struct Strings<'a> {
    json: &'a str,
    path: Vec<Step<'a>>,
    /// Where the current string starts and ends.
    start: usize,
    end: usize,
    line: usize,
}

impl<'a> Strings<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { json, path: Vec::new(), start: 0, end: 0, line: 0 }
    }

    /// Moves to the next string that is no key, if there is one.
    pub fn advance(&mut self) -> bool {
        while let Some(&byte) = self.json.as_bytes().get(self.end) {
            (self.start, self.end) = (self.end, self.end + 1);
            match (byte, self.path.last_mut()) {
                (b'\n', _) => self.line += 1,
                (b'{', _) => self.path.push(Step::Key("")),
                (b'[', _) => self.path.push(Step::Item(0)),
                (b'}' | b']', _) => drop(self.path.pop()),
                (b',', Some(Step::Item(index))) => *index += 1,
                (b'"', step) => {
                    let rest = &self.json[self.start..];
                    let Some((IgnoredAny, length)) = first(rest) else { return false };
                    self.end = self.start + length;
                    match step {
                        Some(Step::Key(key)) if rest[length..].trim_start().starts_with(':') => {
                            *key = &rest[1..length - 1];
                        }
                        _ => return true,
                    }
                }
                _ => {}
            }
            if self.path.len() > MAX_DEPTH {
                break;
            }
        }
        false
    }

    pub fn path(&self) -> &[Step<'a>] {
        &self.path
    }

    /// From 0.
    pub fn line(&self) -> usize {
        self.line
    }

    /// None if it holds half of a surrogate pair.
    pub fn value(&self) -> Option<String> {
        first(&self.json[self.start..self.end]).map(|(value, _)| value)
    }
}

/// The value that `json` starts with, and its length.
fn first<T: DeserializeOwned>(json: &str) -> Option<(T, usize)> {
    let mut values = Deserializer::from_str(json).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}
