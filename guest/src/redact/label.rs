//! Values that only their label gives away: `DB_PASSWORD=…`, `"api_key": "…"`, "my password is …".
//!
//! The name says how much a value must look like a credential; the syntax between the two says
//! whether a bare word there is text or code.

use std::ops::Range;

use super::bytes::{
    ALNUM, BASE64_URL, BLANK, Class, DIGITS, HEX, IDENTIFIER, LETTERS, LOWER, QUOTES, SPACE, UPPER,
    after, after_any, ends_with_any, first, holds_any, is_any, is_boundary, last,
};
use super::scan::Cue;
use super::value::{
    SAMPLE, Value, is_code, is_mixed, is_ordinary_word, is_placeholder, is_random, reads_as_words,
};

/// What a cue means.
#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Password,
    /// `pass` and `pwd`, which have other meanings too.
    ShortPassword,
    Secret,
    Token,
    Key,
    Hint,
    /// A credential only in a URL.
    Signature,
}

/// The least that a value must look like.
#[derive(Clone, Copy, PartialEq)]
enum Bar {
    /// Any literal.
    Literal,
    /// Letters mixed with digits or symbols.
    Mixed,
    Random,
    /// Random, and not in the form of a commit id or a UUID.
    RandomNotId,
}

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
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

/// The most that is read of a name on either side of its cue.
const MAX_NAME: usize = 32;

/// Room for the padding of aligned assignments.
const MAX_BLANKS: usize = 40;

/// The value given for the name that `cue` is part of, if it is a credential.
pub fn value(cue: Cue, word: Word) -> Option<Range<usize>> {
    let (tail, rest) = cue.rest().split_at(tail_length(cue)?);
    let head = last(cue.before(), BASE64_URL.run_back(last(cue.before(), MAX_NAME)));
    let name = Name { before: &cue.before()[..cue.start - head.len()], head, cue, tail };
    let (tie, value) = tie(&name, rest)?;
    let is_in_prose = matches!(tie, Tie::Is | Tie::Loose);
    // Most mentions end here, before the costlier questions.
    if value.sample.len() < if is_in_prose && word != Word::Password { 6 } else { 3 } {
        return None;
    }
    let bar = match name.bar(word)? {
        Bar::Literal if tie == Tie::Loose && word == Word::Password => Bar::Mixed,
        Bar::Literal | Bar::Mixed if tie == Tie::Loose => Bar::Random,
        bar => bar,
    };
    let is_credential = match bar {
        Bar::Literal => is_literal(&name, tie, &value),
        Bar::Mixed => is_random(value.sample) || is_chosen(tie, &value),
        Bar::Random => is_random(value.sample),
        Bar::RandomNotId => is_random(value.sample) && !is_id(value.sample),
    };
    let is_expression = || !value.is_quoted() && is_code(value.sample);
    (is_credential && !is_placeholder(value.sample) && !is_location(value.sample))
        .then(|| (!is_expression()).then(|| value.span(cue)))?
}

/// The kind of a value whose name says whose it is.
pub fn special_kind(cue: Cue) -> Option<&'static str> {
    let name = &cue.text[..cue.end + BASE64_URL.run(first(cue.rest(), MAX_NAME))];
    if ends_with_any(name, &["secret_access_key", "secretaccesskey", "aws_secret_key"]) {
        return Some("aws-secret-access-key");
    }
    ends_with_any(name, &["aws_session_token", "amz-security-token"]).then_some("aws-session-token")
}

/// A name such as `DB_PASSWORD_PROD`: a head, the cue and a tail.
struct Name<'a> {
    before: &'a [u8],
    head: &'a [u8],
    cue: Cue<'a>,
    tail: &'a [u8],
}

/// None if the cue is only the start of a longer word, as in `keyword` or `PASSED`.
fn tail_length(cue: Cue) -> Option<usize> {
    if !cue.word().is_ascii() {
        return Some(0);
    }
    let tail = &cue.rest()[..BASE64_URL.run(first(cue.rest(), MAX_NAME))];
    let goes_on = match after(tail, "s").unwrap_or(tail).first() {
        Some(next) if UPPER.ends(cue.word()) => next.is_ascii_alphabetic(),
        Some(next) => next.is_ascii_lowercase(),
        None => false,
    };
    (!goes_on).then_some(tail.len())
}

