//! The failures that a caller can act on.

pub use crate::wit::types::Error;

pub type Result<T> = std::result::Result<T, Error>;
