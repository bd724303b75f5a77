//! Creates, extends and deletes a history.

use std::io::{self, Write};
use std::{fs, slice};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use neuralmind_runtime::atomic::{self, Owner};

use super::git::{AUTHOR, EMAIL};
use super::{BRANCH, Writer, names_in};
use crate::platform;
use crate::tree::{Change, Contents, Id};

/// Each version adds a pack, and git slows down as they pile up.
const MAX_PACKS: usize = 50;

impl Writer<'_> {
    /// Adds a version on top of `parent`, in one git process. It fails if the head has moved.
    pub fn commit(
        &self,
        parent: Option<&Id>,
        message: &str,
        changes: &[Change],
        contents: &Contents,
    ) -> Result<Id> {
        self.create_layout()?;
        self.remove_leftovers();
        // A turn waits for the first version, and compressing every skill would lengthen that wait.
        let compression =
            if parent.is_none() { "pack.compression=0" } else { "pack.compression=1" };
        let arguments = ["-c", compression, "fast-import", "--quiet", "--done", "--depth=0"];
        let output = self
            .git()
            .feed(&arguments, |stream| write_commit(stream, parent, message, changes, contents))?;
        let head =
            Id::parse(String::from_utf8_lossy(&output).trim()).context("git named no commit")?;
        self.mark(&head)?;
        self.compact();
        Ok(head)
    }

    /// Deletes every version. A kill leaves either the whole history or none that opens.
    pub fn destroy(&self) -> Result<()> {
        let (data, repository) = (&self.history.data, &self.history.repository);
        ensure!(
            !repository.is_symlink(),
            "{} is a link; delete the directory that it points to yourself",
            repository.display()
        );
        let doomed = data.join("history.git.forgotten");
        let destroy = || {
            for directory in
                [&doomed, repository].into_iter().filter(|directory| directory.exists())
            {
                fs::rename(directory, &doomed)?;
                fs::remove_dir_all(&doomed)?;
            }
            // The memory-rewind plugin's caches list the files too.
            let mut caches =
                names_in(data).filter(|name| name == "index" || name.starts_with("index.tmp."));
            caches.try_for_each(|name| fs::remove_file(data.join(name)))
        };
        destroy().with_context(|| format!("cannot delete the history in {}", data.display()))
    }

    /// Makes what `git init --bare` would, without templates. It also mends a repository that
    /// came out of a backup, which leaves out empty directories.
    pub(super) fn create_layout(&self) -> Result<()> {
        let repository = &self.history.repository;
        let create = || {
            platform::create_private_directory(&repository.join("objects"))?;
            platform::create_private_directory(&repository.join("refs"))?;
            if self.history.exists() {
                return Ok(());
            }
            // HEAD comes last, as it is what makes the directory a repository.
            let config = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n";
            for (name, text) in [("config", config), ("HEAD", &format!("ref: {BRANCH}\n"))] {
                atomic::replace(&repository.join(name), text, Owner::User)?;
            }
            io::Result::Ok(())
        };
        create().with_context(|| format!("cannot create {}", repository.display()))
    }

    fn compact(&self) {
        let packs = names_in(&self.history.pack_directory()).filter(|name| name.ends_with(".pack"));
        // If it fails, the version is safe all the same, and the next one tries again.
        if packs.count() > MAX_PACKS && self.git().run(&["gc", "--quiet"]).is_ok() {
            self.remove_incomplete_packs();
        }
    }
}

/// The stream that `git fast-import` reads. Without its last line, git changes nothing.
fn write_commit(
    stream: &mut dyn Write,
    parent: Option<&Id>,
    message: &str,
    changes: &[Change],
    contents: &Contents,
) -> io::Result<()> {
    writeln!(stream, "commit {BRANCH}\nmark :1")?;
    writeln!(stream, "committer {AUTHOR} <{EMAIL}> {} +0000", Timestamp::now().as_second())?;
    write_data(stream, message.as_bytes())?;
    if let Some(parent) = parent {
        writeln!(stream, "from {parent}")?;
    }
    // Removals come first: a directory may have taken a file's name, or the reverse.
    for change in changes.iter().filter(|change| change.new.is_none()) {
        write!(stream, "D ")?;
        write_path(stream, &change.path)?;
    }
    for change in changes {
        if let Some(file) = &change.new {
            write!(stream, "M {} inline ", file.git_mode())?;
            write_path(stream, &change.path)?;
            write_data(stream, contents.get(&file.id).ok_or(io::ErrorKind::NotFound)?)?;
        }
    }
    writeln!(stream, "\nget-mark :1\ndone")
}

fn write_data(stream: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    writeln!(stream, "data {}", bytes.len())?;
    stream.write_all(bytes)?;
    writeln!(stream)
}

fn write_path(stream: &mut dyn Write, path: &str) -> io::Result<()> {
    write!(stream, "\"")?;
    for byte in path.as_bytes() {
        match byte {
            b'"' | b'\\' | ..b' ' => write!(stream, "\\{byte:03o}")?,
            _ => stream.write_all(slice::from_ref(byte))?,
        }
    }
    writeln!(stream, "\"")
}