impl Name<'_> {
    fn bar(&self, word: Word) -> Option<Bar> {
        #[rustfmt::skip]
        const SECRET_KEYS: &[&str] = &[
            "access", "account", "admin", "aes", "api", "app", "auth", "client", "consumer",
            "crypto", "deploy", "encryption", "hmac", "jwt", "licence", "license", "master", "priv",
            "private", "service", "shared", "signing", "subscription",
        ];
        #[rustfmt::skip]
        const OPEN_KEYS: &[&str] = &[
            "cache", "foreign", "host", "idempotency", "object", "page", "partition", "primary",
            "pub", "public", "publishable", "row", "site", "sort", "websocket",
        ];
        const ACCOUNTS: &[&str] =
            &["admin", "db", "ftp", "mail", "pg", "root", "smtp", "sql", "ssh", "store", "user"];
        const SECRET_TOKENS: &[&str] = &["access", "api", "auth", "bot", "refresh", "secret"];
        let follows = |words| ends_with_any(self.qualifier(), words);
        let bar = match word {
            Word::Password | Word::Secret => Bar::Literal,
            Word::ShortPassword if follows(ACCOUNTS) => Bar::Literal,
            Word::Key if follows(&["secret"]) => Bar::Literal,
            Word::Key if follows(SECRET_KEYS) => Bar::Mixed,
            Word::Token | Word::Key if follows(OPEN_KEYS) => return None,
            Word::Token if follows(SECRET_TOKENS) || self.is_variable() || self.is_option() => {
                Bar::Mixed
            }
            Word::Token => Bar::Random,
            _ if !self.starts_word() => return None,
            Word::ShortPassword if is_any(self.cue.word(), &["pwd"]) => Bar::Literal,
            Word::ShortPassword => Bar::Mixed,
            Word::Signature if !self.is_parameter() => return None,
            Word::Signature => Bar::Mixed,
            Word::Key | Word::Hint if self.head.is_empty() && !self.is_parameter() => {
                Bar::RandomNotId
            }
            Word::Key | Word::Hint => Bar::Random,
        };
        self.weigh_tail(bar)
    }

    /// `PASSWORD_PROD` is a password and `PASSWORD_FILE` is not; any other tail leaves it open.
    fn weigh_tail(&self, bar: Bar) -> Option<Bar> {
        const SAME: &[&str] =
            &["", "b64", "base", "dev", "live", "prod", "staging", "str", "test", "value"];
        #[rustfmt::skip]
        const ABOUT: &[&str] = &[
            "address", "algorithm", "arn", "chars", "digest", "dir", "file", "fingerprint", "hash",
            "id", "ids", "name", "path", "pattern", "prefix", "ref", "regex", "type", "uri", "url",
        ];
        let tail = DIGITS.and("_-").skip(self.tail, MAX_NAME);
        if is_any(tail, SAME) {
            return Some(bar);
        }
        (!ends_with_any(tail, ABOUT)).then_some(Bar::RandomNotId)
    }

    /// The text before the cue, up to the end of the word before it.
    fn qualifier(&self) -> &[u8] {
        let before = self.cue.before();
        &before[..before.len() - Class::of("_-. ").run_back(last(before, 1))]
    }

    fn starts_word(&self) -> bool {
        let (before, word) = (self.cue.before(), self.cue.word());
        is_boundary(before) || !LOWER.starts(word) && LOWER.ends(before) || word[0] == b'_'
    }

    /// Whether it is written as an environment variable is.
    fn is_variable(&self) -> bool {
        UPPER.and("_").all(self.cue.word())
    }

    fn is_option(&self) -> bool {
        self.head.starts_with(b"-") && !ALNUM.ends(self.before)
    }

    fn is_parameter(&self) -> bool {
        Class::of("?&;").ends(self.before)
    }

    fn is_quoted(&self) -> bool {
        QUOTES.ends(self.before)
    }
}

