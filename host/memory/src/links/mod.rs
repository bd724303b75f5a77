//! Learned links: their layers, the team's bundle, and the page that describes them.

pub mod bundle;
mod files;
mod namespace;
pub mod overview;
mod reset;

pub use namespace::Namespace;
pub use reset::{Erased, reset};
