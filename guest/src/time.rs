//! Times as the stored files spell them.

use std::time::{Duration, UNIX_EPOCH};

use crate::wit::types::Timestamp;

/// In seconds.
pub const HOUR: f64 = 3600.0;
pub const DAY: f64 = 24.0 * HOUR;
/// The last second that has a four-digit year.
const LATEST: Timestamp = 253_402_300_799.0;

/// `time`, or 0 if it is a number that JSON cannot hold.
pub fn finite(time: Timestamp) -> Timestamp {
    if time.is_finite() { time } else { 0.0 }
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
    let number: i32 = offset.replace(':', "").parse().unwrap_or(0);
    let hhmm = if offset.len() <= "+05".len() { number * 100 } else { number };
    let ahead = f64::from(hhmm / 100) * HOUR + f64::from(hhmm % 100) * 60.0;
    Some(local.duration_since(UNIX_EPOCH).ok()?.as_secs_f64() - ahead)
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
        "2026-12-25T05:30:00+0530",
        "2026-12-25 05:00:00+05",
        "2026-12-24T16:00:00-08",
    ] {
        assert_eq!(parse_iso(text), Some(midnight), "{text}");
    }
    for text in ["", "tomorrow morning", "2026-13-01", "2026-12-2é"] {
        assert_eq!(parse_iso(text), None, "{text}");
    }
}
