//! The one file that says what the index is, replaced atomically by each commit.
//!
//! Documents are numbered through the listed segments in order. The manifest holds all that changes
//! when segments do not: which documents are live, their dependencies, and the caller's files.

use serde::{Deserialize, Serialize};

use super::MAGIC;
use super::segment::Segment;
use crate::blocks::{BlockFile, BlockWriter, Span, SpanTable};
use crate::error::{Error, Result};
use crate::graph::Dependency;
use crate::role::{ROLES, Role};
use crate::store::{Durability, Store};
use crate::wit::index::{File, SkipReason, Summary};

pub const FOLDER: &str = "index";
pub const NAME: &str = "index/manifest";

/// A base and a delta. A reader holds them all open.
const MAX_SEGMENTS: usize = 2;

/// In the order of their stored codes.
const SKIP_REASONS: [SkipReason; 5] = [
    SkipReason::Binary,
    SkipReason::Minified,
    SkipReason::Oversized,
    SkipReason::Credentials,
    SkipReason::Unreadable,
];

pub fn segment_name(id: u64) -> String {
    format!("{FOLDER}/{id:016x}.segment")
}

pub fn open_segment(store: &dyn Store, id: u64) -> Result<Segment> {
    let name = segment_name(id);
    Segment::open(&name, store.open(&name)?.ok_or_else(|| Error::Damaged(name.clone()))?)
}

/// What scoring needs of every document that has a term, in three bytes.
#[derive(Clone, Copy, Default)]
pub struct Traits([u8; 3]);

impl Traits {
    pub const DEAD: Self = Self([0; 3]);
    /// Length codes for each doubling.
    const STEPS: f32 = 8.0;

    pub fn new(role: Role, length: u32, dependents: u32, is_generated: bool) -> Self {
        let length = ((length as f32 + 1.0).log2() * Self::STEPS).round() as u8;
        let dependents = ((dependents as f32 + 1.0).log2() * 2.0).round().min(31.0) as u8;
        Self([length, dependents << 3 | (role as u8 + 1), is_generated.into()])
    }

    /// None for a document that has been replaced or removed.
    pub fn role(self) -> Option<Role> {
        ROLES.get(usize::from(self.0[1] & 7).wrapping_sub(1)).copied()
    }

    pub fn is_generated(self) -> bool {
        self.0[2] != 0
    }

    /// Stands for the document's length: see [`Traits::length`].
    pub fn length_code(self) -> u8 {
        self.0[0]
    }

    pub fn length(code: u8) -> f32 {
        (f32::from(code) / Self::STEPS).exp2() - 1.0
    }

    /// About how many source files depend on it.
    pub fn dependents(self) -> u32 {
        ((f32::from(self.0[1] >> 3) / 2.0).exp2() - 1.0).round() as u32
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    pub files: u32,
    pub symbols: u32,
    pub dependencies: u32,
    pub text_bytes: u64,
    pub segment_bytes: u64,
    pub committed: f64,
}

#[derive(Serialize, Deserialize)]
struct Footer {
    segments: Vec<u64>,
    totals: Totals,
    traits: Span,
    dependencies: SpanTable,
    files: Span,
}

/// A file of the list, whose path starts with `shared` bytes of the one before.
#[derive(Serialize, Deserialize)]
struct ListedFile<'a> {
    shared: usize,
    rest: &'a str,
    size: u64,
    modified: u64,
    digest: u64,
    skipped: Option<u8>,
}

pub struct Manifest {
    file: BlockFile,
    footer: Footer,
}

impl Manifest {
    pub fn open(store: &dyn Store) -> Result<Self> {
        let file = store.open(NAME)?.ok_or(Error::NotBuilt)?;
        let (file, footer): (_, Footer) =
            BlockFile::open_if_current(NAME, MAGIC, file)?.ok_or(Error::NotBuilt)?;
        file.check(footer.segments.len() <= MAX_SEGMENTS)?;
        Ok(Self { file, footer })
    }

