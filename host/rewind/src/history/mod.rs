//! A profile's history: a bare git repository, shared with the memory-rewind plugin.
//!
//! Git only stores and lists here. It never sees the files themselves, so no attribute, filter
//! or ignore rule inside a skill can alter what is kept.

mod git;
mod head;
mod leftovers;
mod read;
mod write;

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_agents::hermes::rewind::{LOCK, data_folder};

use self::git::Git;
pub use self::read::Version;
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
    lock: Lock,
}

impl History {
    /// Touches nothing: the repository is made with its first version.
    pub fn at(home: &Path) -> Self {
        let data = data_folder(home);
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
        Ok(Writer { history: self, lock: Lock::acquire(&self.data.join(LOCK))? })
    }

    pub fn size_in_bytes(&self) -> u64 {
        files_under(&self.repository).iter().map(|(_, file)| file.len()).sum()
    }

    fn pack_directory(&self) -> PathBuf {
        self.repository.join("objects").join("pack")
    }

    /// For reading only: a command that writes is the [`Writer`]'s.
    fn git(&self) -> Git<'_> {
        Git { repository: &self.repository, lock: None }
    }
}

impl Writer<'_> {
    pub fn history(&self) -> &History {
        self.history
    }

    fn git(&self) -> Git<'_> {
        Git { lock: Some(&self.lock), ..self.history.git() }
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

/// Every file at any depth, by its path from `directory`. No link is followed.
fn files_under(directory: &Path) -> Vec<(String, Metadata)> {
    let mut files = Vec::new();
    for name in names_in(directory) {
        match fs::symlink_metadata(directory.join(&name)) {
            Ok(found) if found.is_dir() => {
                let inside = files_under(&directory.join(&name)).into_iter();
                files.extend(inside.map(|(path, file)| (format!("{name}/{path}"), file)));
            }
            found => files.extend(found.map(|file| (name, file))),
        }
    }
    files
}
