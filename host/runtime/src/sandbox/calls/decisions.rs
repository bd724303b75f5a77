//! Git's history, and decisions.

use crate::wit::{decisions, history};

interfaces! {
    history: HistoryCalls = neuralmind_memory_history {
        position() -> Option<String> = try_call call_position;
        update[Build](difference: &history::Difference) -> () = try_call call_update;
        set_uncommitted[Build](files: &[String]) -> () = try_call call_set_uncommitted;
    }
    decisions: DecisionsCalls = neuralmind_memory_decisions {
        find(query: &str, limit: u32) -> decisions::Provenance = try_call call_find;
        count() -> u32 = try_call call_count;
        keep[Build](notes: &[decisions::Note]) -> () = try_call call_keep;
    }
}
