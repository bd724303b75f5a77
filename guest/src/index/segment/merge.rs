//! Merges segments in one pass, holding one key's postings at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::vec;

use super::write::SegmentWriter;
use super::{Bucket, Segment};
use crate::blocks::{BlockWriter, Span};
use crate::error::Result;
use crate::index::key::Key;
use crate::index::postings::read_run;

/// Writes the documents that are marked live, in their present order, as one segment.
pub fn merge(inputs: &[(&Segment, &[bool])], out: BlockWriter) -> Result<()> {
    let mut writer = SegmentWriter::new(out);
    let mut cursors = Vec::new();
    for &(segment, live) in inputs {
        let mut numbers = Vec::new();
        for (blocks, &is_live) in segment.documents()?.zip(live) {
            let (record, facts) = blocks?;
            numbers.push(
                is_live
                    .then(|| writer.document(&segment.file.decode(&record)?, &facts))
                    .transpose()?,
            );
        }
        let buckets = segment.file.spans(segment.buckets.table)?.into_iter().enumerate();
        cursors.push(Cursor { segment, numbers, buckets, bucket: Bucket::default() });
    }
    // Segments share many keys: typically about half.
    let keys = || inputs.iter().map(|(segment, _)| segment.keys);
    writer.expect_keys((keys().sum::<u64>() / 2).max(keys().max().unwrap_or(0)));

    let mut next = BinaryHeap::new();
    for (at, cursor) in cursors.iter_mut().enumerate() {
        next.extend(cursor.advance()?.map(|key| Reverse((key, at))));
    }
    let (mut bytes, mut runs) = (Vec::new(), Vec::new());
    while let Some(Reverse((key, at))) = next.pop() {
        cursors[at].copy_runs(&mut bytes, |run| runs.push((at, run)))?;
        next.extend(cursors[at].advance()?.map(|key| Reverse((key, at))));
        if next.peek().is_some_and(|Reverse((following, _))| *following == key) {
            continue;
        }
        let mut postings = Vec::new();
        for (at, run) in runs.drain(..) {
            let renumber = |(old, hit)| Some(((*cursors[at].numbers.get(old as usize)?)?, hit));
            postings.extend(read_run(&bytes[run], 0).filter_map(renumber));
        }
        if !postings.is_empty() {
            writer.key(key, &mut postings)?;
        }
        bytes.clear();
    }
    writer.finish().map(drop)
}

struct Cursor<'a> {
    segment: &'a Segment,
    /// Each document's number in the new segment, if it is kept.
    numbers: Vec<Option<u32>>,
    buckets: std::iter::Enumerate<vec::IntoIter<Span>>,
    bucket: Bucket,
}

impl Cursor<'_> {
    fn advance(&mut self) -> Result<Option<Key>> {
        loop {
            if let Some(key) = self.segment.advance(&mut self.bucket)? {
                return Ok(Some(key));
            }
            let Some((index, span)) = self.buckets.next() else { return Ok(None) };
            self.bucket = self.segment.bucket(index, span)?;
        }
    }

    /// Appends the present key's runs to `bytes`, and tells `each` where they are.
    fn copy_runs(&self, bytes: &mut Vec<u8>, mut each: impl FnMut(Range<usize>)) -> Result<()> {
        let mut copy = |run: &[u8]| {
            bytes.extend(run);
            each(bytes.len() - run.len()..bytes.len());
        };
        copy(self.bucket.inline());
        self.bucket
            .runs
            .iter()
            .try_for_each(|&run| self.segment.file.get(run).map(|run| copy(&run)))
    }
}
