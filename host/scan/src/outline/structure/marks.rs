//! Gathers what a query's matches say about each range of the text.

use std::collections::{BTreeMap, HashMap, HashSet};

use neuralmind_runtime::wit::analysis::{BindingKind, BindingTraits, ScopeKind};
use neuralmind_runtime::wit::navigate::Relation;
use tree_sitter::{Node, Query, QueryMatch};

use super::Spot;
use crate::outline::grammar::Grammar;
use crate::outline::imports::Imports;
use crate::outline::names::{self, Name};

/// A longer row is data, whose parts nobody unpacks.
const MAX_PARTS: usize = 16;

/// What kind of term a range is.
pub(super) enum Shape {
    Name,
    /// A name among a macro's unparsed arguments.
    Token,
    Access {
        of: Option<Spot>,
        name: Spot,
    },
    Invoke(Spot),
    Same(Vec<Spot>),
    /// Probably that, and never surely.
    Perhaps(Spot),
    Element(Spot),
    Collection(Vec<Spot>),
    Parts(Vec<Spot>),
    Generic(Spot, Vec<Spot>),
    /// A module's path, and whether its last part is a name in the module.
    Module(String, bool),
    Own,
    Base,
    Body,
    BuiltIn,
    Nothing,
}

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
    grammar: Option<&'static Grammar>,
    path: &'a str,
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
    pub fn new(grammar: &'static Grammar, path: &'a str, text: &'a str) -> Self {
        Self { grammar: Some(grammar), path, text, ..Self::default() }
    }

    /// `defined` is the name in the match's `@name`.
    pub fn take(&mut self, query: &Query, found: &QueryMatch, defined: Option<&Name>) {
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
            if let Some(shape) = self.shape(role, node, &captures) {
                self.set_shape(spot, shape);
            }
        }
    }

    fn shape(&self, role: &str, node: Node, captures: &Captures) -> Option<Shape> {
        let of = captures.spot("of").filter(|of| *of != Spot::of(node));
        let parts = |node: Node| {
            let mut cursor = node.walk();
            let children = node.named_children(&mut cursor).filter(|child| !child.is_extra());
            children.take(MAX_PARTS).map(Spot::of).collect::<Vec<_>>()
        };
        Some(match role {
            "use" => Shape::Name,
            "token" => Shape::Token,
            "access" => Shape::Access { of, name: captures.spot("key")? },
            "invoke" => Shape::Invoke(of?),
            "same" => Shape::Same(vec![of?]),
            "perhaps" => Shape::Perhaps(of?),
            "element" => Shape::Element(of?),
            "collection" => Shape::Collection(of.into_iter().collect()),
            "tuple" => match parts(node)[..] {
                [only] if only == Spot::of(node) => return None,
                [only] => Shape::Same(vec![only]),
                ref several => Shape::Parts(several.to_vec()),
            },
            "generic" => {
                let arguments = captures.node("arguments").map(parts);
                Shape::Generic(of?, arguments.or(captures.spot("argument").map(|it| vec![it]))?)
            }
            "source" | "path" => {
                let mut imports = Imports::new(self.path, self.text);
                (self.grammar?.add_import)(&mut imports, node);
                Shape::Module(imports.finish().0.pop()?, role == "path")
            }
            "self" => Shape::Own,
            "super" => Shape::Base,
            "local" | "object" | "class" | "function" => Shape::Body,
            "literal" => Shape::BuiltIn,
            "nothing" => Shape::Nothing,
            _ => return None,
        })
    }

    /// For code that the grammar leaves as one token, such as a C macro's body.
    fn split_into_tokens(&mut self, whole: Spot) {
        let (mut next, mut line, mut is_quoted) = (whole.start, whole.line, false);
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        for piece in whole.text(self.text).split_inclusive(|c| !is_in_name(c)) {
            let name = piece.trim_end_matches(|c| !is_in_name(c));
            if !is_quoted && names::is_name(name) {
                self.set_shape(
                    Spot { start: next, end: next + name.len() as u32, line },
                    Shape::Token,
                );
            }
            is_quoted ^= piece.ends_with('"');
            line += u32::from(piece.ends_with('\n'));
            next += piece.len() as u32;
        }
    }

    /// Of several shapes for one range, the most telling is kept, whichever comes first.
    fn set_shape(&mut self, spot: Spot, shape: Shape) {
        let rank = |shape: &Shape| match shape {
            Shape::Name => 0,
            Shape::Token | Shape::BuiltIn => 1,
            Shape::Access { .. } | Shape::Invoke(_) | Shape::Element(_) => 2,
            Shape::Own | Shape::Base | Shape::Nothing => 4,
            Shape::Module(..) => 5,
            _ => 3,
        };
        match (self.shapes.get_mut(&spot), shape) {
            (Some(Shape::Same(old)), Shape::Same(new))
            | (Some(Shape::Collection(old)), Shape::Collection(new))
            | (Some(Shape::Generic(_, old)), Shape::Generic(_, new)) => {
                // A term that is made of itself is unknown, which stands for the rest.
                let rest = (old.len() == MAX_PARTS).then_some(spot);
                old.extend(new.into_iter().take(MAX_PARTS.saturating_sub(old.len())).chain(rest));
            }
            (Some(Shape::Access { of: old @ None, .. }), Shape::Access { of, .. }) => *old = of,
            (Some(old), new) if rank(old) >= rank(&new) => {}
            (_, new) => drop(self.shapes.insert(spot, new)),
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

/// One match, by the names of its captures.
struct Captures<'a, 'tree> {
    query: &'a Query,
    found: &'a QueryMatch<'a, 'tree>,
}

impl<'tree> Captures<'_, 'tree> {
    fn node(&self, role: &str) -> Option<Node<'tree>> {
        let names = self.query.capture_names();
        self.found.captures().iter().find(|it| names[it.index as usize] == role).map(|it| it.node)
    }

    fn spot(&self, role: &str) -> Option<Spot> {
        self.node(role).map(Spot::of)
    }

    /// What the pattern gives with `#set!`.
    fn setting(&self, key: &str) -> Option<String> {
        let settings = self.query.property_settings(self.found.pattern_index);
        settings.iter().find(|it| &*it.key == key)?.value.as_deref().map(str::to_owned)
    }
}
