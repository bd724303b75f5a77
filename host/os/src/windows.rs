use std::fs::{self, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;

/// Creates a directory, which inherits its parent's access list.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

/// Leaves the directory's access list as it is.
pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Access lists are inherited, so there is nothing to set.
pub fn keep_new_files_private() {}

/// Options that open a link itself instead of its target.
pub fn no_follow() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

/// Ownership is left to the access list.
pub fn is_ours(_: &Metadata) -> bool {
    true
}

/// What the file system, and no clone, gives a file: the moment it was made.
pub fn identity(metadata: &Metadata) -> String {
    metadata.creation_time().to_string()
}

/// A refresh is started with a low priority here.
pub fn yield_to_others() {}

/// A file's extension decides that here.
pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Code is copied instead.
pub const CAN_RUN_IN_PLACE: bool = false;

/// # Safety
/// It does nothing.
#[allow(unsafe_code)]
pub unsafe fn allow_to_run(_: *const u8, _: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// It is not known here.
pub fn parent_id() -> Option<u32> {
    None
}

/// Reserved addresses count against no limit here.
pub fn address_space() -> Option<u64> {
    None
}

/// There is no limit to spare.
pub fn spare_address_space() {}
