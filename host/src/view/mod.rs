//! The page that `neuralmind view` writes. Its own source is in `page/`.

mod data;
pub mod desktop;
mod html;

use anyhow::Result;
use neuralmind_memory::reading::Reading;

pub use self::html::is_replaceable;

/// The whole page. What it could not find out is added to the reading's notes.
pub fn page(reading: &mut Reading) -> Result<String> {
    Ok(html::with(&data::gather(reading)?))
}
