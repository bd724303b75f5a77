//! The container of a cache: checksummed blocks, then a footer that says where they are.
//!
//! ```text
//! block*  footer-block  footer-length:u32  magic-and-version:8
//! ```
//! Each block is checked as it is read, so damage is found without reading a file whole.

use std::cell::{Cell, OnceCell, RefCell};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::{Error, Result};
use crate::store::{Durability, Reader, Store, Writer};

/// Names a kind of file, and ends in its version.
pub type Magic = [u8; 8];

/// How much of a [`Magic`] comes before the version.
const KIND_BYTES: usize = 5;
const CHECKSUM_BYTES: usize = 4;
const TAIL_BYTES: usize = 4 + size_of::<Magic>();
/// How much is gathered before a write, and read ahead in a pass over a whole file.
const BUFFER_BYTES: usize = 64 * 1024;
/// Copying this much costs as much as a call to the host.
const BYTES_PER_READ: u32 = 8 * 1024;

/// Where a block is, its checksum included.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Span {
    pub offset: u64,
    pub len: u32,
}

impl Span {
    /// The block of `content_len` bytes at `offset`.
    pub fn of(offset: u64, content_len: usize) -> Self {
        Self { offset, len: content_len.saturating_add(CHECKSUM_BYTES) as u32 }
    }

    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.len.into())
    }
}

/// A block of fixed-width spans, of which one can be read alone. A damaged entry is caught by the
/// checksum of the block that it leads to, which covers that block's offset.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SpanTable(Span);

impl SpanTable {
    const ENTRY_BYTES: usize = 8;
    const LEN_BITS: u32 = 26;

    pub fn len(self) -> usize {
        self.0.len as usize / Self::ENTRY_BYTES
    }

    fn entry(bytes: [u8; Self::ENTRY_BYTES]) -> Span {
        let packed = u64::from_le_bytes(bytes);
        Span {
            offset: packed >> Self::LEN_BITS,
            len: (packed & ((1 << Self::LEN_BITS) - 1)) as u32,
        }
    }
}

/// A table in which many entries may be looked up. It is read whole once those that were read alone
/// have cost as much.
pub struct KeptTable {
    pub table: SpanTable,
    reads: Cell<u32>,
    whole: OnceCell<Vec<u8>>,
}

impl KeptTable {
    pub fn new(table: SpanTable) -> Self {
        Self { table, reads: Cell::new(0), whole: OnceCell::new() }
    }

    /// One entry. The table is in `file`.
    pub fn span(&self, file: &BlockFile, index: usize) -> Result<Span> {
        if self.whole.get().is_none() {
            self.reads.update(|reads| reads + 1);
            if self.reads.get() <= self.table.0.len / BYTES_PER_READ {
                return file.span(self.table, index);
            }
            let bytes = file.get(self.table.0)?;
            self.whole.get_or_init(|| bytes);
        }
        let entry = self.whole.get().and_then(|bytes| bytes.as_chunks().0.get(index));
        entry.copied().map(SpanTable::entry).ok_or_else(|| file.damaged())
    }
}

/// Writes blocks to a file, or by default to memory.
#[derive(Default)]
pub struct BlockWriter<'a> {
    file: Option<Box<dyn Writer + 'a>>,
    buffer: Vec<u8>,
    offset: u64,
}

impl<'a> BlockWriter<'a> {
    pub fn create(store: &'a dyn Store, name: &str) -> Result<Self> {
        Ok(Self { file: Some(store.create(name)?), ..Self::default() })
    }

    pub fn put(&mut self, content: &[u8]) -> Result<Span> {
        if let Some(file) = self.file.as_mut().filter(|_| self.buffer.len() >= BUFFER_BYTES) {
            file.write(&self.buffer)?;
            self.buffer.clear();
        }
        let span = Span::of(self.offset, content.len());
        self.buffer.extend(content);
        self.buffer.extend(checksum(content, span.offset));
        self.offset = span.end();
        Ok(span)
    }

    pub fn put_value(&mut self, value: &impl Serialize) -> Result<Span> {
        self.put(&encode(value))
    }

    pub fn put_table(&mut self, spans: &[Span]) -> Result<SpanTable> {
        let pack =
            |span: &Span| (span.offset << SpanTable::LEN_BITS | u64::from(span.len)).to_le_bytes();
        self.put(&spans.iter().flat_map(pack).collect::<Vec<_>>()).map(SpanTable)
    }

    /// Ends the file. Without one, gives the bytes.
    pub fn finish(
        mut self,
        footer: &impl Serialize,
        magic: &Magic,
        durability: Durability,
    ) -> Result<Vec<u8>> {
        let footer = self.put_value(footer)?;
        self.buffer.extend(footer.len.to_le_bytes());
        self.buffer.extend(magic);
        let Some(mut file) = self.file else { return Ok(self.buffer) };
        file.write(&self.buffer)?;
        file.finish(durability).map(|()| Vec::new())
    }
}

fn is_same_kind(found: &[u8], magic: &Magic) -> bool {
    let version = found.strip_prefix(&magic[..KIND_BYTES]);
    version.is_some_and(|it| it.iter().all(u8::is_ascii_digit))
}

pub struct BlockFile {
    name: String,
    file: Box<dyn Reader>,
    /// The offset and bytes of the last read-ahead, while reading in order.
    window: Option<RefCell<(u64, Vec<u8>)>>,
}

