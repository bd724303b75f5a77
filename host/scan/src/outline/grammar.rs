//! The grammar and the query of each language that is parsed, from the table of languages.

use std::sync::OnceLock;

use neuralmind_common::languages::Language;
use tree_sitter::{Node, Query};

use super::imports::Imports;

/// In a query's file, the line after which the patterns serve only a file's structure.
const DIVIDER: &str = "; -- Structure --";

/// How much of a file is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Outline,
    /// The outline, and the structure too.
    Structure,
}

/// How to parse one language.
pub struct Grammar {
    /// Its row's name.
    pub name: &'static str,
    pub syntax: fn() -> tree_sitter::Language,
    query_files: &'static [&'static str],
    /// One for each [`Detail`].
    queries: [OnceLock<Query>; 2],
    /// Takes in a node that the query captures as `@module`, `@source` or `@path`.
    pub add_import: fn(&mut Imports, Node),
}

macro_rules! grammars {
    ($($name:literal: $kind:ident $(($detail:ident))?, $extensions:tt, $interpreters:tt
        $(=> ($syntax:path, [$($query:literal),+], $imports:ident))?;)*) => {
        static GRAMMARS: &[&Grammar] = &[$($({
            static GRAMMAR: Grammar = Grammar {
                name: $name,
                syntax: || $syntax.into(),
                query_files: &[$(include_str!(concat!("../../queries/", $query, ".scm"))),+],
                queries: [OnceLock::new(), OnceLock::new()],
                add_import: |imports, node| imports.$imports(node),
            };
            &GRAMMAR
        },)?)*];
    };
}

neuralmind_common::with_languages!(grammars);

impl Grammar {
    /// None if `language` is not parsed.
    pub fn for_language(language: &Language) -> Option<&'static Self> {
        GRAMMARS.iter().copied().find(|grammar| grammar.name == language.name)
    }

    /// Compiled on first use, once for all threads.
    pub fn query(&self, detail: Detail) -> &Query {
        self.queries[detail as usize].get_or_init(|| {
            let wanted = |file: &&'static str| match file.split_once(DIVIDER) {
                Some((outline, _)) if detail == Detail::Outline => outline,
                _ => file,
            };
            let source: String = self.query_files.iter().map(wanted).collect();
            Query::new(&(self.syntax)(), &source).expect("the tests compile every query")
        })
    }

    #[cfg(test)]
    pub fn all() -> &'static [&'static Self] {
        GRAMMARS
    }
}
