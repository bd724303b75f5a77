//! Turns marked names into bindings.

use std::collections::{BTreeMap, HashMap, HashSet};

use neuralmind_runtime::wit::analysis::{
    Binding, BindingKind, BindingTraits, Mention, ScopeKind, Term,
};
use neuralmind_runtime::wit::navigate::Relation;

use super::Spot;
use super::marks::{Bind, Marks};
use super::scopes::Scopes;
use super::shapes::Shape;
use super::terms::{Terms, UNKNOWN, is_bound_name, mention, without_colons};

/// Patterns are not nested deeper than this.
const MAX_UNPACKING: usize = 8;

pub fn all(marks: &Marks, scopes: &Scopes, terms: &mut Terms) -> Vec<Binding> {
    // In `cart.total = …`, the name is a member of what comes before it.
    let receivers = marks.shapes.values().filter_map(|shape| match shape {
        Shape::Access { of, name } if marks.binds.contains_key(name) => Some((*name, (*of)?)),
        _ => None,
    });
    let receivers: HashMap<_, _> = receivers.collect();
    let outer = marks.outer.iter().map(|&spot| (scopes.holding(spot), spot.text(marks.text)));
    let outer: HashSet<_> = outer.collect();

    let (mut bindings, mut modules) = (Vec::new(), HashSet::new());
    for (&spot, bind) in &marks.binds {
        let text = spot.text(marks.text);
        let name = match (&bind.name, marks.shapes.get(&spot)) {
            _ if !is_bound_name(bind, text) => continue,
            (Some(name), _) => name,
            (None, Some(Shape::Module(path, _))) => last_name(path),
            (None, _) => without_colons(text),
        };
        let body = bind.body.and_then(|body| scopes.at(body));
        let scope = scopes.holding(bind.body.unwrap_or(spot));
        let region = |spot| marks.regions.get(&spot);
        let is_extension = bind
            .body
            .and_then(region)
            .is_some_and(|it| it.extends.is_some() && it.kind == ScopeKind::Members);
        if is_extension {
            continue;
        }
        if outer.contains(&(scope, name)) {
            terms.of(spot);
            continue;
        }
        let (start, end) = declaration(marks, spot, bind);
        // In `use cart::{cart}`, the first `cart` is not the second.
        let start = terms.prefix(spot).map_or(start, |prefix| prefix.start.min(start));
        let mut binding = Binding {
            name: name.to_owned(),
            kind: bind.kind,
            traits: bind.traits,
            scope,
            line: spot.line,
            declaration: (start, end.max(scopes.body_start(scope))),
            value: terms.value(spot, bind),
            body,
            holder: bind.holder.map(|holder| terms.of(holder)),
        };
        if bind.declared_type.is_some() {
            binding.traits |= BindingTraits::TYPED;
        }
        // A Go field that is embedded as `pkg.Type` is named by its own type.
        let is_type = bind.declared_type.is_some_and(|it| it.holds(spot));
        let is_alias = bind.kind == BindingKind::Alias;
        let receiver = receivers.get(&spot).filter(|_| !is_type);
        let is_exported = bind.traits.contains(BindingTraits::EXPORTED);
        if is_exported && (is_alias || receiver.is_some()) {
            binding.traits |= BindingTraits::HIDDEN;
        }
        match receiver {
            // As in `exports.total = …`, which may be anywhere in the file.
            Some(_) if is_exported => binding.scope = 0,
            Some(&receiver) if !is_alias => binding.holder = Some(terms.of(receiver)),
            _ => qualify(&mut binding, terms),
        }
        if let Some(value) = binding.value {
            // As in `const { load } = api`, after `import * as api`.
            let is_unpacked = |name: &str| bind.from.is_some() && modules.contains(name);
            let is_import = terms.is_imported(value, is_unpacked) && binding.holder.is_none();
            if matches!(terms.list[value as usize], Term::Module(_)) {
                modules.insert(name);
            }
            if is_import && binding.kind == BindingKind::Variable {
                binding.kind = BindingKind::Alias;
            }
            if binding.kind == BindingKind::Alias {
                terms.relate(value, Relation::Imports);
            }
        }
        if bind.is_field {
            let holder = Some(terms.add(Term::This(scope)));
            bindings.push(Binding { holder, ..binding.clone() });
        }
        bindings.push(binding);
    }
    add_assignments(marks, scopes, terms, &mut bindings);
    bindings
}

