//! The small conventions that reflect's files share: encodings, times and Markdown.

use std::borrow::Cow;
use std::time::{Duration, UNIX_EPOCH};

use crate::wit::types::Timestamp;

/// The last second that has a four-digit year.
const LATEST: Timestamp = 253_402_300_799.0;

/// A file's text, however an editor saved it. Line ends are left as they are.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = rest.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).map_or_else(
            |_| {
                let latin1 = |byte: &u8| char::from(*byte);
                let chunks = rest.utf8_chunks();
                chunks
                    .flat_map(|it| it.valid().chars().chain(it.invalid().iter().map(latin1)))
                    .collect()
            },
            Cow::Borrowed,
        ),
    }
}

/// `text` with `\n` for each CRLF or lone CR.
pub fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}

/// ISO 8601 in UTC, to the second.
pub fn iso(time: Timestamp) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(time.clamp(0.0, LATEST) as u64);
    humantime::format_rfc3339_seconds(time).to_string().replace('Z', "+00:00")
}

/// Reads an ISO 8601 date, or date and time. Without an offset it is in UTC.
pub fn parse_iso(text: &str) -> Option<Timestamp> {
    let (date, rest) = text.split_at_checked(10)?;
    let (time, offset) = rest.split_at(rest.find(['Z', '+', '-']).unwrap_or(rest.len()));
    let time = time.trim_matches(['T', ' ']);
    let seconds = "00:00:00".get(time.len()..).unwrap_or_default();
    let local = humantime::parse_rfc3339_weak(&format!("{date}T{time}{seconds}")).ok()?;
    let hhmm: i32 = offset.replace(':', "").parse().unwrap_or(0);
    let ahead = f64::from(hhmm / 100) * 3600.0 + f64::from(hhmm % 100) * 60.0;
    Some(local.duration_since(UNIX_EPOCH).ok()?.as_secs_f64() - ahead)
}

/// The first `limit` characters.
pub fn head(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

/// The first line that is not blank, trimmed and cut as reflect cuts it.
pub fn first_line(text: &str) -> &str {
    head(text.trim_start().lines().next().unwrap_or_default(), 120).trim_end()
}

/// Follows Markdown's code fences, line by line.
#[derive(Default)]
pub struct Fences {
    /// The character and length of the run that opened the present one.
    open: Option<(char, usize)>,
}

impl Fences {
    /// Whether the next line is a fence or is inside one.
    pub fn cover(&mut self, line: &str) -> bool {
        let line = line.trim();
        let Some(mark) = line.chars().next().filter(|mark| matches!(mark, '`' | '~')) else {
            return self.open.is_some();
        };
        let rest = line.trim_start_matches(mark);
        let run = line.len() - rest.len();
        match self.open {
            Some((opener, length)) if opener == mark && run >= length && rest.is_empty() => {
                self.open = None;
            }
            None if run >= 3 && !rest.contains('`') => self.open = Some((mark, run)),
            None => return false,
            Some(_) => {}
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}café".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["café".as_bytes(), "\u{feff}café".as_bytes(), b"caf\xe9", &utf16] {
            assert_eq!(decode(bytes), "café");
        }
    }

    #[test]
    fn times_are_read_as_python_and_people_write_them() {
        let midnight = 1_798_156_800.0;
        assert_eq!(iso(midnight + 0.5), "2026-12-25T00:00:00+00:00");
        for text in [
            "2026-12-25",
            "2026-12-25 00:00",
            "2026-12-25T00:00:00Z",
            "2026-12-25T00:00:00.000000+00:00",
            "2026-12-25T05:30:00+05:30",
            "2026-12-24T20:30:00-03:30",
        ] {
            assert_eq!(parse_iso(text), Some(midnight), "{text}");
        }
        for text in ["", "tomorrow morning", "2026-13-01", "2026-12-2é"] {
            assert_eq!(parse_iso(text), None, "{text}");
        }
    }
}
