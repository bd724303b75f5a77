//! Carries lessons between the guest and `.neuralmind-lessons/`, the folder that a team commits.
//!
//! The folder came with the repository, so no link in it is followed and only so much is read.

use std::fs::{self, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use neuralmind_runtime::atomic::{self, Owner, cannot_write};
use neuralmind_runtime::locks::{Guard, Lessons};
use neuralmind_runtime::wit::lessons::{Problem, Sharing, TeamFile, TeamFolder};
use neuralmind_runtime::{Project, Sandbox, clock, git, platform};
use xxhash_rust::xxh3::Xxh3;

use crate::background;

/// Its name, in the project's root.
pub const FOLDER: &str = ".neuralmind-lessons";

/// The guest's limits, as the WIT states them. One byte more is read, for the guest to refuse.
const MAX_LESSONS: usize = 200;
const MAX_BYTES: u64 = 16 * 1024;
/// Bounds what a hook lists.
const MAX_ENTRIES: usize = 1_000;
/// As much text as a prompt can wait to have indexed. More is left to a refresh.
const MAX_BYTES_IN_A_HOOK: u64 = 256 * 1024;
/// Within this time, a second edit could leave a file's modification time as it is.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Where a commit is there to stay, unlike on a branch that may never be merged.
const DEFAULT_BRANCHES: [&str; 3] =
    ["refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"];

/// The path in the project of the lesson called `id`, if it is the team's.
pub fn path_of(id: &str) -> Option<String> {
    id.strip_prefix("team/").map(|name| format!("{FOLDER}/{name}.md"))
}

/// Writes the user's lessons into the folder, and gives their paths in the project. Their own files
/// stay until a build finds these merged.
pub fn share(project: &Project, sandbox: &mut Sandbox, ids: &[String]) -> Result<Vec<String>> {
    let lock = project.hold::<Lessons>()?;
    let private = private_folders(project);
    let files = ids.iter().map(|id| sandbox.lessons().to_share(id, &private, clock::now()));
    let files = files.collect::<Result<Vec<_>>>()?;

    let folder = project.root().join(FOLDER);
    if fs::symlink_metadata(&folder).is_ok_and(|it| !it.is_dir()) {
        bail!("{FOLDER} is a link or a file; put a folder in its place");
    }
    let mut count = Listing::of(&folder).files.len();
    for (at, TeamFile { name, content }) in files.iter().enumerate() {
        let path = folder.join(name);
        let is_there = path.symlink_metadata().is_ok();
        ensure!(
            (!is_there || read(&path).is_ok_and(|found| found == *content))
                && files[..at].iter().all(|other| other.name != *name),
            "another file is called {FOLDER}/{name}; rename it, or forget your own lesson"
        );
        count += usize::from(!is_there);
    }
    ensure!(count <= MAX_LESSONS, "{FOLDER} holds {MAX_LESSONS} lessons at most; merge some first");

    fs::create_dir_all(&folder).with_context(|| cannot_write(&folder))?;
    for TeamFile { name, content } in &files {
        let path = folder.join(name);
        atomic::replace(&path, content, Owner::User).with_context(|| cannot_write(&path))?;
    }
    // The new names must outlast a power cut too. Not every system can sync a folder.
    for folder in [&folder, project.root()] {
        let _ = File::open(folder).and_then(|opened| opened.sync_all());
    }
    platform::keep_new_files_private();
    sync(project, sandbox, &lock)?;
    for (id, file) in ids.iter().zip(&files) {
        sandbox.lessons().mark_shared(&lock, id, &file.name, clock::now())?;
    }
    Ok(files.iter().map(|file| format!("{FOLDER}/{}", file.name)).collect())
}

/// Deletes the user's copies of the shared lessons that have reached both the default branch and the
/// main checkout. From then on the team's edits and deletions hold for the user too.
pub(super) fn hand_over(
    project: &Project,
    sandbox: &mut Sandbox,
    lock: &Guard<Lessons>,
) -> Result<()> {
    let mut copies = sandbox.lessons().shared_copies()?;
    copies.retain(|copy| {
        let main = main_root(project).unwrap_or_else(|| project.root().to_owned());
        was_added(&main, &DEFAULT_BRANCHES, copy) && was_added(&main, &["HEAD"], copy)
    });
    let ids: Vec<_> = copies.into_iter().map(|copy| copy.id).collect();
    if ids.is_empty() { Ok(()) } else { super::forget(project, sandbox, lock, &ids) }
}

/// Whether one of `tips` has gained the file since it was shared, even if it has lost it again.
fn was_added(root: &Path, tips: &[&str], Sharing { name, time, .. }: &Sharing) -> bool {
    let since = format!("--max-age={}", *time as u64);
    let path = format!(":(literal){FOLDER}/{name}");
    let log = ["log", "--format=%H", "--diff-filter=A", "--no-follow", "--ignore-missing", &since];
    git::output(root, &[&log, tips, &["--", &path]].concat()).is_some_and(|it| !it.is_empty())
}

/// For a linked worktree, the project's root in the main checkout.
fn main_root(project: &Project) -> Option<PathBuf> {
    project.checkout()?.in_main_worktree(project.root())
}

/// Whether git would leave `path` out of a commit.
pub fn is_ignored(project: &Project, path: &str) -> bool {
    git::output(project.root(), &["check-ignore", "-q", "--", path]).is_some()
}

/// Hands the guest the folder as it is now.
pub(super) fn sync(project: &Project, sandbox: &mut Sandbox, lock: &Guard<Lessons>) -> Result<()> {
    let folder = project.root().join(FOLDER);
    sandbox.lessons().take_team(lock, &Listing::of(&folder).read(&folder), clock::now())
}

/// Like [`sync`], for a hook: only if a file's size or time has changed, and without waiting.
pub(super) fn catch_up(project: &Project, sandbox: &mut Sandbox) -> Result<()> {
    let listing = Listing::of(&project.root().join(FOLDER));
    if listing.stamp() == sandbox.lessons().team_stamp()? {
        return Ok(());
    }
    let sizes = listing.files.iter().map(|(_, found)| found.len().min(MAX_BYTES));
    if sizes.sum::<u64>() > MAX_BYTES_IN_A_HOOK {
        return background::refresh(project);
    }
    project.try_hold()?.map_or(Ok(()), |lock| sync(project, sandbox, &lock))
}

/// This machine's paths, longest first, each with what a teammate is to read in its place.
fn private_folders(project: &Project) -> Vec<(String, String)> {
    let roots = [Some(project.root().to_owned()), main_root(project)].map(|root| (root, "."));
    let all = roots.into_iter().chain([(std::env::home_dir(), "~")]);
    all.filter_map(|(path, name)| Some((path?.to_str()?.to_owned(), name.to_owned()))).collect()
}

/// What is in the folder, in order of name.
#[derive(Default)]
struct Listing {
    files: Vec<(String, Metadata)>,
    left_out: Vec<(String, String)>,
}

impl Listing {
    fn of(folder: &Path) -> Self {
        Self::try_of(folder).unwrap_or_else(|cause| match cause.kind() {
            ErrorKind::NotFound => Self::default(),
            _ => Self { files: Vec::new(), left_out: vec![(String::new(), cause.to_string())] },
        })
    }

    fn try_of(folder: &Path) -> io::Result<Self> {
        if !fs::symlink_metadata(folder)?.is_dir() {
            return Err(io::Error::other("it is a link or a file; put a folder in its place"));
        }
        let mut entries =
            fs::read_dir(folder)?.take(MAX_ENTRIES + 1).collect::<io::Result<Vec<_>>>()?;
        if entries.len() > MAX_ENTRIES {
            let why = format!("it has over {MAX_ENTRIES} files; keep {MAX_LESSONS} at most");
            return Err(io::Error::other(why));
        }
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let mut listing = Self::default();
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || name.eq_ignore_ascii_case("README.md") {
                continue;
            }
            let why = match entry.metadata() {
                Ok(found) if !found.is_file() => "folders and links are not read".into(),
                Ok(_) if listing.files.len() == MAX_LESSONS => {
                    format!("only the first {MAX_LESSONS} files are read; merge or delete some")
                }
                Ok(found) => {
                    listing.files.push((name, found));
                    continue;
                }
                Err(cause) => cause.to_string(),
            };
            listing.left_out.push((name, why));
        }
        Ok(listing)
    }

    fn stamp(&self) -> u64 {
        if self.files.is_empty() && self.left_out.is_empty() {
            return 0;
        }
        let mut hasher = Xxh3::new();
        self.left_out.hash(&mut hasher);
        for (name, found) in &self.files {
            let time = found.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            // So a file is read once more when its time can be trusted.
            let is_recent = time.elapsed().is_ok_and(|age| age < CLOCK_STEP);
            (name, found.len(), time, is_recent, platform::identity(found)).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn read(mut self, folder: &Path) -> TeamFolder {
        let (stamp, mut files) = (self.stamp(), Vec::new());
        for (name, _) in self.files {
            match read(&folder.join(&name)) {
                Ok(content) => files.push(TeamFile { name, content }),
                Err(cause) => self.left_out.push((name, cause.to_string())),
            }
        }
        let problem = |(file, reason)| Problem { file, line: None, reason };
        TeamFolder { stamp, files, left_out: self.left_out.into_iter().map(problem).collect() }
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    platform::no_follow().read(true).open(path)?.take(MAX_BYTES + 1).read_to_end(&mut content)?;
    Ok(content)
}
