//! One match of a query, by the names of its captures.

use tree_sitter::{Node, Query, QueryMatch};

use super::Spot;

pub(super) struct Captures<'a, 'tree> {
    pub query: &'a Query,
    pub found: &'a QueryMatch<'a, 'tree>,
}

impl<'tree> Captures<'_, 'tree> {
    pub fn node(&self, role: &str) -> Option<Node<'tree>> {
        let names = self.query.capture_names();
        self.found.captures().iter().find(|it| names[it.index as usize] == role).map(|it| it.node)
    }

    pub fn spot(&self, role: &str) -> Option<Spot> {
        self.node(role).map(Spot::of)
    }

    /// What the pattern gives with `#set!`.
    pub fn setting(&self, key: &str) -> Option<String> {
        let settings = self.query.property_settings(self.found.pattern_index);
        settings.iter().find(|it| &*it.key == key)?.value.as_deref().map(str::to_owned)
    }
}
