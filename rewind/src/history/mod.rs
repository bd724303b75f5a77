//! A profile's history: a bare git repository, shared with the memory-rewind plugin.
//!
//! Git only stores and lists here. It never sees the files themselves, so no attribute, filter
//! or ignore rule inside a skill can alter what is kept.

mod git;
mod head;
mod read;
mod write;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

pub use read::Version;

use crate::lock::Lock;
use crate::platform;

const BRANCH: &str = "refs/heads/main";

pub struct History {
    home: PathBuf,
    data: PathBuf,
    repository: PathBuf,
}

/// The right to change a history, held by one process at a time.
pub struct Writer<'a> {
    history: &'a History,
    _lock: Lock,
}

impl History {
    /// Touches nothing: the repository is made with its first version.
    pub fn at(home: &Path) -> Self {
        let data = home.join("plugin-data").join("memory-rewind");
        Self { home: home.to_owned(), repository: data.join("history.git"), data }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn data_directory(&self) -> &Path {
        &self.data
    }

    pub fn repository(&self) -> &Path {
        &self.repository
    }

    /// Our files sit inside the repository, so that whoever deletes it deletes them too.
    pub fn own_directory(&self) -> PathBuf {
        self.repository.join("neuralmind-v1")
    }

    pub fn exists(&self) -> bool {
        self.repository.join("HEAD").is_file()
    }

    pub fn create_data_directory(&self) -> io::Result<()> {
        platform::create_private_directory(&self.data)
    }

    pub fn lock(&self) -> Result<Writer<'_>> {
        self.create_data_directory()
            .with_context(|| format!("cannot create {}", self.data.display()))?;
        Ok(Writer { history: self, _lock: Lock::acquire(&self.data.join("neuralmind.lock"))? })
    }

    pub fn size_in_bytes(&self) -> u64 {
        fn size(directory: &Path) -> u64 {
            let entries = fs::read_dir(directory).into_iter().flatten().flatten();
            entries
                .filter_map(|entry| {
                    entry
                        .metadata()
                        .ok()
                        .map(|found| if found.is_dir() { size(&entry.path()) } else { found.len() })
                })
                .sum()
        }
        size(&self.repository)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&git::run(&self.repository, arguments)?).into_owned())
    }
}

impl Writer<'_> {
    pub fn history(&self) -> &History {
        self.history
    }
}

/// The names in `directory`; none if it cannot be read.
fn names_in(directory: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
}
