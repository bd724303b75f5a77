//! Finds and reads the files in which users tell an agent what it may not read.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use neuralmind_memory::privacy::{Rules, rules};
use neuralmind_runtime::Project;
use neuralmind_runtime::git::Checkout;
use neuralmind_scan as scan;
use serde_json::Value;

use crate::install::Format;

/// Far above any real settings file, which is read before every prompt.
const MAX_BYTES: u64 = 2 << 20;

/// The rules of the files called `names`, in gitignore's syntax, from the repository's top down to
/// `cwd`. A linked worktree also gets the main checkout's, which need not be committed.
pub fn ignore_files(project: &Project, cwd: &Path, names: &[&str]) -> Result<Vec<Rules>> {
    let (cwd, mut lists) = (canonical(cwd), Vec::new());
    for folder in working_folders(project, &cwd, &cwd) {
        let in_main = project.checkout().and_then(|checkout| checkout.in_main_worktree(folder));
        for place in in_main.as_deref().into_iter().chain([folder]) {
            for name in names {
                lists.push(rules(folder, scan::ignore_rules(&place.join(name))?, true));
            }
        }
    }
    Ok(lists)
}

/// The folders that a relative rule starts from: from the repository's top down to where it works.
pub fn working_folders<'a>(
    project: &'a Project,
    launch_dir: &'a Path,
    cwd: &'a Path,
) -> Vec<&'a Path> {
    let top = top(project);
    // A tool can be asked about another project than the session's own.
    let other = (!launch_dir.starts_with(top)).then(|| Checkout::around(launch_dir)).flatten();
    let is_inside = |folder: &&Path| {
        folder.starts_with(top) || other.as_ref().is_some_and(|it| folder.starts_with(&it.top))
    };
    let chains = [project.root(), launch_dir, cwd].into_iter().flat_map(Path::ancestors);
    let mut folders: Vec<_> = chains.filter(is_inside).chain([launch_dir]).collect();
    folders.sort_unstable();
    folders.dedup();
    folders
}

/// The top of the project's checkout, or else its root.
pub fn top(project: &Project) -> &Path {
    project.checkout().map_or(project.root(), |checkout| &checkout.top)
}

pub fn canonical(folder: &Path) -> PathBuf {
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
}

/// A settings file's text; empty if there is no such file.
pub fn read(file: &Path) -> Result<String> {
    let metadata = match fs::metadata(file) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(String::new());
        }
        found => found?,
    };
    // Claude Code's own sandbox puts an empty device in the place of a missing file.
    if !metadata.is_file() {
        return Ok(String::new());
    }
    let mut bytes = Vec::new();
    fs::File::open(file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over {} MB", MAX_BYTES >> 20);
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The settings in `file` if it has the word `key`, which spares most prompts the parsing.
pub fn settings_with(file: &Path, format: Format, key: &str) -> Result<Value> {
    let parse =
        |text: String| if text.contains(key) { format.parse(&text) } else { Ok(Value::Null) };
    read(file).and_then(parse).with_context(|| format!("mend {}", file.display()))
}
