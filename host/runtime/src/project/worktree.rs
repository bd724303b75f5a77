//! A linked worktree's place in its repository's memory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neuralmind_common::state::{JOINED, WORKTREES};

use super::{Project, STATE_DIR, trust};
use crate::git::Checkout;
use crate::locks::{Claim, Decisions, Lessons, Links, Queue};
use crate::{Limits, Sandbox, clock, platform};

/// Says that a build has taken in the worktree's `.neuralmind/`, which had no stamp.
const TAKEN_IN: &str = "taken-in";
/// Says that a worktree's folder may hold data that belongs in the shared one.
const UNMERGED: &str = "unmerged";
/// What a new worktree takes from an older checkout. Each prompt checks the files that it names, and
/// a refresh then catches up with the rest.
const INHERITED: [&str; 4] = ["index", "history", "scope", "walk.languages.v1.json"];

#[derive(Clone, Debug)]
pub struct Worktree {
    /// Git's name for it.
    pub name: String,
    /// The project whose folder it shares.
    pub home: Box<Project>,
}

impl Project {
    /// `root` as a part of its repository's memory, if `checkout` is a linked worktree. That memory
    /// is in the main checkout or, as a bare repository has none, in git's own folder.
    pub(super) fn sharing(root: &Path, checkout: &Checkout) -> Option<Self> {
        let annex = checkout.is_linked().then(|| checkout.annex("memory", root))??;
        let home = match checkout.in_main_worktree(root).filter(|_| !trust::is_stamped(&annex)) {
            Some(twin) if twin.ancestors().any(Path::is_symlink) => return None,
            Some(twin) => Self::at(&twin.components().collect::<PathBuf>()),
            None => Self { checkout: None, state: annex, ..Self::at(root) },
        };
        let name = checkout.git_dir.file_name()?.to_string_lossy().into_owned();
        let (state, worktree) = (home.state.clone(), Worktree { name, home: home.into() });
        Some(Self { state, worktree: Some(worktree), ..Self::at(root) })
    }

    /// The project that its `.neuralmind/` belongs to: itself, unless it is a linked worktree.
    #[doc(hidden)]
    pub fn home(&self) -> &Self {
        self.worktree.as_ref().map_or(self, |worktree| &worktree.home)
    }

    /// Where this checkout's index and caches are.
    #[doc(hidden)]
    pub fn own_dir(&self) -> PathBuf {
        let inside = |worktree: &Worktree| self.state.join(WORKTREES).join(&worktree.name);
        self.worktree.as_ref().map_or_else(|| self.state_dir(), inside)
    }

    pub(super) fn make_own_dir(&self) -> Result<()> {
        let folders =
            self.worktree.iter().flat_map(|_| [self.state.join(WORKTREES), self.own_dir()]);
        folders.into_iter().try_for_each(|folder| trust::make_state_dir(&folder))
    }

    /// Readies a worktree's folder, and carries over the memory that it has kept for itself. One
    /// without a stamp may have come with git, and waits for the user's own build.
    pub(super) fn join(&self, is_build: bool) -> Result<()> {
        let (Some(worktree), Some(git)) = (&self.worktree, &self.checkout) else { return Ok(()) };
        let (own, apart) = (self.own_dir(), Self::at(&self.root));
        // Git gives a removed worktree's name to the next one.
        let identity = platform::identity(&fs::metadata(git.git_dir.join("commondir"))?);
        let joined_as = || fs::read_to_string(own.join(JOINED)).ok();
        let has_own = || {
            trust::is_stamped(&apart.state)
                || is_build && apart.state.exists() && !own.join(TAKEN_IN).exists()
        };
        if joined_as().as_ref() == Some(&identity) && !has_own() {
            return Ok(());
        }
        let _lock = self.hold::<Claim>()?;
        if joined_as().is_some_and(|earlier| earlier != identity) {
            Self::retire(&own)?;
        }
        self.make_own_dir()?;
        let brought = if has_own() { trust::users_files(&apart)? } else { Vec::new() };
        share(&apart.state, &own, &brought)?;
        let siblings = fs::read_dir(self.state.join(WORKTREES))?.flatten().map(|it| it.path());
        let mut older = [self.state_dir()].into_iter().chain(siblings);
        if let Some(older) = older.find(|it| it.join(INHERITED[0]).is_dir()) {
            for name in INHERITED.into_iter().filter(|name| !own.join(name).exists()) {
                // Without it, the first refresh simply reads everything.
                let files = trust::files_under(&older, Path::new(name)).unwrap_or_default();
                let _ = share(&older, &own, &files);
            }
            let _ = fs::remove_file(own.join("history/uncommitted"));
        }
        if !brought.is_empty() {
            [UNMERGED, TAKEN_IN].iter().try_for_each(|marker| fs::write(own.join(marker), ""))?;
            // The files are safe where they are now. Each build tries again, and reports a failure.
            let _ = self.absorb(&mut self.sandbox(Limits::COMMAND)?, &worktree.name);
        }
        trust::vacate(&apart, &brought, &own)?;
        Ok(joined_as().map_or_else(|| fs::write(own.join(JOINED), &identity), |_| Ok(()))?)
    }

    /// Merges any shared data that lies in the folder of the worktree `name`.
    #[doc(hidden)]
    pub fn absorb(&self, sandbox: &mut Sandbox, name: &str) -> Result<()> {
        let marker = self.state.join(WORKTREES).join(name).join(UNMERGED);
        let Some(links) = marker.exists().then(|| self.hold::<Links>()).transpose()? else {
            return Ok(());
        };
        let _others = (self.hold::<Decisions>()?, self.hold::<Lessons>()?, self.hold::<Queue>()?);
        sandbox.worktrees().absorb(&links, name, clock::now())?;
        // Another process may have been quicker.
        let _ = fs::remove_file(marker);
        Ok(())
    }

    /// Gives the `folder` of a worktree that is gone a name that git gives none.
    #[doc(hidden)]
    pub fn retire(folder: &Path) -> std::io::Result<()> {
        fs::rename(folder, folder.with_file_name(format!(".gone-{:.6}", clock::now())))
    }
}

/// Gives `to` those of the `files` in `from` that it lacks. A file is only ever replaced whole or
/// added to, so both folders can hold the same one.
fn share(from: &Path, to: &Path, files: &[PathBuf]) -> Result<()> {
    for (from, to) in files.iter().map(|file| (from.join(file), to.join(file))) {
        if !to.exists() && !from.is_symlink() && from.is_file() {
            fs::create_dir_all(to.with_file_name(""))
                .and_then(|()| fs::hard_link(&from, &to).or_else(|_| copy_whole(&from, &to)))
                .with_context(|| format!("cannot copy {} to {STATE_DIR}/", from.display()))?;
        }
    }
    Ok(())
}

fn copy_whole(from: &Path, to: &Path) -> std::io::Result<()> {
    let draft = to.with_added_extension("tmp");
    fs::copy(from, &draft).and_then(|_| fs::rename(&draft, to))
}
