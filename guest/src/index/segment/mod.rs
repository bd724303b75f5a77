//! An immutable set of documents, and the dictionary of their keys.
//!
//! ```text
//! (record facts)*  (bucket long-run*)*  document-table  bucket-table  footer
//! entry in a bucket:  key-gap:varint, then  length << 1, run
//!                                       or  runs << 1 | 1, documents, length of each run
//! ```
//! Keys are hashes, so a key's top bits choose its bucket and a look-up takes two reads. Short lists of
//! postings are in the bucket itself. Long ones follow it, as runs from the weightiest postings down.

mod analyse;
mod merge;
#[cfg(test)]
mod tests;
mod write;

use serde::{Deserialize, Serialize};

pub use analyse::write_documents;
pub use merge::merge;

use super::MAGIC;
use super::key::Key;
use super::postings::{read_run, take_varint};
use crate::blocks::{BlockFile, KeptTable, Span, SpanTable};
use crate::error::Result;
use crate::store::Reader;

#[derive(Serialize, Deserialize)]
struct Footer {
    /// Two spans for each document: its record, and its facts for the graph.
    documents: SpanTable,
    buckets: SpanTable,
    keys: u64,
}

pub struct Segment {
    pub file: BlockFile,
    documents: KeptTable,
    buckets: KeptTable,
    keys: u64,
}

/// Where a key's postings are.
#[derive(Default)]
pub struct KeyPostings {
    /// How many documents have it.
    pub documents: u32,
    pub inline: Vec<u8>,
    pub runs: Vec<Span>,
}

impl Segment {
    pub fn open(name: &str, file: Box<dyn Reader>) -> Result<Self> {
        let (file, footer): (_, Footer) = BlockFile::open(name, MAGIC, file)?;
        file.count(footer.documents)?;
        // A merge makes room for that many keys.
        file.check(file.count(footer.buckets)?.is_power_of_two() && footer.keys <= file.size())?;
        let [documents, buckets] = [footer.documents, footer.buckets].map(KeptTable::new);
        Ok(Self { file, documents, buckets, keys: footer.keys })
    }

    pub fn len(&self) -> u32 {
        (self.documents.table.len() / 2) as u32
    }

    /// The block that holds a document's record.
    pub fn record(&self, document: u32) -> Result<Vec<u8>> {
        self.file.get(self.documents.span(&self.file, 2 * document as usize)?)
    }

    /// The blocks of each document's record and facts, in order.
    pub fn documents(&self) -> Result<impl Iterator<Item = Result<(Vec<u8>, Vec<u8>)>>> {
        let spans = self.file.spans(self.documents.table)?;
        Ok((0..spans.len() / 2)
            .map(move |at| Ok((self.file.get(spans[2 * at])?, self.file.get(spans[2 * at + 1])?))))
    }

    pub fn find(&self, key: Key) -> Result<Option<KeyPostings>> {
        let index = bucket_of(key, self.buckets.table.len());
        let mut bucket = self.bucket(index, self.buckets.span(&self.file, index)?)?;
        while let Some(found) = self.advance(&mut bucket)?.filter(|found| *found <= key) {
            if found == key {
                let inline = bucket.inline().to_vec();
                let documents = bucket.documents + read_run(&inline, 0).count() as u32;
                return Ok(Some(KeyPostings { documents, inline, runs: bucket.runs }));
            }
        }
        Ok(None)
    }

    fn bucket(&self, index: usize, span: Span) -> Result<Bucket> {
        let [key, limit] = [index, index + 1].map(|it| first_key(it, self.buckets.table.len()));
        let bytes = self.file.get(span)?;
        Ok(Bucket { bytes, key, limit, next_run: span.end(), ..Bucket::default() })
    }

    /// Moves to a bucket's next entry and gives its key.
    fn advance(&self, bucket: &mut Bucket) -> Result<Option<Key>> {
        if bucket.inline.end == bucket.bytes.len() {
            return Ok(None);
        }
        let key = bucket.read_entry().filter(|_| bucket.documents <= self.len());
        key.map(Some).ok_or_else(|| self.file.damaged())
    }
}

/// `buckets` is a power of two.
fn bucket_of(key: Key, buckets: usize) -> usize {
    (key.0 >> (Key::BITS - buckets.max(1).ilog2())) as usize
}

fn first_key(bucket: usize, buckets: usize) -> Key {
    Key((bucket as u64) << (Key::BITS - buckets.max(1).ilog2()))
}

/// A cursor over a bucket's entries.
#[derive(Default)]
struct Bucket {
    bytes: Vec<u8>,
    key: Key,
    /// The first key of the next bucket. A merge relies on keys being in order.
    limit: Key,
    /// The present entry's own run. It ends where the next entry starts.
    inline: std::ops::Range<usize>,
    /// The present entry's long runs, and how many documents they hold.
    runs: Vec<Span>,
    documents: u32,
    next_run: u64,
}

impl Bucket {
    /// None if the next entry is malformed.
    fn read_entry(&mut self) -> Option<Key> {
        let mut rest = self.bytes.get(self.inline.end..)?;
        self.key.0 =
            self.key.0.checked_add(take_varint(&mut rest)?).filter(|&key| key < self.limit.0)?;
        let shape = take_varint(&mut rest)?;
        let (inline, runs) = if shape & 1 == 0 { (shape >> 1, 0) } else { (0, shape >> 1) };
        self.documents = if runs == 0 { 0 } else { take_varint(&mut rest)? as u32 };
        self.runs.clear();
        for _ in 0..runs {
            let run = Span::of(self.next_run, take_varint(&mut rest)? as usize);
            self.next_run = run.end();
            self.runs.push(run);
        }
        let start = self.bytes.len() - rest.len();
        self.inline = start..start + rest.get(..inline as usize)?.len();
        Some(self.key)
    }

    fn inline(&self) -> &[u8] {
        &self.bytes[self.inline.clone()]
    }
}
