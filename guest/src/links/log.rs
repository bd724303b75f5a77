//! What sessions have taught since the last compaction.

use bstr::ByteSlice;

use super::graph::{Graph, Kind};
use crate::clock::Clock;
use crate::error::Result;
use crate::store::Store;
use crate::wit::types::Timestamp;
use crate::{journal, path};

pub const LOG: &str = "synapses/log";
/// A log of this size is due for compaction.
pub const DUE_BYTES: u64 = 4096;
/// All that a hook reads of the log, should compactions fall behind.
const TAIL_BYTES: usize = 2 * DUE_BYTES as usize;

#[derive(Debug, PartialEq)]
pub enum Event {
    /// A file was edited after these others, the latest first.
    Edit { time: Timestamp, path: String, after: Vec<String> },
    /// One file was read or edited next after another.
    Step { time: Timestamp, from: String, to: String },
    /// A session first edited a file, which recall had named or had not.
    Outcome { named: bool },
}

impl Event {
    /// Calls `reinforce` with each edge that the event strengthens: its kind, source, target, strength
    /// and time.
    pub fn each_edge(&self, mut reinforce: impl FnMut(Kind, &str, &str, f64, Timestamp)) {
        match self {
            Self::Edit { time, path, after } => {
                for (distance, other) in after.iter().enumerate() {
                    let strength = 1.0 / (1.0 + distance as f64).sqrt();
                    reinforce(Kind::Link, path, other, strength, *time);
                    reinforce(Kind::Link, other, path, strength, *time);
                }
            }
            Self::Step { time, from, to } => reinforce(Kind::Transition, from, to, 1.0, *time),
            Self::Outcome { .. } => {}
        }
    }

    pub fn apply(&self, graph: &mut Graph, clock: &Clock) {
        self.each_edge(|kind, source, target, strength, time| {
            graph.row(source).keep_use(kind, target, strength, time, clock);
        });
    }

    fn record(&self) -> String {
        let seconds = |time: &Timestamp| (*time as u64).to_string();
        match self {
            Self::Edit { time, path, after } => {
                journal::record(&["edit", &seconds(time), path, &after.join("\t")])
            }
            Self::Step { time, from, to } => journal::record(&["step", &seconds(time), from, to]),
            Self::Outcome { named } => journal::record(&[if *named { "named" } else { "missed" }]),
        }
    }

    fn parse(fields: &[&str]) -> Option<Self> {
        let (kind, time, first, others) = match fields {
            ["named"] => return Some(Self::Outcome { named: true }),
            ["missed"] => return Some(Self::Outcome { named: false }),
            [kind, time, first, others @ ..] => (*kind, time.parse::<u64>().ok()?, *first, others),
            _ => return None,
        };
        if !fields[2..].iter().all(|field| path::is_valid(field)) || others.contains(&first) {
            return None;
        }
        let (time, first) = (time as Timestamp, first.to_owned());
        match (kind, others) {
            ("step", [to]) => Some(Self::Step { time, from: first, to: (*to).to_owned() }),
            ("edit", _) => {
                let after = others.iter().map(|other| (*other).to_owned()).collect();
                Some(Self::Edit { time, path: first, after })
            }
            _ => None,
        }
    }
}

/// Stores `events` in one write.
pub fn append(store: &dyn Store, events: &[Event]) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    store.append(LOG, events.iter().map(Event::record).collect::<String>().as_bytes())
}

/// The latest events, oldest first.
pub fn latest(store: &dyn Store) -> Result<Vec<Event>> {
    Ok(parse(&store.tail(LOG, TAIL_BYTES)?))
}

pub fn parse(bytes: &[u8]) -> Vec<Event> {
    journal::records(&bytes.to_str_lossy()).filter_map(|fields| Event::parse(&fields)).collect()
}
