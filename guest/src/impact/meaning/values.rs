//! Works out what an expression or a type stands for.

use super::library::{self, Wrapper};
use super::{Meaning, Place, Reader, Value, distinct};
use crate::impact::rules;
use crate::index::DocId;
use crate::wit::analysis::{BindingKind, BindingTraits, ScopeKind, Term};

impl Reader<'_> {
    pub fn values(&self, term: Place) -> Vec<Value> {
        self.all_values(self.meaning(term))
    }

    pub(super) fn all_values(&self, Meaning { mut bindings, values, .. }: Meaning) -> Vec<Value> {
        let is_typed = |it: &Place| self.corpus.binding(*it).traits.contains(BindingTraits::TYPED);
        if bindings.iter().any(is_typed) {
            bindings.retain(is_typed);
        }
        distinct(bindings.into_iter().flat_map(|it| self.of_binding(it)).chain(values))
    }

    fn of_binding(&self, (file, at): Place) -> Vec<Value> {
        let binding = self.corpus.binding((file, at));
        if binding.kind == BindingKind::Namespace && rules::has_open_namespaces(self.family(file)) {
            return vec![Value::Package(file, binding.name.as_str().into())];
        }
        let values = match (binding.value, binding.body) {
            (Some(value), _) => self.deeper(|| Some(self.values((file, value)))),
            (None, body) => body.map(|body| vec![Value::Body((file, body))]),
        };
        let values = values.unwrap_or_else(|| vec![Value::Unknown]);
        match binding.traits.contains(BindingTraits::GETTER) {
            true => values.iter().flat_map(|it| self.called(it)).collect(),
            false => values,
        }
    }

    /// For a term that is no name.
    pub(super) fn computed(&self, file: DocId, term: &Term) -> Vec<Value> {
        let values = |term: &u32| self.values((file, *term));
        let each = |of: &u32, step: &dyn Fn(&Value) -> Vec<Value>| {
            distinct(values(of).iter().flat_map(step))
        };
        match term {
            Term::Call(of) => each(of, &|it| self.called(it)),
            Term::Element(of) => each(of, &|it| self.element(it)),
            Term::Part((of, position)) => each(of, &|it| match it {
                Value::Parts(parts) => {
                    parts.get(*position as usize).cloned().unwrap_or(vec![Value::Unknown])
                }
                _ if rules::unpacks_with_flag(self.family(file)) && *position == 0 => {
                    vec![it.clone()]
                }
                _ => self.element(it),
            }),
            Term::Collection(of) => vec![Value::Collection(values(of).into())],
            Term::Parts(parts) => vec![Value::Parts(parts.iter().map(values).collect())],
            Term::Either(all) => distinct(all.iter().flat_map(values)),
            Term::Generic((of, arguments)) => self.generic((file, *of), arguments),
            Term::This(scope) => self.own((file, *scope)),
            Term::Base(scope) => self.base((file, *scope)),
            Term::Body(scope) => vec![Value::Body((file, *scope))],
            Term::BuiltIn => vec![Value::Outside],
            Term::Name(_) | Term::Member(_) | Term::Module(_) | Term::Unknown => {
                vec![Value::Unknown]
            }
        }
    }

    fn called(&self, callee: &Value) -> Vec<Value> {
        let result = |term| self.deeper(|| Some(self.values(term)));
        let found = match *callee {
            Value::Body((file, scope)) => match self.corpus.read(file).scope(scope) {
                it if it.kind == ScopeKind::Function && !self.is_constructor((file, scope)) => {
                    it.returns.and_then(|it| result((file, it)))
                }
                _ => self.applied((file, scope)).or_else(|| Some(vec![callee.clone()])),
            },
            Value::File(file) => self.whole(file).and_then(|whole| {
                let whole =
                    self.all_values(whole).into_iter().filter(|it| matches!(it, Value::Body(_)));
                Some(whole.flat_map(|it| self.called(&it)).collect::<Vec<_>>())
                    .filter(|it| !it.is_empty())
            }),
            Value::Package(..) => Some(vec![Value::Stray]),
            _ => Some(vec![callee.clone()]),
        };
        found.unwrap_or_else(|| vec![Value::Unknown])
    }

    /// What a call of an object gives, where that runs one of its methods.
    fn applied(&self, object: Place) -> Option<Vec<Value>> {
        let method = rules::call_method(self.corpus.node(object.0))?;
        let methods = self.all_values(self.in_class(object, method)?);
        self.deeper(|| {
            Some(
                methods
                    .iter()
                    .filter(|it| **it != Value::Body(object))
                    .flat_map(|it| self.called(it))
                    .collect(),
            )
        })
    }

    fn is_constructor(&self, (file, function): Place) -> bool {
        let source = self.corpus.read(file);
        rules::has_constructor_functions(self.family(file))
            && source.scope(function).returns.is_none()
            && source.owner(function).is_some_and(|it| it.name.starts_with(char::is_uppercase))
    }

    fn element(&self, of: &Value) -> Vec<Value> {
        let items = |value: &Value| match value {
            Value::Collection(items) if !items.is_empty() => Some(items.to_vec()),
            Value::Parts(parts) => Some(distinct(parts.concat())),
            _ => None,
        };
        let inherited = || match of {
            Value::Body((file, _)) if rules::indexes_pointers(self.corpus.node(*file)) => {
                Some(vec![of.clone()])
            }
            Value::Body(class) => self.bases(*class).iter().find_map(items),
            Value::Outside | Value::Stray => Some(vec![Value::Stray]),
            _ => None,
        };
        items(of).or_else(inherited).unwrap_or_else(|| vec![Value::Unknown])
    }

    /// Arguments are followed only through the languages' own wrappers and collections.
    fn generic(&self, (file, of): Place, arguments: &[u32]) -> Vec<Value> {
        let values = |term: &u32| self.values((file, *term));
        let own = values(&of);
        let name = self.corpus.read(file).mention(of).map_or("", |it| &it.name);
        if own.iter().any(|it| matches!(it, Value::Body(_))) {
            return own;
        }
        match library::wrapper(name) {
            Some(Wrapper::Transparent) if rules::has_wrapper_methods(self.family(file)) => {
                vec![Value::Collection(arguments.first().map(values).unwrap_or_default().into())]
            }
            Some(Wrapper::Transparent) => arguments.first().map_or(own, values),
            Some(Wrapper::Union) => distinct(arguments.iter().flat_map(values)),
            Some(Wrapper::Tuple) => vec![Value::Parts(arguments.iter().map(values).collect())],
            Some(Wrapper::Collection) => {
                // Iterating over a map may give its keys.
                vec![Value::Collection(distinct(arguments.iter().flat_map(values)).into())]
            }
            None if own.contains(&Value::Unknown) => own,
            None => vec![Value::Stray],
        }
    }

    /// The innermost scope that gives `self` its meaning, and the type that it is declared for.
    fn receiver(&self, (file, scope): Place) -> Option<(u32, Option<u32>)> {
        let source = self.corpus.read(file);
        let mut is_in_method = false;
        source.outward(scope).find_map(|(at, around)| {
            let owner = source.owner(at);
            match around.kind {
                ScopeKind::Function if around.extends.is_some() => Some((at, around.extends)),
                ScopeKind::Function => {
                    is_in_method = owner.is_some_and(|it| it.value.is_none());
                    let holder =
                        owner?.holder.filter(|&it| !matches!(source.term(it), Term::This(_)))?;
                    Some((at, Some(holder)))
                }
                ScopeKind::Members => {
                    // An arrow function in an object still has the `this` of the class around it.
                    let is_class = owner.is_some_and(|it| it.kind == BindingKind::Class);
                    (is_class || is_in_method || around.extends.is_some())
                        .then_some((at, around.extends))
                }
                _ => None,
            }
        })
    }

    fn own(&self, scope: Place) -> Vec<Value> {
        match self.receiver(scope) {
            Some((_, Some(declared))) => self.values((scope.0, declared)),
            Some((class, None)) => vec![Value::Body((scope.0, class))],
            None => vec![Value::Unknown],
        }
    }

    fn base(&self, scope: Place) -> Vec<Value> {
        let bases = self.own(scope).into_iter().flat_map(|own| match own {
            Value::Body(class) => self.bases(class),
            _ => Vec::new(),
        });
        let bases = distinct(bases);
        if bases.is_empty() { vec![Value::Stray] } else { bases }
    }
}
