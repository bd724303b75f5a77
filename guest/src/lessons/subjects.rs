//! The files that a lesson is about: those that its `files` declare, and those that its words name.
//!
//! The index lists a lesson under one key for each, and a path yields every key that could match
//! it. Case never counts, since people type `changelog.md`.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::document::Document;
use crate::error::{Error, Result};
use crate::lists::distinct;
use crate::path::{self, file_name, is_name_char};
use crate::text::{Fences, Term, is_glued, nfc, quoted};
use crate::wit::privacy::Rules;
use crate::withheld::Withheld;

/// A repository's lesson is matched inside a hook, so these bound the work for one.
pub const MAX_SUBJECTS: usize = 100;
const MAX_BYTES: usize = 256;
const MAX_STARS: usize = 8;
/// The most parts of a path that make one key.
const MAX_KEY_PARTS: usize = 3;
const WILDCARDS: [char; 3] = ['*', '?', '['];
/// Shorter words in capitals, such as `API` or `NOT`, are seldom meant as files.
const MIN_CAPITALS: usize = 6;

/// A pattern as it is stored, or else why it can match nothing.
pub fn checked(pattern: &str) -> Result<String> {
    let plain = plain(pattern);
    let inside = plain.trim_start_matches('!').trim_matches('/');
    let objection = if !path::is_valid(inside) || inside.starts_with("~/") {
        "is not inside the project; give a path or a glob from its root"
    } else if !is_bounded(&plain) {
        "is too long, or has too many wildcards; give a simpler one"
    } else {
        return Ok(plain);
    };
    Err(Error::InvalidInput(format!("the file {} {objection}", quoted(pattern))))
}

/// What its `files` hold. YAML takes `*.sql` for an alias, so a list may arrive as it was typed.
pub fn declared(document: &Document) -> Vec<String> {
    let all = document.values("files").flat_map(|value| {
        let list = value.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        items(list.unwrap_or(value))
    });
    let bare = all.map(|item| item.trim().trim_start_matches("- ").trim_matches(['"', '\'']));
    bare.filter_map(|item| checked(item).ok()).take(MAX_SUBJECTS).collect()
}

/// Splits a list of patterns at line ends and commas, but not at the comma of `*.{ts,tsx}`.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == '\n' || c == ',' && depth <= 0
    })
}

/// Whether its `files` match `path`, as the lines of a `.gitignore` would.
pub fn declares(document: &Document, path: &str) -> bool {
    let patterns = patterns(document);
    // The brackets of `app/[id].tsx` are part of its name.
    patterns.iter().any(|pattern| pattern.trim_start_matches('/') == folded(path))
        || glob_matches(patterns, path)
}

/// The words of `text` that may be a file, a folder or a glob.
pub fn names(text: &str) -> Vec<String> {
    as_typed(text).map(|name| plain(name).trim_start_matches('/').to_owned()).collect()
}

fn as_typed(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c| !is_name_char(c) && !"/\\*".contains(c));
    let words = runs.flat_map(|run| [run].into_iter().chain(run.split(is_glued))).map(bare);
    distinct(words.filter(|word| is_bounded(word) && may_be_a_file(word))).take(MAX_SUBJECTS)
}

/// What the absolute paths in `text` may be from the project's root, which differs between checkouts.
fn tails(text: &str) -> impl Iterator<Item = String> {
    let is_absolute = |it: &&str| it.starts_with(['/', '\\']) && !it.starts_with("//");
    as_typed(text).filter(is_absolute).filter(|it| !it.contains('*')).flat_map(|name| {
        let name = folded(&plain(name));
        let starts = name.trim_end_matches('/').match_indices('/');
        starts.map(|(at, _)| name[at + 1..].to_owned()).collect::<Vec<_>>()
    })
}

/// Whether `text` names the file at `path`, or a folder that it is in.
pub fn is_named(text: &str, path: &str) -> bool {
    let path = folded(path);
    if tails(text).any(|tail| path == tail || tail.ends_with('/') && path.starts_with(&tail)) {
        return true;
    }
    names(text).iter().flat_map(|name| readings(name)).any(|name| match name.contains('*') {
        true => glob_matches(vec![format!("**/{name}")], &path),
        false => {
            let folder = format!("/{}/", name.trim_end_matches('/'));
            path::ends_in(&path, &name)
                || name.contains('/') && format!("/{path}").contains(&folder)
        }
    })
}

