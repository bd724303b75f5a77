//! A hook's one reply, which the watchdog gives as far as it goes if the hook cannot.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::agent::Agent;
use crate::protocol::Event;

struct Unsent {
    agent: &'static dyn Agent,
    event: &'static Event,
    context: String,
    notice: String,
}

static UNSENT: Mutex<Option<Unsent>> = Mutex::new(None);

fn unsent() -> MutexGuard<'static, Option<Unsent>> {
    UNSENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `agent` now waits for the reply to `event`.
pub fn begin(agent: &'static dyn Agent, event: &'static Event) {
    *unsent() = Some(Unsent { agent, event, context: String::new(), notice: String::new() });
}

/// What it has come to so far.
pub fn keep(context: &str, notices: &[String]) {
    if let Some(reply) = &mut *unsent() {
        (reply.context, reply.notice) = (context.to_owned(), notices.join("\n"));
    }
}

/// One write under stdout's lock, which the watchdog waits for. If it fails, the agent is gone.
pub fn print(reply: Option<String>) {
    let mut stdout = io::stdout().lock();
    *unsent() = None;
    if let Some(reply) = reply {
        let _ = stdout.write_all(reply.as_bytes()).and_then(|()| stdout.flush());
    }
}

/// Prints what was [kept](keep), unless the reply has been printed.
pub fn print_kept() {
    let kept = unsent().take().filter(|it| !it.context.is_empty() || !it.notice.is_empty());
    print(kept.and_then(|it| it.agent.reply(it.event, &it.context, &it.notice)));
}
