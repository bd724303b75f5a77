//! Shortens text that is already redacted, which is the only order that is safe.

use std::borrow::Cow;

use super::{Redacted, marker_around, redact};
use crate::text;

/// `text` redacted, on one line, and within `max` characters.
pub fn line(text: &str, max: usize) -> Redacted<'static> {
    redact(text).one_line().keep_start(max)
}

impl Redacted<'_> {
    /// Joining lines can bring a label next to its value, so the result is redacted again.
    pub fn one_line(&self) -> Redacted<'static> {
        text::one_line(self).into()
    }

    /// At most `max` characters: the start, and `…` if more followed.
    pub fn keep_start(&self, max: usize) -> Redacted<'static> {
        if self.chars().nth(max).is_none() {
            return self.clone().into_owned();
        }
        let cut = self.char_indices().nth(max.saturating_sub(1)).map_or(0, |(at, _)| at);
        Redacted(Cow::Owned(format!("{}…", &self[..self.marker_around(cut).0])))
    }

    /// At most `max` characters: the end, after `…` if more came before.
    pub fn keep_end(&self, max: usize) -> Redacted<'static> {
        if self.chars().nth(max).is_none() {
            return self.clone().into_owned();
        }
        let cut = self.char_indices().rev().take(max.saturating_sub(1)).last();
        let cut = cut.map_or(self.len(), |(at, _)| at);
        Redacted(Cow::Owned(format!("…{}", &self[self.marker_around(cut).1..])))
    }

    /// At most `max` bytes, from both ends, around a line that says how many are left out.
    pub fn keep_ends(&self, max: usize) -> Redacted<'static> {
        if self.len() <= max {
            return self.clone().into_owned();
        }
        let head = self.marker_around(self.floor_char_boundary(max / 2)).0;
        let tail = self.marker_around(self.ceil_char_boundary(self.len() - max / 2)).1;
        let (start, left_out, end) = (&self[..head], tail - head, &self[tail..]);
        Redacted(Cow::Owned(format!("{start}\n[… {left_out} bytes left out …]\n{end}")))
    }

    /// The ends of the marker that a cut at `at` would split, or else `at` twice. Half a marker
    /// would pass for a value.
    fn marker_around(&self, at: usize) -> (usize, usize) {
        marker_around(self.as_bytes(), at).map_or((at, at), |marker| (marker.start, marker.end))
    }
}

#[cfg(test)]
mod tests {
    use crate::redact::redact;

    #[test]
    fn cuts_count_characters() {
        let text = redact("äöüßé");
        assert_eq!((&*text.keep_start(5), &*text.keep_start(4)), ("äöüßé", "äöü…"));
        assert_eq!((&*text.keep_end(5), &*text.keep_end(4)), ("äöüßé", "…üßé"));
        assert_eq!(&*text.keep_ends(7), "ä\n[… 6 bytes left out …]\né");
    }

    #[test]
    fn no_cut_splits_a_marker() {
        let text = redact("PASSWORD=hunter22 ok");
        assert_eq!((&*text.keep_start(14), &*text.keep_end(14)), ("PASSWORD=…", "… ok"));
        assert_eq!(&*text.keep_ends(24), "PASSWORD=\n[… 36 bytes left out …]\n ok");
    }
}
