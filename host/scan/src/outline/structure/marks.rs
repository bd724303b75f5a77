//! Gathers what a query's matches say about each range of the text.

use std::collections::{BTreeMap, HashMap, HashSet};

use neuralmind_runtime::wit::analysis::{BindingKind, BindingTraits, ScopeKind};
use neuralmind_runtime::wit::navigate::Relation;
use tree_sitter::{Node, Query, QueryMatch};

use super::Spot;
use super::captures::Captures;
use super::shapes::{MAX_PARTS, Shape};
use crate::outline::grammar::Grammar;
use crate::outline::names::{self, Name};

/// What is known of a name or a pattern that is bound.
pub(super) struct Bind {
    pub kind: BindingKind,
    pub traits: BindingTraits,
    /// Where it differs from the text.
    pub name: Option<String>,
    pub body: Option<Spot>,
    pub declared_type: Option<Spot>,
    pub value: Option<Spot>,
    /// What it takes each element of.
    pub each: Option<Spot>,
    /// What it is unpacked from, and which part of that it takes.
    pub from: Option<(Spot, Part)>,
    pub holder: Option<Spot>,
    /// Whether it is a parameter that declares a field too.
    pub is_field: bool,
}

pub(super) enum Part {
    Key(Spot),
    Named(String),
    Position(u32),
}

/// What a range gives to the scope around it.
#[derive(Clone, Copy)]
pub(super) enum Gift {
    Base,
    Opened,
    ReturnType,
    Returned,
}

pub(super) struct Region {
    pub kind: ScopeKind,
    /// Where a function's parameters come into force.
    pub body_start: u32,
    pub extends: Option<Spot>,
}

/// All that the matches said.
#[derive(Default)]
pub struct Marks<'a> {
    pub(super) path: &'a str,
    pub(super) text: &'a str,
    pub(super) shapes: BTreeMap<Spot, Shape>,
    pub(super) binds: BTreeMap<Spot, Bind>,
    pub(super) regions: HashMap<Spot, Region>,
    pub(super) gifts: Vec<(Spot, Gift)>,
    pub(super) relations: Vec<(Spot, Relation)>,
    /// Ranges whose names are members of another range.
    pub(super) prefixed: Vec<(Spot, Spot)>,
    /// Names that are no use of anything, unless a term is made of them.
    pub(super) labels: HashSet<Spot>,
    /// Names that their function declares to be an outer scope's.
    pub(super) outer: Vec<Spot>,
    /// Names that are assigned to without being declared, each with its value.
    pub(super) assignments: Vec<(Spot, Spot)>,
    /// Names that can only be a type's.
    pub(super) types: HashSet<Spot>,
    /// Names that are looked up from the file's scope.
    pub(super) top: HashSet<Spot>,
    /// Definitions that are no scope.
    pub(super) flat: Vec<Spot>,
}

