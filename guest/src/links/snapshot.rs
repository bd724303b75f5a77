//! A layer on disk: a table with a row for each file.

use serde::{Deserialize, Serialize};

use super::graph::{Graph, Row};
use super::overview::Highlights;
use crate::clock::Clock;
use crate::error::Result;
use crate::store::Store;
use crate::table::{self, Format, Table, unless_damaged};
use crate::wit::synapses::Layer;
use crate::wit::types::Timestamp;

pub const LAYERS: [Layer; 3] = [Layer::Personal, Layer::Shared, Layer::History];

pub fn format(layer: Layer) -> Format {
    let name = match layer {
        Layer::Personal => "synapses/personal",
        Layer::Shared => "synapses/shared",
        Layer::History => "history/links",
    };
    Format { name, magic: *b"NMSY", version: 1, is_cache: layer == Layer::History }
}

#[derive(Default, Deserialize, Serialize)]
pub struct About {
    pub highlights: Highlights,
    pub progress: Progress,
}

/// What the personal layer has taken from the logs. It is replaced together with the links, so no
/// event counts twice.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Progress {
    pub compacted: Timestamp,
    pub folded: Vec<Folded>,
    pub edited: u32,
    pub named: u32,
}

/// A sealed log.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Folded {
    /// The second at which it was sealed, which is also in its name.
    pub sealed: u64,
    /// Its size when it was read.
    pub size: u64,
    /// Where its last whole record ended then.
    pub end: u64,
}

/// A whole layer.
#[derive(Default)]
pub struct Snapshot {
    pub graph: Graph,
    pub progress: Progress,
}

impl Snapshot {
    /// Reads all that is not damaged.
    pub fn load(store: &dyn Store, layer: Layer, clock: &Clock) -> Result<Self> {
        let Some(table) = unless_damaged(format(layer).open(store))? else {
            return Ok(Self::default());
        };
        let About { progress, .. } = unless_damaged(table.about())?;
        let mut graph = Graph { rows: table.salvage()?.into_iter().collect() };
        graph.correct_times(clock);
        Ok(Self { graph, progress })
    }

    /// Prunes the layer, and replaces its file.
    pub fn save(
        mut self,
        store: &dyn Store,
        layer: Layer,
        is_indexed: impl Fn(&str) -> bool,
        now: Timestamp,
    ) -> Result<()> {
        self.graph.prune(layer, now);
        // As of its last use, so that they do not depend on the clock.
        let as_of = self.graph.last_used().unwrap_or(now);
        let highlights = Highlights::of(&self.graph, layer, is_indexed, as_of);
        let rows = self.graph.rows.iter().map(|row| (table::key(row.0), row));
        format(layer).write(store, &About { highlights, progress: self.progress }, rows)
    }
}

/// One file's row, which is empty if the table lacks it.
pub fn row(table: &Table, path: &str) -> Result<Row> {
    let found: Option<(String, Row)> = table.get(table::key(path))?;
    Ok(found.map(|(_, row)| row).unwrap_or_default())
}
