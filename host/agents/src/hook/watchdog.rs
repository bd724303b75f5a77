//! Turns a hook's errors, panics and overruns into a log entry and exit code 0.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::Duration;
use std::{mem, panic, process, thread};

use neuralmind_memory::hook_log;
use neuralmind_runtime::platform::{self, Alarm};
use neuralmind_runtime::wit::types::Error;
use neuralmind_runtime::{Failure, settings};
use serde_json::Value;

use super::reply::Reply;
use crate::agent::Agent;
use crate::list;
use crate::protocol::Place;

/// How long the last words may take: the disk that held up the hook may hold them up too.
const GRACE: Duration = Duration::from_millis(500);

pub struct Watchdog {
    action: String,
    caller: OnceLock<(&'static dyn Agent, Place)>,
    reply: OnceLock<Reply>,
}

impl Watchdog {
    /// Guards the rest of this process's life.
    pub fn start(action: &str) -> &'static Self {
        let action = action.chars().take(32).collect();
        let this = Self { action, caller: OnceLock::new(), reply: OnceLock::new() };
        let this: &'static Self = Box::leak(Box::new(this));
        panic::set_hook(Box::new(move |panic| {
            // A panic's message can quote the prompt; its place cannot.
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            this.give_up(format!("it crashed at {place}, which is a bug; please report it"));
        }));
        // The alarm below ends an overrun, a little past the guest's own deadline.
        platform::end_overruns_with(|| {});
        let deadline = settings::hook_timeout();
        let alarm = Alarm::after(deadline, move || {
            let waited_for = match this.caller.get() {
                Some(_) => "check whether the disk is slow or the machine overloaded",
                None => "the agent never finished sending its event",
            };
            this.give_up(format!("it timed out after {} s; {waited_for}", deadline.as_secs_f64()));
        });
        match alarm {
            Ok(alarm) => mem::forget(alarm),
            Err(cause) => this.give_up(format!("it cannot start a thread: {cause}")),
        }
        this
    }

    /// From now on, failures are logged in this place's project.
    pub fn watch(&self, agent: &'static dyn Agent, place: Place) -> &Place {
        &self.caller.get_or_init(|| (agent, place)).1
    }

    /// From now on, a hook that is given up on still sends what `reply` has kept.
    pub fn back_up(&self, reply: Reply) -> &Reply {
        self.reply.get_or_init(|| reply)
    }

    /// Logs a failure, and lets the hook go on.
    pub fn report(&self, cause: &anyhow::Error) {
        match Failure::of(cause) {
            // The guest's own words may quote what it refused.
            Some(Error::InvalidInput(_)) => self.log("the event was refused as invalid"),
            _ => self.log(&format!("{cause:#}")),
        }
    }

    fn log(&self, cause: &str) {
        let unread = list::sender_of(&Value::Null, None);
        let here = (unread, unread.place(&Value::Null));
        let (agent, place) = self.caller.get().unwrap_or(&here);
        if agent.logs_stderr() {
            let _ = writeln!(io::stderr(), "{cause}");
        }
        if let Some(project) = place.project() {
            hook_log::failure(&project, &self.action, cause);
        }
    }

    fn give_up(&'static self, cause: String) -> ! {
        let _ = thread::Builder::new().spawn(move || {
            self.log(&cause);
            // Lets a reply that is being written finish, and keeps another from starting.
            let _stdout = io::stdout().lock();
            if let Some(reply) = self.reply.get() {
                reply.send_kept();
            }
            process::exit(0);
        });
        thread::sleep(GRACE);
        process::exit(0)
    }
}
