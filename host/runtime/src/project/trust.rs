//! Keeps state that came with a clone or a pull away from the model.
//!
//! The stamp holds the inode and birth time of an empty file beside it. The file system chooses
//! both, so no repository or archive can carry a stamp that fits; a rename keeps them.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::files::read_text;
use super::{Project, STATE_DIR};
use crate::{clock, git, locks, platform};

const STAMP: &str = "stamp";
const ANCHOR: &str = "stamp.anchor";
const IGNORE: &str = ".gitignore";
/// Where untrusted files wait, in a folder for each occasion. Nothing reads them there.
const SET_ASIDE: &str = "set-aside";
/// Where `--adopt` puts those whose place a newer file has taken. Nothing reads them there either.
const SUPERSEDED: &str = "superseded";
/// Lists the tracked files that the user has vouched for, each with its content's hash.
const ADOPTED: &str = "adopted";

/// What [`Project::claim`] did with the files that it found.
#[derive(Debug, Default)]
pub struct Claim {
    /// How many it moved to `.neuralmind/set-aside/`.
    pub set_aside: usize,
    /// How many it brought back from there.
    pub adopted: usize,
    /// How many it moved on to `.neuralmind/superseded/`, since their places were taken.
    pub superseded: usize,
}

pub fn is_stamped(root: &Path) -> bool {
    let state = root.join(STATE_DIR);
    fs::symlink_metadata(&state).is_ok_and(|state| state.is_dir() && platform::is_ours(&state))
        && expected_stamp(&state)
            .is_some_and(|stamp| read_text(&state.join(STAMP)).ok() == Some(stamp))
}

fn expected_stamp(state: &Path) -> Option<String> {
    let anchor = fs::symlink_metadata(state.join(ANCHOR)).ok()?;
    Some(format!("1 {}\n", platform::identity(&anchor)))
}

pub fn claim(project: &Project, adopt: bool) -> Result<Claim> {
    let state = project.state_dir();
    make_state_dir(&state)?;
    let stamped = is_stamped(project.root());
    if !stamped {
        // The lock is taken before anything is set aside, and must not be a clone's link.
        let lock = state.join("claim.lock");
        if lock.is_symlink() {
            fs::remove_file(lock)?;
        }
    }
    let _lock = project.hold::<locks::Claim>()?;
    let stamped = stamped || is_stamped(project.root());

    let untrusted = match stamped {
        true => project.committed_state(),
        false => tracked(project).map_or_else(|| files_under(&state, Path::new("")), Ok)?,
    };
    let mut claim = Claim { set_aside: set_aside(&state, &untrusted)?, ..Claim::default() };
    if adopt {
        claim = bring_back(&state)?;
        let vouched = tracked(project).unwrap_or_default();
        let lines = vouched.iter().filter_map(|file| fingerprint(&state, file));
        project.write_state(ADOPTED, &lines.collect::<String>())?;
    }
    if !project.read_state(IGNORE).is_some_and(|rules| ignores_everything(&rules)) {
        project.write_state(IGNORE, "*\n")?;
    }
    if !is_stamped(project.root()) {
        project.write_state(ANCHOR, "")?;
        project
            .write_state(STAMP, &expected_stamp(&state).context("the stamp's anchor vanished")?)?;
    }
    Ok(claim)
}

/// The Python NeuralMind's file has comments too, and is left as it is.
fn ignores_everything(rules: &str) -> bool {
    rules.lines().rfind(|line| !line.is_empty() && !line.starts_with('#')) == Some("*")
}

fn make_state_dir(state: &Path) -> Result<()> {
    match platform::create_private_dir(state) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
            bail!("cannot create {}: {cause}; check the folder's permissions", state.display())
        }
        _ => {}
    }
    let found = fs::symlink_metadata(state)?;
    let shown = state.display();
    ensure!(!found.is_symlink(), "{shown} is a symbolic link; remove the link and build again");
    ensure!(found.is_dir(), "{shown} is not a folder; move it away and build again");
    ensure!(
        platform::is_ours(&found),
        "{shown} belongs to another user; move it away and build again"
    );
    platform::make_private(state).with_context(|| format!("cannot make {shown} private"))
}

impl Project {
    /// The files that git has put in `.neuralmind/`, as a pull does without asking.
    #[doc(hidden)]
    pub fn committed_state(&self) -> Vec<PathBuf> {
        if self.git_may_track_state() { self.unvouched_files() } else { Vec::new() }
    }

