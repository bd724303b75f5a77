//! The grammar and the query of each language that is parsed, from the table of languages.

use std::sync::OnceLock;

use neuralmind_common::languages::Language;
use tree_sitter::{Node, Query};

use super::imports::Imports;

/// How to parse one language.
pub struct Grammar {
    /// Its row's name.
    pub name: &'static str,
    pub syntax: fn() -> tree_sitter::Language,
    query_source: &'static str,
    query: OnceLock<Query>,
    /// Takes in a node that the query captures as `@module`.
    pub add_import: fn(&mut Imports, Node),
}

macro_rules! grammars {
    ($($name:literal: $kind:ident $(($detail:ident))?, $extensions:tt, $interpreters:tt
        $(=> ($syntax:path, [$($query:literal),+], $imports:ident))?;)*) => {
        static GRAMMARS: &[&Grammar] = &[$($({
            static GRAMMAR: Grammar = Grammar {
                name: $name,
                syntax: || $syntax.into(),
                query_source: concat!($(include_str!(concat!("../../queries/", $query, ".scm"))),+),
                query: OnceLock::new(),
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
    pub fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(&(self.syntax)(), self.query_source).expect("the tests compile every query")
        })
    }

    #[cfg(test)]
    pub fn all() -> &'static [&'static Self] {
        GRAMMARS
    }
}
