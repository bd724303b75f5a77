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
mod structure;

use std::time::Duration;

use neuralmind_common::languages::{Headings, Kind, Language};
use neuralmind_runtime::wit::analysis::{Parsed, Structure};
use neuralmind_runtime::wit::types::{Document, Outline};
use tree_sitter::{ParseOptions, ParseState, Range, Tree};

use self::collect::Collector;
use self::deadline::Deadline;
use self::dialect::Dialect;
pub use self::dialect::{has_grammar, is_parsed};
use self::grammar::Detail;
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

/// What a file was found to hold.
#[derive(Default)]
struct Found {
    outline: Option<Outline>,
    language: Option<&'static Language>,
    package: Option<String>,
    structure: Option<Structure>,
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
    pub fn document(&mut self, path: &str, text: Text) -> Document {
        self.parsed(path, text).document
    }

    /// The same with its language and package, for the index.
    #[doc(hidden)]
    pub fn parsed(&mut self, path: &str, text: Text) -> Parsed {
        self.file(path, text, Detail::Outline)
    }

    /// The same with its structure too, which takes about three times as long.
    #[doc(hidden)]
    pub fn analysed(&mut self, path: &str, text: Text) -> Parsed {
        self.file(path, text, Detail::Structure)
    }

    /// What `text` holds; none if its language is unknown or parsing takes too long. Broken source
    /// gives a partial outline.
    pub fn outline(&mut self, path: &str, text: &str) -> Option<Outline> {
        self.find(path, text, Detail::Outline).outline
    }

    fn file(&mut self, path: &str, Text { text, digest }: Text, detail: Detail) -> Parsed {
        let Found { outline, language, package, structure } = self.find(path, &text, detail);
        let document = Document { path: path.to_owned(), text, digest, outline };
        Parsed { document, language: language.map(|it| it.name.to_owned()), package, structure }
    }

    fn find(&mut self, path: &str, text: &str, detail: Detail) -> Found {
        self.ran_out_of_time = false;
        let mapped = self.languages.of(path);
        let symbols = match mapped.or_else(|| Language::of(path)).map(|language| language.kind) {
            Some(Kind::Prose(Headings::Markdown)) => Some(headings::markdown(text)),
            Some(Kind::Prose(Headings::Underlined)) => Some(headings::restructured(text)),
            // Sphinx projects, Django's among them, often keep their pages in `.txt` files.
            Some(Kind::PlainText) => Some(headings::restructured(text)).filter(|it| !it.is_empty()),
            _ => {
                let dialect = Dialect::of(path, text, mapped);
                return dialect.and_then(|it| self.code(&it, path, detail)).unwrap_or_default();
            }
        };
        let outline = |symbols| Outline { symbols, imports: Vec::new(), references: Vec::new() };
        Found { outline: symbols.map(outline), ..Found::default() }
    }

    fn code(&mut self, dialect: &Dialect, path: &str, detail: Detail) -> Option<Found> {
        self.parser.set_language(&(dialect.grammar.syntax)()).ok()?;
        // Compiling the query is not this file's doing.
        dialect.grammar.query(detail);
        let deadline = Deadline::after(self.allowance.map_or(TIME_LIMIT, |it| it.min(TIME_LIMIT)));
        let found = self.code_within(dialect, path, detail, deadline);
        self.ran_out_of_time = deadline.has_passed();
        self.allowance = self.allowance.map(|left| left.saturating_sub(deadline.spent()));
        found
    }

    fn code_within(
        &mut self,
        dialect: &Dialect,
        path: &str,
        detail: Detail,
        deadline: Deadline,
    ) -> Option<Found> {
        let Dialect { grammar, code: text, thinned, .. } = dialect;
        let mut collector = Collector::new(grammar, path, text, deadline, detail);
        let tree = self.parse(thinned.as_deref().unwrap_or(text), &[], deadline)?;
        let mut macros = collector.collect(&tree);
        for _ in 0..MAX_MACRO_DEPTH {
            let trees = macros.iter().map_while(|&body| self.parse(text, &[body], deadline));
            macros = trees.flat_map(|tree| collector.collect(&tree)).collect();
        }
        let component = dialect.language.component_name(path);
        let structure = collector.marks.take().map(|marks| marks.finish(component));
        let (language, package) = (Some(dialect.language), collector.package.take());
        let outline = Some(dialect.with_sections(collector.finish()));
        Some(Found { outline, language, package, structure })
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
