//! What fleet harnesses get and give, in the formats of reflect's shims.

mod context;
mod entries;
mod ingest;
mod ledger;
mod metrics;
#[cfg(test)]
mod tests;

pub use context::recall;
pub use ingest::ingest;
pub use ledger::summary;
pub use metrics::{log_recall, stats, stored_metrics};

use serde_json::json;

use crate::redact::{MARKER_START, redact};
use crate::text::head;
use crate::wit::types::Timestamp;

/// The text of a `last-event.json`.
pub fn breadcrumb(hook: &str, kind: &str, detail: &str, now: Timestamp) -> String {
    let redacted = redact(detail);
    let mut parts = redacted.split(MARKER_START);
    let mut detail = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        detail = detail + "***REDACTED***" + part.split_once(']').map_or(part, |(_, rest)| rest);
    }
    let detail = head(&detail, 500);
    json!({"event": "error", "hook": hook, "kind": kind, "detail": detail, "ts": now}).to_string()
        + "\n"
}