    pub fn write(
        store: &dyn Store,
        segments: Vec<u64>,
        totals: Totals,
        documents: &[(Traits, Vec<Dependency>)],
        files: &[File],
    ) -> Result<()> {
        let mut out = BlockWriter::create(store, NAME)?;
        let traits =
            out.put(&documents.iter().flat_map(|(traits, _)| traits.0).collect::<Vec<_>>())?;
        let dependencies = documents
            .iter()
            .map(|(_, dependencies)| out.put_value(dependencies))
            .collect::<Result<Vec<_>>>()?;
        let dependencies = out.put_table(&dependencies)?;
        let mut previous = "";
        let listed = files.iter().map(|file| {
            let same = previous.bytes().zip(file.path.bytes()).take_while(|(a, b)| a == b).count();
            let shared = file.path.floor_char_boundary(same);
            previous = &file.path;
            let File { size, modified, digest, .. } = *file;
            let skipped = file.skipped.map(|reason| reason as u8);
            ListedFile { shared, rest: &file.path[shared..], size, modified, digest, skipped }
        });
        let files = out.put_value(&listed.collect::<Vec<_>>())?;
        let footer = Footer { segments, totals, traits, dependencies, files };
        out.finish(&footer, MAGIC, Durability::Synced).map(drop)
    }

    pub fn segments(&self) -> &[u64] {
        &self.footer.segments
    }

    pub fn summary(&self) -> Summary {
        let Totals { files, symbols, dependencies, text_bytes, segment_bytes, committed } =
            self.footer.totals;
        Summary {
            files,
            symbols,
            links: dependencies,
            text_bytes,
            index_bytes: segment_bytes.saturating_add(self.file.size()),
            committed,
        }
    }

    pub fn traits(&self) -> Result<Vec<Traits>> {
        Ok(self.file.get(self.footer.traits)?.as_chunks().0.iter().copied().map(Traits).collect())
    }

    /// A document's strongest dependencies, strongest first.
    pub fn dependencies(&self, document: u32) -> Result<Vec<Dependency>> {
        if document as usize >= self.footer.dependencies.len() {
            return Ok(Vec::new());
        }
        self.file.value(self.file.span(self.footer.dependencies, document as usize)?)
    }

    pub fn files(&self) -> Result<Vec<File>> {
        let bytes = self.file.get(self.footer.files)?;
        let mut files: Vec<File> = Vec::new();
        for listed in self.file.decode::<Vec<ListedFile>>(&bytes)? {
            let ListedFile { shared, rest, size, modified, digest, skipped } = listed;
            let start = files.last().map_or("", |file| &file.path).get(..shared);
            let path = [start.ok_or_else(|| self.file.damaged())?, rest].concat();
            // Paths that each grew by a byte would also take memory as the square of the list.
            self.file.check(crate::path::is_valid(&path))?;
            let skipped = skipped.and_then(|code| SKIP_REASONS.get(usize::from(code)).copied());
            files.push(File { path, size, modified, digest, skipped });
        }
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::MemoryStore;

    fn written(segments: Vec<u64>, path: &str) -> Result<(Vec<File>, u64)> {
        let store = MemoryStore::default();
        let file = File { path: path.into(), size: 0, modified: 0, digest: 0, skipped: None };
        let totals = Totals { segment_bytes: u64::MAX, ..Totals::default() };
        Manifest::write(&store, segments, totals, &[], &[file])?;
        let manifest = Manifest::open(&store)?;
        Ok((manifest.files()?, manifest.summary().index_bytes))
    }

    #[test]
    fn another_releases_index_is_no_index_and_no_damage() {
        for (end, error) in [
            ("NMIDX001", Error::NotBuilt),
            ("NMIDX999", Error::NotBuilt),
            ("NMIDX00g", Error::Damaged(NAME.into())),
            ("NMLES001", Error::Damaged(NAME.into())),
        ] {
            let store = MemoryStore::default();
            store.append(NAME, format!("blocks{end}").as_bytes()).unwrap();
            assert_eq!(Manifest::open(&store).err(), Some(error), "{end}");
        }
    }

    #[test]
    fn what_no_commit_would_write_is_damage() {
        let (files, bytes) = written(vec![1, 2], "a.py").unwrap();
        assert_eq!((&*files[0].path, bytes), ("a.py", u64::MAX));
        for outcome in [written(vec![1, 2, 3], "a.py"), written(vec![1], "../a.py")] {
            assert_eq!(outcome, Err(Error::Damaged(NAME.into())));
        }
    }
}
