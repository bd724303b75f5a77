//! Splits a lesson's body, since one file often holds a list of rules.

use super::document::Document;
use crate::text::{Fences, head, one_line};

/// A shorter line was not wrapped, so the next one starts something new.
const WRAPPED_CHARS: usize = 60;
/// A heading is read again with each of its passages, so a long one would take quadratic time.
const MAX_HEADING: usize = 120;

/// A list's item, a paragraph, or a line that stands alone.
pub struct Passage<'a> {
    /// The heading that it is under; may be empty.
    pub heading: &'a str,
    pub text: String,
    /// Whether it is matched like a lesson of its own. If not, it explains another.
    pub is_rule: bool,
}

/// The passages of a body that has several, without its code.
pub fn passages(document: &Document) -> Vec<Passage<'_>> {
    let (mut passages, mut fences) = (Vec::<Passage>::new(), Fences::default());
    let (mut heading, mut previous, mut is_first) = ("", "", true);
    for line in document.body().lines() {
        let text = if fences.cover(line) { "" } else { line.trim() };
        if let Some(title) = heading_of(text) {
            (heading, previous, is_first) = (title, "", true);
            continue;
        }
        let (item, is_indented) = (item_of(text), line.starts_with([' ', '\t']));
        let is_wrapped =
            previous.chars().count() >= WRAPPED_CHARS && !previous.ends_with(['.', '!', '?']);
        match passages.last_mut().filter(|_| !is_first) {
            _ if !text.contains(char::is_alphanumeric) => {}
            Some(last) if is_indented || is_wrapped && item.is_none() => {
                last.text.extend([" ", text]);
            }
            _ => {
                let is_rule = is_first || item.is_some() || !previous.is_empty();
                passages.push(Passage { heading, text: item.unwrap_or(text).into(), is_rule });
                is_first = false;
            }
        }
        previous = text;
    }
    // A lesson that states its one insight has only explanations.
    if states_insight(document) || passages.iter().filter(|it| it.is_rule).count() < 2 {
        passages.iter_mut().for_each(|passage| passage.is_rule = false);
    }
    if passages.len() < 2 { Vec::new() } else { passages }
}

/// Whether its key insight is more than its body's first line.
pub fn states_insight(document: &Document) -> bool {
    one_line(document.key_insight()) != one_line(document.opening())
}

fn heading_of(line: &str) -> Option<&str> {
    line.strip_prefix('#').map(|rest| head(rest.trim_matches('#').trim(), MAX_HEADING))
}

/// A list's item without its bullet or number.
fn item_of(line: &str) -> Option<&str> {
    let (mark, text) = line.split_once([' ', '\t'])?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
    (is_number || ["-", "*", "+", "•"].contains(&mark)).then(|| text.trim())
}
