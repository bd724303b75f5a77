//! What `impact` is asked about.

use crate::error::{Error, Result};
use crate::index::Index;
use crate::path::{self, module_path};
use crate::text::{quoted, whole_words};
use crate::wit::navigate::Definition;

pub enum Target<'a> {
    File(&'a str),
    Symbol(Pattern<'a>),
}

/// A symbol's name, and what narrows it down.
pub struct Pattern<'a> {
    file: Option<&'a str>,
    /// Modules and classes, outermost first.
    pub qualifiers: Vec<&'a str>,
    pub name: &'a str,
}

impl<'a> Target<'a> {
    pub fn parse(index: &Index, target: &'a str) -> Result<Self> {
        if index.contains(target)? {
            return Ok(Self::File(target));
        }
        let (file, symbol) = match target.rsplit_once(':') {
            Some((file, symbol)) if index.contains(file.trim_end_matches(':'))? => {
                (Some(file.trim_end_matches(':')), symbol)
            }
            _ => (None, target),
        };
        let parts = symbol.trim_end_matches("()").split(['.', ':', '\\']);
        let mut qualifiers: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        let is_symbol = !symbol.contains(|c: char| c == '/' || c.is_whitespace());
        match qualifiers.pop().filter(|name| is_symbol && whole_words(name).next().is_some()) {
            Some(name) => Ok(Self::Symbol(Pattern { file, qualifiers, name })),
            None => Err(Error::InvalidInput(format!(
                "{} is neither a symbol nor an indexed file; give a name such as \
                 `Cart.total`, or a path from the project's root",
                quoted(target)
            ))),
        }
    }

    /// A word that every file which depends on the target holds.
    pub fn word(&self) -> &'a str {
        let name = match self {
            Self::File(file) => path::file_name(module_path(file)),
            Self::Symbol(pattern) => pattern.name,
        };
        whole_words(name).max_by_key(|word| word.len()).unwrap_or(name)
    }
}

impl Pattern<'_> {
    /// The qualifiers must appear, in order, among the definition's folders, module and parents.
    /// Parts may be missing, since packages pass on what their modules define.
    pub fn matches(&self, definition: &Definition) -> bool {
        let modules = module_path(&definition.path).split('/');
        let mut scopes = modules.chain(definition.parents.iter().map(String::as_str));
        let is_member =
            self.qualifiers.last().copied() == definition.parents.last().map(|it| &**it);
        self.file.is_none_or(|file| file == definition.path && is_member)
            && self.qualifiers.iter().all(|wanted| scopes.any(|scope| scope == *wanted))
    }
}
