//! The store as a linked worktree sees it: some names lead into a folder of its own.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;

use neuralmind_common::state::{WORKTREES, is_per_checkout};

use super::{FileInfo, OtherEntry, Reader, Store, Writer};
use crate::error::{Error, Result};
use crate::path;
use crate::text::quoted;
use crate::wit::types::Timestamp;
use crate::withheld::Withheld;

/// A linked worktree's name, which is one part of a path.
#[derive(Clone)]
pub struct Worktree(Rc<str>);

impl Worktree {
    pub fn named(name: &str) -> Result<Self> {
        match path::is_valid(name) && !name.contains('/') {
            true => Ok(Self(name.into())),
            false => Err(Error::InvalidInput(format!("{} is no folder's name", quoted(name)))),
        }
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Where its own file called `name` is.
    pub fn file(&self, name: &str) -> String {
        format!("{WORKTREES}/{}/{name}", self.0)
    }
}

pub struct View<S> {
    whole: S,
    worktree: Option<Worktree>,
    is_own: fn(&str) -> bool,
}

impl<S: Deref<Target: Store>> View<S> {
    /// A checkout's own files, and those that all share. With no worktree, it is the main one's.
    pub fn of(whole: S, worktree: Option<Worktree>) -> Self {
        Self { whole, worktree, is_own: is_per_checkout }
    }

    /// Nothing but the worktree's folder.
    pub fn inside(whole: S, worktree: Worktree) -> Self {
        Self { whole, worktree: Some(worktree), is_own: |_| true }
    }

    fn place<'a>(&self, name: &'a str) -> Cow<'a, str> {
        match &self.worktree {
            Some(worktree) if (self.is_own)(name) => worktree.file(name).into(),
            _ => name.into(),
        }
    }

    fn folder(&self, name: &str) -> String {
        self.place(name).trim_end_matches('/').to_owned()
    }
}

impl<S: Deref<Target: Store>> Store for View<S> {
    fn worktree(&self) -> Option<&str> {
        self.worktree.as_ref().map(Worktree::name)
    }

    fn withheld(&self) -> Rc<Withheld> {
        self.whole.withheld()
    }

    fn open(&self, name: &str) -> Result<Option<Box<dyn Reader>>> {
        self.whole.open(&self.place(name))
    }

    fn create(&self, name: &str) -> Result<Box<dyn Writer + '_>> {
        self.whole.create(&self.place(name))
    }

    fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.whole.append(&self.place(name), bytes)
    }

    fn list(&self, folder: &str) -> Result<Vec<FileInfo>> {
        self.whole.list(&self.folder(folder))
    }

    fn list_others(&self, folder: &str) -> Result<Vec<OtherEntry>> {
        self.whole.list_others(&self.folder(folder))
    }

    fn stat(&self, name: &str) -> Result<Option<FileInfo>> {
        self.whole.stat(&self.place(name))
    }

    fn set_modified(&self, name: &str, time: Timestamp) -> Result<()> {
        self.whole.set_modified(&self.place(name), time)
    }

    fn rename(&self, from: &str, to: &str) -> Result<bool> {
        self.whole.rename(&self.place(from), &self.place(to))
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.whole.remove(&self.place(name))
    }
}
