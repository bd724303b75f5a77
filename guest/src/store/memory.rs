//! A directory in memory, for tests.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::{Durability, Entry, Reader, Store, Writer};
use crate::error::{Error, Result};
use crate::path;
use crate::wit::types::Timestamp;

#[derive(Default)]
pub struct MemoryStore {
    files: RefCell<BTreeMap<String, (Vec<u8>, Timestamp)>>,
    /// The modification time that writes get.
    pub now: Cell<Timestamp>,
    /// When set, how many more changes succeed before the disk is full.
    pub writes_left: Cell<Option<usize>>,
}

impl MemoryStore {
    fn spend_write(&self) -> Result<()> {
        match self.writes_left.get() {
            Some(0) => return Err(Error::StorageFull),
            left => self.writes_left.set(left.map(|left| left - 1)),
        }
        Ok(())
    }
}

impl Store for MemoryStore {
    fn open(&self, name: &str) -> Result<Option<Box<dyn Reader>>> {
        Ok(self.files.borrow().get(name).map(|(bytes, _)| Box::new(bytes.clone()) as _))
    }

    fn create(&self, name: &str) -> Result<Box<dyn Writer + '_>> {
        Ok(Box::new(Draft { store: self, name: name.to_owned(), bytes: Vec::new() }))
    }

    fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.spend_write()?;
        let mut files = self.files.borrow_mut();
        let file = files.entry(name.to_owned()).or_default();
        file.0.extend(bytes);
        file.1 = self.now.get();
        Ok(())
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let files = self.files.borrow();
        let inside = files.iter().filter(|(name, _)| path::folder(name) == folder);
        Ok(inside
            .map(|(name, (bytes, modified))| Entry {
                name: path::file_name(name).to_owned(),
                size: bytes.size(),
                modified: *modified,
            })
            .collect())
    }

    fn rename(&self, from: &str, to: &str) -> Result<bool> {
        self.spend_write()?;
        let mut files = self.files.borrow_mut();
        Ok(files.remove(from).map(|file| files.insert(to.to_owned(), file)).is_some())
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.files.borrow_mut().remove(name);
        Ok(())
    }
}

struct Draft<'a> {
    store: &'a MemoryStore,
    name: String,
    bytes: Vec<u8>,
}

impl Writer for Draft<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.extend(bytes);
        Ok(())
    }

    fn finish(self: Box<Self>, _: Durability) -> Result<()> {
        self.store.spend_write()?;
        self.store.files.borrow_mut().insert(self.name, (self.bytes, self.store.now.get()));
        Ok(())
    }
}
