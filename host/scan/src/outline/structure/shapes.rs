//! What kind of term each captured range is.

use tree_sitter::Node;

use super::Spot;
use super::captures::Captures;
use super::marks::Marks;
use crate::outline::grammar::Grammar;
use crate::outline::imports::Imports;
use crate::outline::names;

/// A longer row is data, whose parts nobody unpacks.
pub const MAX_PARTS: usize = 16;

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

impl Marks<'_> {
    pub(super) fn shape(
        &self,
        grammar: &Grammar,
        role: &str,
        node: Node,
        captures: &Captures,
    ) -> Option<Shape> {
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
                (grammar.add_import)(&mut imports, node);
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
    pub(super) fn split_into_tokens(&mut self, whole: Spot) {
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
    pub(super) fn set_shape(&mut self, spot: Spot, shape: Shape) {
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
}
