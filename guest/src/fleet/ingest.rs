//! Imports fleet files and reflect's documents as quarantined lessons, each content once.

use std::collections::BTreeMap;

use serde_json::json;

use super::entries::{self, CORRECTION, DISCOVERY, FleetLesson, PATTERN, Reading};
use super::ledger::{CANDIDATE_COUNT, Ledger};
use super::metrics;
use crate::error::{Error, Result};
use crate::lessons::document::{self, Content, Document, first_of};
use crate::lessons::{self, Field};
use crate::path;
use crate::redact::redact;
use crate::store::{Durability, Store};
use crate::text::{decode, with_plain_line_ends};
use crate::time::iso;
use crate::wit::fleet::{File, FileKind, IngestOptions, IngestReport};
use crate::wit::lessons::Problem;
use crate::wit::types::Timestamp;

/// Leaves room for the lines that a promotion or a count adds.
const MAX_BYTES: usize = lessons::MAX_BYTES - 1024;

/// A lesson that the files hold.
struct Found {
    id: String,
    hash: String,
    document: Document,
    times: u32,
}

pub fn ingest(
    store: &dyn Store,
    root: &str,
    files: &[File],
    options: IngestOptions,
    now: Timestamp,
) -> Result<IngestReport> {
    let mut report = IngestReport {
        imported: 0,
        duplicates: 0,
        forgotten: 0,
        retracted: 0,
        skipped: Vec::new(),
        metric_lines: String::new(),
    };
    let mut ledger = Ledger::load(store)?;
    let is_dry = options.contains(IngestOptions::DRY_RUN);
    for found in gather(files, options, &mut report).into_values() {
        let known = ledger.entries.get(&found.hash).map(|entry| entry.doc_id.clone());
        let place = lessons::place(store, known.as_ref().unwrap_or(&found.id), &found.hash)?;
        if known.is_some() && !place.is_taken && !options.contains(IngestOptions::RESTORE) {
            report.forgotten += found.times;
            continue;
        }
        report.imported += u32::from(!place.is_taken);
        report.duplicates += found.times - u32::from(!place.is_taken);
        let (before, count) = ledger.note(&found.hash, &place.id, root, found.times, now);
        if is_dry || place.is_taken && count == before {
            continue;
        }
        let stored = if place.is_taken { lessons::read(store, &place.id)? } else { None };
        let document = stored.unwrap_or(found.document);
        let document = document.with("occurrences", Field::Count(count)).unwrap_or(document);
        // A new lesson can be imported again after a power cut; a stored one may hold the user's edits.
        let durability = if place.is_taken { Durability::Synced } else { Durability::Unsynced };
        lessons::save(store, &place.id, document.text(), durability)?;
        if before < CANDIDATE_COUNT && count >= CANDIDATE_COUNT {
            let event = json!({
                "ts": iso(now),
                "op": "fleet_promotion_candidate",
                "hash": found.hash,
                "doc_id": place.id,
                "count": count,
            });
            report.metric_lines += &format!("{event}\n");
        }
    }
    if !is_dry {
        // Last, so that an import that is cut short leaves nothing marked as forgotten.
        ledger.save(store)?;
        if !report.metric_lines.is_empty() {
            metrics::append(store, &report.metric_lines)?;
        }
        lessons::reindex(store, now)?;
    }
    Ok(report)
}

/// The distinct lessons in `files`, by hash. The report gains the entries that are none.
fn gather(
    files: &[File],
    options: IngestOptions,
    report: &mut IngestReport,
) -> BTreeMap<String, Found> {
    let mut all = BTreeMap::<String, Found>::new();
    for file in files {
        let mut take = |line: Option<u32>, found: Result<Found>| {
            let reason = match found {
                Ok(found) if found.document.text().len() <= MAX_BYTES => {
                    return all.entry(found.hash.clone()).or_insert(found).times += 1;
                }
                Err(Error::InvalidInput(reason)) => reason,
                _ => format!("it is over {} KiB", MAX_BYTES / 1024),
            };
            report.skipped.push(Problem { file: file.path.clone(), line, reason });
        };
        let text = decode(&file.content);
        let text = with_plain_line_ends(&text);
        let (source_kind, readings) = match file.kind {
            FileKind::Patterns => ("patterns", entries::json_lines(&text, &PATTERN)),
            FileKind::Discoveries | FileKind::ArchivedDiscoveries => {
                ("discoveries", entries::json_lines(&text, &DISCOVERY))
            }
            FileKind::PendingCorrections => {
                ("corrections", entries::json_lines(&text, &CORRECTION))
            }
            FileKind::Corrections => ("corrections", entries::markdown(&text)),
            FileKind::Document => {
                take(None, from_document(file, &text, options));
                continue;
            }
        };
        for (line, reading) in readings {
            match reading {
                Reading::Lesson(entry) => take(Some(line), from_entry(file, source_kind, &entry)),
                Reading::Skipped(reason) => take(Some(line), Err(Error::InvalidInput(reason))),
                Reading::Retracted => report.retracted += 1,
            }
        }
    }
    all
}

fn from_entry(file: &File, source_kind: &str, entry: &FleetLesson) -> Result<Found> {
    let content = Content::from_draft(&entry.draft);
    let (id, hash) = (content.id(), content.hash());
    let state = if file.kind == FileKind::ArchivedDiscoveries { "archived" } else { "open" };
    let mut fields = vec![
        ("source_system", Field::Text("fleet")),
        ("source_kind", Field::Text(source_kind)),
        ("source_path", Field::Text(&file.path)),
        ("content_hash", Field::Text(&hash)),
        ("authority", Field::Text("advisory")),
        ("domain", Field::Text(entry.domain)),
        ("quarantine", Field::Flag(true)),
        ("workflow_state", Field::Text(state)),
        ("occurrences", Field::Count(1)),
    ];
    if !entry.supersedes.is_empty() {
        fields.push(("supersedes", Field::Text(&entry.supersedes)));
    }
    let document = Document::parse(content.render(&id, &fields))?;
    Ok(Found { id, hash, document, times: 0 })
}

/// Keeps the document's own text and id, so that references to it stay true.
fn from_document(file: &File, text: &str, options: IngestOptions) -> Result<Found> {
    let mut document = Document::parse(redact(text).to_string())?;
    if !options.contains(IngestOptions::TRUST_DOCUMENTS) {
        document = document.with("quarantine", Field::Flag(true))?;
    }
    let hash = document.hash();
    document = document.with("content_hash", Field::Text(&hash))?;
    let stem = path::split_extension(path::file_name(&file.path)).0;
    let own = first_of([document.field("id"), document.field("name"), stem]);
    let is_usable = own.len() <= 200
        && own.starts_with(char::is_alphanumeric)
        && own.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let id = if is_usable { own.to_owned() } else { document::id(document.title(), &hash) };
    Ok(Found { id, hash, document, times: 0 })
}
