//! Time, in the two forms that the component takes.

use std::time::{SystemTime, UNIX_EPOCH};

/// The present, in seconds since the Unix epoch.
pub fn now() -> f64 {
    nanos(SystemTime::now()) as f64 / 1e9
}

/// Nanoseconds since the Unix epoch; 1 for that moment or an earlier one, since 0 means "unknown".
pub fn nanos(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64).max(1)
}

/// Seconds since the Unix epoch as ISO 8601, in UTC.
pub fn iso(seconds: f64) -> String {
    jiff::Timestamp::from_second(seconds as i64).unwrap_or_default().to_string()
}
