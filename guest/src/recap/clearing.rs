//! Ties a cleared conversation to the one that takes its place, which has another id.

use super::Asker;
use super::record::Record;
use crate::error::Result;
use crate::journal;
use crate::text::one_line;
use crate::wit::types::Timestamp;

const FILE: &str = "sessions/cleared";
/// The two events follow each other at once, unless another hook is slow.
const WINDOW_SECONDS: f64 = 120.0;

/// Notes that the asker's session is being cleared in `terminal`.
pub fn note(asker: &Asker, terminal: &str) -> Result<()> {
    let Some(record) = Record::of(&asker.request.session.id) else { return Ok(()) };
    let fields = ["clear", &asker.request.now.to_string(), &one_line(terminal), record.id()];
    journal::add_recent(asker.store, FILE, &fields)
}

/// The ids of the session that was just cleared, of the one that it had replaced, and so on.
pub fn predecessors(asker: &Asker, terminal: &str) -> Result<Vec<String>> {
    let text = journal::recent(asker.store, FILE)?;
    let (mut unclaimed, mut heirs) = (Vec::new(), Vec::new());
    let is_recent = |time: Timestamp| (asker.request.now - time).abs() < WINDOW_SECONDS;
    for fields in journal::records(&text) {
        match fields[..] {
            ["clear", time, place, id] if time.parse().is_ok_and(is_recent) => {
                unclaimed.push((place == terminal, id));
            }
            ["heir", heir, id] => {
                unclaimed.retain(|(_, cleared)| *cleared != id);
                heirs.push((heir, id));
            }
            _ => {}
        }
    }
    let Some(&(_, cleared)) =
        unclaimed.iter().max_by_key(|(is_same_terminal, _)| *is_same_terminal)
    else {
        return Ok(Vec::new());
    };
    if let Some(own) = Record::of(&asker.request.session.id).filter(|_| asker.is_recording()) {
        journal::add_recent(asker.store, FILE, &["heir", own.id(), cleared])?;
    }
    let mut line = vec![cleared.to_owned()];
    for (heir, id) in heirs.into_iter().rev() {
        if line.last().is_some_and(|last| last == heir) {
            line.push(id.to_owned());
        }
    }
    Ok(line)
}
