//! Nests a file's scopes, and gives each its owner, bases, imports and result.

use neuralmind_runtime::wit::analysis::{Binding, Scope, ScopeKind, Term};

use super::marks::{Gift, Marks};
use super::terms::Terms;
use super::{Nest, Spot};

pub struct Scopes {
    /// All but the file's, so a scope's number is one more than its position here. With each, where
    /// its parameters come into force.
    nest: Nest<u32>,
    pub list: Vec<Scope>,
}

/// The terms that belong to one scope.
#[derive(Clone, Default)]
pub struct Parts {
    bases: Vec<u32>,
    opened: Vec<u32>,
    extends: Option<u32>,
    returns: Option<u32>,
}

impl Scopes {
    pub fn new(marks: &Marks) -> Self {
        let nest = Nest::new(marks.regions.iter().map(|(spot, region)| (*spot, region.body_start)));
        let inner = nest.ranges.iter().map(|(spot, parent, _)| {
            (marks.regions[spot].kind, parent.map_or(0, |at| at as u32 + 1))
        });
        let scope = |(kind, parent)| {
            let (owner, bases, extends, opened, returns) = Default::default();
            Scope { kind, parent, owner, bases, extends, opened, returns }
        };
        let list = [(ScopeKind::Block, 0)].into_iter().chain(inner).map(scope).collect();
        Self { nest, list }
    }

    /// The scopes that hold `spot`, innermost first, without the file's or one that is `spot` itself.
    pub fn around(&self, spot: Spot) -> impl Iterator<Item = u32> {
        let around = self.nest.around(spot).filter(move |&at| self.nest.ranges[at].0 != spot);
        around.map(|at| at as u32 + 1)
    }

    pub fn holding(&self, spot: Spot) -> u32 {
        self.around(spot).next().unwrap_or(0)
    }

    /// The scope whose range is `spot`.
    pub fn at(&self, spot: Spot) -> Option<u32> {
        let found = self.nest.around(spot).find(|&at| self.nest.ranges[at].0 == spot);
        found.map(|at| at as u32 + 1)
    }

    /// Where the parameters of `scope` come into force.
    pub fn body_start(&self, scope: u32) -> u32 {
        let is_function = self.list[scope as usize].kind == ScopeKind::Function;
        if is_function { self.nest.ranges[scope as usize - 1].2 } else { 0 }
    }

    pub fn parts(&self, marks: &Marks, terms: &mut Terms) -> Vec<Parts> {
        let mut parts = vec![Parts::default(); self.list.len()];
        let mut results = vec![(None, Vec::new()); self.list.len()];
        for &(spot, gift) in &marks.gifts {
            let nearest = |kind| self.around(spot).find(|&it| self.list[it as usize].kind == kind);
            let scope = match gift {
                Gift::Base => nearest(ScopeKind::Members),
                Gift::Opened => Some(self.holding(spot)),
                Gift::ReturnType | Gift::Returned => nearest(ScopeKind::Function),
            };
            let Some(scope) = scope.map(|it| it as usize) else { continue };
            let term = terms.of(spot);
            match gift {
                Gift::Base => parts[scope].bases.push(term),
                Gift::Opened => parts[scope].opened.push(term),
                Gift::ReturnType => results[scope].0 = Some(term),
                Gift::Returned => results[scope].1.push(term),
            }
        }
        for (parts, (declared, returned)) in parts.iter_mut().zip(results) {
            let inferred = || (!returned.is_empty()).then(|| terms.add(Term::Either(returned)));
            parts.returns = declared.or_else(inferred);
        }
        for (parts, (spot, ..)) in parts[1..].iter_mut().zip(&self.nest.ranges) {
            parts.extends = marks.regions[spot].extends.map(|extended| terms.of(extended));
        }
        parts
    }

    pub fn complete(&mut self, parts: Vec<Parts>, bindings: &[Binding], terms: &[Term]) {
        for (scope, Parts { bases, opened, extends, returns }) in self.list.iter_mut().zip(parts) {
            *scope = Scope { bases, opened, extends, returns, ..*scope };
        }
        for (binding, at) in bindings.iter().zip(0..) {
            // An object is known by the variable that it is first given to.
            let given = match binding.value.map(|value| &terms[value as usize]) {
                Some(&Term::Body(scope)) => Some(scope),
                _ => None,
            };
            if let Some(body) = binding.body.or(given) {
                self.list[body as usize].owner.get_or_insert(at);
            }
        }
    }
}
