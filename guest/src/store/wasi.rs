//! The preopened directory, through WASI's own calls: a read at an offset is then one call.

use std::rc::Rc;
use std::time::Duration;

use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{
    Datetime, Descriptor, DescriptorFlags, DescriptorStat, DescriptorType, ErrorCode, NewTimestamp,
    OpenFlags, PathFlags, filesystem_error_code,
};
use wasip2::io::streams::StreamError;

use super::{Durability, FileInfo, OtherEntry, Reader, Store, Writer};
use crate::error::{Error, Result};
use crate::path;
use crate::wit::types::Timestamp;
use crate::withheld::Withheld;

/// The most that runtimes move in one call.
const CHUNK: usize = 64 * 1024;

/// The most that WASI writes in one blocking call. Wasmtime starts a thread for any other kind.
const SHORT_WRITE: usize = 4096;

/// What a call to WASI gives, before its failure is given a file's name.
type Outcome<T> = std::result::Result<T, ErrorCode>;

pub struct WasiStore {
    root: Descriptor,
    withheld: Rc<Withheld>,
}

impl WasiStore {
    pub fn preopened(withheld: Rc<Withheld>) -> Result<Self> {
        match preopens::get_directories().into_iter().next() {
            Some((root, _)) => Ok(Self { root, withheld }),
            None => Err(Error::Storage("no directory was preopened".into())),
        }
    }

    fn open_at(&self, name: &str, how: OpenFlags, access: DescriptorFlags) -> Outcome<Descriptor> {
        self.root.open_at(PathFlags::empty(), name, how, access)
    }

    fn open_to_write(&self, name: &str, how: OpenFlags) -> Result<Descriptor> {
        let open = || self.open_at(name, OpenFlags::CREATE | how, DescriptorFlags::WRITE);
        match open() {
            Err(ErrorCode::NoEntry) => self.make_folders(name).and_then(|()| open()),
            outcome => outcome,
        }
        .map_err(failure(name))
    }

    fn entries(&self, folder: &str) -> Result<Vec<(String, DescriptorStat)>> {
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
            entries.extend(stat.map(|stat| (entry.name, stat)));
        }
        Ok(entries)
    }

    fn make_folders(&self, name: &str) -> Outcome<()> {
        name.match_indices('/').try_for_each(|(end, _)| {
            match self.root.create_directory_at(&name[..end]) {
                Err(ErrorCode::Exist) => Ok(()),
                outcome => outcome,
            }
        })
    }
}

impl Store for WasiStore {
    fn withheld(&self) -> Rc<Withheld> {
        Rc::clone(&self.withheld)
    }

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
        Ok(Box::new(Draft { store: self, file, name, temporary, is_renamed: false, size: 0 }))
    }

    fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let file = self.open_to_write(name, OpenFlags::empty())?;
        let stream = file.append_via_stream().map_err(failure(name))?;
        let mut rest = bytes;
        let written = (|| {
            if bytes.len() <= SHORT_WRITE {
                return stream.blocking_write_and_flush(bytes);
            }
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

    fn list(&self, folder: &str) -> Result<Vec<FileInfo>> {
        let entries = self.entries(folder)?.into_iter();
        let files = entries.filter(|(_, stat)| stat.type_ == DescriptorType::RegularFile);
        Ok(files.map(|(name, stat)| describe(name, &stat)).collect())
    }

    fn list_others(&self, folder: &str) -> Result<Vec<OtherEntry>> {
        let entries = self.entries(folder)?.into_iter().map(|(name, stat)| (name, stat.type_));
        let others = entries.filter(|(_, kind)| *kind != DescriptorType::RegularFile);
        let other =
            |(name, kind)| OtherEntry { name, is_folder: kind == DescriptorType::Directory };
        Ok(others.map(other).collect())
    }

    fn stat(&self, name: &str) -> Result<Option<FileInfo>> {
        let stat = unless_missing(self.root.stat_at(PathFlags::empty(), name), name)?;
        Ok(stat.map(|stat| describe(path::file_name(name).to_owned(), &stat)))
    }

    fn set_modified(&self, name: &str, time: Timestamp) -> Result<()> {
        let time = Duration::try_from_secs_f64(time).unwrap_or_default();
        let time = Datetime { seconds: time.as_secs(), nanoseconds: time.subsec_nanos() };
        let (accessed, modified) = (NewTimestamp::NoChange, NewTimestamp::Timestamp(time));
        self.root.set_times_at(PathFlags::empty(), name, accessed, modified).map_err(failure(name))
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
    temporary: String,
    is_renamed: bool,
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
        let root = &self.store.root;
        root.rename_at(&self.temporary, root, &self.name).map_err(failure(&self.name))?;
        self.is_renamed = true;
        Ok(())
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if !self.is_renamed {
            // The failure that left it unfinished is the one worth reporting.
            let _ = self.store.remove(&self.temporary);
        }
    }
}

fn describe(name: String, stat: &DescriptorStat) -> FileInfo {
    let seconds = |time: Datetime| time.seconds as f64 + f64::from(time.nanoseconds) / 1e9;
    FileInfo {
        name,
        size: stat.size,
        modified: stat.data_modification_timestamp.map_or(0.0, seconds),
    }
}

fn unless_missing<T>(outcome: Outcome<T>, name: &str) -> Result<Option<T>> {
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
