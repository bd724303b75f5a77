//! The preopened directory, through WASI's own calls: a read at an offset is then one call.

use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorType, ErrorCode, OpenFlags, PathFlags,
    filesystem_error_code,
};
use wasip2::io::streams::StreamError;

use super::{Durability, Entry, Reader, Store, Writer};
use crate::error::{Error, Result};
use crate::path;

/// The most that runtimes move in one call.
const CHUNK: usize = 64 * 1024;

pub struct WasiStore {
    root: Descriptor,
}

impl WasiStore {
    pub fn preopened() -> Result<Self> {
        match preopens::get_directories().into_iter().next() {
            Some((root, _)) => Ok(Self { root }),
            None => Err(Error::Storage("no directory was preopened".into())),
        }
    }

    fn open_at(
        &self,
        name: &str,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> std::result::Result<Descriptor, ErrorCode> {
        self.root.open_at(PathFlags::empty(), name, how, access)
    }

    fn open_to_write(&self, name: &str, how: OpenFlags) -> Result<Descriptor> {
        let open = || self.open_at(name, OpenFlags::CREATE | how, DescriptorFlags::WRITE);
        open()
            .or_else(|code| {
                if code == ErrorCode::NoEntry {
                    self.make_folders(name).and_then(|()| open())
                } else {
                    Err(code)
                }
            })
            .map_err(failure(name))
    }

    fn make_folders(&self, name: &str) -> std::result::Result<(), ErrorCode> {
        name.match_indices('/').try_for_each(|(end, _)| {
            match self.root.create_directory_at(&name[..end]) {
                Err(ErrorCode::Exist) => Ok(()),
                outcome => outcome,
            }
        })
    }
}

impl Store for WasiStore {
    fn open(&self, name: &str) -> Result<Option<Box<dyn Reader>>> {
        let opened = self.open_at(name, OpenFlags::empty(), DescriptorFlags::READ);
        let Some(file) = unless_missing(opened, name)? else { return Ok(None) };
        let size = file.stat().map_err(failure(name))?.size;
        Ok(Some(Box::new(OpenFile { file, size, name: name.to_owned() })))
    }

    fn create(&self, name: &str) -> Result<Box<dyn Writer + '_>> {
        let temporary = format!("{name}.{:016x}.tmp", wasip2::random::random::get_random_u64());
        let file = self.open_to_write(&temporary, OpenFlags::EXCLUSIVE)?;
        let name = name.to_owned();
        Ok(Box::new(Draft { store: self, file, name, temporary: Some(temporary), size: 0 }))
    }

    fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let file = self.open_to_write(name, OpenFlags::empty())?;
        let stream = file.append_via_stream().map_err(failure(name))?;
        let mut rest = bytes;
        let written = (|| {
            while !rest.is_empty() {
                stream.subscribe().block();
                let (now, later) = rest.split_at(rest.len().min(stream.check_write()? as usize));
                stream.write(now)?;
                rest = later;
            }
            stream.blocking_flush()
        })();
        written.map_err(|error| {
            let code = match error {
                StreamError::LastOperationFailed(cause) => filesystem_error_code(&cause),
                StreamError::Closed => None,
            };
            failure(name)(code.unwrap_or(ErrorCode::Io))
        })
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let name = if folder.is_empty() { "." } else { folder };
        let opened = self.open_at(name, OpenFlags::DIRECTORY, DescriptorFlags::READ);
        let Some(directory) = unless_missing(opened, name)? else { return Ok(Vec::new()) };
        let stream = directory.read_directory().map_err(failure(name))?;
        let mut entries = Vec::new();
        while let Some(entry) = stream.read_directory_entry().transpose() {
            let entry = match entry {
                // Another process has just deleted it, or its name is not UTF-8.
                Err(ErrorCode::NoEntry | ErrorCode::IllegalByteSequence) => continue,
                entry => entry.map_err(failure(name))?,
            };
            let stat = unless_missing(directory.stat_at(PathFlags::empty(), &entry.name), name)?;
            if let Some(stat) = stat.filter(|stat| stat.type_ == DescriptorType::RegularFile) {
                let modified = stat
                    .data_modification_timestamp
                    .map_or(0.0, |time| time.seconds as f64 + f64::from(time.nanoseconds) / 1e9);
                entries.push(Entry { name: entry.name, size: stat.size, modified });
            }
        }
        Ok(entries)
    }

    fn rename(&self, from: &str, to: &str) -> Result<bool> {
        if path::folder(from) != path::folder(to) {
            self.make_folders(to).map_err(failure(to))?;
        }
        Ok(unless_missing(self.root.rename_at(from, &self.root, to), from)?.is_some())
    }

    fn remove(&self, name: &str) -> Result<()> {
        unless_missing(self.root.unlink_file_at(name), name).map(drop)
    }
}

struct OpenFile {
    file: Descriptor,
    size: u64,
    name: String,
}

impl Reader for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let len = (len as u64).min(self.size.saturating_sub(offset)) as usize;
        let mut bytes = Vec::new();
        while bytes.len() < len {
            let wanted = (len - bytes.len()).min(CHUNK) as u64;
            let (chunk, _) =
                self.file.read(wanted, offset + bytes.len() as u64).map_err(failure(&self.name))?;
            match (chunk.len(), bytes.len()) {
                (0, _) => break,
                (_, 0) => {
                    bytes = chunk;
                    bytes.reserve_exact(len.saturating_sub(bytes.len()));
                }
                _ => bytes.extend(chunk),
            }
        }
        Ok(bytes)
    }
}

struct Draft<'a> {
    store: &'a WasiStore,
    file: Descriptor,
    name: String,
    /// None once the file has its real name.
    temporary: Option<String>,
    size: u64,
}

impl Writer for Draft<'_> {
    fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let written = self.file.write(bytes, self.size).map_err(failure(&self.name))?;
            if written == 0 {
                return Err(Error::StorageFull);
            }
            self.size += written;
            bytes = &bytes[written as usize..];
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, durability: Durability) -> Result<()> {
        if durability == Durability::Synced {
            self.file.sync_data().map_err(failure(&self.name))?;
        }
        if let Some(temporary) = &self.temporary {
            let root = &self.store.root;
            root.rename_at(temporary, root, &self.name).map_err(failure(&self.name))?;
        }
        self.temporary = None;
        Ok(())
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            // The failure that left it unfinished is the one worth reporting.
            let _ = self.store.remove(temporary);
        }
    }
}

fn unless_missing<T>(outcome: std::result::Result<T, ErrorCode>, name: &str) -> Result<Option<T>> {
    match outcome {
        Err(ErrorCode::NoEntry) => Ok(None),
        outcome => outcome.map(Some).map_err(failure(name)),
    }
}

fn failure(name: &str) -> impl Fn(ErrorCode) -> Error {
    move |code| match code {
        ErrorCode::InsufficientSpace | ErrorCode::Quota | ErrorCode::FileTooLarge => {
            Error::StorageFull
        }
        ErrorCode::Loop => Error::Storage(format!("{name}: is a symbolic link")),
        _ => Error::Storage(format!("{name}: {}", code.name())),
    }
}
