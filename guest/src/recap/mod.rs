//! What each session asked and edited, and the recap that the next one starts with.

mod typed;

pub use typed::typed_text;