impl BlockFile {
    /// Opens a file and reads its footer.
    pub fn open<F: DeserializeOwned>(
        name: &str,
        magic: &Magic,
        file: Box<dyn Reader>,
    ) -> Result<(Self, F)> {
        Self::open_if_current(name, magic, file)?.ok_or_else(|| Error::Damaged(name.to_owned()))
    }

    /// Like [`Self::open`], but another version of `magic`'s kind is `None`, and no damage.
    pub fn open_if_current<F: DeserializeOwned>(
        name: &str,
        magic: &Magic,
        file: Box<dyn Reader>,
    ) -> Result<Option<(Self, F)>> {
        let file = Self { name: name.to_owned(), file, window: None };
        let body = file.size().checked_sub(TAIL_BYTES as u64).ok_or_else(|| file.damaged())?;
        let tail = file.file.read_at(body, TAIL_BYTES)?;
        let len = match tail.split_first_chunk() {
            Some((len, found)) if found == magic => u32::from_le_bytes(*len),
            Some((_, found)) if is_same_kind(found, magic) => return Ok(None),
            _ => return Err(file.damaged()),
        };
        let footer = file.value(Span { offset: body.saturating_sub(len.into()), len })?;
        Ok(Some((file, footer)))
    }

    /// From now on, reads more than is asked for: for a pass over the file in order.
    pub fn read_ahead(&mut self) {
        self.window = Some(RefCell::default());
    }

    pub fn size(&self) -> u64 {
        self.file.size()
    }

    pub fn damaged(&self) -> Error {
        Error::Damaged(self.name.clone())
    }

    /// A checksum only shows that a value is what someone wrote. Check one that sizes or places
    /// anything.
    pub fn check(&self, is_sound: bool) -> Result<()> {
        if is_sound { Ok(()) } else { Err(self.damaged()) }
    }

    /// How many entries a table has, if the file has room for them.
    pub fn count(&self, table: SpanTable) -> Result<usize> {
        self.check(table.0.end() <= self.size()).map(|()| table.len())
    }

    /// A block's content.
    pub fn get(&self, span: Span) -> Result<Vec<u8>> {
        self.check(span.end() <= self.size())?;
        let mut bytes = self.read(span.offset, span.len as usize)?;
        match bytes.split_last_chunk() {
            Some((content, sum)) if *sum == checksum(content, span.offset) => {
                bytes.truncate(content.len());
                Ok(bytes)
            }
            _ => Err(self.damaged()),
        }
    }

    pub fn value<T: DeserializeOwned>(&self, span: Span) -> Result<T> {
        self.decode(&self.get(span)?)
    }

    pub fn decode<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<T> {
        postcard::from_bytes(bytes).map_err(|_| self.damaged())
    }

    /// One entry of a table.
    pub fn span(&self, table: SpanTable, index: usize) -> Result<Span> {
        self.check(index < self.count(table)?)?;
        let offset = table.0.offset + (index * SpanTable::ENTRY_BYTES) as u64;
        let bytes = self.file.read_at(offset, SpanTable::ENTRY_BYTES)?;
        bytes.try_into().map(SpanTable::entry).map_err(|_| self.damaged())
    }

    /// All the entries of a table.
    pub fn spans(&self, table: SpanTable) -> Result<Vec<Span>> {
        Ok(self.get(table.0)?.as_chunks().0.iter().copied().map(SpanTable::entry).collect())
    }

    fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let Some(window) = self.window.as_ref().filter(|_| len < BUFFER_BYTES) else {
            return self.file.read_at(offset, len);
        };
        let (start, bytes) = &mut *window.borrow_mut();
        if offset < *start || offset + len as u64 > *start + bytes.size() {
            (*start, *bytes) = (offset, self.file.read_at(offset, BUFFER_BYTES)?);
        }
        bytes.read_at(offset - *start, len)
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data always serialises")
}

fn checksum(content: &[u8], offset: u64) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64_with_seed(content, offset) as u32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_kept_only_once_its_entries_have_cost_as_much() {
        let mut out = BlockWriter::default();
        let spans: Vec<_> = (0..3_000).map(|nth| Span::of(nth, 0)).collect();
        let table = out.put_table(&spans).unwrap();
        let bytes = out.finish(&(), b"TEST0001", Durability::Unsynced).unwrap();
        let (file, ()) = BlockFile::open("a", b"TEST0001", Box::new(bytes)).unwrap();
        let kept = KeptTable::new(table);
        for (index, is_kept) in [(2_999, false), (7, false), (1_500, true), (2_999, true)] {
            assert_eq!(kept.span(&file, index).unwrap().offset, index as u64);
            assert_eq!(kept.whole.get().is_some(), is_kept);
        }
        assert_eq!(kept.span(&file, 3_000).err(), Some(file.damaged()));
    }

    #[test]
    fn a_span_beyond_the_file_is_damage() {
        let mut out = BlockWriter::default();
        let span = out.put(b"content").unwrap();
        let bytes = out.finish(&(), b"TEST0001", Durability::Unsynced).unwrap();
        let (mut file, ()) = BlockFile::open("a", b"TEST0001", Box::new(bytes)).unwrap();
        file.read_ahead();
        assert_eq!(file.get(span).unwrap(), b"content");
        for span in [Span { offset: u64::MAX, len: 20 }, Span::of(0, usize::MAX)] {
            assert_eq!(file.get(span), Err(file.damaged()));
            assert_eq!(file.span(SpanTable(span), 1).err(), Some(file.damaged()));
        }
    }
}
