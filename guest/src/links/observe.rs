//! Turns what a session does into events.

use super::log::{self, Event};
use crate::error::{Error, Result};
use crate::index::Index;
use crate::lists::distinct;
use crate::path;
use crate::session::{Fact, Session, Visit};
use crate::store::Store;
use crate::time::HOUR;
use crate::wit::turn::Activity;
use crate::wit::types::{Features, Request};

/// Files touched further apart than this belong to different pieces of work.
const SAME_WORK_SECONDS: f64 = HOUR;
/// Keeps an edit's links to a handful, however many files a sweeping change touches.
const PARTNERS: usize = 6;

/// Records a read or an edit.
pub fn observe(store: &dyn Store, request: &Request, activity: &Activity) -> Result<()> {
    let (path, is_edit) = match activity {
        Activity::Read(path) => (path::check(path)?, false),
        Activity::Edit(path) => (path::check(path)?, true),
        Activity::EditOutside(_) => return Ok(()),
    };
    let session = Session::of(store, request);
    if !session.is_recorded() {
        return Ok(());
    }
    let time = request.now;
    let mut trail = session.trail()?;
    trail.retain(|visit| time - visit.time < SAME_WORK_SECONDS);

    let mut events = Vec::new();
    if let Some(last) = trail.first().filter(|last| last.path != path) {
        events.push(Event::Step { time, from: last.path.clone(), to: path.to_owned() });
    }
    if is_edit {
        let after = partners(&trail, path);
        if !after.is_empty() && request.settings.features.contains(Features::LINK_EDITS) {
            events.push(Event::Edit { time, path: path.to_owned(), after });
        }
        let marks = session.marks()?;
        let is_first = !marks.has(Fact::Edited(path));
        if is_first && marks.has(Fact::Prompted) && could_be_named(store, path)? {
            events.push(Event::Outcome { named: marks.has(Fact::Named(path)) });
        }
        session.mark(&marks, [Fact::Edited(path)])?;
    }
    log::append(store, &events)?;
    session.visit(&Visit { path: path.to_owned(), is_edit, time })
}

/// The files edited since `path` last was, so that ten edits of one file count as one.
fn partners(trail: &[Visit], path: &str) -> Vec<String> {
    let edited = trail.iter().filter(|visit| visit.is_edit).map(|edit| edit.path.as_str());
    distinct(edited.take_while(|other| *other != path)).take(PARTNERS).map(str::to_owned).collect()
}

/// Recall cannot have named a file that the agent has just created.
fn could_be_named(store: &dyn Store, path: &str) -> Result<bool> {
    match Index::open(store).and_then(|index| index.contains(path)) {
        Err(Error::NotBuilt | Error::Damaged(_)) => Ok(false),
        outcome => outcome,
    }
}
