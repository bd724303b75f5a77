//! Questions about a project's structure: a file's outline, a search, an overview.

mod search;
mod skeleton;
#[cfg(test)]
mod tests;
mod wakeup;

pub use search::search;
pub use skeleton::skeleton;
pub use wakeup::wakeup;