    /// A search of git's index, which is far quicker than running git.
    fn git_may_track_state(&self) -> bool {
        let Some(index) = self.checkout().and_then(|git| fs::read(git.git_dir.join("index")).ok())
        else {
            return false;
        };
        // Version 4 shortens paths, and a split index keeps them in another file.
        let is_opaque =
            index.get(7) == Some(&4) || self.checkout().is_some_and(|git| git.has_split_index());
        let names_state = |at: usize| {
            let rest = &index[at..];
            rest.get(..STATE_DIR.len())
                .is_some_and(|name| name.eq_ignore_ascii_case(STATE_DIR.as_bytes()))
                && matches!(rest.get(STATE_DIR.len()), Some(b'/' | 0))
        };
        is_opaque || memchr::memchr_iter(b'.', &index).any(names_state)
    }

    fn unvouched_files(&self) -> Vec<PathBuf> {
        let state = self.state_dir();
        let vouched = self.read_state(ADOPTED).unwrap_or_default();
        let mut files = tracked(self).unwrap_or_default();
        // A list that git itself brought vouches for nothing.
        if !files.iter().any(|file| file.as_os_str().eq_ignore_ascii_case(ADOPTED)) {
            let vouched: BTreeSet<_> = vouched.split_inclusive('\n').collect();
            files.retain(|file| {
                fingerprint(&state, file).is_none_or(|line| !vouched.contains(&*line))
            });
        }
        files
    }
}

/// The files in `.neuralmind/` that git tracks; none if git cannot say.
fn tracked(project: &Project) -> Option<Vec<PathBuf>> {
    project.checkout()?;
    let listing = git::output(project.root(), &["ls-files", "-z", "--", ":(icase).neuralmind"])?;
    let state = project.state_dir();
    let mut files = BTreeSet::new();
    for path in String::from_utf8_lossy(&listing).split_terminator('\0') {
        // An entry that is a folder is a submodule, all of which came from elsewhere.
        let path = Path::new(path.split_once('/').map_or("", |(_, inside)| inside));
        files.extend(files_under(&state, path).ok()?);
    }
    Some(files.into_iter().collect())
}

/// The files and links at or under `state/path` that could be served, relative to `state`.
fn files_under(state: &Path, path: &Path) -> Result<Vec<PathBuf>> {
    let Ok(metadata) = fs::symlink_metadata(state.join(path)) else { return Ok(Vec::new()) };
    let is_inert = path == Path::new(IGNORE) || path == Path::new("claim.lock");
    if metadata.is_dir() && !path.starts_with(SET_ASIDE) {
        let mut files = Vec::new();
        for entry in fs::read_dir(state.join(path))? {
            files.extend(files_under(state, &path.join(entry?.file_name()))?);
        }
        return Ok(files);
    }
    Ok(if is_inert || path.starts_with(SET_ASIDE) { Vec::new() } else { vec![path.to_owned()] })
}

fn fingerprint(state: &Path, file: &Path) -> Option<String> {
    let content = read_text(&state.join(file)).ok()?;
    Some(format!("{:032x} {file:?}\n", xxhash_rust::xxh3::xxh3_128(content.as_bytes())))
}

fn set_aside(state: &Path, files: &[PathBuf]) -> Result<usize> {
    let occasion = state.join(SET_ASIDE).join(format!("{:.6}", clock::now()));
    if !files.is_empty()
        && fs::symlink_metadata(state.join(SET_ASIDE)).is_ok_and(|found| !found.is_dir())
    {
        fs::rename(state.join(SET_ASIDE), state.join(format!("{SET_ASIDE}.{:.6}", clock::now())))?;
    }
    files.iter().try_for_each(|file| move_file(state, &occasion, file))?;
    Ok(files.len())
}

/// Moves set-aside files back, newest first. A link stays aside.
fn bring_back(state: &Path) -> Result<Claim> {
    let (aside, mut claim) = (state.join(SET_ASIDE), Claim::default());
    if aside.is_symlink() || !aside.is_dir() {
        return Ok(claim);
    }
    let occasions = fs::read_dir(&aside)?.map(|entry| Ok(entry?.file_name()));
    for name in occasions.collect::<Result<BTreeSet<_>>>()?.iter().rev() {
        let occasion = aside.join(name);
        if occasion.is_symlink() || !occasion.is_dir() {
            continue;
        }
        for file in files_under(&occasion, Path::new(""))? {
            if occasion.join(&file).is_symlink() {
                continue;
            }
            if fs::symlink_metadata(state.join(&file)).is_err() {
                move_file(&occasion, state, &file)?;
                claim.adopted += 1;
            } else {
                move_file(&occasion, &state.join(SUPERSEDED).join(name), &file)?;
                claim.superseded += 1;
            }
        }
    }
    Ok(claim)
}

fn move_file(from: &Path, to: &Path, file: &Path) -> Result<()> {
    let (from, to) = (from.join(file), to.join(file));
    to.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::rename(&from, &to))
        .with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}
