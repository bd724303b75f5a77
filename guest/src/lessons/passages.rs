//! Splits a lesson's body, since one file often holds a list of rules.

use super::document::Document;
use crate::redact::redact;
use crate::text::{Fences, head, one_line};

/// A shorter line was not wrapped, so the next one starts something new.
const WRAPPED_CHARS: usize = 60;
/// A heading is read again with each of its passages, so a long one would take quadratic time.
const MAX_HEADING: usize = 120;
pub const COLONS: [char; 2] = [':', '：'];

/// A list's item, a paragraph, or a line that stands alone.
pub struct Passage {
    /// The heading that it is under, and the line that leads in to its list; may be empty.
    pub heading: String,
    pub text: String,
    /// Whether it is matched like a lesson of its own. If not, it explains another.
    pub is_rule: bool,
}

/// The passages of a body that has several, without its code.
///
/// The body is redacted first: a passage may lack the lines that show its text to be a credential.
pub fn passages(document: &Document) -> Vec<Passage> {
    let body = redact(document.body());
    let (mut passages, mut fences) = (Vec::<Passage>::new(), Fences::default());
    let (mut heading, mut previous, mut is_first) = ("", "", true);
    // The heading of the list that is being read, if one is.
    let mut list: Option<String> = None;
    for line in body.lines() {
        let text = if fences.cover(line) { "" } else { line.trim() };
        if let Some(title) = heading_of(text) {
            (heading, previous, is_first, list) = (title, "", true, None);
            continue;
        }
        let (item, is_indented) = (item_of(text), line.starts_with([' ', '\t']));
        match passages.last_mut().filter(|_| !is_first) {
            _ if !text.contains(char::is_alphanumeric) => {}
            Some(last) if is_indented || is_wrapped(previous) && item.is_none() => {
                last.text.extend([" ", text]);
            }
            _ => {
                let is_rule = is_first || item.is_some() || !previous.is_empty();
                list = item.map(|_| {
                    list.take().unwrap_or_else(|| {
                        let lead = passages.pop_if(|last| !is_first && is_lead(&last.text));
                        let lead = lead.as_ref().map_or("", |it| it.text.trim_end_matches(COLONS));
                        let joint = if heading.is_empty() || lead.is_empty() { "" } else { ": " };
                        [heading, joint, lead].concat()
                    })
                });
                let heading = list.as_deref().unwrap_or(heading).to_owned();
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

/// All of its body, redacted, as one line in which its own lines can still be told apart.
pub fn run_on(document: &Document) -> String {
    let (body, mut fences) = (redact(document.body()), Fences::default());
    let (mut all, mut joint, mut previous) = (String::new(), "", "");
    for line in body.lines() {
        let is_code = fences.cover(line);
        let heading = line.trim().strip_prefix('#').filter(|_| !is_code);
        let text = match heading {
            Some(heading) => heading.trim_matches('#').trim(),
            None if is_code => line.trim(),
            None => without_bullet(line.trim()),
        };
        if !text.is_empty() && !is_fence(text) {
            let goes_on = line.starts_with([' ', '\t']) || is_wrapped(previous);
            let goes_on =
                goes_on && !is_code && heading.is_none() && item_of(line.trim()).is_none();
            all.extend([if goes_on && joint == "; " { " " } else { joint }, text]);
            joint = match text.ends_with(['.', '!', '?', ',', ';']) || text.ends_with(COLONS) {
                true => " ",
                false if heading.is_some() => ": ",
                false => "; ",
            };
        }
        previous = text;
    }
    one_line(&all)
}

/// A line without the mark of a list that is not numbered.
pub fn without_bullet(line: &str) -> &str {
    item_of(line).filter(|_| !line.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(line)
}

/// Whether its key insight is more than its body's first line.
pub fn states_insight(document: &Document) -> bool {
    one_line(document.key_insight()) != one_line(document.opening())
}

fn is_wrapped(line: &str) -> bool {
    line.chars().count() >= WRAPPED_CHARS && !line.ends_with(['.', '!', '?'])
}

fn is_lead(text: &str) -> bool {
    text.ends_with(COLONS) && text.chars().nth(MAX_HEADING).is_none()
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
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
