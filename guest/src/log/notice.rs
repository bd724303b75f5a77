//! The line that tells the user of a block.

use neuralmind_common::figures::{count, tokens};

use super::entry::{Given, Occasion};
use crate::path;

/// Any more are only counted, so that the line fits a terminal.
const LISTED_FILES: usize = 3;

/// None if nothing was given, or only what has a notice of its own.
pub fn notice(occasion: Occasion, given: &Given) -> Option<String> {
    let some = |number: usize, noun| (number > 0).then(|| count(number, noun));
    let mut parts: Vec<_> = match occasion {
        Occasion::Recap => vec!["a recap".into()],
        Occasion::Compaction => vec!["this session's record".into()],
        _ => (given.files.iter().take(LISTED_FILES).map(|it| path::file_name(&it.path).into()))
            .collect(),
    };
    parts.extend(some(given.files.len().saturating_sub(LISTED_FILES), "more file"));
    parts.extend(some(given.decisions.len(), "decision"));
    parts.extend(some(given.lessons.len(), "lesson"));
    let (last, rest) = parts.split_last().filter(|_| given.chars > 0)?;
    let list =
        if rest.is_empty() { last.clone() } else { format!("{} and {last}", rest.join(", ")) };
    let purpose = match (occasion, &given.path) {
        (Occasion::Task, _) => " for a task".into(),
        (_, Some(file)) => format!(" for {}", path::file_name(file)),
        _ => String::new(),
    };
    let size = count(tokens(given.chars as usize), "token");
    Some(format!("NeuralMind added {list}{purpose} (about {size})."))
}
