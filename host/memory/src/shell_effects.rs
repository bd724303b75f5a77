//! Gathers what shows the effects of a shell command, without starting git or walking the project.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use neuralmind_runtime::wit::sessions::{ChangedFile, ShellEffects};
use neuralmind_runtime::{Project, clock, platform};
use neuralmind_scan::{self as scan, Stat};

/// Some forty lines.
const REFLOG_BYTES: u64 = 8 << 10;
/// These bound a hook's work for a command with a long here-document. A refresh finds the rest.
const MAX_WORDS: usize = 64;
const MAX_FILES: usize = 16;
/// A file that was written this long before a command began is not read.
const MARGIN_SECONDS: f64 = 5.0;

/// For a `command` that ended in `folder`, after `seconds` if that is known.
pub fn gather(
    project: &Project,
    command: &str,
    folder: &Path,
    seconds: Option<f64>,
) -> ShellEffects {
    let oldest = seconds.map_or(0.0, |seconds| clock::now() - seconds - MARGIN_SECONDS);
    let is_syntax = |c: char| c.is_whitespace() || "'\"`;&|<>()=,".contains(c);
    let words = command.split(is_syntax).filter(|word| word.contains(['.', '/']));
    let words: BTreeSet<_> = words.take(MAX_WORDS).collect();
    // The command may have changed folders before it named a file, or after.
    let folders = BTreeSet::from([folder, project.root()]);
    let places = words.iter().flat_map(|word| folders.iter().map(move |folder| folder.join(word)));
    let paths: BTreeSet<_> =
        places.filter(|it| it.is_file()).filter_map(|it| project.relative(&it)).collect();
    let files = paths.iter().filter_map(|path| scan::stat(project.root(), path));
    let fresh = files.filter(|file| file.modified as f64 / 1e9 >= oldest).take(MAX_FILES);
    let read = |file: Stat| Some(described(&file, scan::read(project.root(), &file).ok()?.digest));
    let named_files = fresh.filter_map(read).collect();
    ShellEffects { seconds, reflog: reflog(project).unwrap_or_default(), named_files }
}

pub(crate) fn described(file: &Stat, digest: u64) -> ChangedFile {
    ChangedFile { path: file.path.clone(), modified: file.modified as f64 / 1e9, digest }
}

fn reflog(project: &Project) -> Option<String> {
    let log = project.checkout()?.git_dir.join("logs/HEAD");
    let mut file = platform::no_follow().read(true).open(log).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(REFLOG_BYTES);
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))
        .and_then(|_| file.take(REFLOG_BYTES).read_to_end(&mut bytes))
        .ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
