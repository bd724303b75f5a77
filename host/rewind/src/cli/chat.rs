//! `/memory-history`: a read-only view that is short, and safe to post in a group chat.

use std::io::Write;

use anyhow::Result;

use super::{Profile, log, view};
use crate::text::UserError;

/// Counted in UTF-16 units, as chat platforms do.
const MAX_REPLY: usize = 3000;
const VERSIONS: usize = 10;
const FILES_PER_VERSION: usize = 3;
const WORD_JOINER: char = '\u{2060}';
const CUT: &str = "\n[cut short]";

const USAGE: &str = "\
/memory-history                     the last 10 versions
/memory-history <target>            versions of memory, user, soul or skills/<path>
/memory-history <version> [target]  what that version changed";

/// Any error but the user's own mistake is returned, for the plugin to log and not to show.
pub fn run(profile: &Profile, request: &str, out: &mut dyn Write) -> Result<()> {
    let mut body = Vec::new();
    let reply = match answer(profile, request.trim(), &mut body) {
        Ok(footer) => fit(&defuse(&String::from_utf8_lossy(&body)), &footer),
        Err(error) => fit(&defuse(&error.downcast::<UserError>()?.0), USAGE),
    };
    Ok(out.write_all(reply.as_bytes())?)
}

/// Writes the part that may be cut, and returns the part that must stay.
fn answer(profile: &Profile, request: &str, body: &mut Vec<u8>) -> Result<String> {
    let history = &profile.history;
    if matches!(request, "help" | "-h" | "--help") {
        return Ok(USAGE.to_owned());
    }
    if let Ok(target) = profile.target(Some(request).filter(|request| !request.is_empty())) {
        let items = log::newest(history, &target, VERSIONS)?;
        if items.is_empty() {
            return Ok(log::nothing_recorded(&target));
        }
        items.iter().try_for_each(|item| item.write(FILES_PER_VERSION, body))?;
        return Ok("/memory-history <version> shows what a version changed.".to_owned());
    }
    let (version, target) = request.split_once(char::is_whitespace).unzip();
    let version = history.resolve(version.unwrap_or(request))?;
    let target = profile.target(target.map(str::trim))?;
    let changed = view::write_version(history, &version, &target, body)?;
    let restore = format!("{} restore {}", profile.hermes_command(), version.short());
    let argument = if target.path().is_some() { target } else { changed }.as_argument();
    Ok(format!("To go back to this version, run on the host:\n{restore}{argument}"))
}

/// Hermes's gateway uploads a file or an image that a reply names by `MEDIA:`, an absolute path or
/// a URL. An invisible character after each such opening keeps a quoted memory from doing that.
fn defuse(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let before = &text[..index];
        let opens = match character {
            '/' => !before.ends_with(|previous: char| previous.is_ascii_alphanumeric()),
            '\\' => before.ends_with(':'),
            ':' => before
                .get(index.saturating_sub(5)..)
                .is_some_and(|word| word.eq_ignore_ascii_case("media")),
            _ => false,
        };
        safe.push(character);
        safe.extend(opens.then_some(WORD_JOINER));
    }
    safe
}

fn fit(body: &str, footer: &str) -> String {
    let length = |text: &str| text.encode_utf16().count();
    let footer = format!("\n\n{}", start_of(footer, MAX_REPLY / 2));
    let (body, room) = (body.trim_end(), MAX_REPLY - length(&footer));
    if length(body) <= room {
        return format!("{body}{footer}").trim_start().to_owned();
    }
    format!("{}{CUT}{footer}", start_of(body, room - length(CUT)))
}

fn start_of(text: &str, units: usize) -> &str {
    let mut used = 0;
    let end = text.char_indices().find(|(_, character)| {
        used += character.len_utf16();
        used > units
    });
    end.map_or(text, |(end, _)| &text[..end])
}
