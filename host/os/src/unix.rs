use std::fs::{self, DirBuilder, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::UNIX_EPOCH;

/// Creates a directory that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// Closes an existing directory to other users.
pub fn make_private(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Lets anyone run a script.
pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Makes the files that this process creates from now on private. WASI cannot set a mode.
#[allow(unsafe_code)]
pub fn keep_new_files_private() {
    // SAFETY: umask takes no pointer and cannot fail.
    unsafe { libc::umask(0o077) };
}

/// Options that refuse a symbolic link, never wait on a pipe, and create private files.
pub fn no_follow() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).mode(0o600);
    options
}

/// Whether this user owns the file.
#[allow(unsafe_code)]
pub fn is_ours(metadata: &Metadata) -> bool {
    // SAFETY: geteuid takes no argument and cannot fail.
    metadata.uid() == unsafe { libc::geteuid() }
}

/// What the file system, and no copy, gives a file: its inode and the moment it was made.
pub fn identity(metadata: &Metadata) -> String {
    match metadata.created() {
        Ok(born) => {
            let since = born.duration_since(UNIX_EPOCH).unwrap_or_default();
            format!("{} {}", metadata.ino(), since.as_nanos().max(1))
        }
        Err(_) => format!("{} {}.{}", metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
    }
}

/// Lowers this process's priority, so that background work does not slow the user's.
#[allow(unsafe_code)]
pub fn yield_to_others() {
    // SAFETY: nice takes no pointer, and a failure only leaves the priority as it was.
    unsafe { libc::nice(10) };
}

/// Only on x86-64 Linux is [`allow_to_run`] known to be all that it takes: elsewhere pages may be
/// larger, signed, or cached apart from data.
pub const CAN_RUN_IN_PLACE: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

/// Lets read-only pages of this binary run as code.
///
/// # Safety
/// Nothing may ever write to those pages.
#[allow(unsafe_code)]
pub unsafe fn allow_to_run(start: *const u8, len: usize) -> io::Result<()> {
    // SAFETY: the pages stay readable, and the caller vouches that none is written.
    match unsafe { libc::mprotect(start.cast_mut().cast(), len, libc::PROT_READ | libc::PROT_EXEC) }
    {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// The process that started this one.
pub fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

/// The most address space that this process may use, if `ulimit -v` has set a limit.
#[allow(unsafe_code)]
pub fn address_space() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a live value of the right type.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0;
    (is_known && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as _)
}

/// Under such a limit, keeps glibc from reserving 64 MB of it for each thread.
#[allow(unsafe_code)]
pub fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space().is_some() {
        // SAFETY: mallopt takes no pointer, and a failure only leaves the setting as it was.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };
    }
}