/// What a lesson says, without its code.
pub fn prose(document: &Document) -> String {
    let mut fences = Fences::default();
    let body = document.body().lines().filter(|line| !fences.cover(line));
    [document.title(), document.key_insight()]
        .into_iter()
        .chain(body)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The keys to list a lesson under.
pub fn keys_of_lesson(document: &Document) -> Vec<Term> {
    let prose = prose(document);
    let named = names(&prose).into_iter().flat_map(|name| readings(&name)).chain(tails(&prose));
    let all = patterns(document).into_iter().filter(|it| !it.starts_with('!')).chain(named);
    distinct(all.map(|pattern| key_of_pattern(&pattern))).collect()
}

/// The keys that a lesson about `path` may be under, the most particular first.
pub fn keys_of_path(path: &str) -> Vec<Term> {
    let path = folded(path);
    let parts: Vec<_> = path.split('/').collect();
    let runs = (1..=parts.len()).rev().flat_map(|end| {
        let parts = &parts;
        (end.saturating_sub(MAX_KEY_PARTS)..end).map(move |start| parts[start..end].join("/"))
    });
    let endings = parts.iter().rev().filter_map(|part| ending(part));
    distinct(runs.chain(endings).chain(["*".into()]).map(|text| key(&text))).collect()
}

/// By its last parts that have no wildcard, or else by its ending.
fn key_of_pattern(pattern: &str) -> Term {
    let parts: Vec<_> = pattern.split('/').filter(|part| !part.is_empty()).collect();
    let mut runs = parts.rsplit(|part| part.contains(WILDCARDS));
    if let Some(run) = runs.find(|run| !run.is_empty()) {
        return key(&run[run.len().saturating_sub(MAX_KEY_PARTS)..].join("/"));
    }
    let ending = parts.last().and_then(|name| ending(name));
    key(ending.as_deref().filter(|it| !it[1..].contains(['*', '?', '[', ']'])).unwrap_or("*"))
}

fn key(text: &str) -> Term {
    xxh3_64_with_seed(text.as_bytes(), u64::from_le_bytes(*b"fileskey"))
}

fn ending(name: &str) -> Option<String> {
    name.rsplit_once('.').map(|(_, extension)| format!("*.{extension}"))
}

/// Its `files`, ready to match: `*.{ts,tsx}` as two.
fn patterns(document: &Document) -> Vec<String> {
    let choices = |pattern: String| {
        let braces = pattern.split_once('{').and_then(|(a, rest)| Some((a, rest.split_once('}')?)));
        match braces.filter(|(_, (choices, _))| choices.contains(',')) {
            Some((before, (choices, after))) => {
                choices.split(',').map(|it| folded(&[before, it.trim(), after].concat())).collect()
            }
            None => vec![folded(&pattern)],
        }
    };
    declared(document).into_iter().flat_map(choices).take(MAX_SUBJECTS).collect()
}

/// `Withheld` serves only as the matcher of `.gitignore` lines.
fn glob_matches(patterns: Vec<String>, path: &str) -> bool {
    Withheld::new("", &[Rules { base: String::new(), patterns, ignores_case: true }]).has(path)
}

/// `CHANGELOG` also stands for `CHANGELOG.md`.
fn readings(name: &str) -> Vec<String> {
    let document = is_in_capitals(name).then(|| folded(name) + ".md");
    [folded(name)].into_iter().chain(document).collect()
}

/// A word without the sentence's full stop, or Markdown's emphasis.
fn bare(word: &str) -> &str {
    let mut word = word.trim_end_matches('.');
    while let Some(inner) = word.strip_prefix('*').and_then(|it| it.strip_suffix('*')) {
        word = inner;
    }
    // What is left of emphasis around several words.
    let word = word.strip_prefix("**").filter(|it| !it.starts_with('/')).unwrap_or(word);
    word.strip_suffix("**").filter(|it| !it.ends_with('/')).unwrap_or(word).trim_end_matches('.')
}

fn may_be_a_file(word: &str) -> bool {
    let is_like_makefile = word.starts_with(char::is_uppercase) && word.ends_with("file");
    word.contains(char::is_alphabetic)
        && (word.contains(['.', '/', '\\']) || is_like_makefile || is_in_capitals(word))
}

fn is_in_capitals(word: &str) -> bool {
    let name = file_name(word);
    name.len() >= MIN_CAPITALS && name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_')
}

fn is_bounded(pattern: &str) -> bool {
    pattern.len() <= MAX_BYTES && pattern.matches('*').count() <= MAX_STARS
}

/// With `/` between its parts, and `/` for a leading `./`.
fn plain(pattern: &str) -> String {
    let pattern = pattern.trim().replace('\\', "/");
    pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&pattern).to_owned()
}

fn folded(text: &str) -> String {
    nfc(text).to_lowercase()
}
