//! The log of recalls, from which a fleet judges whether to leave shadow mode.

use neuralmind_common::figures::{percentile, rounded};
use serde_json::{Value, json};

use crate::error::Result;
use crate::redact;
use crate::store::Store;
use crate::text::decode;
use crate::time::{iso, parse_iso};
use crate::wit::fleet::{Measurement, Window};
use crate::wit::types::Timestamp;

const FILE: &str = "metrics.jsonl";
const EARLIER_FILE: &str = "metrics.1.jsonl";
/// About 25,000 recalls. A full file replaces the earlier one.
const MAX_BYTES: u64 = 4 << 20;

const RECALL: &str = "fleet_shadow_recall";

pub fn log_recall(store: &dyn Store, measurement: &Measurement, now: Timestamp) -> Result<String> {
    let event = json!({
        "ts": iso(now),
        "op": RECALL,
        "harness": "hermes",
        "hits": measurement.hits,
        "tokens_est": measurement.tokens,
        "latency_ms": rounded(measurement.latency_ms, 1),
        "agent": redact::line(&measurement.agent, 200),
        "mode": redact::line(&measurement.mode, 200),
    });
    let line = format!("{event}\n");
    append(store, &line)?;
    Ok(line)
}

pub fn append(store: &dyn Store, lines: &str) -> Result<()> {
    if store.open(FILE)?.is_some_and(|file| file.size() > MAX_BYTES) {
        store.rename(FILE, EARLIER_FILE)?;
    }
    store.append(FILE, lines.as_bytes())
}

pub fn stored_metrics(store: &dyn Store) -> Result<Vec<u8>> {
    let stored = |name| store.read(name).map(Option::unwrap_or_default);
    Ok([stored(EARLIER_FILE)?, stored(FILE)?].join(&b'\n'))
}

/// All the events, and those from `since` on. Lines that are no JSON object are passed over.
pub fn stats(lines: &[u8], since: Timestamp) -> (Window, Window) {
    let (mut all, mut recent) = (Tally::default(), Tally::default());
    for line in decode(lines).lines() {
        let Ok(event @ Value::Object(_)) = serde_json::from_str(line) else { continue };
        all.count(&event);
        if event["ts"].as_str().and_then(parse_iso).is_some_and(|time| time >= since) {
            recent.count(&event);
        }
    }
    (all.window(), recent.window())
}

#[derive(Default)]
struct Tally {
    events: u32,
    recalls: u32,
    hits: Vec<f64>,
    tokens: Vec<f64>,
    latencies: Vec<f64>,
}

impl Tally {
    fn count(&mut self, event: &Value) {
        self.events += 1;
        if event["op"] == RECALL {
            self.recalls += 1;
            self.hits.extend(event["hits"].as_f64());
            self.tokens.extend(event["tokens_est"].as_f64());
            self.latencies.extend(event["latency_ms"].as_f64());
        }
    }

    fn window(mut self) -> Window {
        self.latencies.sort_unstable_by(f64::total_cmp);
        let mean = |values: &[f64]| {
            values.iter().fold(0.0, |sum, it| sum + it) / values.len().max(1) as f64
        };
        Window {
            events: self.events,
            recalls: self.recalls,
            recalls_with_hits: self.hits.iter().filter(|hits| **hits > 0.0).count() as u32,
            mean_hits: mean(&self.hits),
            mean_tokens: mean(&self.tokens),
            mean_latency_ms: mean(&self.latencies),
            p50_latency_ms: percentile(&self.latencies, 0.5),
            p95_latency_ms: percentile(&self.latencies, 0.95),
        }
    }
}
