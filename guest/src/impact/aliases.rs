//! Follows the other names that imports and exports give to what was asked about.

use std::collections::VecDeque;

use neuralmind_common::languages::Family;
use rustc_hash::FxHashSet;

use super::corpus::{Corpus, Place};
use super::findings::Findings;
use super::meaning::Reader;
use super::rules::{has_global_names, needs_exports};
use super::verdict::{Judge, Verdict};
use crate::graph::{Module, folder_module, hashed};
use crate::index::DocId;
use crate::wit::analysis::{BindingKind, BindingTraits, Term};
use crate::wit::navigate::Relation;

/// Another name for the targets, and the file that gives it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Alias {
    file: DocId,
    name: String,
    is_importable: bool,
}

pub struct Aliases<'a> {
    reader: &'a Reader<'a>,
    /// The targets' own name, which is searched for everywhere.
    name: &'a str,
    known: FxHashSet<Alias>,
    waiting: VecDeque<Alias>,
}

impl<'a> Aliases<'a> {
    pub fn new(reader: &'a Reader<'a>, name: &'a str) -> Self {
        Self { reader, name, known: FxHashSet::default(), waiting: VecDeque::new() }
    }

    /// Takes in the aliases in `file` whose value is one of `terms`.
    pub fn note(&mut self, file: DocId, terms: &FxHashSet<u32>) {
        let corpus = self.reader.corpus;
        for binding in &corpus.read(file).bindings {
            let is_other_name = binding.kind == BindingKind::Alias && binding.name != self.name;
            if !is_other_name
                || !corpus.read(file).choices(binding).iter().any(|it| terms.contains(it))
            {
                continue;
            }
            let is_importable = match corpus.node(file).family() {
                family if needs_exports(family) => binding.traits.contains(BindingTraits::EXPORTED),
                family => binding.scope == 0 && !has_global_names(family),
            };
            let alias = Alias { file, name: binding.name.clone(), is_importable };
            self.waiting.extend(self.known.insert(alias.clone()).then_some(alias));
        }
    }

    pub fn follow(mut self, judge: &Judge, findings: &mut Findings) {
        let corpus = self.reader.corpus;
        // Each file is read once for each name, however many aliases lead there.
        let mut searched = FxHashSet::default();
        while let Some(alias) = self.waiting.pop_front() {
            // Whoever imports one of these gives it a name of their own.
            let is_unnamed = matches!(&*alias.name, "default" | "=");
            let importers = match is_unnamed {
                true => corpus.importers(&Module::File(alias.file)).to_vec(),
                false if alias.is_importable => importers_of_name(corpus, &alias),
                false => Vec::new(),
            };
            let (name, word) =
                if is_unnamed { ("default", "") } else { (&*alias.name, &*alias.name) };
            for file in [alias.file].into_iter().chain(importers) {
                let is_new =
                    searched.insert((file, alias.name.clone(), is_unnamed.then_some(alias.file)));
                let Some(source) = corpus.holding(file, word).filter(|_| is_new) else { continue };
                let named = source.mentions(name).map(|(at, it)| (at, it.line, it.relation));
                let required = (alias.name == "=").then(|| requires(corpus, file, alias.file));
                let mut hits = FxHashSet::default();
                for (at, line, relation) in named.chain(required.into_iter().flatten()) {
                    let verdict = judge.by_meaning(&self.reader.meaning((file, at)));
                    if let Some(verdict) = verdict.filter(|_| !is_only_prefix(corpus, (file, at))) {
                        findings.add(file, Some(line), verdict, relation);
                        hits.insert(at);
                    }
                }
                if is_unnamed && file != alias.file {
                    for line in lazy_imports(corpus, file, alias.file) {
                        findings.add(file, Some(line), Verdict::Possible, Relation::Imports);
                    }
                }
                self.note(file, &hits);
            }
        }
    }
}

/// Whether the term is only the start of an Elixir module's name: `Shop.Cart` is no use of `Shop`.
pub fn is_only_prefix(corpus: &Corpus, (file, at): Place) -> bool {
    let source = corpus.read(file);
    let Some(Term::Member((of, next))) = source.terms.get(at as usize + 1) else { return false };
    corpus.node(file).family() == Family::Elixir
        && *of == at
        && source.mention(at).is_some_and(|it| it.offset == next.offset)
}

/// The terms with which `file` binds a name to the whole of `other`, and their lines.
fn requires(corpus: &Corpus, file: DocId, other: DocId) -> Vec<(u32, u32, Relation)> {
    let source = corpus.read(file);
    let is_other = |value: &u32| match source.term(*value) {
        Term::Module(import) => corpus.modules.resolve(import, file) == Some(Module::File(other)),
        _ => false,
    };
    let bindings = source.bindings.iter();
    bindings
        .filter_map(|it| Some((it.value.filter(is_other)?, it.line, Relation::Imports)))
        .collect()
}

/// The lines of `file` with an `import("…")` of `other`, as routes and lazy components have.
fn lazy_imports(corpus: &Corpus, file: DocId, other: DocId) -> Vec<u32> {
    let imports = &corpus.node(file).facts.imports;
    let is_other = |it: &&String| corpus.modules.resolve(it, file) == Some(Module::File(other));
    let imports: Vec<_> = imports.iter().filter(is_other).collect();
    let (text, mut line, mut counted) = (&corpus.read(file).text, 1, 0);
    let lazy = text.match_indices("import(").filter(|(at, opening)| {
        let argument = text[at + opening.len()..].split([')', '(']).next().unwrap_or_default();
        text[..*at].trim_end().ends_with("=>") && imports.iter().any(|it| argument.contains(*it))
    });
    let line_of = |(at, _)| {
        line += text[std::mem::replace(&mut counted, at)..at].matches('\n').count() as u32;
        line
    };
    lazy.map(line_of).collect()
}

/// The files that hold the alias's name and import its file, or a file that may pass the name on.
fn importers_of_name(corpus: &Corpus, alias: &Alias) -> Vec<DocId> {
    let passes_on = |id: DocId| {
        let node = corpus.node(id);
        let names_it = node.facts.uses.binary_search(&hashed(&alias.name)).is_ok();
        // In Python any module's alias can be imported, but few are: `_` would lead to every file.
        node.family() != Family::Python
            || names_it
            || node.facts.defines.is_empty()
            || folder_module(&node.path).is_some()
    };
    let (mut pending, mut seen) = (vec![alias.file], FxHashSet::from_iter([alias.file]));
    while let Some(file) = pending.pop() {
        let importers = corpus.importers(&Module::File(file)).iter().copied();
        pending.extend(importers.filter(|&it| seen.insert(it) && passes_on(it)));
    }
    corpus
        .holders(&alias.name)
        .iter()
        .copied()
        .filter(|it| *it != alias.file && seen.contains(it))
        .collect()
}
