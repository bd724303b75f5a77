//! The search index's file: buckets of terms, then pages of files.
//!
//! A search reads the footer, one bucket for each term and one page for each lesson that it opens.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::old_index;
use super::shelf::Shelf;
use crate::blocks::{BlockFile, BlockWriter, Magic, Span};
use crate::error::{Error, Result};
use crate::store::{Durability, Store};
use crate::text::Term;
use crate::wit::types::Timestamp;

pub const FILE: &str = Shelf::Own.index();

const MAGIC: &Magic = b"NMLES003";
/// An index of up to this size is read at once, which is quicker than a read for each term.
const READ_WHOLE_BYTES: u64 = 64 * 1024;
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
struct Footer {
    files: u32,
    /// Stands for the way in which its terms were made.
    recipe: u64,
    /// Kept here to spare each prompt their stemming.
    everyday: Vec<Term>,
    buckets: Vec<Span>,
    pages: Vec<Span>,
}

pub struct Index {
    file: BlockFile,
    footer: Footer,
}

impl Index {
    pub fn open(store: &dyn Store, shelf: Shelf) -> Result<Option<Self>> {
        let Some(mut file) = store.open(shelf.index())? else { return Ok(None) };
        if file.size() <= READ_WHOLE_BYTES {
            file = Box::new(file.read_all()?);
        }
        if file.read_at(0, old_index::MAGIC.len())? == old_index::MAGIC {
            file = Box::new(converted(&file.read_all()?)?);
        }
        let (file, footer): (_, Footer) = BlockFile::open(shelf.index(), MAGIC, file)?;
        // A search makes room for that many files.
        file.check((footer.files as usize).div_ceil(FILES_PER_PAGE) == footer.pages.len())?;
        Ok(Some(Self { file, footer }))
    }

    pub fn file_count(&self) -> usize {
        self.footer.files as usize
    }

    pub fn recipe(&self) -> u64 {
        self.footer.recipe
    }

    pub fn everyday(&self) -> &[Term] {
        &self.footer.everyday
    }

    pub fn postings(&self, term: Term) -> Result<Vec<Posting>> {
        let buckets = &self.footer.buckets;
        let at = term.checked_rem(buckets.len() as u64).ok_or_else(|| self.file.damaged())?;
        let block = self.file.get(buckets[at as usize])?;
        let bucket: Bucket = self.file.decode(&block)?;
        let found = bucket.into_iter().find(|(key, _)| *key == term.to_le_bytes());
        Ok(found.map_or_else(Vec::new, |(_, bytes)| unpack(bytes)))
    }

    pub fn all_postings(&self) -> Result<Postings> {
        let mut all = Postings::default();
        for &bucket in &self.footer.buckets {
            for (term, bytes) in self.file.decode::<Bucket>(&self.file.get(bucket)?)? {
                all.insert(Term::from_le_bytes(term), unpack(bytes));
            }
        }
        Ok(all)
    }

    pub fn file(&self, number: usize) -> Result<File> {
        let page = self.footer.pages.get(number / FILES_PER_PAGE).copied().unwrap_or_default();
        let mut files = self.file.value::<Vec<File>>(page)?.into_iter();
        files.nth(number % FILES_PER_PAGE).ok_or_else(|| self.file.damaged())
    }

    pub fn all_files(&self) -> Result<Vec<File>> {
        let pages = self.footer.pages.iter().map(|&page| self.file.value::<Vec<File>>(page));
        Ok(pages.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// An index of release 0.1.0, in today's layout. It serves until the next sync.
fn converted(old: &[u8]) -> Result<Vec<u8>> {
    let (header, blocks) = old_index::parse(old).ok_or_else(|| Error::Damaged(FILE.into()))?;
    let mut out = BlockWriter::default();
    let mut spans = blocks.into_iter().map(|block| out.put(block));
    let buckets = spans.by_ref().take(header.buckets as usize).collect::<Result<_>>()?;
    let pages = spans.collect::<Result<_>>()?;
    let footer =
        Footer { files: header.files, recipe: 0, everyday: header.everyday, buckets, pages };
    out.finish(&footer, MAGIC, Durability::Unsynced)
}

pub fn write(
    store: &dyn Store,
    shelf: Shelf,
    files: &[File],
    postings: &Postings,
    everyday: &[Term],
    recipe: u64,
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

    let mut out = BlockWriter::create(store, shelf.index())?;
    let buckets = buckets.iter().map(|it| out.put_value(it)).collect::<Result<_>>()?;
    let pages = files.chunks(FILES_PER_PAGE).map(|it| out.put_value(&it)).collect::<Result<_>>()?;
    let footer =
        Footer { files: files.len() as u32, recipe, everyday: everyday.to_vec(), buckets, pages };
    out.finish(&footer, MAGIC, Durability::Unsynced).map(drop)
}

fn unpack(bytes: &[u8]) -> Vec<Posting> {
    bytes.as_chunks().0.iter().map(|bytes| Posting(u32::from_le_bytes(*bytes))).collect()
}

#[test]
fn more_files_than_the_pages_hold_is_damage() {
    let store = crate::store::MemoryStore::default();
    let open = |files| {
        let footer = Footer {
            files,
            recipe: 0,
            everyday: Vec::new(),
            buckets: Vec::new(),
            pages: Vec::new(),
        };
        BlockWriter::create(&store, FILE)?.finish(&footer, MAGIC, Durability::Unsynced)?;
        Index::open(&store, Shelf::Own).map(|index| index.is_some())
    };
    assert_eq!([0, u32::MAX].map(open), [Ok(true), Err(Error::Damaged(FILE.into()))]);
}
