//! Finds the newest version, even after something has put the branch back.
//!
//! `hermes import` copies a backup's files over the live ones, the branch among them, and deletes
//! nothing. So the newest version also has an empty marker file named after it, which no older
//! backup can overwrite. While branch and marker agree, git is not needed.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{BRANCH, History, Writer, names_in};
use crate::tree::Id;

impl History {
    /// The newest version, if there is one.
    pub fn head(&self) -> Result<Option<Id>> {
        match self.agreed_head() {
            None if self.exists() => self.lock()?.head(),
            head => Ok(head),
        }
    }

    fn agreed_head(&self) -> Option<Id> {
        self.branch().filter(|branch| self.markers() == std::slice::from_ref(branch))
    }

    fn branch(&self) -> Option<Id> {
        if let Ok(loose) = fs::read_to_string(self.repository.join(BRANCH)) {
            return Id::parse(loose.trim());
        }
        // Out of a backup, a packed repository has no `refs` and has to be mended first.
        fs::metadata(self.repository.join("refs")).ok()?;
        let packed = fs::read_to_string(self.repository.join("packed-refs")).ok()?;
        packed.lines().find_map(|line| Id::parse(line.strip_suffix(BRANCH)?.trim()))
    }

    fn marker_directory(&self) -> PathBuf {
        self.own_directory().join("heads")
    }

    fn markers(&self) -> Vec<Id> {
        names_in(&self.marker_directory()).filter_map(|name| Id::parse(&name)).collect()
    }
}

impl Writer<'_> {
    /// The newest version, after bringing every marked version back onto the branch.
    pub fn head(&self) -> Result<Option<Id>> {
        let history = self.history;
        match history.agreed_head() {
            None if history.exists() => {}
            head => return Ok(head),
        }
        self.create_layout()?;
        let branch = history.existing_commits(&[BRANCH])?.pop();
        let markers = history.markers();
        let mut known =
            history.existing_commits(&markers.iter().map(Id::as_str).collect::<Vec<_>>())?;
        known.extend(branch.clone());
        if known.is_empty() {
            ensure!(
                markers.is_empty() && !history.repository.join(BRANCH).exists(),
                "{} is damaged: its newest version is missing; move it away to start a new history",
                history.repository.display()
            );
            return Ok(None);
        }
        let head = self.join(&known, branch.as_ref())?;
        if branch.as_ref() != Some(&head) {
            self.remove_leftovers();
            if branch.is_none() {
                // Git refuses to replace a branch that it cannot read.
                let _ = fs::remove_file(history.repository.join(BRANCH));
            }
            let old = branch.as_ref().map_or("", Id::as_str);
            self.git().run(&["update-ref", BRANCH, head.as_str(), old])?;
        }
        self.mark(&head)?;
        Ok(Some(head))
    }

    /// Makes `head`, which must descend from every marked version, the only marked one.
    pub(super) fn mark(&self, head: &Id) -> Result<()> {
        let directory = self.history.marker_directory();
        let mark = || {
            fs::create_dir_all(&directory)?;
            fs::write(directory.join(head.as_str()), "")?;
            let mut older = self.history.markers().into_iter().filter(|marker| marker != head);
            older.try_for_each(|marker| fs::remove_file(directory.join(marker.as_str())))
        };
        mark().with_context(|| format!("cannot write in {}", directory.display()))
    }

    /// A commit from which all of `commits` can be reached.
    fn join(&self, commits: &[Id], branch: Option<&Id>) -> Result<Id> {
        let mut arguments = vec!["merge-base", "--independent"];
        arguments.extend(commits.iter().map(Id::as_str));
        let mut tips: Vec<_> = self.git().run(&arguments)?.lines().filter_map(Id::parse).collect();
        // A backup from another machine: the branch is the imported line. Continuing from our own
        // makes the next version show what the import changed.
        tips.sort_by_key(|tip| Some(tip) == branch);
        let own = tips.first().context("git found no newest version")?;
        if tips.len() == 1 {
            return Ok(own.clone());
        }
        let tree = format!("{own}^{{tree}}");
        let mut arguments = vec!["commit-tree", &tree, "-m", "join an imported history"];
        arguments.extend(tips.iter().flat_map(|tip| ["-p", tip.as_str()]));
        Id::parse(self.git().run(&arguments)?.trim()).context("git named no commit")
    }
}
