//! `neuralmind mcp`, under the name that existing MCP configurations use. It starts the program
//! beside it rather than link the library, which would double the size of an installation.

use std::process::{Command, ExitCode};
use std::{env, fs, io};

fn main() -> ExitCode {
    serve().unwrap_or_else(|cause| {
        eprintln!("error: cannot start `neuralmind`: {cause}; keep both programs in one folder");
        ExitCode::FAILURE
    })
}

fn serve() -> io::Result<ExitCode> {
    let name = format!("neuralmind{}", env::consts::EXE_SUFFIX);
    let sibling = fs::canonicalize(env::current_exe()?)?.with_file_name(name);
    let status = Command::new(sibling).arg("mcp").args(env::args_os().skip(1)).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, Into::into))
}
