//! What the dictionary is keyed by.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::{Term, nfc};

/// The most parts of a path's end that are a key. More would rarely tell files apart.
pub const MAX_SUFFIX_PARTS: usize = 4;

/// A hash of [`Key::BITS`] bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// Among ten million keys, one look-up in 7,000 meets another key by chance.
    pub const BITS: u32 = 36;

    /// A word of the text, of a symbol's name or of the path.
    pub fn term(term: Term) -> Self {
        Self(term >> (64 - Self::BITS))
    }

    /// The files that define this name, however its accents are stored.
    pub fn definition(name: &str) -> Self {
        Self::term(xxh3_64_with_seed(nfc(name).as_bytes(), 1))
    }

    /// The files whose [module path](crate::path::module_path) ends with these parts, in any case
    /// and however their accents are stored.
    pub fn suffix(parts: &[&str]) -> Self {
        let parts = &parts[parts.len().saturating_sub(MAX_SUFFIX_PARTS)..];
        Self::term(xxh3_64_with_seed(nfc(&parts.join("/")).to_lowercase().as_bytes(), 2))
    }
}