fn add_assignments(marks: &Marks, scopes: &Scopes, terms: &mut Terms, bindings: &mut [Binding]) {
    let declared = bindings.iter().enumerate().filter(|(_, it)| it.holder.is_none());
    let declared: HashMap<_, _> = declared.map(|(at, it)| ((it.scope, &*it.name), at)).collect();
    let mut later = BTreeMap::<_, Vec<_>>::new();
    for &(name, value) in &marks.assignments {
        let around =
            scopes.around(name).filter(|&it| scopes.list[it as usize].kind != ScopeKind::Members);
        let mut variables =
            around.chain([0]).filter_map(|it| declared.get(&(it, name.text(marks.text))));
        if let Some(&variable) = variables.next() {
            later.entry(variable).or_default().push(value);
        }
    }
    for (variable, values) in later {
        let variable = &mut bindings[variable];
        if variable.kind == BindingKind::Variable && !variable.traits.contains(BindingTraits::TYPED)
        {
            let first = variable.value.unwrap_or(UNKNOWN);
            let values = values.into_iter().map(|it| terms.of(it)).chain([first]).collect();
            variable.value = Some(terms.add(Term::Either(values)));
        }
    }
}

/// Makes the file itself its default export, under `name`.
pub fn add_component(name: String, bindings: &mut Vec<Binding>, terms: &mut Terms) {
    bindings.retain(|binding| binding.name != "default" || binding.scope != 0);
    let itself = mention(&name, Spot { start: 0, end: 0, line: 1 });
    let itself = Mention { relation: Relation::Imports, ..itself };
    let component = Binding {
        name,
        kind: BindingKind::Class,
        traits: BindingTraits::EXPORTED | BindingTraits::HIDDEN,
        scope: 0,
        line: 1,
        declaration: (0, 0),
        value: None,
        body: None,
        holder: None,
    };
    let file = terms.add(Term::Body(0));
    let value = Some(terms.add(Term::Member((file, itself))));
    let name = "default".to_owned();
    let export = Binding { name, kind: BindingKind::Alias, value, ..component.clone() };
    bindings.splice(..0, [component, export]);
}

/// The name that an import gives to `path`. Go's `/v2` is no part of it.
fn last_name(path: &str) -> &str {
    let is_version =
        |part: &&str| part.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
    let mut parts = path.rsplit('/');
    parts.find(|part| !is_version(part) || !path.contains('.')).unwrap_or(path)
}

/// `Shop.Cart` defines `Cart` in the package `Shop`. An alias of that name only defines `Cart`.
fn qualify(binding: &mut Binding, terms: &mut Terms) {
    let Some((package, name)) = binding.name.rsplit_once('.') else { return };
    if binding.kind != BindingKind::Alias {
        binding.holder = Some(terms.add(Term::Module(package.replace('.', "/"))));
    }
    binding.name = name.to_owned();
}

/// The range of the name, and of all that its value is taken from.
fn declaration(marks: &Marks, spot: Spot, bind: &Bind) -> (u32, u32) {
    let patterns = std::iter::successors(Some(bind), |inner| {
        let whole = inner.from.as_ref().map(|(from, _)| from).or(inner.value.as_ref())?;
        marks.binds.get(whole)
    });
    let parts = patterns.take(MAX_UNPACKING).flat_map(|it| [it.declared_type, it.value, it.each]);
    let widen = |(start, end): (u32, u32), part: Spot| (start.min(part.start), end.max(part.end));
    parts.flatten().fold((spot.start, spot.end), widen)
}
