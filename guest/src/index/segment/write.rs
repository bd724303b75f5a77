//! Writes a segment: all its documents, then its keys in order.

use super::{Footer, bucket_of, first_key};
use crate::blocks::{BlockWriter, Span};
use crate::error::Result;
use crate::index::MAGIC;
use crate::index::key::Key;
use crate::index::postings::{Hit, put_varint, write_run};
use crate::index::record::Record;
use crate::role::{self, Role};
use crate::store::Durability;

/// A bucket is then about a kilobyte.
const KEYS_PER_BUCKET: u64 = 96;
/// A longer run would slow the look-up of every key beside it.
const MAX_INLINE_BYTES: usize = 48;
/// The most postings in a key's first run; each later run holds three times all those before it.
const FIRST_RUN: usize = 1024;

#[derive(Default)]
pub struct SegmentWriter<'a> {
    out: BlockWriter<'a>,
    documents: Vec<Span>,
    /// For each document, what its counts are divided by to choose the weightiest postings.
    dampers: Vec<f32>,
    buckets: Vec<Span>,
    bucket_count: usize,
    bucket: Vec<u8>,
    runs: Vec<Vec<u8>>,
    previous: Key,
    keys: u64,
}

impl<'a> SegmentWriter<'a> {
    pub fn new(out: BlockWriter<'a>) -> Self {
        Self { out, bucket_count: 1, ..Self::default() }
    }

    /// Adds a document and gives its number.
    pub fn document(&mut self, record: &Record, facts: &[u8]) -> Result<u32> {
        self.documents.extend([self.out.put_value(record)?, self.out.put(facts)?]);
        let aside = if role::of(record.path) == Role::Source { 1.0 } else { 2.0 };
        self.dampers.push(aside * (record.length as f32 + 500.0).sqrt());
        Ok(self.dampers.len() as u32 - 1)
    }

    /// Sizes the dictionary. Call it before the first key.
    pub fn expect_keys(&mut self, about: u64) {
        self.bucket_count = (about / KEYS_PER_BUCKET).next_power_of_two() as usize;
    }

    /// Adds a key that is greater than all before it.
    pub fn key(&mut self, key: Key, postings: &mut [(u32, Hit)]) -> Result<()> {
        self.flush_until(bucket_of(key, self.bucket_count))?;
        put_varint(&mut self.bucket, key.0 - self.previous.0);
        self.previous = key;
        self.keys += 1;

        let (documents, first_run) = (postings.len(), self.runs.len());
        self.split_into_runs(postings);
        if let [run] = &self.runs[first_run..]
            && run.len() <= MAX_INLINE_BYTES
        {
            put_varint(&mut self.bucket, (run.len() as u64) << 1);
            self.bucket.extend(run);
            self.runs.pop();
            return Ok(());
        }
        put_varint(&mut self.bucket, ((self.runs.len() - first_run) as u64) << 1 | 1);
        put_varint(&mut self.bucket, documents as u64);
        self.runs[first_run..]
            .iter()
            .for_each(|run| put_varint(&mut self.bucket, run.len() as u64));
        Ok(())
    }

    /// Ends the segment, and gives its bytes if it has no file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.flush_until(self.bucket_count)?;
        let documents = self.out.put_table(&self.documents)?;
        let buckets = self.out.put_table(&self.buckets)?;
        let footer = Footer { documents, buckets, keys: self.keys };
        // A segment lost to a power cut fails its checks, and is rebuilt.
        self.out.finish(&footer, MAGIC, Durability::Unsynced)
    }

    fn split_into_runs(&mut self, mut postings: &mut [(u32, Hit)]) {
        let weight = |&(document, hit): &(u32, Hit)| {
            let named = f32::from(u8::from(hit.in_name()) * 4 + u8::from(hit.in_path()) * 16);
            (hit.count() + named) / self.dampers[document as usize]
        };
        let mut written = 0;
        while !postings.is_empty() {
            let len = postings.len().min(FIRST_RUN.max(3 * written));
            if len < postings.len() {
                postings.select_nth_unstable_by(len, |a, b| weight(b).total_cmp(&weight(a)));
            }
            let (run, later) = postings.split_at_mut(len);
            run.sort_unstable_by_key(|&(document, _)| document);
            write_run(self.runs.push_mut(Vec::with_capacity(4 * len + 4)), run);
            (postings, written) = (later, written + len);
        }
    }

    fn flush_until(&mut self, bucket: usize) -> Result<()> {
        while self.buckets.len() < bucket {
            self.buckets.push(self.out.put(&self.bucket)?);
            self.bucket.clear();
            self.runs.drain(..).try_for_each(|run| self.out.put(&run).map(drop))?;
            self.previous = first_key(self.buckets.len(), self.bucket_count);
        }
        Ok(())
    }
}
