use std::ffi::OsStr;
use std::fs::File;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::{io, iter, ptr};

use windows_sys::Win32::Foundation::{CloseHandle, FALSE};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CreateProcessW,
    PROCESS_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOW,
};

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// Starts `program` in `folder`, to outlive this process and its console.
///
/// `Command` passes on every inheritable handle, so the agent would wait for the hook's pipes to
/// close. Hiding our three standard handles is not enough: a shell may have left us copies of them.
#[allow(unsafe_code)]
pub fn detach(program: &Path, args: &[&OsStr], folder: &Path, lock: File) -> io::Result<()> {
    let wide = |path: &Path| path.as_os_str().encode_wide().chain([0]).collect::<Vec<_>>();
    let words = iter::once(program.as_os_str()).chain(args.iter().copied());
    let mut line = words.map(quoted).collect::<Vec<_>>().join(&u16::from(b' '));
    line.push(0);
    let (program, folder) = (wide(program), wide(folder));
    let startup = STARTUPINFOW {
        cb: size_of::<STARTUPINFOW>() as u32,
        // They are all null. Without the flag, the child may still be given ours.
        dwFlags: STARTF_USESTDHANDLES,
        ..Default::default()
    };
    let mut child = PROCESS_INFORMATION::default();
    // A lock belongs to one process here, so the child has to take it for itself.
    drop(lock);
    // SAFETY: each string ends in a NUL, and each pointer is null or to a value that outlives the
    // call. The two handles are ours once it has succeeded.
    unsafe {
        let started = CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            ptr::null(),
            ptr::null(),
            FALSE,
            CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW | BELOW_NORMAL_PRIORITY_CLASS,
            ptr::null(),
            folder.as_ptr(),
            &startup,
            &mut child,
        );
        if started == FALSE {
            return Err(io::Error::last_os_error());
        }
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    Ok(())
}

/// A path or a flag, neither of which can hold a quote, as one word of a command line.
fn quoted(word: &OsStr) -> Vec<u16> {
    let mut units: Vec<u16> = iter::once(QUOTE).chain(word.encode_wide()).collect();
    // The backslash of `C:\` would escape the closing quote.
    let trailing = units.iter().rev().take_while(|&&unit| unit == BACKSLASH).count();
    units.extend(iter::repeat_n(BACKSLASH, trailing).chain([QUOTE]));
    units
}
