use super::{Component, store};
use crate::error::Result;
use crate::synapses;
use crate::wit::synapses::{Figures, Guest, Layer, Neighbour, Network};
use crate::wit::types::Timestamp;

impl Guest for Component {
    fn neighbours(seeds: Vec<String>, depth: u32, now: Timestamp) -> Result<Vec<Neighbour>> {
        synapses::neighbours(&store()?, &seeds, depth, now)
    }

    fn next(file: String, layer: Option<Layer>, now: Timestamp) -> Result<Vec<Neighbour>> {
        synapses::next(&store()?, &file, layer, now)
    }

    fn dump(layer: Layer, now: Timestamp) -> Result<Network> {
        synapses::dump(&store()?, layer, now)
    }

    fn merge(
        layer: Layer,
        network: Network,
        retracted: Vec<(String, String)>,
        now: Timestamp,
    ) -> Result<()> {
        synapses::merge(&store()?, layer, &network, &retracted, now)
    }

    fn compact(thorough: bool, now: Timestamp) -> Result<()> {
        synapses::compact(&store()?, thorough, now)
    }

    fn describe(now: Timestamp) -> Result<Figures> {
        synapses::describe(&store()?, now)
    }

    fn overview(now: Timestamp) -> Result<String> {
        synapses::overview(&store()?, now)
    }
}