/// Reads on from the end of a name to its value.
fn tie<'a>(name: &Name, rest: &'a [u8]) -> Option<(Tie, Value<'a>)> {
    let read = |tie, text| Some((tie, Value::read(BLANK.skip(text, MAX_BLANKS))?));
    let quoted = |tie, text| read(tie, text).filter(|(_, value): &(_, Value)| value.is_quoted());
    if let Some(content) = rest.strip_prefix(b">").filter(|_| name.before.ends_with(b"<")) {
        let length = content.iter().position(|byte| b"<\n".contains(byte))?;
        let is_closed = content[length..].starts_with(b"</");
        return Value::delimited(content, length).filter(|_| is_closed).map(|v| (Tie::Setting, v));
    }
    if let Some(text) = after(rest, "%3D") {
        return read(Tie::Setting, text);
    }
    let closed = QUOTES.and("\\]*").skip(rest, 4);
    let next = BLANK.skip(closed, MAX_BLANKS);
    let is_tight = next.len() == rest.len();
    if let Some(text) = after_any(next, &["===", "==", "!==", "!="]) {
        return quoted(Tie::Loose, text);
    }
    if let Some(text) = after_any(next, &["=>", ":=", "?=", "||=", "="]) {
        if is_tight && next[0] == b'=' && !SPACE.and(">").starts(&next[1..]) {
            let is_setting = name.is_variable() || name.is_option() || name.is_parameter();
            return read(if is_setting { Tie::Setting } else { Tie::Equals }, text);
        }
        // A formatter may have moved a long literal to the next line.
        return quoted(Tie::Spaced, SPACE.and("(").skip(text, MAX_BLANKS))
            .or_else(|| read(Tie::Spaced, text).filter(|_| !is_tight));
    }
    if let Some(text) = after_any(next, &[":**", ":", "："]) {
        return match after_type(text) {
            _ if text.starts_with(b":") => None,
            Some(text) => quoted(Tie::Spaced, text),
            None => read(Tie::Colon, text),
        };
    }
    if let Some(text) = after_any(SPACE.skip(closed, MAX_BLANKS), &["value=", "value:"]) {
        let is_pair = ends_with_any(name.before, &["name: ", "name: \"", "name=\"", "key=\""]);
        return read(Tie::Setting, text).filter(|_| is_pair);
    }
    if let Some(text) = next.strip_prefix(b",").filter(|_| name.is_quoted()) {
        return quoted(Tie::Loose, text);
    }
    if let Some(text) = rest.strip_prefix(b"(") {
        return quoted(Tie::Loose, text).filter(|_| after(name.head, "set").is_some());
    }
    if let Some(text) = after_is(next) {
        return read(Tie::Is, text);
    }
    // Chinese and Japanese put no space between words.
    let is_apart = BLANK.starts(rest) || is_tight && !name.cue.word().is_ascii();
    let (_, value) = read(Tie::Loose, next).filter(|_| is_apart)?;
    let is_argument =
        name.is_option() && !next.starts_with(b"-") && !is_ordinary_word(value.sample);
    let is_sql = value.is_quoted() && name.cue.word().is_ascii() && name.cue.word().contains(&b' ');
    Some((if is_argument || is_sql { Tie::Setting } else { Tie::Loose }, value))
}

/// What follows the `=` of `: Type =`.
fn after_type(text: &[u8]) -> Option<&[u8]> {
    let length = IDENTIFIER.and(" &'<>[]|.?").run(first(text, MAX_BLANKS));
    text[length..].strip_prefix(b"= ").filter(|_| BLANK.ends(&text[..length]))
}

