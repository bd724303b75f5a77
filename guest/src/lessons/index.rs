//! The search index's file: a header, buckets of terms, then pages of files.
//!
//! A search reads the header, one bucket for each term and one page for each lesson that it opens.
//! Every block has a checksum. The file is a cache, so one of another version is only rebuilt.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::store::{Durability, Reader, Store};
use crate::text::Term;
use crate::wit::types::Timestamp;

pub const FILE: &str = "lessons.index";

/// Ends in the format's version.
const MAGIC: [u8; 4] = *b"NML1";
/// The magic number, then the header's length and checksum.
const PREAMBLE: usize = 12;
/// The first read's size. It covers the header, and all of a small index.
const FIRST_READ: usize = 16 * 1024;
const BUCKET_BYTES: usize = 4096;
const FILES_PER_PAGE: usize = 32;

/// A lesson's file as it was when it was indexed. Its place in the list is its number.
#[derive(Clone, Serialize, Deserialize)]
pub struct File {
    pub id: String,
    pub size: u64,
    pub modified: Timestamp,
    /// Whether that time was too recent to prove that nothing has changed since.
    pub was_recent: bool,
}

/// One term in one lesson: the lesson's number, its headline's mass in quarters, and two flags.
#[derive(Clone, Copy)]
pub struct Posting(u32);

impl Posting {
    pub fn new(number: usize, mass: f32, is_active: bool, in_headline: bool) -> Self {
        let quarters = ((mass * 4.0) as u32).min(63);
        Self(quarters << 2 | u32::from(is_active) << 1 | u32::from(in_headline)).renumbered(number)
    }

    pub fn renumbered(self, number: usize) -> Self {
        Self((number as u32) << 8 | self.0 & 0xff)
    }

    pub fn number(self) -> usize {
        (self.0 >> 8) as usize
    }

    /// Rounded down, so that the index never rules out what the file would let in.
    pub fn mass(self) -> f32 {
        (self.0 >> 2 & 63) as f32 / 4.0
    }

    pub fn is_active(self) -> bool {
        self.0 & 2 != 0
    }

    pub fn in_headline(self) -> bool {
        self.0 & 1 != 0
    }
}

pub type Postings = FxHashMap<Term, Vec<Posting>>;

/// Terms with their postings, four bytes each.
type Bucket<'a> = Vec<([u8; 8], &'a [u8])>;

#[derive(Serialize, Deserialize)]
struct Header {
    files: u32,
    buckets: u32,
    /// Kept here to spare each prompt their stemming. They also change when the tokenizer does.
    everyday: Vec<Term>,
    /// Where each block ends, counted from the header's end, and its checksum.
    blocks: Vec<(u32, u32)>,
}

pub struct Index {
    file: Box<dyn Reader>,
    first_read: Vec<u8>,
    header: Header,
    header_end: usize,
}

impl Index {
    pub fn open(store: &dyn Store) -> Result<Option<Self>> {
        let Some(file) = store.open(FILE)? else { return Ok(None) };
        let mut first_read = file.read_at(0, FIRST_READ)?;
        let [MAGIC, length, sum, ..] = *first_read.as_chunks().0 else { return Err(damaged()) };
        let header_end = PREAMBLE.saturating_add(u32::from_le_bytes(length) as usize);
        if header_end > first_read.len() {
            first_read = file.read_at(0, header_end)?;
        }
        let bytes = first_read.get(PREAMBLE..header_end).ok_or_else(damaged)?;
        let header: Header = decode(verified(bytes, u32::from_le_bytes(sum))?)?;
        let size = header_end as u64 + header.blocks.last().map_or(0, |block| u64::from(block.0));
        if header.buckets == 0 || size != file.size() {
            return Err(damaged());
        }
        Ok(Some(Self { file, first_read, header, header_end }))
    }

    pub fn file_count(&self) -> usize {
        self.header.files as usize
    }

    pub fn everyday(&self) -> &[Term] {
        &self.header.everyday
    }

