//! `neuralmind view`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::atomic::{self, Owner, cannot_write};

use super::{output, reading};
use crate::view::{self, desktop};

/// In `.neuralmind/`, where git ignores it and `recap --clear` erases it.
const PAGE: &str = "view.html";

/// See the project, its sessions and their figures in a browser
///
/// Writes one HTML page that needs no server or network, and opens it if there is a desktop. The page
/// holds paths, prompts, decisions and lessons, but no code.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  neuralmind view
  neuralmind view --output ~/shop.html")]
pub struct Args {
    /// A folder in the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Write the page here, or with `-` to standard output, and do not open it [default: .neuralmind/view.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let is_piped = args.output.as_deref() == Some(Path::new("-"));
    if let Some(file) = args.output.as_ref().filter(|_| !is_piped) {
        check(file)?;
    }
    let mut reading = reading::begin(&args.path)?.of_history();
    let page = view::page(&mut reading)?;
    let project = reading::told(reading).project;
    match args.output {
        Some(_) if is_piped => Ok(io::stdout().write_all(page.as_bytes())?),
        Some(file) => write(&file, &page),
        None => {
            let file = project.state_file(PAGE);
            write(&file, &page)?;
            output::note_failure(desktop::show(&file));
            Ok(())
        }
    }
}

/// The page takes the place of whatever has its name, so that must be an earlier page.
fn check(file: &Path) -> Result<()> {
    let shown = file.display();
    if let Ok(found) = fs::symlink_metadata(file) {
        ensure!(
            found.is_file(),
            "{shown} is not a plain file; give --output a name such as map.html"
        );
        ensure!(
            view::is_replaceable(file).unwrap_or(false),
            "{shown} is not a page that this command wrote; delete it, or give --output another name"
        );
    }
    let folder = std::path::absolute(file)?.with_file_name("");
    let is_folders_name =
        file.to_string_lossy().trim_end_matches('.').ends_with(std::path::is_separator);
    ensure!(
        folder.is_dir() && !is_folders_name,
        "there is no folder for {shown}; create it first, and give --output a file in it"
    );
    Ok(())
}

fn write(file: &Path, page: &str) -> Result<()> {
    atomic::replace(file, page, Owner::Us).with_context(|| cannot_write(file))?;
    output::line(format_args!("Wrote {}", file.display()))
}
