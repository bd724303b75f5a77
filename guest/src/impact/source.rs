//! One file that an inquiry has read.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::text::quoted;
use crate::wit::analysis::{Binding, BindingKind, Mention, Scope, ScopeKind, Structure, Term};
use crate::wit::types::{Document, Symbol};

/// Of the bindings that one scope has for one name, the most that are looked at.
const MAX_NAMESAKES: usize = 32;

pub struct Source {
    pub text: String,
    pub symbols: Vec<Symbol>,
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding>,
    pub terms: Vec<Term>,
    /// Whether its structure was told from its outline alone.
    pub is_sketch: bool,
    /// Each binding's name as a hash, its scope, and its position; sorted.
    by_name: Vec<(u64, u32, u32)>,
}

impl Source {
    pub fn new(document: Document, structure: Structure, is_sketch: bool) -> Result<Self> {
        if !is_sound(&structure) {
            let path = quoted(&document.path);
            return Err(Error::InvalidInput(format!("{path} has a position that is out of range")));
        }
        let Structure { scopes, bindings, terms } = structure;
        let keys = bindings.iter().zip(0..).map(|(it, at)| (hash(&it.name), it.scope, at));
        let mut by_name: Vec<_> = keys.collect();
        by_name.sort_unstable();
        let symbols = document.outline.map(|outline| outline.symbols).unwrap_or_default();
        Ok(Self { text: document.text, symbols, scopes, bindings, terms, is_sketch, by_name })
    }

    pub fn is_parsed(&self) -> bool {
        self.scopes.len() + self.bindings.len() + self.terms.len() > 1
    }

    pub fn scope(&self, at: u32) -> &Scope {
        &self.scopes[at as usize]
    }

    pub fn binding(&self, at: u32) -> &Binding {
        &self.bindings[at as usize]
    }

    pub fn term(&self, at: u32) -> &Term {
        &self.terms[at as usize]
    }

    /// The last name of a term that ends in one.
    pub fn mention(&self, term: u32) -> Option<&Mention> {
        match self.term(term) {
            Term::Name((_, mention)) | Term::Member((_, mention)) => Some(mention),
            _ => None,
        }
    }

