//! The syntax between a name and its value.

use super::name::{MAX_NAME, Name};
use crate::redact::bytes::{
    ALNUM, BASE64_URL, BLANK, DIGITS, IDENTIFIER, QUOTES, SPACE, after, after_any, ends_with_any,
    first,
};
use crate::redact::value::{Value, is_ordinary_word};

/// Room for the padding of aligned assignments.
pub const MAX_BLANKS: usize = 40;

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// `NAME=value`, `--name value`, `?name=value` or an element: a bare word is text.
    Setting,
    /// `name=value`: a setting, or a keyword argument.
    Equals,
    /// `name: value`: YAML, prose, or a type.
    Colon,
    /// `name = value`: usually code.
    Spaced,
    /// "name is value".
    Is,
    /// `name value`, `name == "value"` or `"name", "value"`: usually no assignment at all.
    Loose,
}

/// Reads on from the end of a name to its value.
pub fn follow<'a>(name: &Name<'a>) -> Option<(Tie, Value<'a>)> {
    let rest = after_colour(name.rest());
    let closed = QUOTES.and("\\]*").skip(rest, 4);
    let next = BLANK.skip(closed, MAX_BLANKS);
    let is_tight = next.len() == rest.len();
    match next.first()? {
        b'>' if is_tight && name.before.ends_with(b"<") => element(&next[1..]),
        b'=' | b':' | b'!' | b'?' | b'|' | b'<' | b'%' => operator(name, next, is_tight),
        b',' if name.is_quoted() => quoted(Tie::Loose, &next[1..]),
        b'(' if is_tight && after(name.head, "set").is_some() => quoted(Tie::Loose, &next[1..]),
        _ => attribute(name, closed).or_else(|| prose(name, next, is_tight)),
    }
}

fn any(tie: Tie, text: &[u8]) -> Option<(Tie, Value<'_>)> {
    Some((tie, Value::read(after_colour(BLANK.skip(text, MAX_BLANKS)))?))
}

fn quoted(tie: Tie, text: &[u8]) -> Option<(Tie, Value<'_>)> {
    any(tie, text).filter(|(_, value)| value.is_quoted())
}

/// `<password>value</password>`.
fn element(content: &[u8]) -> Option<(Tie, Value<'_>)> {
    let length = content.iter().position(|byte| b"<\n".contains(byte))?;
    let value = Value::delimited(content, length)?;
    content[length..].starts_with(b"</").then_some((Tie::Setting, value))
}

/// `name="password" value="…"`, and the same in YAML.
fn attribute<'a>(name: &Name, text: &'a [u8]) -> Option<(Tie, Value<'a>)> {
    let text = after_any(SPACE.skip(text, MAX_BLANKS), &["value=", "value:"])?;
    let is_pair = ends_with_any(name.before, &["name: ", "name: \"", "name=\"", "key=\"", "<"]);
    any(Tie::Setting, text).filter(|_| is_pair)
}

fn operator<'a>(name: &Name, next: &'a [u8], is_tight: bool) -> Option<(Tie, Value<'a>)> {
    if let Some(text) = after_any(next, &["===", "==", "!==", "!="]) {
        return quoted(Tie::Loose, text);
    }
    // The second is a shell variable's default.
    let is_expansion = name.before.ends_with(b"${");
    if let Some(text) = after(next, "%3D").or(after(next, ":-").filter(|_| is_expansion)) {
        return any(Tie::Setting, text);
    }
    if let Some(text) = after_any(next, &["=>", ":=", "?=", "||=", "<-", "="]) {
        if is_tight && next[0] == b'=' && !SPACE.and(">").starts(&next[1..]) {
            let is_setting = name.is_variable() || name.is_option() || name.is_parameter();
            return any(if is_setting { Tie::Setting } else { Tie::Equals }, text);
        }
        // A formatter may have moved a long literal to the next line.
        return quoted(Tie::Spaced, SPACE.and("(").skip(text, MAX_BLANKS))
            .or_else(|| any(Tie::Spaced, text).filter(|_| !is_tight));
    }
    let text = after_any(next, &[":**", ":"]).filter(|text| !text.starts_with(b":"))?;
    after_type(text).map_or_else(|| any(Tie::Colon, text), |text| quoted(Tie::Spaced, text))
}

fn prose<'a>(name: &Name, next: &'a [u8], is_tight: bool) -> Option<(Tie, Value<'a>)> {
    if let Some(text) = after(next, "：") {
        return any(Tie::Colon, text);
    }
    if let Some((tie, text)) = after_verb(next) {
        return any(tie, text);
    }
    // Only Chinese and Japanese put no space between words.
    if !BLANK.starts(name.rest()) && (name.cue.word().is_ascii() || !is_tight) {
        return None;
    }
    let (_, value) = any(Tie::Loose, next)?;
    let is_argument = name.is_option() && next[0] != b'-' && !is_ordinary_word(value.sample);
    let is_sql = name.cue.word() == b"PASSWORD" && next[0] == b'\'' && !name.is_quoted();
    Some((if is_argument || is_sql { Tie::Setting } else { Tie::Loose }, value))
}

/// What follows "is", "to" or "for the staging database is".
fn after_verb(text: &[u8]) -> Option<(Tie, &[u8])> {
    const IS: &[&str] = &["is: ", "is now ", "is set to ", "is ", "was ", "ist ", "est ", "es "];
    const IS_UNSPACED: &[&str] = &["是", "为", "は", "는"];
    /// Longer than the words that say what a credential is for.
    const LONG_WORD: usize = 16;
    if let Some(rest) = after_any(text, IS).or_else(|| after_any(text, IS_UNSPACED)) {
        return Some((Tie::Is, after_any(rest, &[":", "："]).unwrap_or(rest)));
    }
    if let Some(rest) = after(text, "to ") {
        return Some((Tie::Loose, rest));
    }
    let mut rest = after_any(text, &["for ", "of ", "on "])?;
    for _ in 0..4 {
        rest = BASE64_URL.and(".@").skip(rest, MAX_NAME);
        if let Some(found) = after_any(rest, &[" is ", ": "]) {
            return Some((Tie::Is, found));
        }
        rest = rest.strip_prefix(b" ")?;
        if ALNUM.run(first(rest, LONG_WORD)) == LONG_WORD {
            return Some((Tie::Loose, rest));
        }
    }
    None
}

/// What follows the `=` of `: Type =`.
fn after_type(text: &[u8]) -> Option<&[u8]> {
    let length = IDENTIFIER.and(" &'<>[]|.?").run(first(text, MAX_BLANKS));
    text[length..].strip_prefix(b"= ").filter(|_| BLANK.ends(&text[..length]))
}

/// `text` without the terminal's colour code that it may start with.
fn after_colour(text: &[u8]) -> &[u8] {
    let code = text.strip_prefix(b"\x1b[").map(|code| DIGITS.and(";").skip(code, 24));
    code.and_then(|code| code.strip_prefix(b"m")).unwrap_or(text)
}
