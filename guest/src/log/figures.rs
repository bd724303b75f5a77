//! Adds figures up.

use std::collections::BTreeMap;

use super::turns::Turn;
use crate::wit::log::Figures;
use crate::wit::types::Timestamp;

/// Every time zone's days start at a multiple of it.
const PERIOD_SECONDS: u64 = 15 * 60;

/// Figures as they are stored, in the order of their fields.
pub type Row = [u32; 8];

impl Figures {
    pub const NONE: Self = Self::from_row([0; 8]);

    const fn from_row(row: Row) -> Self {
        Self {
            turns: row[0],
            blocks: row[1],
            useful_blocks: row[2],
            turns_needing_file: row[3],
            turns_named_needed: row[4],
            idle_turns: row[5],
            quiet_turns: row[6],
            tokens: row[7],
        }
    }

    fn row(self) -> Row {
        [
            self.turns,
            self.blocks,
            self.useful_blocks,
            self.turns_needing_file,
            self.turns_named_needed,
            self.idle_turns,
            self.quiet_turns,
            self.tokens,
        ]
    }
}

/// Figures by the second at which their period starts.
#[derive(Default, serde::Deserialize, serde::Serialize)]
pub struct Periods(BTreeMap<u64, Row>);

impl Periods {
    pub fn of<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> Self {
        let mut periods = Self::default();
        for turn in turns {
            periods.add(turn.time as u64 / PERIOD_SECONDS * PERIOD_SECONDS, turn.figures().row());
        }
        periods
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|(start, row)| self.add(*start, *row));
    }

    pub fn total(&self) -> Figures {
        Figures::from_row(self.0.values().copied().fold(Row::default(), sum))
    }

    pub fn list(&self) -> Vec<(Timestamp, Figures)> {
        self.0.iter().map(|(start, row)| (*start as Timestamp, Figures::from_row(*row))).collect()
    }

    fn add(&mut self, start: u64, row: Row) {
        let known = self.0.entry(start).or_default();
        *known = sum(*known, row);
    }
}

fn sum(a: Row, b: Row) -> Row {
    std::array::from_fn(|at| a[at].saturating_add(b[at]))
}
