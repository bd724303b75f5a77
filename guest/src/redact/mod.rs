//! Replaces credentials in text.
//!
//! `rules` is the one table, `scan` runs it in one pass, and the other modules are its matchers.
//! Nothing is compiled at run time. A matcher that fails reads a bounded number of bytes, or bytes
//! that no other attempt reads, so time is linear in the text.

mod bytes;
mod colour;
mod command;
mod cut;
mod http;
mod label;
mod part;
mod pgpass;
mod private_key;
mod record;
mod rules;
mod scan;
pub mod seam;
pub mod stream;
#[cfg(test)]
mod tests;
mod token;
mod value;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::cut::line;
pub use self::part::lines;

pub const MARKER_START: &str = "[REDACTED:";

/// The most bytes that a marker takes.
const MAX_MARKER: usize = 52;

/// A marker is shorter than most values, so it can bring a label within reach of another value.
/// Going over the result again makes redaction idempotent; the limit keeps it linear.
const MAX_PASSES: usize = 4;

/// Text that has been through [`redact`].
///
/// Reading one from a file redacts it again, so that new rules cover old records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Redacted<'a>(Cow<'a, str>);

/// Replaces each credential with `[REDACTED:<kind>]`. Every line keeps its number, and markers
/// that are already there stay as they are.
///
/// Redact a text whole, and cut it afterwards: half of a credential may not be recognised.
pub fn redact(text: &str) -> Redacted<'_> {
    Redacted(match redact_bytes(text.as_bytes()) {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    })
}

impl Redacted<'_> {
    /// The same text, free of what it was made from.
    pub fn into_owned(self) -> Redacted<'static> {
        Redacted(Cow::Owned(self.0.into_owned()))
    }

    /// The kinds that its markers name, sorted, each once.
    pub fn kinds(&self) -> Vec<&str> {
        let mut kinds: Vec<_> = self
            .match_indices(MARKER_START)
            .filter_map(|(at, _)| {
                Some(&self[at + MARKER_START.len()..marker_end(self.as_bytes(), at)? - 1])
            })
            .collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds
    }
}

/// Redacts a string that was put together from parts.
impl From<String> for Redacted<'_> {
    fn from(text: String) -> Self {
        Self(Cow::Owned(match redact(&text).0 {
            Cow::Borrowed(_) => text,
            Cow::Owned(changed) => changed,
        }))
    }
}

impl From<Redacted<'_>> for String {
    fn from(text: Redacted<'_>) -> Self {
        text.0.into_owned()
    }
}

impl std::ops::Deref for Redacted<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

fn redact_bytes(text: &[u8]) -> Cow<'_, [u8]> {
    redact_in_passes(text, |_| {})
}

/// Shows `each` the text after every pass that changes it.
fn redact_in_passes(text: &[u8], mut each: impl FnMut(&[u8])) -> Cow<'_, [u8]> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let secrets = scan::secrets(&text);
        if secrets.is_empty() {
            break;
        }
        text = Cow::Owned(replace(&text, &secrets));
        each(&text);
    }
    text
}

fn replace(text: &[u8], secrets: &[scan::Secret]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        result.extend(&text[copied..secret.span.start]);
        result.extend([MARKER_START, secret.kind, "]"].iter().flat_map(|part| part.bytes()));
        let removed = &text[secret.span.clone()];
        // Without the code that ends it, a colour would run on.
        result.extend(colour::codes(removed).flat_map(|code| &removed[code]));
        result.extend(removed.iter().filter(|byte| b"\r\n".contains(byte)));
        copied = secret.span.end;
    }
    result.extend(&text[copied..]);
    result
}

/// The marker that a cut at `at` would split.
fn marker_around(text: &[u8], at: usize) -> Option<Range<usize>> {
    (at.saturating_sub(MAX_MARKER)..at)
        .filter_map(|start| Some(start..marker_end(text, start)?))
        .find(|marker| marker.end > at)
}

/// The end of the marker that starts at `at`, if one does.
fn marker_end(text: &[u8], at: usize) -> Option<usize> {
    let kind = text[at..].strip_prefix(MARKER_START.as_bytes())?;
    let length = bytes::LOWER.and("-").run(bytes::first(kind, MAX_MARKER - MARKER_START.len() - 1));
    (length > 0 && kind.get(length) == Some(&b']')).then_some(at + MARKER_START.len() + length + 1)
}
