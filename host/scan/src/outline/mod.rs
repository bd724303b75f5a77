//! Finds a file's definitions, imports and references.

mod collect;
mod comments;
mod deadline;
mod dialect;
mod grammar;
mod headings;
mod imports;
mod names;
mod project;

use std::time::Duration;

use neuralmind_common::languages::{Headings, Kind, Language};
use neuralmind_runtime::wit::types::{Document, Outline};
use tree_sitter::{ParseOptions, ParseState, Range, Tree};

use self::collect::Collector;
use self::deadline::Deadline;
use self::dialect::Dialect;
pub use self::dialect::{has_grammar, is_parsed};
use crate::read::Text;

/// Error recovery can take quadratic time. The largest real files take a fifth of this.
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// How many levels of Rust macros are searched for items.
const MAX_MACRO_DEPTH: usize = 4;

/// Outlines files. Keep one for each thread.
#[derive(Default)]
pub struct Parser {
    parser: tree_sitter::Parser,
    /// The processor time that is left for all files, if that is limited.
    allowance: Option<Duration>,
    ran_out_of_time: bool,
    languages: project::Languages,
}

impl Parser {
    /// This is cheap: a language's query is compiled when the process first needs it.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that gives no more outlines of code once it has worked for this long in all.
    #[doc(hidden)]
    pub fn with_allowance(allowance: Duration) -> Self {
        Self { allowance: Some(allowance), ..Self::default() }
    }

    /// Whether the last file's outline is missing or partial for lack of time.
    #[doc(hidden)]
    pub fn ran_out_of_time(&self) -> bool {
        self.ran_out_of_time
    }

    /// A file as the component takes it.
    pub fn document(&mut self, path: &str, Text { text, digest }: Text) -> Document {
        Document { path: path.to_owned(), outline: self.outline(path, &text), text, digest }
    }

    /// What `text` holds; none if its language is unknown or parsing takes too long. Broken source
    /// gives a partial outline.
    pub fn outline(&mut self, path: &str, text: &str) -> Option<Outline> {
        self.ran_out_of_time = false;
        let mapped = self.languages.of(path);
        let symbols = match mapped.or_else(|| Language::of(path)).map(|language| language.kind) {
            Some(Kind::Prose(Headings::Markdown)) => headings::markdown(text),
            Some(Kind::Prose(Headings::Underlined)) => headings::restructured(text),
            // Sphinx projects, Django's among them, often keep their pages in `.txt` files.
            Some(Kind::PlainText) => {
                Some(headings::restructured(text)).filter(|it| !it.is_empty())?
            }
            _ => return self.code(&Dialect::of(path, text, mapped)?, path),
        };
        Some(Outline { symbols, imports: Vec::new(), references: Vec::new() })
    }

    fn code(&mut self, dialect: &Dialect, path: &str) -> Option<Outline> {
        let grammar = dialect.grammar;
        self.parser.set_language(&(grammar.syntax)()).ok()?;
        // Compiling the query is not this file's doing.
        grammar.query();
        let deadline = Deadline::after(self.allowance.map_or(TIME_LIMIT, |it| it.min(TIME_LIMIT)));
        let outline = self.code_within(dialect, path, deadline);
        self.ran_out_of_time = deadline.has_passed();
        self.allowance = self.allowance.map(|left| left.saturating_sub(deadline.spent()));
        outline
    }

    fn code_within(
        &mut self,
        dialect: &Dialect,
        path: &str,
        deadline: Deadline,
    ) -> Option<Outline> {
        let Dialect { grammar, code: text, thinned, .. } = dialect;
        let mut collector = Collector::new(grammar, path, text, deadline);
        let tree = self.parse(thinned.as_deref().unwrap_or(text), &[], deadline)?;
        let mut macros = collector.collect(&tree);
        for _ in 0..MAX_MACRO_DEPTH {
            let trees = macros.iter().map_while(|&body| self.parse(text, &[body], deadline));
            macros = trees.flat_map(|tree| collector.collect(&tree)).collect();
        }
        Some(dialect.with_sections(collector.finish()))
    }

    /// Parses `ranges`, or all of `text` if there are none.
    fn parse(&mut self, text: &str, ranges: &[Range], deadline: Deadline) -> Option<Tree> {
        // A parse that ran out of time would otherwise be resumed.
        self.parser.reset();
        self.parser.set_included_ranges(ranges).ok()?;
        let mut on_progress = |_: &ParseState| deadline.check();
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let mut rest = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        self.parser.parse_with_options(&mut rest, None, Some(options))
    }
}

#[cfg(test)]
mod tests;
