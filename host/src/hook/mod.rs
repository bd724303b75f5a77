//! `neuralmind _hook ACTION`: one agent event in on stdin, at most one JSON object out.
//!
//! Whatever happens, the process exits 0 within its deadline, and logs what went wrong.

pub mod input;
mod log;
mod once;
mod payload;
mod place;
mod serve;
mod watchdog;

use std::io::{self, Write};
use std::time::Instant;

use serde_json::json;

pub use log::{FAILURE_LOG, failure as log_failure, failures, latencies};
use payload::Action;
pub use payload::sender;
pub use place::expand_home;
use place::{Agent, Place};
use watchdog::Watchdog;

use crate::{platform, settings};

pub fn run(name: &str) {
    let started = Instant::now();
    let watchdog = Watchdog::start(name);
    let action = Action::named(name).filter(|_| settings::switch("BYPASS") != Some(true));
    let Some(action) = action else { return input::discard(io::stdin().lock()) };
    platform::keep_new_files_private();

    let input = match input::read(io::stdin().lock()) {
        Ok(Some(input)) => input,
        Ok(None) => return,
        Err(cause) => return watchdog.report(&cause),
    };
    let place = Place::of(&input.payload);
    let call = action.read(input.payload, &place.cwd).transpose();
    let Some(call) = call else { return };
    let place = watchdog.watch(place);
    let Some(project) = place.project() else { return };
    let call = match call {
        Ok(call) => call,
        Err(cause) => return watchdog.report(&cause),
    };
    if matches!(place.agent, Agent::Claude)
        && once::is_served_by_another(&project, name, input.digest)
    {
        return;
    }

    let mut faults = Vec::new();
    match serve::serve(&project, &call, &mut faults) {
        Ok(context) => answer(call.event.name(), &context),
        Err(cause) => faults.push(cause),
    }
    faults.iter().for_each(|fault| watchdog.report(fault));
    if learns() {
        log::latency(&project, name, started.elapsed());
    }
}

fn answer(event: Option<&str>, context: &str) {
    let Some(event) = event.filter(|_| !context.is_empty()) else { return };
    let reply =
        json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}});
    // One write under stdout's lock, which the watchdog waits for. If it fails, the agent is gone.
    let _ = io::stdout().write_all(format!("{reply}\n").as_bytes());
}

/// Whether a hook may write anything but a failure.
fn learns() -> bool {
    settings::switch("NO_LEARN") != Some(true)
}
