//! Turns marked ranges into terms.

use std::collections::HashMap;

use neuralmind_runtime::wit::analysis::{BindingKind, Mention, Term};
use neuralmind_runtime::wit::navigate::Relation;

use super::marks::{Bind, Marks, Part};
use super::scopes::Scopes;
use super::shapes::Shape;
use super::{Nest, Spot};
use crate::outline::names::is_name;

/// Keeps a chain of calls within the stack.
const MAX_DEPTH: usize = 64;
/// The term that is first in every list.
pub const UNKNOWN: u32 = 0;

pub struct Terms<'a> {
    marks: &'a Marks<'a>,
    scopes: &'a Scopes,
    prefixes: Nest<Spot>,
    /// The names and `self`s, by their ends.
    tokens: HashMap<u32, Spot>,
    made: HashMap<Spot, u32>,
    depth: usize,
    pub list: Vec<Term>,
}

impl<'a> Terms<'a> {
    pub fn new(marks: &'a Marks<'a>, scopes: &'a Scopes) -> Self {
        let tokens = marks.shapes.iter().filter(|it| matches!(it.1, Shape::Token | Shape::Own));
        Self {
            marks,
            scopes,
            prefixes: Nest::new(marks.prefixed.iter().copied()),
            tokens: tokens.map(|(spot, _)| (spot.end, *spot)).collect(),
            made: HashMap::new(),
            depth: 0,
            list: vec![Term::Unknown],
        }
    }

    pub fn add(&mut self, term: Term) -> u32 {
        self.list.push(term);
        self.list.len() as u32 - 1
    }

    /// The term for a range.
    pub fn of(&mut self, spot: Spot) -> u32 {
        if let Some(&made) = self.made.get(&spot) {
            return made;
        }
        if self.depth == MAX_DEPTH {
            return UNKNOWN;
        }
        self.made.insert(spot, UNKNOWN);
        self.depth += 1;
        let marks = self.marks;
        let pattern = marks.binds.get(&spot).filter(|it| !is_bound_name(it, self.text(spot)));
        let unpacked = pattern.and_then(|pattern| self.value(spot, pattern));
        let shaped = || marks.shapes.get(&spot).and_then(|shape| self.shaped(spot, shape));
        let made = unpacked.or_else(shaped).unwrap_or(UNKNOWN);
        self.depth -= 1;
        self.made.insert(spot, made);
        made
    }

    /// What the name or pattern at `spot` is bound to.
    pub fn value(&mut self, spot: Spot, bind: &Bind) -> Option<u32> {
        let unpacked = bind.from.as_ref().map(|(from, part)| {
            let from = self.of(*from);
            self.add(match part {
                Part::Key(key) => Term::Member((from, mention(self.text(*key), *key))),
                Part::Named(name) => Term::Member((from, mention(name, spot))),
                Part::Position(position) => Term::Part((from, *position)),
            })
        });
        let declared = bind.declared_type.map(|it| self.of(it));
        declared.or(unpacked).or_else(|| bind.value.map(|it| self.of(it))).or_else(|| {
            let collection = self.of(bind.each?);
            Some(self.add(Term::Element(collection)))
        })
    }

    /// Sets how the last name of `term` is used.
    pub fn relate(&mut self, term: u32, relation: Relation) {
        let term = match &self.list[term as usize] {
            Term::Generic((generic, _)) => *generic,
            _ => term,
        };
        if let Term::Name((_, mention)) | Term::Member((_, mention)) = &mut self.list[term as usize]
            && mention.relation == Relation::Uses
        {
            mention.relation = relation;
        }
    }

    /// Whether `term` is a module, or a member of one at any depth.
    pub fn is_imported(&self, mut term: u32, is_module: impl Fn(&str) -> bool) -> bool {
        while let Term::Member((of, _)) = &self.list[term as usize] {
            term = *of;
        }
        match &self.list[term as usize] {
            Term::Name((_, mention)) => is_module(&mention.name),
            root => matches!(root, Term::Module(_)),
        }
    }

    /// Adds the uses that no binding or scope has needed.
    pub fn finish(mut self) -> Vec<Term> {
        let marks = self.marks;
        let paths = marks.shapes.iter().filter(|(_, shape)| matches!(shape, Shape::Module(..)));
        let paths = Nest::new(paths.map(|(spot, _)| (*spot, ())));
        let is_defined =
            |name: &Spot| marks.binds.get(name).is_some_and(|it| it.kind != BindingKind::Variable);
        for (&spot, shape) in &marks.shapes {
            let is_use = match shape {
                Shape::Name | Shape::Token => {
                    !marks.labels.contains(&spot) && !marks.binds.contains_key(&spot)
                }
                Shape::Access { name, .. } => !is_defined(name),
                Shape::Invoke(_) | Shape::Module(_, true) => true,
                _ => false,
            };
            if is_use && paths.around(spot).all(|at| paths.ranges[at].0 == spot) {
                self.of(spot);
            }
        }
        for &(spot, relation) in &marks.relations {
            if let Some(&term) = self.made.get(&spot) {
                self.relate(term, relation);
            }
        }
        self.list
    }

