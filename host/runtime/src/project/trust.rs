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
use crate::atomic::{self, Owner};
use crate::{clock, git, locks, platform};

const STAMP: &str = "stamp";
const ANCHOR: &str = "stamp.anchor";
const IGNORE: &str = ".gitignore";
/// Where untrusted files wait, in a folder for each occasion. Nothing reads them there.
pub const SET_ASIDE: &str = "set-aside";
/// Where `--adopt` puts those whose place a newer file has taken. Nothing reads them there either.
const SUPERSEDED: &str = "superseded";
/// Lists the tracked files that the user has vouched for, each with its content's hash.
const ADOPTED: &str = "adopted";
/// Says that files were set aside, until the user has been told.
pub const UNTOLD: &str = "set-aside.untold";
/// The annex with copies of the user's own lessons and decisions.
pub const KEPT: &str = "kept";
/// Is alike in that annex and in the folder whose copies it has.
pub const TOKEN: &str = "kept.token";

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

/// Whether this user's own build made the folder `state`.
pub fn is_stamped(state: &Path) -> bool {
    fs::symlink_metadata(state).is_ok_and(|state| state.is_dir() && platform::is_ours(&state))
        && expected_stamp(state)
            .is_some_and(|stamp| read_text(&state.join(STAMP)).ok() == Some(stamp))
}

/// Makes that so.
pub fn stamp(state: &Path) -> Result<()> {
    let write = |name, text: &str| {
        let path = state.join(name);
        atomic::replace(&path, text, Owner::Us).with_context(|| atomic::cannot_write(&path))
    };
    write(ANCHOR, "")?;
    write(STAMP, &expected_stamp(state).context("the stamp's anchor vanished")?)
}

fn expected_stamp(state: &Path) -> Option<String> {
    let anchor = fs::symlink_metadata(state.join(ANCHOR)).ok()?;
    Some(format!("1 {}\n", platform::identity(&anchor)))
}

pub(super) fn claim(project: &Project, adopt: bool) -> Result<Claim> {
    let state = project.state_dir();
    make_state_dir(&state)?;
    let stamped = is_stamped(&state);
    if !stamped {
        // The lock is taken before anything is set aside, and must not be a clone's link.
        let lock = state.join("claim.lock");
        if lock.is_symlink() {
            fs::remove_file(lock)?;
        }
    }
    let _lock = project.hold::<locks::Claim>()?;
    let stamped = stamped || is_stamped(&state);

    let untrusted = match stamped {
        true => project.committed_state(),
        false => project
            .unless_kept(tracked(project).map_or_else(|| files_under(&state, Path::new("")), Ok)?),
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
    if !is_stamped(&state) {
        stamp(&state)?;
    }
    if stamped && claim.set_aside > 0 {
        project.write_state(UNTOLD, "")?;
    }
    let main = project.checkout().filter(|git| git.is_submodule());
    if let Some((note, git)) = main.and_then(|git| Some((git.annex(git::MAIN, &git.top)?, git))) {
        // Without it, this checkout's worktrees only share a memory among themselves.
        let _ = make_room_for(&note)
            .map(|()| atomic::replace(&note, &*git.top.to_string_lossy(), Owner::Us));
    }
    Ok(claim)
}

/// The files in a folder that will not be served itself, less those that may have come with git.
pub(super) fn users_files(project: &Project) -> Result<Vec<PathBuf>> {
    let state = &project.state;
    if !fs::symlink_metadata(state).is_ok_and(|it| it.is_dir() && platform::is_ours(&it)) {
        return Ok(Vec::new());
    }
    let (mut files, is_stamped) = (files_under(state, Path::new(""))?, is_stamped(state));
    let brought = if is_stamped { Some(project.committed_state()) } else { tracked(project) };
    if is_stamped {
        let aside = files_under(&state.join(SET_ASIDE), Path::new(""))?;
        files.extend(aside.iter().map(|file| Path::new(SET_ASIDE).join(file)));
    }
    files.retain(|file| brought.as_ref().is_some_and(|brought| !brought.contains(file)));
    files.retain(|file| !file.starts_with(STAMP) && file.extension().is_none_or(|it| it != "lock"));
    Ok(files)
}

/// Gives up a stamped folder whose `files` are now in `new_home`, or were merged from there. What
/// git tracks stays, and so does what the Python NeuralMind may still use.
pub(super) fn vacate(project: &Project, files: &[PathBuf], new_home: &Path) -> Result<()> {
    let state = &project.state;
    if !is_stamped(state) {
        return Ok(());
    }
    fs::remove_file(state.join(STAMP))?;
    let tracked = tracked(project).unwrap_or_default();
    if tracked.is_empty() && !files.iter().any(|it| it.extension().is_some_and(|it| it == "db")) {
        return Ok(fs::remove_dir_all(state)?);
    }
    let mut merged = files.iter().filter(|it| !tracked.contains(it) && !new_home.join(it).exists());
    Ok(merged.try_for_each(|file| fs::remove_file(state.join(file)))?)
}

/// The Python NeuralMind's file has comments too, and is left as it is.
fn ignores_everything(rules: &str) -> bool {
    rules.lines().rfind(|line| !line.is_empty() && !line.starts_with('#')) == Some("*")
}

/// Makes the folder for an [annex](git::Checkout::annex).
pub fn make_room_for(annex: &Path) -> Result<()> {
    make_state_dir(annex.parent().unwrap_or(annex))?;
    // Git's folder need not be called `.git`, and may then lie in a folder that is indexed.
    let ignore = annex.with_file_name(IGNORE);
    Ok(if ignore.exists() { Ok(()) } else { atomic::replace(&ignore, "*\n", Owner::Us) }?)
}

/// Makes a private folder of this user's, unless something else has its name.
pub fn make_state_dir(state: &Path) -> Result<()> {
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
        let home = self.home();
        if home.git_may_track_state() {
            home.unless_kept(home.unvouched_files())
        } else {
            Vec::new()
        }
    }

    /// Leaves out the user's own lessons and decisions, as they were before git had them.
    fn unless_kept(&self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        let kept = self.checkout().and_then(|git| git.annex(KEPT, &self.root));
        if let Some(kept) = kept.filter(|kept| is_stamped(kept)) {
            files.retain(|file| {
                let [own, found] = [&kept, &self.state].map(|it| read_text(&it.join(file)).ok());
                own.is_none() || own != found || file.starts_with(ANCHOR) || file.starts_with(TOKEN)
            });
        }
        files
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
pub(super) fn files_under(state: &Path, path: &Path) -> Result<Vec<PathBuf>> {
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

/// The folder for what is set aside now.
pub fn new_occasion(state: &Path) -> PathBuf {
    state.join(SET_ASIDE).join(format!("{:.6}", clock::now()))
}

fn set_aside(state: &Path, files: &[PathBuf]) -> Result<usize> {
    let occasion = new_occasion(state);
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
