//! Keeps copies of what a person wrote in git's own folder, which `git clean -xfd` spares.
//!
//! A token in both folders says that the copies are of this very `.neuralmind/`. While it matches, a
//! file that is missing there was deleted; otherwise it was lost, and a build restores it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{process, thread};

use anyhow::{Context, Result};
use neuralmind_common::figures::count;
use neuralmind_runtime::atomic::{self, Owner};
use neuralmind_runtime::git::Checkout;
use neuralmind_runtime::locks::Safekeeping;
use neuralmind_runtime::paths::existing_dir;
use neuralmind_runtime::project::trust::{self, KEPT, TOKEN, UNTOLD, is_stamped};
use neuralmind_runtime::{Project, clock, platform};
use neuralmind_scan::build_command;

const FOLDERS: [&str; 2] = ["lessons", "decisions"];
const IMPORTED_DECISIONS: &str = "decisions.json";
/// Lists the copies whose files have vanished, and since when. Git may have taken those, with a reset
/// or a stash, so they are kept for a while. They are not restored, as they may have been deleted.
const VANISHED: &str = "vanished.json";
const VANISHED_SECONDS: f64 = 30.0 * 86_400.0;
/// Says that some have, until the user has been told.
const VANISHED_UNTOLD: &str = "kept.untold";
/// Time for a `git clean` that has begun with the lessons to get to the token.
const CLEANING: Duration = Duration::from_millis(250);

/// Where the copies of `project` are. A project without git, or whose memory is in git's folder
/// anyway, has none; nor has a worktree that keeps its own.
pub fn folder(project: &Project) -> Option<PathBuf> {
    let home = project.home();
    home.checkout().filter(|git| !git.is_linked())?.annex(KEPT, home.root())
}

/// The root of a project around `start` that was built once, and the folder of its copies.
pub fn once_built(start: &Path) -> Option<(PathBuf, PathBuf)> {
    let start = existing_dir(start).ok()?;
    let checkout = Checkout::around(&start)?;
    let with_copies = |root: &Path| Some((root.to_owned(), checkout.annex(KEPT, root)?));
    start.ancestors().map_while(with_copies).find(|(_, copies)| is_stamped(copies))
}

/// What has happened to files while nobody was looking, as clauses; each is given once.
pub fn untold(project: &Project) -> Vec<String> {
    let is_untold = |marker| fs::remove_file(project.state_file(marker)).is_ok();
    let set_aside = is_untold(UNTOLD).then(|| {
        format!(
            "moved files that git tracks in .neuralmind/ to .neuralmind/set-aside/, since they may \
             have come with a pull; if they are yours, run {}",
            build_command(project.home().root(), " --adopt")
        )
    });
    let vanished = is_untold(VANISHED_UNTOLD).then(|| folder(project)).flatten().map(|copies| {
        format!(
            "found lessons or decisions gone from .neuralmind/; if you did not delete them, their \
             copies stay in {} for 30 days",
            copies.display()
        )
    });
    set_aside.into_iter().chain(vanished).collect()
}

/// Brings back what a new `.neuralmind/` lacks, and says so.
pub(crate) fn restore(project: &Project) -> Result<Option<String>> {
    let Some(copies) = folder(project).filter(|copies| !are_paired(project, copies)) else {
        return Ok(None);
    };
    let _lock = project.hold::<Safekeeping>()?;
    if are_paired(project, &copies) {
        return Ok(None);
    }
    trust::make_room_for(&copies).and_then(|()| trust::make_state_dir(&copies))?;
    let (state, is_ours) = (project.state_dir(), is_stamped(&copies));
    let (kept, present) = (files(&copies), files(&state));
    let aside = trust::new_occasion(&state);
    let vanished = vanished(&copies);
    let is_lost = |name: &&PathBuf| !present.contains_key(*name) && !vanished.contains_key(*name);
    let lost: Vec<_> = kept.keys().filter(is_lost).collect();
    for name in &lost {
        let target = if is_ours { &state } else { &aside };
        write(&target.join(name), &read(&copies.join(name))?, None)?;
    }
    if !is_ours {
        // They may have come with an archive, and must not vouch for anything.
        kept.keys().try_for_each(|name| fs::remove_file(copies.join(name)))?;
        trust::stamp(&copies)?;
    }
    let token = format!("{:.6} {}\n", clock::now(), process::id());
    write(&copies.join(TOKEN), token.as_bytes(), None)?;
    project.write_state(TOKEN, &token)?;
    let (files, copies) = (count(lost.len(), "file"), copies.display());
    Ok((!lost.is_empty()).then(|| match is_ours {
        true => format!("restored {files} of lessons and decisions from {copies}"),
        false => format!(
            "moved {files} from {copies} to .neuralmind/set-aside/, since your build did not make \
             that folder; if they are yours, run `neuralmind build --adopt`"
        ),
    }))
}

