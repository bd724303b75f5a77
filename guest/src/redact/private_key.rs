//! Private keys in PEM, OpenSSH, PGP and PuTTY form, however they were quoted or cut short.

use std::ops::Range;

use memchr::memmem;

use super::bytes::{BASE64, BLANK, Class, DIGITS, QUOTES, SPACE, UPPER, first};
use super::scan::Cue;
use super::value::{SAMPLE, reads_as_words};

pub const CUES: &[&str] = &["-----BEGIN ", "---- BEGIN ", "Private-Lines: "];

/// The most that can stand between two lines of a key: headers, line numbers, a log's prefix.
pub const MAX_GAP: usize = 200;

const DASHES: Class = Class::of("-");
const TITLE: Class = UPPER.and(" ");

/// From the opening line to the closing one, or to the last line of data if there is none.
pub fn block(cue: Cue) -> Option<Range<usize>> {
    let header_end = header_end(cue)?;
    let mut end = header_end;
    while let Some(line_end) = next_line_of_data(cue.text, end) {
        end = line_end;
    }
    if end == header_end {
        // Code that only mentions the opening line.
        return None;
    }
    let rest = &cue.text[end..];
    Some(cue.start..end + closing_line_end(rest).unwrap_or_else(|| short_last_line_end(rest)))
}

/// The end of the opening line, if it is a private key's.
pub fn header_end(cue: Cue) -> Option<usize> {
    let rest = cue.rest();
    if cue.word().starts_with(b"Private") {
        return Some(cue.end + DIGITS.run(first(rest, 4)));
    }
    let title = TITLE.run(first(rest, SAMPLE));
    memmem::find(&rest[..title], b"PRIVATE KEY")?;
    Some(cue.end + title + DASHES.run(first(&rest[title..], 5)))
}

fn next_line_of_data(text: &[u8], from: usize) -> Option<usize> {
    let mut at = from;
    let mut is_adjacent = true;
    while at < text.len().min(from + MAX_GAP) && !text[at..].starts_with(b"----") {
        let run = &text[at..at + BASE64.run(&text[at..])];
        let least = if is_adjacent { 16 } else { 44 };
        if run.len() >= least && !reads_as_words(first(run, SAMPLE)) {
            return Some(at + run.len());
        }
        is_adjacent &= run.len() <= 1;
        at += if text[at] == b'\\' { 2 } else { run.len().max(1) };
    }
    None
}

fn closing_line_end(rest: &[u8]) -> Option<usize> {
    let dashes = memmem::find(first(rest, MAX_GAP), b"----")?;
    let title = DASHES.and(" ").skip(&rest[dashes..], 8).strip_prefix(b"END ")?;
    Some(rest.len() - DASHES.skip(TITLE.skip(title, SAMPLE), 5).len())
}

/// The end of a last line of data that is too short to be known by itself; 0 if none follows.
fn short_last_line_end(rest: &[u8]) -> usize {
    let line = SPACE.skip(rest.strip_prefix(b"\\n").unwrap_or(rest), SAMPLE);
    let (run, after) = line.split_at(BASE64.run(first(line, SAMPLE)));
    let after_blanks = BLANK.skip(after, SAMPLE);
    let is_alone = after_blanks.is_empty() || QUOTES.and("\r\n\\").starts(after_blanks);
    let is_data = run.ends_with(b"=") || is_alone && run.len() >= 4 && !reads_as_words(run);
    if is_data { rest.len() - after.len() } else { 0 }
}
