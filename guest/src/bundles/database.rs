//! Takes over the rows of the Python NeuralMind's database, whose ends are symbols or absolute paths.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::ids::Ids;
use super::unordered;
use crate::error::Result;
use crate::links;
use crate::store::Store;
use crate::wit::bundles::Counts;
use crate::wit::synapses::{Layer, Link, Network};
use crate::wit::types::Timestamp;

/// `root` is the project's absolute path, and `nodes` has the file of each id in the Python
/// NeuralMind's graph, which tells apart ids that collide.
pub fn carry_over(
    store: &dyn Store,
    layer: Layer,
    rows: Network,
    root: &str,
    nodes: Vec<(String, String)>,
    now: Timestamp,
) -> Result<Counts> {
    let root = respelled(root).trim_end_matches('/').to_owned();
    let names = Names { ids: Ids::load(store)?, nodes: nodes.into_iter().collect(), root };
    let (links, transitions) =
        (names.reduce(rows.links, false), names.reduce(rows.transitions, true));
    let counts = Counts { links: links.len() as u32, transitions: transitions.len() as u32 };
    links::merge(store, layer, &Network { links, transitions }, &[], now)?;
    Ok(counts)
}

/// Finds the files that the database's ids and paths stand for.
struct Names {
    ids: Ids,
    nodes: FxHashMap<String, String>,
    root: String,
}

impl Names {
    /// The strongest link between each two files.
    fn reduce(&self, rows: Vec<Link>, is_directed: bool) -> Vec<Link> {
        // If no path is below the root, the project has been moved since.
        let has_moved = rows.iter().all(|row| self.below_root(&row.source).is_none());
        let mut links: BTreeMap<(&str, &str), Link> = BTreeMap::new();
        for row in rows {
            let elsewhere = || self.ids.pair(&row.source, &row.target).filter(|_| has_moved);
            let files = self.file(&row.source).zip(self.file(&row.target)).or_else(elsewhere);
            let Some(files) = files.filter(|(one, other)| one != other) else { continue };
            let (source, target) = if is_directed { files } else { unordered(files) };
            let named = Link { source: source.into(), target: target.into(), ..row };
            let link = links.entry((source, target)).or_insert(named);
            link.weight = link.weight.max(row.weight);
            link.count = link.count.max(row.count);
            link.last_used = link.last_used.max(row.last_used);
        }
        links.into_values().collect()
    }

    fn file(&self, id: &str) -> Option<&str> {
        let path = self.nodes.get(id).cloned().or_else(|| self.below_root(id));
        self.ids.file(&path.as_deref().unwrap_or(id).replace('\\', "/"))
    }

    fn below_root(&self, path: &str) -> Option<String> {
        let path = respelled(path);
        Some(path.strip_prefix(&self.root)?.strip_prefix('/')?.trim_matches('/').to_owned())
    }
}

/// Windows takes either slash, and a drive's letter in either case.
fn respelled(path: &str) -> String {
    let mut path = path.replace('\\', "/");
    if path.get(1..3) == Some(":/") {
        path[..1].make_ascii_uppercase();
    }
    path
}
