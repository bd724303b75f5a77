//! Finds a file's scopes, bindings and terms: see `wit/analysis.wit`. `queries/README.md` lists the
//! captures.
//!
//! Syntax is known by its range alone. So a node that only wraps another is the same as that one, and
//! so is a name that is met again when a macro's body is parsed.

mod bindings;
mod captures;
mod marks;
mod scopes;
mod shapes;
mod terms;

use neuralmind_runtime::wit::analysis::Structure;

pub use self::marks::Marks;
use self::scopes::Scopes;
use self::terms::Terms;

/// A range of the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Spot {
    start: u32,
    end: u32,
    line: u32,
}

impl Spot {
    fn of(node: tree_sitter::Node) -> Self {
        let line = node.start_position().row as u32 + 1;
        Self { start: node.start_byte() as u32, end: node.end_byte() as u32, line }
    }

    fn text(self, source: &str) -> &str {
        source.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    fn holds(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// Ranges that nest, each with a value.
struct Nest<T> {
    /// An outer range before those inside it, each with the position of the one around it.
    ranges: Vec<(Spot, Option<usize>, T)>,
}

impl<T> Nest<T> {
    fn new(items: impl IntoIterator<Item = (Spot, T)>) -> Self {
        let mut ranges: Vec<_> = items.into_iter().map(|(spot, it)| (spot, None, it)).collect();
        ranges.sort_by_key(|(spot, ..)| (spot.start, u32::MAX - spot.end));
        let mut open: Vec<usize> = Vec::new();
        for at in 0..ranges.len() {
            while open.pop_if(|outer| !ranges[*outer].0.holds(ranges[at].0)).is_some() {}
            ranges[at].1 = open.last().copied();
            open.push(at);
        }
        Self { ranges }
    }

    /// The positions of the ranges that hold `spot`, innermost first.
    fn around(&self, spot: Spot) -> impl Iterator<Item = usize> {
        let last = self.ranges.partition_point(|it| it.0.start <= spot.start).checked_sub(1);
        let outward = std::iter::successors(last, |&at| self.ranges[at].1);
        outward.filter(move |&at| self.ranges[at].0.holds(spot))
    }
}

impl Marks<'_> {
    /// `component` is the name under which the file as a whole is used as a tag, if it is.
    pub fn finish(mut self, component: Option<String>) -> Structure {
        for spot in &self.flat {
            self.regions.remove(spot);
        }
        let mut scopes = Scopes::new(&self);
        let mut terms = Terms::new(&self, &scopes);
        let mut bindings = bindings::all(&self, &scopes, &mut terms);
        if let Some(name) = component {
            bindings::add_component(name, &mut bindings, &mut terms);
        }
        let parts = scopes.parts(&self, &mut terms);
        let terms = terms.finish();
        scopes.complete(parts, &bindings, &terms);
        Structure { scopes: scopes.list, bindings, terms }
    }
}
