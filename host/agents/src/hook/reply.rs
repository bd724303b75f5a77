//! A hook's one reply, which the watchdog gives as far as it goes if the hook cannot.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use crate::agent::Agent;
use crate::protocol::Event;

pub struct Reply {
    agent: &'static dyn Agent,
    event: &'static Event,
    /// The context and the notices so far, until they are sent.
    kept: Mutex<Option<(String, Vec<String>)>>,
}

impl Reply {
    pub fn to(agent: &'static dyn Agent, event: &'static Event) -> Self {
        Self { agent, event, kept: Mutex::new(None) }
    }

    /// What it has come to so far.
    pub fn keep(&self, context: &str, notices: &[String]) {
        let is_empty = context.is_empty() && notices.is_empty();
        self.replace_kept((!is_empty).then(|| (context.to_owned(), notices.to_vec())));
    }

    pub fn send(&self, context: &str, notices: &[String]) {
        let reply = self.agent.reply(self.event, context, &notices.join("\n"));
        // The watchdog waits for this lock, and then finds nothing left to send.
        let _stdout = io::stdout().lock();
        self.replace_kept(None);
        print(reply);
    }

    /// Sends what was [kept](Self::keep), unless the reply has been sent.
    pub fn send_kept(&self) {
        if let Some((context, notices)) = self.replace_kept(None) {
            self.send(&context, &notices);
        }
    }

    fn replace_kept(&self, new: Option<(String, Vec<String>)>) -> Option<(String, Vec<String>)> {
        std::mem::replace(&mut self.kept.lock().unwrap_or_else(PoisonError::into_inner), new)
    }
}

/// One write under stdout's lock, which the watchdog waits for. If it fails, the agent is gone.
pub fn print(reply: Option<String>) {
    if let Some(reply) = reply {
        let mut stdout = io::stdout().lock();
        let _ = stdout.write_all(reply.as_bytes()).and_then(|()| stdout.flush());
    }
}
