use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// Starts `program` in `folder`, to outlive this process and the signals sent to its group.
pub fn detach(program: &Path, args: &[&OsStr], folder: &Path, lock: File) -> io::Result<()> {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).process_group(0);
    // As its stdin the lock passes to the child without a gap. An inherited stdout would keep
    // the agent waiting for the hook's pipe to close.
    command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop)
}
