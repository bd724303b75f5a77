//! What each turn was given and what it then opened, and how well recall did by that.
//!
//! A session's log is kept apart from its record, which every start reads and ranks by its time. It
//! holds no prose: prompts are taken from the record, and titles from the decisions and lessons.

mod entry;
mod figures;
mod notice;
mod report;
mod tallies;
#[cfg(test)]
mod tests;
mod titles;
mod turns;

pub use entry::{Before, Given, Log, Named, Occasion};
pub use notice::notice;
pub use report::report;
pub use tallies::{clear, prune};
pub use titles::lesson_key;
