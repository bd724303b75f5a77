//! `neuralmind _hook ACTION [--from AGENT]`: one agent event in on stdin, at most one JSON object out.
//!
//! Whatever happens, the process exits 0 within its deadline, and logs what went wrong.

mod nesting;
mod reply;
mod serve;
mod unbuilt;
mod watchdog;

use std::env;
use std::io;
use std::time::Instant;

use neuralmind_memory::hook_log;
use neuralmind_runtime::{platform, settings};

use self::reply::{Reply, print};
use self::serve::Served;
use self::watchdog::Watchdog;
use crate::install::hook_line::FROM;
use crate::list;
use crate::protocol::{Action, Call, Event, caller, input};

/// Serves the hook called `name`.
pub fn run(name: &str) {
    let started = Instant::now();
    let watchdog = Watchdog::start(name);
    let action = Action::named(name).filter(|_| !settings::get(settings::BYPASS));
    let Some(action) = action else {
        log::debug!("`{name}` is bypassed, or is no hook");
        return input::discard(io::stdin().lock());
    };
    platform::keep_new_files_private();

    let input = match input::read(io::stdin().lock()) {
        Ok(Some(input)) => input,
        Ok(None) => return,
        Err(cause) => return watchdog.report(&cause),
    };
    let from = env::args_os().skip_while(|arg| arg != FROM).nth(1);
    let agent = list::sender_of(&input.payload, from.as_deref().and_then(|it| it.to_str()));
    let place = agent.place(&input.payload);
    let cwd = place.cwd.clone();
    let Some(call) = agent.read(action, input.payload, &cwd).transpose() else { return };
    if let Ok(Call { event: Event::ToolCall(input), .. }) = &call {
        return print(caller::reply(input, &place));
    }
    let Some(project) = watchdog.watch(agent, place).project() else {
        log::debug!("{} is in no built project", cwd.display());
        return print(call.ok().and_then(|call| unbuilt::reply(&call, agent, &cwd)));
    };
    log::debug!("`{name}` from {} in {}", agent.names().title, cwd.display());
    let call = match call {
        Ok(call) => call,
        Err(cause) => return watchdog.report(&cause),
    };
    if agent.is_served_elsewhere(&project, name, input.digest) {
        return log::debug!("another registration of the hook serves this event");
    }

    let call: &'static Call = Box::leak(Box::new(call));
    let reply = watchdog.back_up(Reply::to(agent, &call.event));
    match serve::serve(&project, call, agent, &cwd, reply) {
        Ok(Served { outcome, notices }) => {
            log::debug!("{} bytes to add, after {:?}", outcome.context.len(), started.elapsed());
            reply.send(&outcome.context, &notices);
            outcome.faults.iter().for_each(|fault| watchdog.report(fault));
        }
        Err(cause) => watchdog.report(&cause),
    }
    if !settings::get(settings::NO_LEARN) {
        hook_log::latency(&project, name, started.elapsed());
    }
}
