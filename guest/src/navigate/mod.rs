//! Questions about a project's structure: a file's outline, a search, a symbol's users, an overview.

mod impact;
mod listing;
mod search;
mod skeleton;
mod target;
#[cfg(test)]
mod tests;
mod trace;
mod wakeup;

pub use impact::{impact, leads};
pub use search::search;
pub use skeleton::skeleton;
pub use trace::Trace;
pub use wakeup::wakeup;
