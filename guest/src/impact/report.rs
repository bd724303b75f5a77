//! Puts what was found into words: definitions, places, and what could not be seen.

use std::cell::RefCell;

use neuralmind_common::figures::count;
use neuralmind_common::languages::Family;
use rustc_hash::FxHashMap;

use super::corpus::{Corpus, Place};
use super::rules::is_constructor;
use super::target::{Pattern, Target};
use crate::graph::{Manifest, Module};
use crate::index::DocId;
use crate::listing::{Listing, qualified, shorten};
use crate::lists::distinct;
use crate::path;
use crate::redact::redact;
use crate::role::{self, Role};
use crate::wit::index::{File, SkipReason};
use crate::wit::navigate::Definition;
use crate::wit::types::{Symbol, SymbolKind};

/// The redacted lines of the files that something is shown of.
pub struct Pages<'a> {
    corpus: &'a Corpus,
    listings: RefCell<FxHashMap<DocId, Listing<'a>>>,
}

impl<'a> Pages<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        Self { corpus, listings: RefCell::default() }
    }

    fn with<T>(&self, file: DocId, show: impl FnOnce(&Listing) -> T) -> T {
        let (node, source) = (self.corpus.node(file), self.corpus.read(file));
        let listing = || Listing::new(&node.path, &source.text, &source.symbols);
        show(self.listings.borrow_mut().entry(file).or_insert_with(listing))
    }

    pub fn line(&self, file: DocId, line: u32) -> String {
        self.with(file, |listing| shorten(listing.line(line)))
    }

    pub fn definition(&self, (file, at): Place) -> Definition {
        let source = self.corpus.read(file);
        let binding = source.binding(at);
        let clean = |name: &str| shorten(&redact(name));
        let parents = source.parents(binding).into_iter().map(clean).collect();
        if let Some(symbol) = source.symbol_of(binding) {
            let listed = self.with(file, |listing| listing.definition(symbol));
            // The outline does not show whose method a Go function is.
            let is_placed = !listed.parents.is_empty() || listed.symbol.name.contains('.');
            return if is_placed { listed } else { Definition { parents, ..listed } };
        }
        let (path, name, line) =
            (self.corpus.node(file).path.clone(), clean(&binding.name), binding.line);
        let (kind, signature) = match self.corpus.node(file).is_component(&binding.name) {
            true => (SymbolKind::Class, format!("<{name}>")),
            false => (SymbolKind::Variable, self.line(file, line)),
        };
        let symbol = Symbol { name, kind, first_line: line, line, last_line: line };
        Definition { path, symbol, parents, signature }
    }

    /// The innermost definition around a line: its name, and how to ask about it.
    pub fn around(&self, file: DocId, line: u32) -> Option<(String, Target)> {
        let source = self.corpus.read(file);
        let holds = |it: &Symbol| {
            it.kind != SymbolKind::Heading && (it.first_line..=it.last_line).contains(&line)
        };
        let before = source.symbols.partition_point(|it| it.first_line <= line);
        let at = source.symbols[..before].iter().rposition(holds)?;
        let name = source.symbols[at].name.rsplit('.').next()?;
        let binding = source
            .bound_on(source.symbols[at].line)
            .find(|&it| source.symbol_of(source.binding(it)) == Some(at));
        let definition = match binding {
            Some(binding) => self.definition((file, binding)),
            None => self.with(file, |listing| listing.definition(at)),
        };
        let parents = binding.map(|it| source.parents(source.binding(it))).unwrap_or_default();
        let qualifiers = parents.into_iter().map(str::to_owned).collect();
        let pattern = Pattern { file: Some(file), qualifiers, name: name.to_owned() };
        Some((qualified(&definition), Target::Symbol(pattern)))
    }
}

/// What the search for `target` could not see. `skipped` are the files that are not indexed.
pub fn notes(
    corpus: &Corpus,
    target: &Target,
    definitions: &[Definition],
    skipped: &[File],
) -> Vec<String> {
    let mut notes = Vec::new();
    let mut tell = |paths: Vec<&str>, what: &str| {
        let Some(first) = paths.iter().min() else { return };
        notes.push(format!("{}, such as {first}, {what}", count(paths.len(), "file")));
    };
    let unread = corpus.unread.borrow();
    let unread = unread.iter().map(|&id| &*corpus.node(id).path);
    tell(unread.collect(), "went unread, as the name is in too much text; ask about FILE:NAME");

    let is_source = |file: &&File| {
        let is_text = matches!(file.skipped, Some(SkipReason::Oversized | SkipReason::Unreadable))
            || file.skipped == Some(SkipReason::Minified) && !file.path.contains(".min.");
        is_text && role::of(&file.path) == Role::Source
    };
    let skipped = skipped.iter().filter(is_source).map(|file| &*file.path);
    tell(skipped.collect(), "went unsearched, being too large, minified or unreadable");

    let shown = || corpus.modules.nodes().filter(|(id, _)| corpus.may_show(*id));
    let broken = shown().filter(|(_, it)| matches!(it.facts.manifest, Some(Manifest::Broken)));
    let broken = broken.map(|(_, node)| node).filter(|it| it.role != Role::Test);
    tell(
        broken.map(|it| &*it.path).collect(),
        "could not be parsed, so imports that need one are missed",
    );

    match target {
        Target::File(file) => {
            let node = corpus.node(*file);
            let stem = path::file_name(path::module_path(&node.path));
            if path::file_name(&node.path) == "__init__.py" {
                let inside =
                    shown().filter(|(_, it)| path::is_below(&it.path, path::folder(&node.path)));
                let users = inside
                    .filter(|it| it.0 != *file)
                    .flat_map(|(id, _)| corpus.importers(&Module::File(id)));
                let users =
                    distinct(users.copied().filter(|&id| id != *file && corpus.may_show(id)));
                tell(
                    users.map(|id| &*corpus.node(id).path).collect(),
                    "ran it too, by importing a module of its package",
                );
            }
            let is_lost = |id: DocId, import: &String| {
                path::split_extension(path::file_name(import)).0 == stem
                    && corpus.modules.imported(import, id).is_none()
                    && !corpus.modules.is_outside(import, id)
            };
            let kin = shown().filter(|(_, it)| it.kin() == node.kin() && it.family() != Family::Go);
            let lost =
                kin.filter(|(id, it)| it.facts.imports.iter().any(|import| is_lost(*id, import)));
            tell(
                lost.map(|(_, it)| &*it.path).collect(),
                "had an import of that name which was not resolved",
            );
        }
        Target::Symbol(Pattern { name, .. }) => {
            let is_constructor = |it: &Definition| {
                it.parents.last().is_some_and(|class| {
                    is_constructor(name)
                        || class == name
                        || name == "apply" && it.path.ends_with(".scala")
                })
            };
            if !definitions.is_empty() && definitions.iter().all(is_constructor) {
                notes.push(
                    "a call of the class runs its constructor too; ask about the class".into(),
                );
            }
        }
    }
    notes
}
