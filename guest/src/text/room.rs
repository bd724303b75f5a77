//! How much more an agent takes, by both of the measures that agents go by.

use super::chars;

#[derive(Clone, Copy)]
pub struct Room {
    /// UTF-16 code units.
    chars: usize,
    /// Of UTF-8.
    bytes: usize,
}

impl Room {
    /// With no limit in bytes.
    pub fn of(chars: usize) -> Self {
        Self { chars, bytes: usize::MAX }
    }

    pub fn at_most_chars(self, chars: usize) -> Self {
        Self { chars: self.chars.min(chars), ..self }
    }

    pub fn at_most_bytes(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.min(bytes), ..self }
    }

    pub fn fits(self, text: &str) -> bool {
        text.len() <= self.bytes && chars(text) <= self.chars
    }

    /// What is left beside `text`.
    pub fn less(self, text: &str) -> Self {
        Self {
            chars: self.chars.saturating_sub(chars(text)),
            bytes: self.bytes.saturating_sub(text.len()),
        }
    }

    /// Takes the room for `line` and its line end, if there is enough.
    pub fn take_line(&mut self, line: &str) -> bool {
        let line = format!("{line}\n");
        let fits = self.fits(&line);
        if fits {
            *self = self.less(&line);
        }
        fits
    }
}