    /// Each term that ends in `name`.
    pub fn mentions<'a>(&'a self, name: &str) -> impl Iterator<Item = (u32, &'a Mention)> {
        let all = (0..self.terms.len() as u32).filter_map(|at| Some((at, self.mention(at)?)));
        all.filter(move |(_, mention)| mention.name == name)
    }

    /// The bindings of `name`, in any scope.
    pub fn named(&self, name: &str) -> impl Iterator<Item = u32> + use<'_> {
        self.by_name[self.range(name, 0..u32::MAX)].iter().map(|it| it.2)
    }

    /// The bindings of `name` in `scope`, in order. Of too many, those around `offset`.
    pub fn bound(
        &self,
        scope: u32,
        name: &str,
        offset: u32,
    ) -> impl Iterator<Item = u32> + use<'_> {
        let all = &self.by_name[self.range(name, scope..scope + 1)];
        let before = all.partition_point(|it| self.binding(it.2).declaration.0 <= offset);
        all.iter().skip(before.saturating_sub(MAX_NAMESAKES - 1)).take(MAX_NAMESAKES).map(|it| it.2)
    }

    fn range(&self, name: &str, scopes: Range<u32>) -> Range<usize> {
        let name = hash(name);
        let before = |scope| self.by_name.partition_point(|it| (it.0, it.1) < (name, scope));
        before(scopes.start)..before(scopes.end)
    }

    /// The terms that an alias may stand for.
    pub fn choices<'a>(&'a self, alias: &'a Binding) -> &'a [u32] {
        match alias.value.map(|value| self.term(value)) {
            Some(Term::Either(choices)) => choices,
            _ => alias.value.as_slice(),
        }
    }

    /// The bindings on `line`.
    pub fn bound_on(&self, line: u32) -> impl Iterator<Item = u32> {
        let first = self.bindings.partition_point(|it| it.line < line) as u32;
        (first..self.bindings.len() as u32).take_while(move |&at| self.binding(at).line == line)
    }

    /// `scope` and those around it, innermost first.
    pub fn outward(&self, scope: u32) -> impl Iterator<Item = (u32, &Scope)> {
        let parent = |&at: &u32| (at > 0).then(|| self.scope(at).parent);
        std::iter::successors(Some(scope), parent).map(|at| (at, self.scope(at)))
    }

    pub fn owner(&self, scope: u32) -> Option<&Binding> {
        self.scope(scope).owner.map(|owner| self.binding(owner))
    }

    /// Whether the binding is in no function, class or block.
    pub fn is_top_level(&self, binding: &Binding) -> bool {
        self.outward(binding.scope).all(|(at, it)| at == 0 || it.kind == ScopeKind::Namespace)
    }

    /// Whether the binding is reached through a value or a type.
    pub fn is_member(&self, binding: &Binding) -> bool {
        binding.holder.is_some() || self.scope(binding.scope).kind == ScopeKind::Members
    }

    /// What the binding is added to from outside, if anything.
    pub fn holder(&self, binding: &Binding) -> Option<u32> {
        let scope = self.scope(binding.scope);
        binding.holder.or(scope.extends.filter(|_| scope.kind == ScopeKind::Members))
    }

    /// The names of what the binding is inside or a member of, outermost first.
    pub fn parents(&self, binding: &Binding) -> Vec<&str> {
        let is_field = binding.holder.is_some_and(|it| matches!(self.term(it), Term::This(_)));
        let around = self.outward(binding.scope);
        let around = around.skip_while(|(_, it)| is_field && it.kind != ScopeKind::Members);
        let name = |(at, scope): (u32, &Scope)| match self.owner(at) {
            Some(owner) => self.spelled(owner.holder).into_iter().chain([&*owner.name]).collect(),
            None => self.spelled(scope.extends.filter(|_| scope.kind == ScopeKind::Members)),
        };
        let mut parents: Vec<_> = around.map(name).collect();
        parents.reverse();
        parents.into_iter().flatten().chain(self.spelled(binding.holder)).collect()
    }

    /// Its [parents](Self::parents) and its own name, joined.
    pub fn qualified(&self, binding: &Binding, separator: &str) -> String {
        [self.parents(binding), vec![&binding.name]].concat().join(separator)
    }

    /// The name by which a holder is written: `Cart` for `*Cart[T]` and for `Cart.prototype`.
    fn spelled(&self, term: Option<u32>) -> Vec<&str> {
        let inner = |&term: &u32| match self.term(term) {
            Term::Generic((of, _)) => Some(*of),
            Term::Member((of, mention)) if mention.name == "prototype" => Some(*of),
            _ => None,
        };
        let Some(last) = std::iter::successors(term, inner).take(4).last() else {
            return Vec::new();
        };
        match self.term(last) {
            Term::Module(package) => package.split('/').collect(),
            _ => self.mention(last).map(|it| &*it.name).into_iter().collect(),
        }
    }

    /// Whether a C definition is `static`, which some write on the line above its name.
    pub fn is_static(&self, binding: &Binding) -> bool {
        let before = self.text.get(..binding.declaration.0 as usize).unwrap_or_default();
        let mut lines = before.rsplit('\n');
        match lines.next() {
            Some("") => lines.next(),
            own => own,
        }
        .is_some_and(|line| line.starts_with("static"))
    }

    /// The outline's symbol for the binding, if it has one.
    pub fn symbol_of(&self, binding: &Binding) -> Option<usize> {
        let is_named = |name: &str| name.rsplit('.').next() == Some(&binding.name);
        let from = self.symbols.partition_point(|it| it.first_line <= binding.line);
        let mut near = self.symbols[..from].iter().enumerate().rev().take(MAX_NAMESAKES);
        let found = near.find(|(_, it)| it.line == binding.line && is_named(&it.name));
        found.map(|(at, _)| at).filter(|_| binding.kind != BindingKind::Alias)
    }
}

fn hash(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

fn is_sound(Structure { scopes, bindings, terms }: &Structure) -> bool {
    let term = |at: &u32| (*at as usize) < terms.len();
    let scope = |at: &u32| (*at as usize) < scopes.len();
    let is_sound_scope = |(it, at): (&Scope, u32)| {
        it.parent < at.max(1)
            && it.owner.is_none_or(|owner| (owner as usize) < bindings.len())
            && it.bases.iter().chain(&it.opened).chain(&it.extends).chain(&it.returns).all(term)
    };
    let is_sound_binding = |it: &Binding| {
        it.body.iter().chain([&it.scope]).all(scope) && it.value.iter().chain(&it.holder).all(term)
    };
    let is_sound_term = |it: &Term| match it {
        Term::Name((at, _)) | Term::This(at) | Term::Base(at) | Term::Body(at) => scope(at),
        Term::Member((of, _)) | Term::Part((of, _)) => term(of),
        Term::Call(of) | Term::Element(of) | Term::Collection(of) => term(of),
        Term::Parts(all) | Term::Either(all) => all.iter().all(term),
        Term::Generic((of, arguments)) => term(of) && arguments.iter().all(term),
        Term::Module(_) | Term::BuiltIn | Term::Unknown => true,
    };
    !scopes.is_empty()
        && scopes.iter().zip(0..).all(is_sound_scope)
        && bindings.iter().all(is_sound_binding)
        && terms.iter().all(is_sound_term)
}