    fn shaped(&mut self, spot: Spot, shape: &Shape) -> Option<u32> {
        let scope = self.scopes.holding(spot);
        let term = match shape {
            Shape::Name => return self.name(spot),
            Shape::Token => return self.token(spot),
            Shape::Access { of, name } => {
                let of = of.map_or(UNKNOWN, |of| self.of(of));
                return self.members(of, self.text(*name), *name);
            }
            Shape::Invoke(callee) => {
                let callee = self.of(*callee);
                self.relate(callee, Relation::Calls);
                Term::Call(callee)
            }
            Shape::Same(spots) => return Some(self.either(spots)),
            Shape::Perhaps(of) => Term::Either(vec![self.of(*of), UNKNOWN]),
            Shape::Element(of) => Term::Element(self.of(*of)),
            Shape::Collection(items) if items.is_empty() => Term::Collection(UNKNOWN),
            Shape::Collection(items) => Term::Collection(self.either(items)),
            Shape::Parts(parts) => Term::Parts(self.each(parts)),
            Shape::Generic(of, arguments) => Term::Generic((self.of(*of), self.each(arguments))),
            Shape::Module(path, false) => Term::Module(path.clone()),
            Shape::Module(path, true) => {
                let (module, name) = path.rsplit_once('/').unwrap_or(("", path));
                Term::Member((self.add(Term::Module(module.to_owned())), mention(name, spot)))
            }
            Shape::Own => match self.prefix(spot) {
                Some(prefix) => return Some(self.of(prefix)),
                None => Term::This(scope),
            },
            Shape::Base => Term::Base(scope),
            Shape::Body => Term::Body(self.scopes.at(spot)?),
            Shape::BuiltIn => Term::BuiltIn,
            Shape::Nothing => Term::Either(Vec::new()),
        };
        Some(self.add(term))
    }

    /// Some grammars have one token for `Shop.Cart`.
    fn name(&mut self, spot: Spot) -> Option<u32> {
        let text = without_colons(self.text(spot));
        if let Some(prefix) = self.prefix(spot).map(|prefix| self.of(prefix)) {
            return self.members(prefix, text, spot);
        }
        let (first, rest) = text.split_once('.').unwrap_or((text, ""));
        let name = first.split("::").all(is_name).then(|| mention(first, spot))?;
        let name = Mention { is_type: self.marks.types.contains(&spot), ..name };
        let scope = if self.marks.top.contains(&spot) { 0 } else { self.scopes.holding(spot) };
        let name = self.add(Term::Name((scope, name)));
        if rest.is_empty() { Some(name) } else { self.members(name, rest, spot) }
    }

    fn members(&mut self, of: u32, dotted: &str, spot: Spot) -> Option<u32> {
        without_colons(dotted).split('.').take(MAX_DEPTH).try_fold(of, |of, name| {
            is_name(name).then(|| self.add(Term::Member((of, mention(name, spot)))))
        })
    }

    /// What a name at `spot` is a member of, though it is not written right before it.
    pub fn prefix(&self, spot: Spot) -> Option<Spot> {
        Some(self.prefixes.ranges[self.prefixes.around(spot).next()?].2)
    }

    /// What comes before and after such a name tells how it is used.
    fn token(&mut self, spot: Spot) -> Option<u32> {
        let (before, after) = self.marks.text.split_at_checked(spot.start as usize)?;
        let before = ["::", ".", "->"].iter().find_map(|access| before.strip_suffix(access));
        let term = match before.filter(|before| !before.ends_with('.')) {
            Some(before) => {
                let of = self.tokens.get(&(before.trim_end().len() as u32)).copied();
                let of = of.map_or(UNKNOWN, |of| self.of(of));
                self.members(of, self.text(spot), spot)?
            }
            None => self.name(spot)?,
        };
        if after[self.text(spot).len()..].starts_with(['(', '!']) {
            self.relate(term, Relation::Calls);
        }
        Some(term)
    }

    fn each(&mut self, spots: &[Spot]) -> Vec<u32> {
        spots.iter().map(|&spot| self.of(spot)).collect()
    }

    fn either(&mut self, spots: &[Spot]) -> u32 {
        match self.each(spots)[..] {
            [only] => only,
            ref several => self.add(Term::Either(several.to_vec())),
        }
    }

    fn text(&self, spot: Spot) -> &'a str {
        spot.text(self.marks.text)
    }
}

/// Whether `bind`, whose text is `text`, is of one name and not of a pattern.
pub fn is_bound_name(bind: &Bind, text: &str) -> bool {
    bind.name.is_some() || bind.kind == BindingKind::Alias || is_name(text)
}

pub fn mention(name: &str, spot: Spot) -> Mention {
    let Spot { start: offset, line, .. } = spot;
    Mention { name: name.to_owned(), line, offset, relation: Relation::Uses, is_type: false }
}

/// Ruby and Elixir write a name as `:total` and as `total: `.
pub fn without_colons(name: &str) -> &str {
    name.trim_end().trim_matches(':')
}