impl<'a> Marks<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text, ..Self::default() }
    }

    /// `defined` is the name in the match's `@name`.
    pub fn take(
        &mut self,
        grammar: &Grammar,
        query: &Query,
        found: &QueryMatch,
        defined: Option<&Name>,
    ) {
        let captures = Captures { query, found };
        for capture in found.captures() {
            let (role, node) = (query.capture_names()[capture.index as usize], capture.node);
            let spot = Spot::of(node);
            match role {
                "function" | "class" | "scope" | "variable" => self.define(role, node, defined),
                "local" => drop(self.region(node, ScopeKind::Function)),
                "block" => self.region(node, ScopeKind::Block).kind = ScopeKind::Block,
                "object" => self.region(node, ScopeKind::Members).kind = ScopeKind::Members,
                "extension" => {
                    let region = self.region(node, ScopeKind::Members);
                    (region.kind, region.extends) = (ScopeKind::Members, captures.spot("of"));
                }
                "bind" | "alias" | "export" | "parameter" => self.bind(role, node, &captures),
                "inherit" => {
                    self.gifts.push((spot, Gift::Base));
                    self.relations.push((spot, Relation::Inherits));
                }
                "base" => self.gifts.push((spot, Gift::Base)),
                "open" => self.gifts.push((spot, Gift::Opened)),
                "returns" => self.gifts.push((spot, Gift::ReturnType)),
                "result" => self.gifts.push((spot, Gift::Returned)),
                "call" | "member" | "component" => self.relations.push((spot, Relation::Calls)),
                "within" => self.prefixed.extend(captures.spot("prefix").map(|it| (spot, it))),
                "label" | "key" => drop(self.labels.insert(spot)),
                "assign" => self.assignments.extend(captures.spot("value").map(|it| (spot, it))),
                "outer" => self.outer.push(spot),
                "typename" => drop(self.types.insert(spot)),
                "top" => drop(self.top.insert(spot)),
                "flat" => self.flat.push(spot),
                "receiver" => self.region(node, ScopeKind::Function).extends = captures.spot("of"),
                "words" => self.split_into_tokens(spot),
                _ => {}
            }
            if let Some(shape) = self.shape(grammar, role, node, &captures) {
                self.set_shape(spot, shape);
            }
        }
    }

    fn region(&mut self, node: Node, kind: ScopeKind) -> &mut Region {
        self.regions.entry(Spot::of(node)).or_insert_with(|| {
            let body_start =
                node.child_by_field_name("body").map_or(0, |it| it.start_byte() as u32);
            Region { kind, body_start, extends: None }
        })
    }

    fn define(&mut self, role: &str, node: Node, name: Option<&Name>) {
        let (kind, scope) = match role {
            "function" => (BindingKind::Function, Some(ScopeKind::Function)),
            "class" => (BindingKind::Class, Some(ScopeKind::Members)),
            "scope" => (BindingKind::Namespace, Some(ScopeKind::Namespace)),
            _ if name.is_some_and(|name| name.is_function) => (BindingKind::Function, None),
            _ => (BindingKind::Variable, None),
        };
        let body = scope.map(|scope| {
            self.region(node, scope);
            Spot::of(node)
        });
        let Some(name) = name else { return };
        let start = name.offset as u32;
        let bind =
            self.bind_at(Spot { start, end: start + name.text.len() as u32, line: name.line });
        bind.name.get_or_insert_with(|| name.text.to_owned());
        if kind != BindingKind::Variable {
            (bind.kind, bind.body) = (kind, body.or(bind.body));
        }
    }

    fn bind(&mut self, role: &str, node: Node, captures: &Captures) {
        let spot = Spot::of(node);
        let from = captures.node("from").filter(|from| Spot::of(*from) != spot).map(|from| {
            let position = || {
                let before = names::children(from).into_iter().take(MAX_PARTS);
                before.take_while(|it| it.end_byte() <= node.start_byte()).count() as u32
            };
            let named = captures.setting("key").map(Part::Named);
            let part = captures.spot("key").map(Part::Key).or(named);
            (Spot::of(from), part.unwrap_or_else(|| Part::Position(position())))
        });
        let bind = self.bind_at(spot);
        match role {
            "alias" if bind.kind == BindingKind::Variable => bind.kind = BindingKind::Alias,
            "parameter" => bind.kind = BindingKind::TypeParameter,
            "export" => bind.traits |= BindingTraits::EXPORTED,
            _ => {}
        }
        if captures.node("getter").is_some() {
            bind.traits |= BindingTraits::GETTER;
        }
        bind.is_field |= captures.node("field").is_some();
        bind.name = captures.setting("name").or(bind.name.take());
        bind.declared_type = captures.spot("type").or(bind.declared_type);
        bind.value = captures.spot("value").or(bind.value);
        bind.each = captures.spot("each").or(bind.each);
        bind.holder = captures.spot("holder").or(bind.holder);
        bind.from = from.or(bind.from.take());
    }

    fn bind_at(&mut self, spot: Spot) -> &mut Bind {
        self.binds.entry(spot).or_insert(Bind {
            kind: BindingKind::Variable,
            traits: BindingTraits::empty(),
            name: None,
            body: None,
            declared_type: None,
            value: None,
            each: None,
            from: None,
            holder: None,
            is_field: false,
        })
    }
}
