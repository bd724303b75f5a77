//! What an attached file says. Agents put the text of `@plan.md` into the conversation themselves,
//! so the files to name are those that it speaks of.

use super::conversation::weightiest;
use super::{Hints, Tally};
use crate::error::Result;
use crate::index::Key;
use crate::path;
use crate::recall::Experience;
use crate::recall::features::{Feature, OUTRIGHT};
use crate::recall::lines::clip;
use crate::recall::query::Query;
use crate::recall::quotes::text_of;
use crate::role::{self, Role};
use crate::text::words;

const MAX_ATTACHMENTS: usize = 4;
/// A longer message says for itself what it wants.
const BRIEF_CHARS: usize = 60;
/// A name that more files define points at none of them.
const MAX_DEFINERS: usize = 3;

/// The paths that `message` may attach, when it is typed in `folder`.
pub fn attachments(message: &str, folder: &str) -> Vec<String> {
    let message = clip(message);
    let marks = message.match_indices('@').map(|(at, _)| at);
    let marks = marks.filter(|&at| !message[..at].ends_with(|c: char| c.is_ascii_alphanumeric()));
    let typed = marks.filter_map(|at| {
        let rest = &message[at + 1..];
        let rest = rest.strip_prefix("file:").unwrap_or(rest);
        let name = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => rest.split(|c: char| c.is_whitespace() || "#:,;)`".contains(c)).next()?,
        };
        let name = name.trim_end_matches(['.', '?', '!']).trim_start_matches("./");
        (path::is_valid(name) && path::file_name(name).contains('.')).then_some(name)
    });
    let places = typed.take(MAX_ATTACHMENTS).flat_map(|name| {
        [(!folder.is_empty()).then(|| format!("{folder}/{name}")), Some(name.to_owned())]
    });
    places.flatten().collect()
}

/// What `message` asks for, if it only points into an attached document: that part of it, and then
/// the rest of what was typed.
pub fn delegated(message: &str, experience: &Experience) -> Option<String> {
    let mut paths = attachments(message, experience.folder);
    paths.retain(|path| role::of(path) == Role::Doc);
    let plan = paths.iter().find_map(|path| text_of(experience.lent, path))?;
    let typed: Vec<_> = message.split_whitespace().filter(|chunk| !chunk.contains('@')).collect();
    let is_brief = typed.join(" ").chars().count() <= BRIEF_CHARS;
    let part = is_brief.then(|| numbered_part(plan, message).unwrap_or(plan))?;
    Some(format!("{}\n{}", clip(part.trim()), typed.join(" ")))
}

pub fn add(hints: &mut Hints, message: &str) -> Result<()> {
    let (index, experience) = (hints.index, hints.experience);
    let paths = attachments(message, experience.folder);
    let texts = paths.iter().filter_map(|path| Some((path, text_of(experience.lent, path)?)));
    let parts: Vec<_> = texts
        .map(|(path, text)| match role::of(path) {
            Role::Doc => numbered_part(text, message).unwrap_or(text),
            _ => text,
        })
        .collect();
    if parts.is_empty() {
        return Ok(());
    }
    let query = Query::parse(&parts.join("\n"));
    let mut named = vec![0.0f32; index.id_limit()];
    let mut share_among = |ids: Vec<u32>| {
        ids.iter().for_each(|&id| named[id as usize] += 1.0 / ids.len() as f32);
    };
    for mention in &query.mentions {
        share_among(mention.resolve(index)?);
    }
    for name in query.names.iter().filter(|name| name.is_code) {
        let definers = index.find(Key::definition(&name.text))?;
        if (1..=MAX_DEFINERS).contains(&(definers.documents() as usize)) {
            share_among(index.documents_with(Key::definition(&name.text))?);
        }
    }
    // The fewer files it names, the more it says of each.
    let scale = OUTRIGHT / named.iter().sum::<f32>().max(1.0).sqrt();
    named.iter_mut().for_each(|count| *count = count.ln_1p() * scale);
    hints.add(Feature::AttachedNamed, 16, Tally::Documents(named));
    let terms = query.terms.iter().map(|it| (Key::term(it.term), f32::from(it.count).ln_1p()));
    hints.add(Feature::AttachedWords, 8, hints.matches(weightiest(terms))?);
    Ok(())
}

/// The section or list item of `plan` whose number `message` gives, as in "step 3".
fn numbered_part<'a>(plan: &'a str, message: &str) -> Option<&'a str> {
    let typed = message.split_whitespace().filter(|chunk| !chunk.contains('@'));
    let number = typed.flat_map(words).find(|word| word.len() < 3 && word.parse::<u8>().is_ok())?;
    let lines = || plan.split_inclusive('\n');
    let start = |line: &str| line.as_ptr() as usize - plan.as_ptr() as usize;
    let is_heading = |line: &&str| depth(line) < ITEM && words(line).take(2).any(|it| it == number);
    let is_item = |line: &&str| depth(line) == ITEM && words(line).next() == Some(number);
    let first = lines().find(is_heading).or_else(|| lines().find(is_item))?;
    let mut later = lines().filter(|line| start(line) > start(first));
    let end = later.find(|line| depth(line) <= depth(first)).map_or(plan.len(), start);
    Some(&plan[start(first)..end])
}

/// The [`depth`] of a numbered item, which is below every heading's.
const ITEM: usize = 7;

/// How deep in a Markdown document the part is that `line` opens; greatest if it opens none.
fn depth(line: &str) -> usize {
    match line.split(' ').next().unwrap_or_default() {
        marks if !marks.is_empty() && marks.bytes().all(|it| it == b'#') => {
            marks.len().min(ITEM - 1)
        }
        label if label.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u8>().is_ok()) => ITEM,
        _ => usize::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attachments_are_found_as_agents_spell_them() {
        let message =
            "do @a/plan.md#L3, @\"b c.md\" and @file:d.py. Ask me@e.org, @ann or @../f.md";
        assert_eq!(attachments(message, ""), ["a/plan.md", "b c.md", "d.py"]);
        assert_eq!(attachments("see @plan.md", "web"), ["web/plan.md", "plan.md"]);
    }

    #[test]
    fn a_number_picks_its_section_or_item() {
        let plan = "# Plan\n## Step 1\n1. a\n2. b\n   c\n3. d\n## Step 3: e\nf\n### g\n## Step 4\n";
        assert_eq!(numbered_part(plan, "do step 3 of @2.md"), Some("## Step 3: e\nf\n### g\n"));
        assert_eq!(numbered_part(plan, "do item 2"), Some("2. b\n   c\n"));
        assert_eq!(numbered_part(plan, "do step 9"), None);
    }
}
