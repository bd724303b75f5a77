//! The hook protocol that agents share, and the one type of event that it is read into.

pub mod caller;
pub mod input;
pub mod once;
pub mod patch;
mod payload;
mod place;
mod shell;
mod task;

pub use payload::{Action, Beginning, Call, Event, reply, scalar, sender, with_notice};
pub use place::Place;
pub use task::Task;
