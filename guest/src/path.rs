//! A project's paths: their one form, and how code and prose name them.

pub use neuralmind_common::path::{file_name, folder, is_valid, split_extension};

use unicode_normalization::char::is_combining_mark;

use crate::error::{Error, Result};
use crate::text::{is_glued, nfc, quoted};

/// What a test's name adds to that of its [`subject`], before the extension.
pub const TEST_ENDINGS: [&str; 7] = ["_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests"];

/// How many [earlier starts](earlier_starts) are tried for all of a message's paths together.
pub const MAX_EARLIER_STARTS: usize = 96;
/// How far back one path is followed, in words and in characters of a script without spaces.
const MAX_WORDS_BACK: usize = 10;
const MAX_GLUED_BACK: usize = 24;
/// Bounds the search for a path's start, which would be quadratic in a long pasted line.
pub const MAX_BYTES_BACK: usize = 512;
/// What quotes a path or ends a clause, and is hardly ever in a file's name.
const DELIMITERS: &str = "\"`<>|*?:;“”「」，。：；？";

/// Refuses a path that is not [valid](is_valid).
pub fn check(path: &str) -> Result<&str> {
    if is_valid(path) {
        return Ok(path);
    }
    Err(Error::InvalidInput(format!("{} is not a path inside the project", quoted(path))))
}

/// A path as code names it: without its extension, or as the folder that the file stands for.
pub fn module_path(file: &str) -> &str {
    let (stem, _) = split_extension(file);
    match (folder(stem), file_name(stem)) {
        ("", _) => stem,
        (folder, "__init__" | "index" | "mod") => folder,
        _ => stem,
    }
}

/// `cart` for `cart.h`, `cart.spec.ts`, `test_cart.py` and `cart_test.go`.
pub fn subject(file: &str) -> &str {
    let name = file_name(file).split('.').next().unwrap_or_default();
    let name = name.strip_prefix("test_").unwrap_or(name);
    TEST_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// The folders that hold `path`, nearest first. The last is the root, which is empty.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""])
}

/// Whether `path` is somewhere below `folder`.
pub fn is_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Whether the last parts of `path` are `tail`, however their accents are stored.
pub fn ends_in(path: &str, tail: &str) -> bool {
    nfc(path).strip_suffix(&*nfc(tail)).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// Whether `c` can be inside a word of a file's name.
pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "_-.+".contains(c) || !c.is_ascii() && is_combining_mark(c)
}

/// Where in `lead` a path may start, if its end follows `lead`; nearest first.
///
/// Prose does not show where `fix release notes.md` or `请修改设计.md` turns into a path. Only the
/// project's files can tell, so the caller tries each place.
pub fn earlier_starts(lead: &str) -> Vec<usize> {
    let (mut starts, mut words, mut glued) = (Vec::new(), 0, 0);
    for (at, c) in lead.char_indices().rev().take_while(|(at, _)| lead.len() - at <= MAX_BYTES_BACK)
    {
        if c.is_control() || DELIMITERS.contains(c) || words == MAX_WORDS_BACK {
            break;
        }
        if c.is_whitespace() || matches!(c, '/' | '\\') {
            continue;
        }
        match lead[..at].chars().next_back().filter(|before| is_name_char(*before)) {
            None => words += 1,
            Some(before) if (is_glued(before) || is_glued(c)) && glued < MAX_GLUED_BACK => {
                glued += 1;
            }
            Some(_) => continue,
        }
        starts.push(at);
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_may_start_at_any_word_or_glued_character_since_a_delimiter() {
        let leads = |lead: &'static str| earlier_starts(lead).into_iter().map(|at| &lead[at..]);
        assert!(leads("fix docs/my ").eq(["my ", "docs/my ", "fix docs/my "]));
        assert!(leads("fix \"my ").eq(["my "]));
        assert!(leads("好，改v2设计").eq(["计", "设计", "v2设计", "改v2设计"]));
        let long = "很长的句子 ".repeat(1000);
        assert_eq!(earlier_starts(&long).len(), MAX_WORDS_BACK + MAX_GLUED_BACK);
    }

    #[test]
    fn a_path_that_leaves_the_project_is_refused() {
        assert!(check("a/b").is_ok());
        assert!(matches!(check("a/../b"), Err(Error::InvalidInput(_))));
    }

    #[test]
    fn a_refusal_repeats_only_the_start_of_a_long_path() {
        let Err(Error::InvalidInput(message)) = check(&"x".repeat(5000)) else { panic!() };
        assert_eq!(message.matches('x').count(), 200);
    }
}
