//! What the first step tells the second. The WIT's records are frozen, so it travels among their
//! signals, with no points.

use crate::wit::recall::Signal;

/// Of a ranking: how clearly the message points at some code, from 0 to 1.
pub const CLARITY: &str = "note:clarity";
/// Of a ranking, before a rare word of the message: how telling it is.
pub const WORD: &str = "note:word:";
/// Of a ranking, before an identifier: how many files may hold it, and were not lent.
pub const UNREAD: &str = "note:unread:";
/// Of a ranking with no matches, before the code of the reason.
pub const SILENCE: &str = "note:silence:";
/// Of a file: the agent has opened it.
pub const OPENED: &str = "note:opened";
/// Of a file: the line that the message gives.
pub const CITED_LINE: &str = "note:line";
/// Of a file, before a symbol's place: that symbol's share of the odds within the file.
pub const SYMBOL: &str = "note:symbol:";

pub fn note(name: impl Into<String>, value: f32) -> Signal {
    Signal { name: name.into(), value, points: 0.0 }
}

pub fn value(signals: &[Signal], name: &str) -> Option<f32> {
    signals.iter().find(|signal| signal.name == name).map(|signal| signal.value)
}

/// The notes whose names start with `prefix`, by the rest of their names.
pub fn each<'a>(signals: &'a [Signal], prefix: &'a str) -> impl Iterator<Item = (&'a str, f32)> {
    signals.iter().filter_map(move |it| Some((it.name.strip_prefix(prefix)?, it.value)))
}
