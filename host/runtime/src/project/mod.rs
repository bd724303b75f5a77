//! A project: a folder, and the `.neuralmind/` in it.

#[doc(hidden)]
pub mod debug;
mod files;
#[doc(hidden)]
pub mod trust;
mod visit;
mod worktree;

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

pub use self::trust::Claim;
pub use self::visit::Visit;
use self::worktree::Worktree;
use crate::git::Checkout;
use crate::paths::{existing_dir, slashed};
use crate::sandbox::{Limits, Sandbox, Turn};
use crate::wit::privacy::Rules;
use crate::wit::types::{Request, Sender, Session};
use crate::{clock, settings};

/// The folder that holds all that is stored for a project.
pub const STATE_DIR: &str = ".neuralmind";

/// A project whose `.neuralmind/` this user's build has stamped. All the worktrees of a repository
/// share the main checkout's.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    checkout: Option<Checkout>,
    state: PathBuf,
    worktree: Option<Worktree>,
    withheld: Vec<Rules>,
}

impl Project {
    /// The built project that `path` is in.
    ///
    /// # Errors
    /// Says how to build one if there is none.
    pub fn open(path: &Path) -> Result<Self> {
        let path = existing_dir(path)?;
        Self::locate(&path, None).with_context(|| {
            format!(
                "{} is not in a built project; run `neuralmind build` in its root",
                path.display()
            )
        })
    }

    /// The project to serve from `start`: [`find`](Self::find)'s, made ready. Files that a pull has
    /// put in its `.neuralmind/` are set aside, and a new worktree is given an index.
    pub fn locate(start: &Path, launch_dir: Option<&Path>) -> Option<Self> {
        let found = Self::find(start, launch_dir)?;
        let shared = found.worktree.is_none().then(|| found.as_shared()).flatten();
        let shared = shared.filter(|shared| trust::is_stamped(&shared.state));
        // A worktree whose memory cannot be carried over goes on with it where it is.
        let project = shared.into_iter().chain([found]).find(|project| {
            project.make_ready().inspect_err(|cause| log::debug!("{cause:#}")).is_ok()
        })?;
        debug::follow(&project);
        Some(project)
    }

    fn make_ready(&self) -> Result<()> {
        if self.git_has_moved() && !self.committed_state().is_empty() {
            trust::claim(self.home(), false)?;
        }
        self.join(false)
    }

    /// The nearest built project at or above `start`. The search ends at the top of a repository,
    /// so that a clone is not served as the folder it sits in, unless it is below `launch_dir`.
    pub fn find(start: &Path, launch_dir: Option<&Path>) -> Option<Self> {
        let start = dunce::canonicalize(start).ok()?;
        let launch_dir = launch_dir.and_then(|dir| dunce::canonicalize(dir).ok());
        let mut checkout = Checkout::around(&start);
        for folder in start.ancestors() {
            if trust::is_stamped(&folder.join(STATE_DIR)) {
                return Some(Self::at(folder));
            }
            let Some(git) = &checkout else { continue };
            let shared = Self::sharing(folder, git).filter(|it| trust::is_stamped(&it.state));
            let below_launch =
                launch_dir.as_ref().is_some_and(|dir| folder != dir && folder.starts_with(dir));
            if shared.is_some() || git.top == folder && !git.is_submodule() && !below_launch {
                return shared;
            } else if git.top == folder {
                checkout = folder.parent().and_then(Checkout::around);
            }
        }
        None
    }

    /// The built project at exactly the canonical path `root`.
    #[doc(hidden)]
    pub fn built_at(root: &Path) -> Option<Self> {
        Self::find(root, None).filter(|project| project.root == root)
    }

