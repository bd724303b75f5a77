//! A file's structure as far as its outline tells, for a caller that has no more. Lines serve as
//! offsets.

use crate::listing::parents;
use crate::path;
use crate::text::whole_words;
use crate::wit::analysis::{
    Binding, BindingKind, BindingTraits, Mention, Scope, ScopeKind, Structure, Term,
};
use crate::wit::navigate::Relation;
use crate::wit::types::{Document, Outline, Reference, ReferenceKind, Symbol, SymbolKind};

/// An outline does not list where a variable is read, so each line that holds `variable` counts.
pub fn sketch(document: &Document, variable: Option<&str>) -> Structure {
    let root = scope(ScopeKind::Block, 0);
    let structure = Structure { scopes: vec![root], bindings: Vec::new(), terms: Vec::new() };
    let Some(outline) = document.outline.as_ref().filter(|it| !is_prose(it)) else {
        return structure;
    };
    let lines: Vec<_> = document.text.lines().collect();
    let mut sketch = Sketch { structure, scope_of_line: vec![0; lines.len() + 1], lines };
    for (symbol, parent) in outline.symbols.iter().zip(parents(&outline.symbols)) {
        sketch.define(symbol, parent.map_or(0, |at| at as u32 + 1));
    }
    for import in &outline.imports {
        let module = sketch.add(Term::Module(import.clone()));
        sketch.structure.scopes[0].opened.push(module);
        let name = path::split_extension(path::file_name(import)).0;
        let alias =
            Binding { value: Some(module), ..binding(name, BindingKind::Alias, 0, u32::MAX) };
        let is_imported = |it: &Reference| it.kind == ReferenceKind::Import && it.name == name;
        let is_bound = !import.starts_with('.') || outline.references.iter().any(is_imported);
        sketch.structure.bindings.extend(is_bound.then_some(alias));
    }
    for Reference { name, kind, line } in &outline.references {
        let relation = match kind {
            ReferenceKind::Call | ReferenceKind::MemberCall => Relation::Calls,
            ReferenceKind::Inherit => Relation::Inherits,
            ReferenceKind::Import => Relation::Imports,
        };
        sketch.mention(name, *line, relation, *kind == ReferenceKind::MemberCall);
    }
    for (name, line) in variable.into_iter().flat_map(|it| std::iter::repeat(it).zip(1..)) {
        let Some(text) = sketch.lines.get(line as usize - 1) else { break };
        let is_declared = || outline.symbols.iter().any(|it| it.line == line && it.name == name);
        if whole_words(text).any(|word| word == name) && !is_declared() {
            sketch.mention(name, line, Relation::Uses, false);
        }
    }
    sketch.structure
}

fn is_prose(outline: &Outline) -> bool {
    outline.symbols.first().is_some_and(|it| it.kind == SymbolKind::Heading)
}

struct Sketch<'a> {
    structure: Structure,
    lines: Vec<&'a str>,
    scope_of_line: Vec<u32>,
}

impl Sketch<'_> {
    fn add(&mut self, term: Term) -> u32 {
        self.structure.terms.push(term);
        self.structure.terms.len() as u32 - 1
    }

    fn line(&self, line: u32) -> &str {
        self.lines.get((line as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    /// Each symbol gets a scope, so that their numbers agree.
    fn define(&mut self, symbol: &Symbol, parent: u32) {
        let is_impl = symbol.kind == SymbolKind::Scope && self.line(symbol.line).contains("impl");
        let (kind, scope_kind) = match symbol.kind {
            SymbolKind::Function => (BindingKind::Function, ScopeKind::Function),
            SymbolKind::Class => (BindingKind::Class, ScopeKind::Members),
            SymbolKind::Scope if is_impl => (BindingKind::Class, ScopeKind::Members),
            SymbolKind::Scope => (BindingKind::Namespace, ScopeKind::Namespace),
            SymbolKind::Variable | SymbolKind::Heading => (BindingKind::Variable, ScopeKind::Block),
        };
        let (own, mut scope) = (self.structure.scopes.len() as u32, scope(scope_kind, parent));
        if is_impl {
            let name = mention(&symbol.name, symbol.line, Relation::Uses);
            scope.extends = Some(self.add(Term::Name((parent, name))));
        } else {
            let body = (kind != BindingKind::Variable).then_some(own);
            scope.owner = body.map(|_| self.structure.bindings.len() as u32);
            let defined = Binding { body, ..binding(&symbol.name, kind, parent, symbol.line) };
            self.structure.bindings.push(defined);
        }
        self.structure.scopes.push(scope);
        let lines =
            self.scope_of_line.iter_mut().take((symbol.last_line as usize).saturating_add(1));
        lines.skip(symbol.line as usize).for_each(|scope| *scope = own);
    }

    fn mention(&mut self, name: &str, line: u32, relation: Relation, is_member: bool) {
        let scope = self.scope_of_line.get(line as usize).copied().unwrap_or(0);
        let receiver = Some(receiver(self.line(line), name).to_owned());
        let receiver = match relation {
            Relation::Calls => receiver.filter(|_| is_member),
            Relation::Imports => None,
            _ => receiver.filter(|word| !word.is_empty()),
        };
        let receiver = receiver.map(|word| match &*word {
            "" => Term::Unknown,
            "self" | "this" | "Self" | "cls" | "static" => Term::This(scope),
            word => Term::Name((scope, mention(word, line, Relation::Uses))),
        });
        let mention = mention(name, line, relation);
        let term = match receiver {
            Some(receiver) => Term::Member((self.add(receiver), mention)),
            None => Term::Name((scope, mention)),
        };
        let term = self.add(term);
        let around = &mut self.structure.scopes[scope as usize];
        around.bases.extend((relation == Relation::Inherits).then_some(term));
    }
}

fn scope(kind: ScopeKind, parent: u32) -> Scope {
    let (owner, bases, extends, opened, returns) = Default::default();
    Scope { kind, parent, owner, bases, extends, opened, returns }
}

fn binding(name: &str, kind: BindingKind, scope: u32, line: u32) -> Binding {
    let (traits, declaration) = (BindingTraits::EXPORTED, (line, line));
    let (value, body, holder) = Default::default();
    Binding { name: name.to_owned(), kind, traits, scope, line, declaration, value, body, holder }
}

fn mention(name: &str, line: u32, relation: Relation) -> Mention {
    Mention { name: name.to_owned(), line, offset: line, relation, is_type: false }
}

/// The word before `.name`, `::name` or `->name`; empty if there is none.
fn receiver<'a>(line: &'a str, name: &str) -> &'a str {
    let before = line.match_indices(name).find_map(|(at, _)| {
        [".", "::", "->"].iter().find_map(|access| line[..at].strip_suffix(access))
    });
    let before = before.unwrap_or_default();
    whole_words(before).last().filter(|word| before.ends_with(word)).unwrap_or_default()
}
