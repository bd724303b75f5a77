//! Reads the index that release 0.1.0 wrote, so that lessons are found before the next sync.
//!
//! ```text
//! "NML1"  header-length:u32  header-checksum:u32  header  bucket*  page*
//! ```

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::text::Term;

pub const MAGIC: &[u8] = b"NML1";

#[derive(Deserialize)]
pub struct Header {
    pub files: u32,
    pub buckets: u32,
    pub everyday: Vec<Term>,
    /// Where each block ends, counted from the header's end, and its checksum.
    blocks: Vec<(u32, u32)>,
}

/// The header and the blocks, whose content is as it is today. None if the file is damaged.
pub fn parse(bytes: &[u8]) -> Option<(Header, Vec<&[u8]>)> {
    let (length, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let (sum, rest) = rest.split_first_chunk()?;
    let (header, body) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let header: Header = postcard::from_bytes(verified(header, u32::from_le_bytes(*sum))?).ok()?;
    let mut start = 0;
    let blocks = header.blocks.iter().map(|&(end, sum)| {
        verified(body.get(std::mem::replace(&mut start, end as usize)..end as usize)?, sum)
    });
    let blocks = blocks.collect::<Option<_>>()?;
    Some((header, blocks))
}

fn verified(bytes: &[u8], sum: u32) -> Option<&[u8]> {
    (xxh3_64(bytes) as u32 == sum).then_some(bytes)
}