/// What follows "is", or "for the staging database is".
fn after_is(text: &[u8]) -> Option<&[u8]> {
    const VERBS: &[&str] = &[
        "is: ",
        "is now ",
        "is set to ",
        "is ",
        "was ",
        "ist ",
        "est ",
        "es ",
        "是",
        "为",
        "は",
        "는",
    ];
    if let Some(rest) = after_any(text, VERBS) {
        return Some(after_any(rest, &[":", "："]).unwrap_or(rest));
    }
    let mut rest = after_any(text, &["for ", "of ", "on "])?;
    for _ in 0..4 {
        rest = BASE64_URL.and(".@").skip(rest, MAX_NAME);
        if let Some(found) = after_any(rest, &[" is ", ": "]) {
            return Some(found);
        }
        rest = rest.strip_prefix(b" ")?;
    }
    None
}

/// Whether a password's value is a literal, and not a variable, a type or the sentence going on.
fn is_literal(name: &Name, tie: Tie, value: &Value) -> bool {
    const LABELS: &[&str] = &["password", "passphrase", "secret", "token", " key"];
    let text = value.sample;
    let names_variable = UPPER.and("_").all(text) && text.contains(&b'_');
    let repeats_name =
        ends_with_any(&name.cue.text[..name.cue.end], &[&String::from_utf8_lossy(text)]);
    if names_variable || repeats_name || is_any(text, &["true", "false", "none", "null", "yes"]) {
        return false;
    }
    if value.is_quoted() {
        // The quote closes another string, as in `"password=" + password + "&"`.
        let is_between = Class::of(" ,)+.;").starts(text) && Class::of(" (+.").ends(text);
        let is_message = text.contains(&b' ')
            && (holds_any(text, LABELS) || text[0].is_ascii_uppercase() || text[0] == b' ');
        return !is_between && !is_message && !is_ordinary_word(text)
            || is_mixed(text) && !is_between;
    }
    if is_random(text) || is_chosen(tie, value) {
        return true;
    }
    let rest = BLANK.skip(value.rest(), MAX_BLANKS);
    let ends_line = rest.is_empty() || Class::of("\r\n").starts(rest);
    let is_plain = text.len() >= 6 && LOWER.and("-").all(text) && !is_ordinary_word(text);
    match tie {
        Tie::Setting => text.len() >= 4 && !is_any(text, &["password", "secret"]),
        Tie::Equals => is_plain && !Class::of(",)").starts(rest),
        Tie::Colon => is_plain && ends_line,
        Tie::Is => {
            let is_spoken_of = holds_any(last(name.cue.before(), 24), &["my ", "our ", "the "]);
            is_plain && is_spoken_of && (ends_line || Class::of(".,").starts(rest))
                || is_plain && ends_with_any(name.cue.before(), &["my "])
        }
        Tie::Spaced | Tie::Loose => false,
    }
}

/// Whether a value looks like a password that someone chose.
fn is_chosen(tie: Tie, value: &Value) -> bool {
    let text = value.sample;
    let may_be_code = !value.is_quoted() && matches!(tie, Tie::Equals | Tie::Colon | Tie::Spaced);
    let is_argument = IDENTIFIER.all(text)
        && DIGITS.count(text) < 3
        && Class::of(",;)").starts(value.rest())
        && reads_as_words(text);
    let is_number = LETTERS.count(text) == 0 && (tie == Tie::Loose || tie == Tie::Spaced)
        || text.starts_with(b"0x");
    is_mixed(text) && !is_number && !(may_be_code && is_argument)
}

/// Whether `value` is a path or a URL, which says where a credential is kept.
fn is_location(value: &[u8]) -> bool {
    let is_path = after_any(value, &["/", "./", "../", "~/", "c:\\"]).is_some();
    is_path && (reads_as_words(value) || !is_random(value))
        || after_any(value, &["http://", "https://", "file:", "arn:", "op://"]).is_some()
}

/// Whether `value` has the form of a commit id or a UUID.
fn is_id(value: &[u8]) -> bool {
    value.len() == 40 && HEX.all(value)
        || value.len() == 36 && HEX.and("-").all(value)
        || value.len() < SAMPLE && DIGITS.count(value) == 0 && value.contains(&b'_')
}
