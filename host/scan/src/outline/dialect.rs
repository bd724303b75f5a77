//! Chooses a file's grammar, and the text that the grammar is given.

use std::borrow::Cow;

use neuralmind_common::languages::Language;

use super::comments;
use super::grammar::Grammar;

/// A file, ready to be parsed.
pub struct Dialect<'a> {
    /// The language that the file is in.
    pub language: &'static Language,
    pub grammar: &'static Grammar,
    /// The file's code, on the file's own lines. Names are read from it.
    pub code: Cow<'a, str>,
    /// A stand-in for `code` with the same offsets, which parses faster.
    pub thinned: Option<String>,
}

impl<'a> Dialect<'a> {
    /// For the file at `path`, which holds `text`; none if its language is not parsed.
    pub fn of(path: &str, text: &'a str) -> Option<Self> {
        let by_name = match neuralmind_common::path::split_extension(path).1 {
            "h" | "H" if is_cpp_header(text) => Language::with_extension("hpp"),
            // Qt keeps its translations, which are XML, under TypeScript's extension.
            "ts" if text.starts_with("<?xml") => None,
            _ => Language::of(path),
        };
        let parsed = |language| Some((language, Grammar::for_language(language)?));
        let (language, grammar) =
            by_name.and_then(parsed).or_else(|| parsed(Language::of_script(text)?))?;
        let thinned = (language.name == "Python").then(|| comments::thinned(text)).flatten();
        Some(Self { language, grammar, code: text.into(), thinned })
    }
}

fn is_cpp_header(text: &str) -> bool {
    let openings = ["class ", "namespace ", "template <", "template<", "public:", "using "];
    text.lines().any(|line| openings.iter().any(|word| line.trim_start().starts_with(word)))
}
