//! The guest's only access to the world: named files in one directory.

#[cfg(any(test, fuzzing))]
mod memory;
#[cfg(target_arch = "wasm32")]
mod wasi;
mod worktree;

#[cfg(any(test, fuzzing))]
pub use memory::MemoryStore;
#[cfg(target_arch = "wasm32")]
pub use wasi::WasiStore;
pub use worktree::{View, Worktree};

use std::rc::Rc;

use crate::error::{Error, Result};
use crate::wit::types::Timestamp;
use crate::withheld::Withheld;

/// A directory. Names are relative and joined by `/`; folders appear as files are written in them.
/// No symbolic link is followed.
pub trait Store {
    /// Opens a file for reading at offsets, if it exists.
    fn open(&self, name: &str) -> Result<Option<Box<dyn Reader>>>;

    /// Starts a file that replaces `name`, atomically, when it is finished.
    fn create(&self, name: &str) -> Result<Box<dyn Writer + '_>>;

    /// Adds `bytes` to the end of a file, creating it if need be. Up to 64 KiB go in one write.
    fn append(&self, name: &str, bytes: &[u8]) -> Result<()>;

    /// The regular files directly in `folder`, in no order; none if it is missing.
    fn list(&self, folder: &str) -> Result<Vec<FileInfo>>;

    /// All else that is directly in `folder`, in no order: folders, links and special files.
    fn list_others(&self, folder: &str) -> Result<Vec<OtherEntry>>;

    /// The size and time of a file or a folder, if it exists.
    fn stat(&self, name: &str) -> Result<Option<FileInfo>>;

    /// Sets a file's modification time.
    fn set_modified(&self, name: &str, time: Timestamp) -> Result<()>;

    /// Moves a file over `to`, atomically, and says whether `from` existed.
    fn rename(&self, from: &str, to: &str) -> Result<bool>;

    /// Deletes a file. One that is missing is no error.
    fn remove(&self, name: &str) -> Result<()>;

    /// The project's files that whoever asks may not be shown.
    fn withheld(&self) -> Rc<Withheld> {
        Rc::default()
    }

    /// The linked worktree that is served; none for the main checkout.
    fn worktree(&self) -> Option<&str> {
        None
    }

    /// The names of all its files, at any depth. A folder that cannot be listed adds a fault.
    fn all_files(&self, faults: &mut Vec<Error>) -> Vec<String> {
        let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let inside = |name| if folder.is_empty() { name } else { format!("{folder}/{name}") };
            match self.list(&folder).and_then(|found| Ok((found, self.list_others(&folder)?))) {
                Ok((found, others)) => {
                    files.extend(found.into_iter().map(|file| inside(file.name)));
                    let others = others.into_iter().filter(|it| it.is_folder);
                    folders.extend(others.map(|it| inside(it.name)));
                }
                Err(fault) => faults.push(fault),
            }
        }
        files
    }

    /// A whole file, if it exists.
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.open(name)?.map(|file| file.read_all()).transpose()
    }

    /// The last `len` bytes of a file; none if it is missing.
    fn tail(&self, name: &str, len: usize) -> Result<Vec<u8>> {
        let Some(file) = self.open(name)? else { return Ok(Vec::new()) };
        file.read_at(file.size().saturating_sub(len as u64), len)
    }

    /// Deletes what a killed writer left in `folder`. No other writer may be at work there.
    fn remove_drafts(&self, folder: &str) -> Result<()> {
        let mut drafts = self.list(folder)?.into_iter().filter(|file| file.name.ends_with(".tmp"));
        drafts.try_for_each(|draft| self.remove(&format!("{folder}/{}", draft.name)))
    }

    /// Replaces a whole file atomically.
    fn replace(&self, name: &str, bytes: &[u8], durability: Durability) -> Result<()> {
        let mut file = self.create(name)?;
        file.write(bytes)?;
        file.finish(durability)
    }
}

/// An open file. It stays readable when its name is replaced or removed.
pub trait Reader {
    /// Its size in bytes when it was opened.
    fn size(&self) -> u64;

    /// `len` bytes from `offset`, or fewer at the end of the file.
    fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>>;

    fn read_all(&self) -> Result<Vec<u8>> {
        self.read_at(0, self.size() as usize)
    }
}

/// A file being written. Dropped unfinished, it leaves the old file as it was.
pub trait Writer {
    fn write(&mut self, bytes: &[u8]) -> Result<()>;

    fn finish(self: Box<Self>, durability: Durability) -> Result<()>;
}

/// Whether a finished file must survive a power cut. Either way it survives a killed process.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// Costs milliseconds: keep it off a prompt's path.
    Synced,
    Unsynced,
}

pub struct FileInfo {
    /// Without its folder.
    pub name: String,
    pub size: u64,
    pub modified: Timestamp,
}

/// Something in a folder that is no regular file.
pub struct OtherEntry {
    /// Without its folder.
    pub name: String,
    pub is_folder: bool,
}

impl Reader for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let rest = &self[offset.min(self.size()) as usize..];
        Ok(rest[..len.min(rest.len())].to_vec())
    }
}
