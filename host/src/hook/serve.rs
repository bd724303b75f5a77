//! Hands an event to the session that it belongs to.

use anyhow::Result;

use super::payload::{Call, Event};
use crate::project::Project;
use crate::session::Session;
use crate::wit::turn::StartKind;

/// The context for an event. `faults` gains what failed without costing all of it.
pub fn serve(project: &Project, call: &Call, faults: &mut Vec<anyhow::Error>) -> Result<String> {
    let mut session = Session::join(project, project.request(&call.session, call.sender.clone()))?;
    match &call.event {
        Event::Start(kind) => session.start(*kind)?,
        Event::Prompt { text, first_turn } => {
            if *first_turn {
                session.start(StartKind::Fresh)?;
            }
            session.prompt(text)?;
            session.capture(call.source, text, "");
        }
        Event::Stop { user, assistant } => session.capture(call.source, user, assistant),
        Event::BeforeEdit(files) => files.iter().try_for_each(|file| session.before_edit(file))?,
        Event::Edit(files) => files.iter().try_for_each(|file| session.edited(file))?,
        Event::Read(files) => files.iter().try_for_each(|file| session.read(file))?,
        Event::Shell(run) => session.ran(run)?,
    }
    let outcome = session.finish();
    faults.extend(outcome.faults);
    Ok(outcome.context)
}
