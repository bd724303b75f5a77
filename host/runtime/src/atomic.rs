//! How the host writes a whole file: a reader sees the old content or the new.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use crate::platform;

/// Whose file it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// It is private, and not synced: a hook may be writing it, and a power cut may lose it.
    Us,
    /// It keeps its permissions, or gets the usual ones, and is synced.
    User,
}

/// Writes `path`, whose folder must exist. A link is replaced, not followed.
pub fn replace(path: &Path, content: impl AsRef<[u8]>, owner: Owner) -> io::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let mut options = if owner == Owner::Us { platform::no_follow() } else { File::options() };
    let mut draft = tempfile::Builder::new()
        .suffix(".tmp")
        .make_in(folder, |draft| options.write(true).create_new(true).open(draft))?;
    let old = (owner == Owner::User).then(|| fs::symlink_metadata(path).ok()).flatten();
    if let Some(old) = old.filter(Metadata::is_file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(content.as_ref())?;
    if owner == Owner::User {
        draft.as_file().sync_all()?;
    }
    Ok(draft.persist(path).map(drop)?)
}

/// The context for an error in writing `path`.
pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {} (check its permissions and the disk's free space)", path.display())
}
