//! Looks a bare name up in the scopes around it, and in what they import.

use super::{Doubt, Meaning, Place, Reader, Value};
use crate::impact::rules;
use crate::wit::analysis::{Binding, BindingKind, BindingTraits, Mention, ScopeKind};
use crate::wit::navigate::Relation;

impl Reader<'_> {
    pub(super) fn name(&self, (file, scope): Place, mention: &Mention) -> Meaning {
        let (node, name) = (self.corpus.node(file), &*mention.name);
        // The nearest meaning that is of the wrong kind, such as a variable where a type is wanted.
        let mut unfit = None;
        let fitting = |found: Meaning| {
            let is_nearest_meant = rules::takes_nearest_meaning(node.family());
            let fit = self
                .fitting(&found, file, mention)
                .or_else(|| is_nearest_meant.then(|| found.clone()));
            unfit = unfit.take().or(fit.is_none().then_some(found));
            fit
        };
        let suffix = rules::implied_suffix(node.family()).filter(|_| mention.is_type);
        let long =
            suffix.map(|suffix| Mention { name: format!("{name}{suffix}"), ..mention.clone() });
        let spellings = [mention].into_iter().chain(&long);
        let found =
            spellings.flat_map(|it| self.meanings_outward((file, scope), it)).find_map(fitting);
        let is_open = !mention.is_type && rules::may_mean_either(node);
        let rival = unfit.take_if(|_| is_open && found.is_some());
        let mut found = Meaning::union(found.into_iter().chain(rival));
        if let Some(found) = found.as_mut().filter(|it| self.may_be_hidden((file, scope), it)) {
            found.doubt = Doubt::Full;
        }
        found.or(unfit.filter(|_| !mention.is_type)).unwrap_or_else(|| {
            let guess = match node.family() {
                family if rules::has_relative_packages(family) => Value::Package(
                    file,
                    format!("{}/{name}", node.package()).trim_start_matches('/').into(),
                ),
                family if rules::has_packages(family) => Value::Package(file, name.into()),
                _ => Value::Stray,
            };
            Meaning::of(guess, Doubt::Full)
        })
    }

    /// Whether `found` is a member, and a lambda around `scope` has a `this` of an unknown type.
    fn may_be_hidden(&self, (file, scope): Place, found: &Meaning) -> bool {
        let lambdas =
            self.corpus.read(file).outward(scope).filter(|it| it.1.kind == ScopeKind::Function);

        lambdas
            .filter_map(|it| it.1.extends)
            .any(|it| self.values((file, it)).contains(&Value::Unknown))
            && found.bindings.iter().any(|&it| self.corpus.is_member(it))
    }

    /// All that the name could mean from `scope`, nearest first.
    fn meanings_outward(
        &self,
        (file, scope): Place,
        mention: &Mention,
    ) -> impl Iterator<Item = Meaning> {
        let (source, name) = (self.corpus.read(file), &*mention.name);
        let scopes = source.outward(scope).scan(false, |is_deferred, (at, around)| {
            let is_function = around.kind == ScopeKind::Function;
            Some((at, std::mem::replace(is_deferred, *is_deferred || is_function)))
        });
        scopes.flat_map(move |(at, is_deferred)| {
            (0..5).filter_map(move |step| match step {
                0 => self.lexical((file, at), mention, is_deferred),
                1 => self.of_receiver((file, at), mention),
                2 if at == 0 => self.beside(file, name),
                3 => self.opened((file, at), name),
                4 if at == 0 => self.global(file, name),
                _ => None,
            })
        })
    }

    /// `is_deferred` says that the name is in a function inside the scope, and so is read later.
    fn lexical(&self, (file, at): Place, mention: &Mention, is_deferred: bool) -> Option<Meaning> {
        let (source, family, offset) = (self.corpus.read(file), self.family(file), mention.offset);
        let kind = source.scope(at).kind;
        let is_hoisted = rules::has_hoisting(family)
            || kind == ScopeKind::Namespace
            || at == 0 && rules::hoists_top_level(family);
        let is_lower_call =
            mention.relation == Relation::Calls && mention.name.starts_with(char::is_lowercase);
        let is_visible = |it: &Binding| {
            let (start, end) = it.declaration;
            let is_being_declared = (start..end).contains(&offset);
            match it.kind {
                _ if it.holder.is_some() || it.traits.contains(BindingTraits::HIDDEN) => false,
                BindingKind::TypeParameter => true,
                BindingKind::Alias if rules::has_lexical_aliases(family) => end <= offset,
                _ if kind == ScopeKind::Members => {
                    rules::runs_class_bodies(family) && !is_deferred && end <= offset
                }
                BindingKind::Variable if rules::calls_past_variables(family) && is_lower_call => {
                    false
                }
                BindingKind::Alias => !is_being_declared,
                BindingKind::Variable if is_hoisted => is_deferred || !is_being_declared,
                BindingKind::Variable => end <= offset,
                _ => true,
            }
        };
        let bound = source.bound(at, &mention.name, offset);
        let mut visible: Vec<_> = bound.filter(|&it| is_visible(source.binding(it))).collect();
        let is_variable = |&it: &u32| source.binding(it).kind == BindingKind::Variable;
        if at > 0 && visible.iter().all(is_variable) {
            let earlier = visible.partition_point(|&it| source.binding(it).declaration.1 <= offset);
            visible.truncate(if is_deferred && is_hoisted { usize::MAX } else { earlier.max(1) });
            visible.drain(..if is_hoisted { 0 } else { visible.len().saturating_sub(1) });
        }
        self.followed(file, visible)
    }

    /// A member of the class that the scope is, or is a method of.
    fn of_receiver(&self, (file, at): Place, mention: &Mention) -> Option<Meaning> {
        let name = &*mention.name;
        let source = Some(self.corpus.read(file))
            .filter(|_| rules::has_implicit_receiver(self.family(file)))?;
        let scope = source.scope(at);
        let own = (scope.kind == ScopeKind::Members).then(|| self.in_class((file, at), name));
        own.flatten().or_else(|| {
            let holder = scope.extends.or_else(|| source.owner(at)?.holder)?;
            // In Kotlin's `apply { … }`, the local variables around the lambda come first.
            let is_lambda = scope.kind == ScopeKind::Function && scope.extends.is_some();
            let mut locals =
                source.outward(at).filter(|it| it.0 > 0 && it.1.kind != ScopeKind::Members);
            if is_lambda
                && mention.relation != Relation::Calls
                && locals.any(|it| self.lexical((file, it.0), mention, true).is_some())
            {
                return None;
            }
            self.find_in_any((file, holder), name)
        })
    }

    /// In what the scope imports whole.
    pub(super) fn opened(&self, (file, at): Place, name: &str) -> Option<Meaning> {
        let opened = &self.corpus.read(file).scope(at).opened;
        // The path of one such import is not itself looked up in it.
        let is_ready = |it: &&u32| !matches!(self.meanings.borrow().get(&(file, **it)), Some(None));
        // In Python, a later import replaces an earlier one's names.
        opened.iter().rev().filter(is_ready).find_map(|&term| self.find_in_any((file, term), name))
    }
}
