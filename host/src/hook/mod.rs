//! `neuralmind _hook ACTION`: one agent event in on stdin, at most one JSON object out.
//!
//! Whatever happens, the process exits 0 within its deadline.

mod payload;
mod serve;

use std::io::{self, Write};
use std::time::Duration;
use std::{process, thread};

use serde_json::json;

use crate::{platform, settings};

/// A little past the guest's own deadline, which cannot interrupt a blocked read.
const DEADLINE: Duration = Duration::from_secs(4);

pub fn run(action: &str) {
    if settings::switch("BYPASS") == Some(true) {
        return;
    }
    std::panic::set_hook(Box::new(|_| process::exit(0)));
    thread::spawn(|| {
        thread::sleep(DEADLINE);
        process::exit(0);
    });
    platform::keep_new_files_private();

    let Some(call) = payload::read(action, io::stdin().lock()) else { return };
    let Some(project) = call.project() else { return };
    let mut faults = Vec::new();
    let context = serve::serve(&project, &call, &mut faults).unwrap_or_default();
    if let (Some(event), false) = (call.event.name(), context.is_empty()) {
        let reply =
            json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}});
        let _ = writeln!(io::stdout(), "{reply}");
    }
}
