//! Chooses a file's grammar, and the text that the grammar is given.

mod cells;
mod component;
mod cpp;
mod expression;
mod flow;
mod markup;

use std::borrow::Cow;

use neuralmind_common::languages::Language;
use neuralmind_runtime::wit::types::{Outline, Symbol};

use self::markup::Framework;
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
    /// The parts that `code` does not show, in order: a notebook's cells.
    pub sections: Vec<Symbol>,
}

impl<'a> Dialect<'a> {
    /// For the file at `path`, which holds `text`; none if its language is not parsed. `mapped` is
    /// the language that the project gives it.
    pub fn of(path: &str, text: &'a str, mapped: Option<&'static Language>) -> Option<Self> {
        let language = mapped.or_else(|| language_of(path, text))?;
        let (mut grammar, mut sections) = (Grammar::for_language(language)?, Vec::new());
        let tsx = || Grammar::for_language(Language::with_extension("tsx")?);
        let code = match language.name {
            "C++" => cpp::without_export_macros(text),
            "JavaScript" if flow::is_typed(text) => {
                grammar = tsx()?;
                flow::as_typescript(text).into()
            }
            "Jupyter" => {
                let code;
                (code, sections) = cells::code_and_sections(text)?;
                code.into()
            }
            name @ ("Svelte" | "Vue") => {
                let framework = if name == "Vue" { Framework::Vue } else { Framework::Svelte };
                let component = component::read(text, framework);
                if component.has_jsx {
                    grammar = tsx()?;
                }
                component.code.into()
            }
            _ => Cow::Borrowed(text),
        };
        let is_python = matches!(language.name, "Python" | "Jupyter");
        let thinned = is_python.then(|| comments::thinned(&code)).flatten();
        Some(Self { language, grammar, code, thinned, sections })
    }

    /// Adds the sections to the outline of `code`.
    pub fn with_sections(&self, mut outline: Outline) -> Outline {
        if !self.sections.is_empty() {
            // A cell starts on a line of its own, so this keeps each symbol before those inside it.
            outline.symbols.splice(..0, self.sections.iter().cloned());
            outline.symbols.sort_by_key(|symbol| symbol.first_line);
        }
        outline
    }
}

/// Whether files in `language` are parsed as code.
pub fn has_grammar(language: &Language) -> bool {
    Grammar::for_language(language).is_some()
}

/// Whether the file at `path`, which holds `text`, is parsed as code with no help from the project.
pub fn is_parsed(path: &str, text: &str) -> bool {
    language_of(path, text).is_some_and(has_grammar)
}

fn language_of(path: &str, text: &str) -> Option<&'static Language> {
    let by_name = match neuralmind_common::path::split_extension(path).1 {
        "h" | "H" if cpp::is_header(text) => Language::named("C++"),
        // Qt keeps its translations, which are XML, under TypeScript's extension.
        "ts" if text.starts_with("<?xml") => None,
        _ => Language::of(path)
            .or_else(|| opens_php(text).then(|| Language::with_extension("php"))?),
    };
    by_name.filter(|language| has_grammar(language)).or_else(|| Language::of_script(text))
}

fn opens_php(text: &str) -> bool {
    // A script has its `#!` line first.
    let body = text.strip_prefix("#!").and_then(|rest| rest.split_once('\n'));
    let body = body.map_or(text, |(_, body)| body).trim_ascii_start();
    body.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("<?php"))
}

/// Compiles one of this module's own patterns, which speak of ASCII alone.
fn pattern(source: &str) -> regex::bytes::Regex {
    let built = regex::bytes::RegexBuilder::new(source).unicode(false).multi_line(true).build();
    built.expect("the tests compile every pattern")
}

#[cfg(test)]
mod tests;
