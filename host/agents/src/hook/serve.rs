//! Hands an event to the session that it belongs to.

use std::path::{Path, PathBuf};

use anyhow::Result;
use neuralmind_common::UNKNOWN_EXIT_CODE;
use neuralmind_memory::privacy::Restricted;
use neuralmind_runtime::Project;
use neuralmind_runtime::wit::recap::ShellRun;

use super::nesting::is_run_by_another;
use super::reply::Reply;
use crate::agent::Agent;
use crate::protocol::{Beginning, Call, Event, Task};
use crate::restrict;
use crate::session::{Outcome, Session};

/// What a hook has to say.
#[derive(Default)]
pub struct Served {
    pub outcome: Outcome,
    /// For the user, a line each.
    pub notices: Vec<String>,
}

/// `agent` sent it, and works in `cwd`. `reply` keeps what there is to say as it grows.
pub fn serve(
    project: &Project,
    call: &Call,
    agent: &dyn Agent,
    cwd: &Path,
    reply: &Reply,
) -> Result<Served> {
    let has_words = matches!(call.event, Event::Prompt { .. } | Event::Stop { .. });
    // A gateway serves people, whoever has started it.
    let is_nested = has_words && call.sender.is_none() && is_run_by_another(agent, project);
    let is_task = is_nested || matches!(call.event, Event::Delegate(_));
    let seat = Seat { project, call, agent, cwd, reply, is_task };
    match &call.event {
        Event::Prompt { text, .. } if is_nested => {
            seat.join("", true, |session| take_task(session, text, cwd))
        }
        _ if is_nested => Ok(Served::default()),
        Event::Shell(run, _) => seat.serve_run(run),
        _ => seat.serve_event(),
    }
}

/// Where an event has come from.
struct Seat<'a> {
    project: &'a Project,
    call: &'a Call,
    agent: &'a dyn Agent,
    cwd: &'a Path,
    reply: &'a Reply,
    /// Whether its words are an agent's, and not the user's.
    is_task: bool,
}

impl Seat<'_> {
    fn serve_event(&self) -> Result<Served> {
        let Self { call, agent, cwd, .. } = *self;
        let is_told = match call.event {
            Event::Stop { .. } | Event::Edit(_) | Event::Clear => false,
            Event::Unprompted(_) | Event::Start(Beginning::Unprimed) => false,
            Event::Read(_) => agent.awaits_reads(),
            _ => true,
        };
        self.join(call.own_session(), is_told, |session| {
            hand_over(session, &call.event, agent, cwd)
        })
    }

    fn serve_run(&self, run: &ShellRun) -> Result<Served> {
        let Self { project, call, agent, cwd, .. } = *self;
        // A command that failed may have come by an event that takes no such reply.
        let is_told = agent.awaits_reads() && matches!(run.exit_code, 0 | UNKNOWN_EXIT_CODE);
        let mut subagents_files = Vec::new();
        // Most commands read nothing, and then need not pay for the agent's rules on reading.
        let ran = self.join(&call.session, false, |session| {
            hand_over(session, &call.event, agent, cwd)?;
            let files = session.files_read_by(run, cwd)?;
            if call.reader != call.session {
                subagents_files = files;
                return Ok(());
            }
            if is_told && !files.is_empty() {
                session.restrict(restrict::for_agent(agent, project, cwd))?;
            }
            read(session, &files, is_told)
        })?;
        if subagents_files.is_empty() {
            return Ok(ran);
        }
        let mut served =
            self.join(&call.reader, is_told, |session| read(session, &subagents_files, is_told))?;
        served.outcome.faults.extend(ran.outcome.faults);
        Ok(served)
    }

    /// Does `work` in the session `id`. Unless its model `is_told` the outcome, no rule need apply.
    fn join(
        &self,
        id: &str,
        is_told: bool,
        work: impl FnOnce(&mut Session) -> Result<()>,
    ) -> Result<Served> {
        let Self { project, call, agent, cwd, reply, is_task } = *self;
        let Restricted { project, faults } = match is_told {
            true => restrict::for_agent(agent, project, cwd),
            false => Restricted::new(project),
        };
        let mut request = project.request(id, call.sender.clone());
        if is_task {
            Task::detach(&mut request);
        }
        let keep = |context: &str, notices: &[String]| reply.keep(context, notices);
        let mut session = Session::join(&project, request)?;
        session.keep_progress_with(&keep);
        if is_task || id != call.session {
            session.work_for(&call.session)?;
        }
        agent.max_bytes().map_or(Ok(()), |max| session.limit_bytes(max))?;
        if !agent.has_private_notices() {
            session.hide_blocks()?;
        }
        if !agent.follows_cd() {
            session.expect_starting_folders();
        }
        // What was stored or marked as shown before a failure must still be told.
        let failure = work(&mut session).err();
        let notices = session.notices().to_vec();
        let mut outcome = session.finish();
        outcome.faults.extend(faults.into_iter().chain(failure));
        Ok(Served { outcome, notices })
    }
}

fn hand_over(session: &mut Session, event: &Event, agent: &dyn Agent, cwd: &Path) -> Result<()> {
    let source = agent.names().id;
    match event {
        Event::Start(beginning) => begin(session, *beginning)?,
        Event::Clear => session.clear()?,
        Event::ToolCall(_) => {}
        Event::Unprompted(text) => session.pass(text)?,
        Event::Prompt { text, start } => {
            start.map_or(Ok(()), |beginning| begin(session, beginning))?;
            if session.is_scheduled(text)? {
                return session.pass(text);
            }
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
        Event::Delegate(task) => take_task(session, &task.text, cwd)?,
        Event::Stop { user, assistant, scheduled } => {
            if !scheduled.is_empty() {
                session.schedule(scheduled)?;
            }
            session.answered(assistant)?;
            if !session.dictates(user)? {
                session.capture(source, user, assistant);
            }
        }
        Event::BeforeEdit(files) => files.iter().try_for_each(|file| session.before_edit(file))?,
        Event::Edit(files) => files.iter().try_for_each(|file| session.edited(file))?,
        Event::Read(files) => read(session, files, agent.awaits_reads())?,
        Event::Shell(run, seconds) => session.record_run(run, cwd, *seconds)?,
    }
    Ok(())
}

fn take_task(session: &mut Session, text: &str, cwd: &Path) -> Result<()> {
    session.work_in(cwd)?;
    session.prompt(text)
}

fn read(session: &mut Session, files: &[PathBuf], is_told: bool) -> Result<()> {
    files.iter().try_for_each(|file| session.read(file))?;
    files.iter().filter(|_| is_told).try_for_each(|file| session.after_read(file))
}

fn begin(session: &mut Session, beginning: Beginning) -> Result<()> {
    match beginning {
        Beginning::As(kind) => session.start(kind),
        Beginning::Cleared => session.start_cleared(),
        Beginning::Unprimed => session.start_unprimed(),
    }
}
