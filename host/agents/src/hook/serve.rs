//! Hands an event to the session that it belongs to.

use std::path::Path;

use anyhow::Result;
use neuralmind_memory::privacy::Restricted;
use neuralmind_runtime::Project;

use crate::agent::Agent;
use crate::protocol::{Beginning, Call, Event, Task};
use crate::restrict;
use crate::session::{Outcome, Session};

/// What a hook has to say.
pub struct Served {
    pub outcome: Outcome,
    /// For the user; empty when there is nothing to tell.
    pub notice: String,
}

/// `agent` sent it, and works in `cwd`.
pub fn serve(project: &Project, call: &Call, agent: &dyn Agent, cwd: &Path) -> Result<Served> {
    let only_records = match call.event {
        Event::Stop { .. } | Event::Edit(_) | Event::Shell(..) | Event::Clear => true,
        Event::Read(_) => !agent.awaits_reads(),
        _ => false,
    };
    let Restricted { project, faults } = match only_records {
        true => Restricted::new(project),
        false => restrict::for_agent(agent, project, cwd),
    };
    let mut request = project.request(&call.session, call.sender.clone());
    if matches!(call.event, Event::Delegate(_)) {
        Task::detach(&mut request);
    }
    let mut session = Session::join(&project, request)?;
    // What was stored or marked as shown before a failure must still be told.
    let failure = hand_over(&mut session, &call.event, agent, cwd).err();
    let notice = session.notices().join("\n");
    let mut outcome = session.finish();
    outcome.faults.extend(faults.into_iter().chain(failure));
    Ok(Served { outcome, notice })
}

fn hand_over(session: &mut Session, event: &Event, agent: &dyn Agent, cwd: &Path) -> Result<()> {
    let source = agent.names().id;
    match event {
        Event::Start(beginning) => begin(session, *beginning)?,
        Event::Clear => session.clear()?,
        Event::ToolCall(_) => {}
        Event::Prompt { text, start } => {
            start.map_or(Ok(()), |beginning| begin(session, beginning))?;
            session.run_by(source)?;
            let is_dictation = session.dictates(text)?;
            if is_dictation {
                session.remember(text)?;
            }
            session.work_in(cwd)?;
            session.prompt(text)?;
            if !is_dictation {
                session.capture(source, text, "");
            }
        }
        Event::Delegate(task) => {
            session.work_in(cwd)?;
            session.prompt(&task.text)?;
        }
        Event::Stop { user, assistant } => {
            session.answered(assistant)?;
            if !session.dictates(user)? {
                session.capture(source, user, assistant);
            }
        }
        Event::BeforeEdit(files) => files.iter().try_for_each(|file| session.before_edit(file))?,
        Event::Edit(files) => files.iter().try_for_each(|file| session.edited(file))?,
        Event::Read(files) => {
            files.iter().try_for_each(|file| session.read(file))?;
            if agent.awaits_reads() {
                files.iter().try_for_each(|file| session.after_read(file))?;
            }
        }
        Event::Shell(run, seconds) => session.ran_in(run, cwd, *seconds)?,
    }
    Ok(())
}

fn begin(session: &mut Session, beginning: Beginning) -> Result<()> {
    match beginning {
        Beginning::As(kind) => session.start(kind),
        Beginning::Cleared => session.start_cleared(),
    }
}
