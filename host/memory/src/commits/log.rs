//! Reads commits from `git log`.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::thread;

use anyhow::{Context, Result};
use neuralmind_runtime::git;
use neuralmind_runtime::wit::history::{Commit, Rename};

/// No field of a commit can hold NUL, so no message can pass for another commit.
const FORMAT: &str = "--format=commit %H %ct %P%x00%B";
const FILES: [&str; 5] =
    ["--name-status", "--relative", "--root", "--no-ext-diff", "--no-textconv"];
/// Comparing every added file with every deleted one takes quadratic time.
const FIND_RENAMES: [&str; 2] = ["-M", "-l400"];
/// Git has had this since 2.31.
pub const FILES_OF_MERGES: &str = "--diff-merges=first-parent";
/// These bound the memory that a huge history takes.
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const MAX_FILES: usize = 201;
const MAX_RENAMES: usize = 20_000;

/// The commits that `arguments` select, with their files relative to `root`.
pub fn commits(root: &Path, arguments: &[&str]) -> Result<Vec<Commit>> {
    // A partial clone lacks the contents that it takes to find a file that was moved and changed.
    let with_files = |renames| run(root, &[&FILES[..], renames, arguments].concat());
    with_files(&FIND_RENAMES).or_else(|_| with_files(&["-M100%"]))
}

/// Like [`commits`], with the files of merges too if this git can give them.
pub fn commits_and_merges(root: &Path, arguments: &[&str]) -> Result<Vec<Commit>> {
    commits(root, &[&[FILES_OF_MERGES], arguments].concat()).or_else(|_| commits(root, arguments))
}

/// The ids of up to `limit` commits in `range`; none if git fails.
pub fn ids(root: &Path, range: &str, limit: usize) -> Option<Vec<String>> {
    let listing = git::output(root, &["rev-list", &format!("--max-count={limit}"), range, "--"])?;
    Some(String::from_utf8_lossy(&listing).lines().map(str::to_owned).collect())
}

pub fn is_id(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The renames that are staged.
pub fn staged_renames(root: &Path) -> Vec<Rename> {
    let diff = ["diff-index", "--cached", "--relative", "--name-status", "-z", "--diff-filter=R"];
    let listing = git::output(root, &[&diff[..], &FIND_RENAMES, &["HEAD", "--"]].concat());
    let listing = String::from_utf8_lossy(&listing.unwrap_or_default()).into_owned();
    let fields: Vec<_> = listing.split('\0').collect();
    fields.chunks_exact(3).map(|it| Rename { old: it[1].into(), new: it[2].into() }).collect()
}

/// Like [`commits`], but with their files only if `arguments` ask for them.
pub fn run(root: &Path, arguments: &[&str]) -> Result<Vec<Commit>> {
    let log = ["-c", "log.follow=false", "log", "-z", "--no-notes", FORMAT];
    let (mut child, _listed) = git::start(root, &[&log, arguments].concat())?;
    let output = child.stdout.take().context("git has no output")?;
    // Both pipes are read at once, or git could fill one while we wait on the other.
    thread::scope(|scope| {
        let ended = scope.spawn(|| child.wait_with_output());
        let commits = parse(BufReader::new(output));
        git::checked(ended.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)?;
        Ok(commits?)
    })
}

fn parse(output: impl BufRead) -> io::Result<Vec<Commit>> {
    let mut fields = output.split(0);
    let mut next = || -> io::Result<Option<String>> {
        let text = |field: Vec<u8>| {
            String::from_utf8_lossy(&field[..field.len().min(MAX_MESSAGE_BYTES)]).into_owned()
        };
        Ok(fields.next().transpose()?.map(text))
    };
    let (mut commits, mut renames): (Vec<Commit>, _) = (Vec::new(), 0);
    while let Some(field) = next()? {
        let field = field.trim_start();
        if let Some(header) = field.strip_prefix("commit ") {
            let mut words = header.split_whitespace();
            commits.push(Commit {
                id: words.next().unwrap_or_default().to_owned(),
                time: words.next().and_then(|time| time.parse().ok()).unwrap_or_default(),
                parents: words.count() as u32,
                message: next()?.unwrap_or_default(),
                files: Vec::new(),
                renames: Vec::new(),
                reverts: Vec::new(),
            });
        } else if let (Some(commit), false) = (commits.last_mut(), field.is_empty()) {
            let old = if field.starts_with(['R', 'C']) { next()? } else { None };
            let new = next()?.unwrap_or_default();
            if let Some(old) = old.filter(|_| field.starts_with('R') && renames < MAX_RENAMES) {
                commit.renames.push(Rename { old, new: new.clone() });
                renames += 1;
            }
            if commit.files.len() < MAX_FILES {
                commit.files.push(new);
            }
        }
    }
    Ok(commits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_message_nor_a_path_can_pass_for_a_commit() {
        let output =
            "commit b2 20 a1\0commit f 1\n\0\nR090\0commit e 2\0new\0M\0x\0commit a1 10 \0\0";
        let commits = parse(output.as_bytes()).unwrap();
        let headers: Vec<_> = commits.iter().map(|it| (&*it.id, it.time, it.parents)).collect();
        assert_eq!(headers, [("b2", 20.0, 1), ("a1", 10.0, 0)]);
        assert_eq!(commits[0].files, ["new", "x"]);
        assert_eq!(commits[0].renames, [Rename { old: "commit e 2".into(), new: "new".into() }]);
    }
}
