//! What an inquiry is about, and the definitions that this names.

use neuralmind_common::languages::Family;
use rustc_hash::FxHashSet;

use super::corpus::{Corpus, Place};
use super::rules::has_functions_apart;
use crate::error::{Error, Result};
use crate::index::{DocId, Index};
use crate::path::module_path;
use crate::text::{quoted, whole_words};
use crate::wit::analysis::{BindingKind, BindingTraits, ScopeKind, Term};

#[derive(Clone)]
pub enum Target {
    File(DocId),
    Symbol(Pattern),
}

/// A symbol's name, and what narrows it down.
#[derive(Clone)]
pub struct Pattern {
    pub file: Option<DocId>,
    /// Modules and classes, outermost first.
    pub qualifiers: Vec<String>,
    pub name: String,
}

impl Target {
    pub fn parse(index: &Index, target: &str) -> Result<Self> {
        if let Some(file) = index.id_of(target)? {
            return Ok(Self::File(file));
        }
        let (file, symbol) = match target.split_once(':') {
            Some((file, symbol)) if let Some(file) = index.id_of(file)? => (Some(file), symbol),
            _ => (None, target),
        };
        // A shell function may be called `log::info`.
        if symbol.contains("::") && !index.definers(symbol)?.is_empty() {
            return Ok(Self::Symbol(Pattern {
                file,
                qualifiers: Vec::new(),
                name: symbol.to_owned(),
            }));
        }
        // Ruby writes `Cart#total`, and JavaScript `Cart.#total`.
        let is_private = symbol.starts_with('#') || symbol.contains(".#");
        let parts =
            symbol.trim_end_matches("()").split(|c| ".:\\".contains(c) || c == '#' && !is_private);
        let mut qualifiers: Vec<_> =
            parts.filter(|part| !part.is_empty()).map(str::to_owned).collect();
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
}

impl Pattern {
    /// In order of file. Fields count only beside another definition, or if there is no other.
    pub fn definitions(&self, corpus: &Corpus) -> Vec<Place> {
        let is_component = |id: &DocId| corpus.node(*id).is_component(&self.name);
        let mut files: Vec<_> = match self.file {
            Some(file) => vec![(file, "")],
            None => {
                let components = corpus.modules.nodes().map(|(id, _)| id).filter(is_component);
                let holders = corpus.holders(&self.name);
                components
                    .map(|id| (id, ""))
                    .chain(holders.iter().map(|&id| (id, &*self.name)))
                    .collect()
            }
        };
        files.sort_by_key(|&(id, word)| (&corpus.node(id).path, word));
        files.dedup_by_key(|(id, _)| *id);
        let named =
            files.into_iter().filter_map(|(id, word)| Some((id, corpus.holding(id, word)?)));
        let named = named.flat_map(|(id, source)| source.named(&self.name).map(move |at| (id, at)));
        let mut found: Vec<_> =
            named.filter(|&it| is_field(corpus, it) || is_definition(corpus, it)).collect();
        found.retain(|&it| self.fits(corpus, it));

        let parents = |it: &Place| corpus.read(it.0).parents(corpus.binding(*it));
        // `cache.py:load` is the function, if there is a method of that name too.
        let is_direct =
            |it: &Place| parents(it).last().copied() == self.qualifiers.last().map(String::as_str);
        // A C# extension method is bound twice on its line.
        let line = |it: &Place| (it.0, corpus.binding(*it).line);
        let direct: FxHashSet<_> = found.iter().filter(|it| is_direct(it)).map(line).collect();
        if (self.file.is_some() || !self.qualifiers.is_empty()) && !direct.is_empty() {
            found.retain(|it| direct.contains(&line(it)));
        }
        let defined = found.iter().filter(|&&it| is_definition(corpus, it));
        let homes: FxHashSet<_> = defined.map(|it| (it.0, parents(it))).collect();
        let is_beside = |it: &Place| {
            !has_functions_apart(corpus.node(it.0).family()) && homes.contains(&(it.0, parents(it)))
        };
        found.retain(|it| homes.is_empty() || is_definition(corpus, *it) || is_beside(it));
        found
    }

    /// `definitions` and, in C, their prototypes or bodies in other files.
    pub fn with_twins(&self, corpus: &Corpus, definitions: &[Place]) -> Vec<Place> {
        let signature = |(file, at): Place| {
            let source =
                Some(corpus.read(file)).filter(|_| corpus.node(file).family() == Family::C)?;
            let binding = source.binding(at);
            let is_shared = !source.is_static(binding) && is_definition(corpus, (file, at));
            is_shared.then(|| (binding.kind, source.parents(binding), binding.body.is_some()))
        };
        let own: Vec<_> = definitions
            .iter()
            .filter(|_| self.file.is_some())
            .filter_map(|&it| signature(it))
            .collect();
        let has_body = own.iter().any(|it| it.2);
        let files = if own.is_empty() { [].into() } else { corpus.definers(&self.name) };
        let others = files
            .iter()
            .filter(|&&id| Some(id) != self.file)
            .filter_map(|&id| Some((id, corpus.source(id)?)));
        let others =
            others.flat_map(|(id, source)| source.named(&self.name).map(move |at| (id, at)));
        let is_twin = |it: &Place| {
            signature(*it).is_some_and(|(kind, parents, is_body)| {
                !(is_body && has_body) && own.iter().any(|it| (it.0, &it.1) == (kind, &parents))
            })
        };
        definitions.iter().copied().chain(others.filter(is_twin)).collect()
    }

    /// The qualifiers must appear, in order, among the definition's folders, module and parents.
    /// Parts may be missing, since packages pass on what their modules define.
    fn fits(&self, corpus: &Corpus, (file, at): Place) -> bool {
        let (node, source) = (corpus.node(file), corpus.read(file));
        let parents = source.parents(source.binding(at));
        [module_path(&node.path), &node.facts.package].iter().any(|module| {
            let mut scopes = module.split('/').chain(parents.iter().copied());
            // A crate in `depot-core/` is `depot_core`.
            self.qualifiers
                .iter()
                .all(|wanted| scopes.any(|it| it == wanted || it.replace('-', "_") == *wanted))
        })
    }
}

/// Whether the binding is one that an outline shows, or a component.
pub fn is_definition(corpus: &Corpus, (file, at): Place) -> bool {
    let source = corpus.read(file);
    let binding = source.binding(at);
    let is_component =
        binding.kind == BindingKind::Class && binding.traits.contains(BindingTraits::HIDDEN);
    let is_global = binding.kind == BindingKind::Variable
        && binding.holder.is_none()
        && source.is_top_level(binding);
    is_component
        || is_global
        || binding.kind != BindingKind::Namespace && source.symbol_of(binding).is_some()
}

fn is_field(corpus: &Corpus, (file, at): Place) -> bool {
    let source = corpus.read(file);
    let binding = source.binding(at);
    let is_owned = source.outward(binding.scope).take(2).any(|(at, _)| source.owner(at).is_some());
    let is_in_class = source.scope(binding.scope).kind == ScopeKind::Members && is_owned;
    let is_own = binding.holder.is_some_and(|it| matches!(source.term(it), Term::This(_)));
    match binding.kind {
        BindingKind::Alias | BindingKind::TypeParameter => false,
        kind => is_in_class || is_own || kind == BindingKind::Namespace,
    }
}