    /// Makes `root` a project, or opens it if it is one. What a clone may have brought along in
    /// `.neuralmind/` is set aside, unless `adopt` vouches for it.
    pub fn claim(root: &Path, adopt: bool) -> Result<(Self, Claim)> {
        let alone = Self::at(&existing_dir(root)?);
        // The main checkout may be another user's, or read-only.
        let shared = alone.as_shared().filter(|shared| {
            let room = match shared.home() {
                Self { checkout: None, state, .. } => trust::make_room_for(state),
                // The project may be a folder that only this worktree's branch has so far.
                main => std::fs::create_dir_all(&main.root).map_err(Into::into),
            };
            room.and_then(|()| trust::make_state_dir(&shared.state)).is_ok()
        });
        let project = shared.unwrap_or(alone);
        let claim = trust::claim(project.home(), adopt)?;
        project.join(true)?;
        debug::follow(&project);
        Ok((project, claim))
    }

    /// Sets aside what git has put in `.neuralmind/` since it was claimed.
    #[doc(hidden)]
    pub fn reclaim(&self) -> Result<()> {
        anyhow::ensure!(trust::is_stamped(&self.state), "{} was deleted", self.state.display());
        trust::claim(self.home(), false).map(drop)
    }

    fn at(root: &Path) -> Self {
        let (checkout, state) = (Checkout::around(root), root.join(STATE_DIR));
        Self { root: root.to_owned(), checkout, state, worktree: None, withheld: Vec::new() }
    }

    fn as_shared(&self) -> Option<Self> {
        Self::sharing(&self.root, self.checkout()?)
    }

    /// Its folder, as a canonical path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Its `.neuralmind/`; for a linked worktree, the main checkout's.
    pub fn state_dir(&self) -> PathBuf {
        self.state.clone()
    }

    #[doc(hidden)]
    pub fn checkout(&self) -> Option<&Checkout> {
        self.checkout.as_ref()
    }

    /// Starts a guest on this project's `.neuralmind/`.
    pub fn sandbox(&self, limits: Limits) -> Result<Sandbox> {
        let mut sandbox = Sandbox::start(Some(&self.state), limits)?;
        if let Some(worktree) = &self.worktree {
            sandbox.worktrees().enter(&worktree.name)?;
        }
        self.restrict(&mut sandbox).map(|()| sandbox)
    }

    /// Has a guest that is running [`withhold`](Self::withhold) by this project's rules, if it has any.
    pub fn restrict(&self, sandbox: &mut Sandbox) -> Result<()> {
        if self.withholds() {
            sandbox.privacy().withhold(&slashed(&self.root), &self.withheld)?;
        }
        Ok(())
    }

    /// Starts a guest and a turn in it, with the environment's options.
    pub fn turn(&self, request: &Request, limits: Limits) -> Result<Turn> {
        let mut turn = self.sandbox(limits)?.into_turn(request)?;
        settings::options().try_for_each(|(name, value)| turn.set(name, &value))?;
        Ok(turn)
    }

    /// Keeps what `lists` match out of the blocks and answers of the guests that it starts from now.
    pub fn withhold(&mut self, lists: impl IntoIterator<Item = Rules>) {
        for rules in lists.into_iter().filter(|rules| !rules.patterns.is_empty()) {
            log::debug!("withholding {:?} in {}", rules.patterns, rules.base);
            self.withheld.push(rules);
        }
    }

    /// Whether it has any rule to [`withhold`](Self::withhold) by.
    pub fn withholds(&self) -> bool {
        !self.withheld.is_empty()
    }

    /// A request made now, under the environment's settings. An empty `session` records nothing.
    pub fn request(&self, session: &str, sender: Option<Sender>) -> Request {
        let branch = self.checkout().and_then(Checkout::branch);
        Request {
            session: Session { id: session.to_owned(), sender, branch },
            now: clock::now(),
            settings: settings::from_env(),
        }
    }

    /// The absolute `path` as the component spells it, if it is inside the project and is not our
    /// own state or git's. The file need not exist.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let existing = path.ancestors().find_map(|folder| {
            Some(dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?))
        })?;
        let parts = existing.strip_prefix(&self.root).ok()?.components().map(|part| match part {
            Component::Normal(name) if name != STATE_DIR && name != ".git" => name.to_str(),
            _ => None,
        });
        let relative = parts.collect::<Option<Vec<_>>>()?.join("/");
        neuralmind_common::path::is_valid(&relative).then_some(relative)
    }
}
