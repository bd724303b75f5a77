//! Keeps copies of what a person wrote in git's own folder, which `git clean -xfd` spares.
//!
//! A token in both folders says that the copies are of this very `.neuralmind/`. While it matches, a
//! file that is missing there was deleted on purpose; otherwise it was lost, and a build restores it.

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
use neuralmind_runtime::project::trust::{self, KEPT, SET_ASIDE, TOKEN, UNTOLD, is_stamped};
use neuralmind_runtime::{Project, clock, platform};
use neuralmind_scan::build_command;

const FOLDERS: [&str; 2] = ["lessons", "decisions"];
const IMPORTED_DECISIONS: &str = "decisions.json";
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

/// That files were set aside while nobody was looking, as a clause; once.
pub fn untold(project: &Project) -> Option<String> {
    fs::remove_file(project.state_file(UNTOLD)).ok()?;
    let adopt = build_command(project.home().root(), " --adopt");
    Some(format!(
        "moved files that git tracks in .neuralmind/ to .neuralmind/set-aside/, since they may have \
         come with a pull; if they are yours, run {adopt}"
    ))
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
    let aside = state.join(SET_ASIDE).join(format!("{:.6}", clock::now()));
    let lost: Vec<_> = kept.keys().filter(|name| !present.contains_key(*name)).collect();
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

/// Makes the copies follow the files. Call it after every change to a lesson or a decision.
pub fn mirror(project: &Project) -> Result<()> {
    let Some(copies) = folder(project).filter(|copies| are_paired(project, copies)) else {
        return Ok(());
    };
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
    let deleted: Vec<_> = kept.keys().filter(|name| !present.contains_key(*name)).collect();
    if !deleted.is_empty() {
        thread::sleep(CLEANING);
        let mut deleted = deleted.into_iter().filter(|_| are_paired(project, &copies));
        deleted.try_for_each(|name| fs::remove_file(copies.join(name)))?;
    }
    Ok(())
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
