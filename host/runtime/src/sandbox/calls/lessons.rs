//! Lessons, and what they are drawn from.

use crate::wit::types::Session;
use crate::wit::{capture, fleet, lessons};

interfaces! {
    lessons: LessonsCalls {
        add[Lessons](draft: &lessons::Draft, quarantined: bool, now: f64)
            -> lessons::Lesson = try_call call_add;
        all(now: f64) -> lessons::Listing = try_call call_all;
        resolve(prefix: &str) -> String = try_call call_resolve;
        show(id: &str, now: f64) -> (lessons::Lesson, String) = try_call call_show;
        promote[Lessons](ids: &[String], now: f64) -> Vec<lessons::Lesson> = try_call call_promote;
        forget[Lessons](ids: &[String], now: f64) -> () = try_call call_forget;
        sync[Lessons](now: f64, max_reads: u32) -> bool = try_call call_sync;
        freshness(now: f64) -> lessons::IndexState = call call_freshness;
        put[Lessons](draft: &lessons::Draft, files: &[String], origin: lessons::Origin, now: f64)
            -> lessons::Details = try_call call_put;
        survey(now: f64) -> lessons::Catalogue = try_call call_survey;
        identify(prefix: &str) -> String = try_call call_identify;
        describe(id: &str, now: f64) -> (lessons::Details, String) = try_call call_describe;
        team_stamp() -> u64 = try_call call_team_stamp;
        take_team[Lessons](folder: &lessons::TeamFolder, now: f64) -> () = try_call call_take_team;
        to_share(id: &str, folders: &[(String, String)], now: f64)
            -> lessons::TeamFile = try_call call_to_share;
        mark_shared[Lessons](id: &str, name: &str, now: f64) -> () = try_call call_mark_shared;
        shared_copies() -> Vec<lessons::Sharing> = try_call call_shared_copies;
    }
    capture: CaptureCalls {
        store_turn[Queue](session: &Session, exchange: &capture::Exchange, now: f64)
            -> Option<capture::Receipt> = try_call call_store_turn;
        pending() -> Vec<capture::Entry> = try_call call_pending;
        read(key: &str) -> capture::Passage = try_call call_read;
        keep[Lessons](key: &str, draft: &lessons::Draft, now: f64)
            -> lessons::Lesson = try_call call_keep;
        digest[Lessons](key: &str, reply: &str, now: f64) -> Vec<lessons::Lesson> = try_call call_digest;
        settle[Queue](key: &str, end: capture::Position) -> Option<capture::Entry> = try_call call_settle;
        fail[Queue](key: &str, reason: &str) -> capture::Entry = try_call call_fail;
        expire[Queue](cutoff: f64) -> u32 = try_call call_expire;
        keep_for[Queue](days: f64, now: f64) -> u32 = try_call call_keep_for;
    }
    fleet: FleetCalls {
        recall(prompt: &str, domain_hint: &str, now: f64) -> fleet::Context = try_call call_recall;
        log_recall(measurement: &fleet::Measurement, now: f64) -> String = try_call call_log_recall;
        stats(lines: Option<&[u8]>, since: f64) -> (fleet::Window, fleet::Window) = try_call call_stats;
        breadcrumb(hook: &str, kind: &str, detail: &str, now: f64) -> String = call call_breadcrumb;
        ingest[Lessons](root: &str, files: &[fleet::File], options: fleet::IngestOptions, now: f64)
            -> fleet::IngestReport = try_call call_ingest;
        ledger(now: f64) -> fleet::LedgerSummary = try_call call_ledger;
    }
}
