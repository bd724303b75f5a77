use super::{Component, store};
use crate::error::Result;
use crate::fleet;
use crate::wit::fleet::{
    Context, File, Guest, IngestOptions, IngestReport, LedgerSummary, Measurement, Window,
};
use crate::wit::types::Timestamp;

impl Guest for Component {
    fn recall(prompt: String, domain_hint: String, now: Timestamp) -> Result<Context> {
        fleet::recall(&store()?, &prompt, &domain_hint, now)
    }

    fn log_recall(measurement: Measurement, now: Timestamp) -> Result<String> {
        fleet::log_recall(&store()?, &measurement, now)
    }

    fn stats(lines: Option<Vec<u8>>, since: Timestamp) -> Result<(Window, Window)> {
        match lines {
            Some(lines) => Ok(fleet::stats(&lines, since)),
            None => Ok(fleet::stats(&fleet::stored_metrics(&store()?)?, since)),
        }
    }

    fn breadcrumb(hook: String, kind: String, detail: String, now: Timestamp) -> String {
        fleet::breadcrumb(&hook, &kind, &detail, now)
    }

    fn ingest(
        root: String,
        files: Vec<File>,
        options: IngestOptions,
        now: Timestamp,
    ) -> Result<IngestReport> {
        fleet::ingest(&store()?, &root, &files, options, now)
    }

    fn ledger(now: Timestamp) -> Result<LedgerSummary> {
        fleet::summary(&store()?, now)
    }
}