/// Runs `change`, which may delete lessons for good, and makes the copies follow.
pub(crate) fn deleting<T>(project: &Project, change: impl FnOnce() -> T) -> T {
    let before = files(&project.state_dir());
    let outcome = change();
    let after = files(&project.state_dir());
    let deleted = before.keys().filter(|name| !after.contains_key(*name));
    if let Some(copies) = folder(project).filter(|copies| is_stamped(copies)) {
        // One may have had no copy yet. Any other cause leaves it for 30 days, as is then said.
        deleted.for_each(|name| drop(fs::remove_file(copies.join(name))));
    }
    // Commands and builds mirror again as they end, and report a failure then.
    let _ = mirror(project);
    outcome
}

/// Makes the copies follow the files. Call it after every change to a lesson or a decision.
pub fn mirror(project: &Project) -> Result<()> {
    // A folder that is being cleaned away must not be paired again.
    let Some(copies) = folder(project).filter(|_| is_stamped(&project.state_dir())) else {
        return Ok(());
    };
    restore(project)?;
    let (state, _lock) = (project.state_dir(), project.hold::<Safekeeping>()?);
    let (present, kept) = (files(&state), files(&copies));
    let changed = present.iter().filter(|(name, look)| kept.get(*name) != Some(look));
    let changed: Vec<_> = changed
        .filter_map(|(name, look)| Some((name, read(&state.join(name)).ok()?, look.1)))
        .collect();
    // A copy vouches for its file, so none is made of what a pull may just have written.
    if !changed.is_empty() && !may_hold_gits_files(project) {
        for (name, content, modified) in changed {
            write(&copies.join(name), &content, Some(modified))?;
        }
    }
    note_vanished(project, &copies, kept.into_keys().filter(|name| !present.contains_key(name)))
}

fn note_vanished(
    project: &Project,
    copies: &Path,
    missing: impl Iterator<Item = PathBuf>,
) -> Result<()> {
    let (earlier, now) = (vanished(copies), clock::now());
    let dated = |name: PathBuf| {
        let since = earlier.get(&name).map_or(now, |since| *since);
        (name, since)
    };
    let mut listed: BTreeMap<_, _> = missing.map(dated).collect();
    if listed.keys().any(|name| !earlier.contains_key(name)) {
        thread::sleep(CLEANING);
        if !are_paired(project, copies) {
            return Ok(());
        }
        project.write_state(VANISHED_UNTOLD, "")?;
    }
    listed.retain(|name, since| {
        now - *since < VANISHED_SECONDS || fs::remove_file(copies.join(name)).is_err()
    });
    if listed == earlier {
        Ok(())
    } else {
        write(&copies.join(VANISHED), &serde_json::to_vec(&listed)?, None)
    }
}

fn vanished(copies: &Path) -> BTreeMap<PathBuf, f64> {
    let listed = read(&copies.join(VANISHED)).ok();
    listed.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn may_hold_gits_files(project: &Project) -> bool {
    project.home().checkout().is_some_and(|git| git.git_dir.join("index.lock").exists())
        || project.git_has_moved() && !project.committed_state().is_empty()
}

fn are_paired(project: &Project, copies: &Path) -> bool {
    let token = project.read_state(TOKEN).map(String::into_bytes);
    token.is_some() && is_stamped(copies) && token == read(&copies.join(TOKEN)).ok()
}

/// The size and time of each file that is worth keeping, by its path in `top`.
fn files(top: &Path) -> BTreeMap<PathBuf, (u64, SystemTime)> {
    let inside = |folder: &'static str| {
        let entries = fs::read_dir(top.join(folder)).into_iter();
        let entries = entries.filter(move |_| !top.join(folder).is_symlink()).flatten().flatten();
        entries.map(move |entry| Path::new(folder).join(entry.file_name()))
    };
    let names = FOLDERS.into_iter().flat_map(inside).chain([IMPORTED_DECISIONS.into()]);
    let look = |name: PathBuf| {
        let found = fs::symlink_metadata(top.join(&name)).ok().filter(|it| it.is_file())?;
        Some((name, (found.len(), found.modified().ok()?)))
    };
    names.filter(|name| name.extension().is_none_or(|it| it != "tmp")).filter_map(look).collect()
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    platform::no_follow().read(true).open(path)?.read_to_end(&mut content)?;
    Ok(content)
}

fn write(path: &Path, content: &[u8], modified: Option<SystemTime>) -> Result<()> {
    let date = |time| File::options().write(true).open(path)?.set_modified(time);
    fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| atomic::replace(path, content, Owner::Us))
        .and_then(|()| modified.map_or(Ok(()), date))
        .with_context(|| atomic::cannot_write(path))
}