    pub fn postings(&self, term: Term) -> Result<Vec<Posting>> {
        let block = self.block((term % u64::from(self.header.buckets)) as usize)?;
        let found =
            decode::<Bucket>(&block)?.into_iter().find(|(key, _)| *key == term.to_le_bytes());
        Ok(found.map_or_else(Vec::new, |(_, bytes)| unpack(bytes)))
    }

    pub fn all_postings(&self) -> Result<Postings> {
        let mut all = Postings::default();
        for bucket in 0..self.header.buckets as usize {
            for (term, bytes) in decode::<Bucket>(&self.block(bucket)?)? {
                all.insert(Term::from_le_bytes(term), unpack(bytes));
            }
        }
        Ok(all)
    }

    pub fn file(&self, number: usize) -> Result<File> {
        self.page(number / FILES_PER_PAGE)?
            .into_iter()
            .nth(number % FILES_PER_PAGE)
            .ok_or_else(damaged)
    }

    pub fn all_files(&self) -> Result<Vec<File>> {
        let pages = (0..self.file_count().div_ceil(FILES_PER_PAGE)).map(|page| self.page(page));
        Ok(pages.collect::<Result<Vec<_>>>()?.concat())
    }

    fn page(&self, page: usize) -> Result<Vec<File>> {
        decode(&self.block(self.header.buckets as usize + page)?)
    }

    fn block(&self, number: usize) -> Result<Vec<u8>> {
        let blocks = &self.header.blocks;
        let &(end, sum) = blocks.get(number).ok_or_else(damaged)?;
        let start = number.checked_sub(1).map_or(0, |previous| blocks[previous].0);
        let (start, end) = (self.header_end + start as usize, self.header_end + end as usize);
        let bytes = match self.first_read.get(start..end) {
            Some(bytes) => bytes.to_vec(),
            None => self.file.read_at(start as u64, end.saturating_sub(start))?,
        };
        verified(&bytes, sum)?;
        Ok(bytes)
    }
}

pub fn write(
    store: &dyn Store,
    files: &[File],
    postings: &Postings,
    everyday: &[Term],
) -> Result<()> {
    let packed: Vec<(Term, Vec<u8>)> = postings
        .iter()
        .filter(|(_, postings)| !postings.is_empty())
        .map(|(term, postings)| {
            (*term, postings.iter().flat_map(|it| it.0.to_le_bytes()).collect())
        })
        .collect();
    let size: usize = packed.iter().map(|(_, bytes)| size_of::<Term>() + bytes.len()).sum();
    let mut buckets = vec![Bucket::new(); size / BUCKET_BYTES + 1];
    let count = buckets.len() as u64;
    for (term, bytes) in &packed {
        buckets[(term % count) as usize].push((term.to_le_bytes(), bytes));
    }

    let (mut body, mut blocks) = (Vec::new(), Vec::new());
    for block in buckets.iter().map(encode).chain(files.chunks(FILES_PER_PAGE).map(encode)) {
        body.extend(&block);
        blocks.push((body.len() as u32, checksum(&block)));
    }
    let (files, buckets, everyday) = (files.len() as u32, count as u32, everyday.to_vec());
    let header = encode(Header { files, buckets, everyday, blocks });
    let (length, sum) = ((header.len() as u32).to_le_bytes(), checksum(&header).to_le_bytes());
    store.replace(FILE, &[&MAGIC, &length, &sum, &header[..], &body].concat(), Durability::Unsynced)
}

fn unpack(bytes: &[u8]) -> Vec<Posting> {
    bytes.as_chunks().0.iter().map(|bytes| Posting(u32::from_le_bytes(*bytes))).collect()
}

fn encode(value: impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(&value).expect("plain data of known length always serialises")
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| damaged())
}

fn checksum(bytes: &[u8]) -> u32 {
    xxh3_64(bytes) as u32
}

fn verified(bytes: &[u8], sum: u32) -> Result<&[u8]> {
    if checksum(bytes) == sum { Ok(bytes) } else { Err(damaged()) }
}

fn damaged() -> Error {
    Error::Damaged(FILE.into())
}
