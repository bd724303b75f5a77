//! Git's history, and decisions.

use crate::wit::decisions::{self, Entry};
use crate::wit::history::{self, Commit, Shortlist};

interfaces! {
    history: HistoryCalls {
        position() -> Option<String> = try_call call_position;
        update[Build](difference: &history::Difference) -> () = try_call call_update;
        set_uncommitted[Build](files: &[String]) -> () = try_call call_set_uncommitted;
        is_outdated() -> bool = try_call call_is_outdated;
        sought() -> Option<history::Missing> = try_call call_sought;
        set_unindexed[Build](unindexed: &history::Unindexed) -> () = try_call call_set_unindexed;
        shortlist_for(question: &str, commits: &[Commit]) -> Shortlist = try_call call_shortlist_for;
        explain(question: &str, shortlist: &Shortlist, listed: &[Commit], at_places: &[Commit], limit: u32)
            -> history::Explanations = try_call call_explain;
    }
    decisions: DecisionsCalls {
        find(query: &str, limit: u32) -> decisions::Provenance = try_call call_find;
        count() -> u32 = try_call call_count;
        keep[Build](notes: &[decisions::Note]) -> () = try_call call_keep;
        find_entries(query: &str, limit: u32) -> (Vec<Entry>, String) = try_call call_find_entries;
        entries(query: Option<&str>) -> Vec<Entry> = try_call call_entries;
        add[Decisions](draft: &decisions::Draft, now: f64) -> Entry = try_call call_add;
        set_status[Decisions](id: &str, change: &decisions::Change) -> Entry = try_call call_set_status;
        scan[Decisions](commits: &[Commit], now: f64) -> Vec<decisions::Doubt> = try_call call_scan;
        id_of(note: &decisions::Note) -> Option<String> = try_call call_id_of;
        faults() -> Vec<String> = try_call call_faults;
    }
}
