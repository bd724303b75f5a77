//! Plans a restore without writing anything; `apply` then carries out just that plan.

mod apply;
mod entry;

use std::path::Path;
use std::{fs, io};

use anyhow::{Result, bail, ensure};

pub use self::apply::PartialRestore;
use crate::history::History;
use crate::platform;
use crate::scan::Scan;
use crate::text::one_line;
use crate::tracked::{Rules, SKILLS, SOUL, Target};
use crate::tree::{self, Change, Contents, Id, Tree, is_within};

pub struct Plan {
    pub target: Target,
    /// What is restored, as in "restore *memories/USER.md to 3f2a9c1b7e*".
    pub summary: String,
    /// From the files as they are now to the files as they will be.
    pub changes: Vec<Change>,
    /// Both sides of every change.
    pub contents: Contents,
    /// Files of that version that today's settings exclude.
    pub left_out: Vec<String>,
    /// The target's files when the plan was made.
    expected: Tree,
    rules: Rules,
}

impl Plan {
    /// Puts `target` back as it was at `version`.
    pub fn to_version(
        history: &History,
        rules: Rules,
        version: &Id,
        target: Target,
    ) -> Result<Self> {
        for (root, tracked, setting) in
            [(SKILLS, rules.track_skills, "track_skills"), (SOUL, rules.track_soul, "track_soul")]
        {
            let inside = target.path().is_some_and(|path| is_within(path, root));
            ensure!(
                tracked || !inside,
                "{root} is not recorded, so a restore could not be undone; turn {setting} on first"
            );
        }
        let mut scan = Scan::full(history.home(), rules);
        let expected = target.select(&scan.tree);
        let mut wanted = target.select(&history.tree(version)?);
        target.ensure_exists(&expected, &wanted, version)?;
        // A history can outlive the rules it was written under, and an imported one is anybody's.
        let mut left_out: Vec<_> =
            wanted.extract_if(.., |path, _| !rules.tracks(path)).map(|(path, _)| path).collect();
        if !platform::HAS_EXECUTABLE_BIT {
            wanted.values_mut().for_each(|file| file.executable = false);
        }

        let mut changes = tree::changes(&expected, &wanted);
        let needed = changes.iter().filter_map(|change| change.new.as_ref()).map(|file| &file.id);
        scan.contents.extend(history.contents(needed)?);
        let too_large =
            |change: &mut Change| !rules.fits(change.sides(&scan.contents).1.len() as u64);
        left_out.extend(changes.extract_if(.., too_large).map(|change| change.path));

        check_way_is_clear(history.home(), &scan, &changes)?;
        let summary = format!("{} to {}", one_line(target.name()), version.short());
        Ok(Self { target, summary, changes, contents: scan.contents, left_out, expected, rules })
    }
}

/// Refuses to write through a link, or over anything that no version could bring back.
fn check_way_is_clear(home: &Path, scan: &Scan, changes: &[Change]) -> Result<()> {
    let removed =
        |path: &str| changes.iter().any(|change| change.new.is_none() && change.path == path);
    for Change { path, .. } in changes.iter().filter(|change| change.old.is_none()) {
        let refuse = |obstacle: &str, why: &dyn std::fmt::Display| {
            bail!(
                "cannot restore {}: {} is in the way ({why}); move it away first",
                one_line(path),
                one_line(obstacle)
            )
        };
        if let Some((obstacle, why)) =
            scan.skipped.iter().find(|(skipped, _)| is_within(path, skipped))
        {
            return refuse(obstacle, why);
        }
        if let Some(file) =
            tree::parents(path).find(|parent| scan.tree.contains_key(*parent) && !removed(parent))
        {
            return refuse(file, &"a file");
        }
        if let Some(obstacle) = first_kept_file(home, path, &removed)? {
            return refuse(&obstacle, &"the history does not record it");
        }
    }
    Ok(())
}

/// Anything at or under `path` that is not a directory and that the restore does not remove.
fn first_kept_file(
    home: &Path,
    path: &str,
    removed: &dyn Fn(&str) -> bool,
) -> io::Result<Option<String>> {
    let Ok(metadata) = fs::symlink_metadata(home.join(path)) else {
        return Ok(None);
    };
    if !metadata.is_dir() {
        return Ok((!removed(path)).then(|| path.to_owned()));
    }
    for entry in fs::read_dir(home.join(path))? {
        let Ok(name) = entry?.file_name().into_string() else {
            return Ok(Some(path.to_owned()));
        };
        if let Some(kept) = first_kept_file(home, &format!("{path}/{name}"), removed)? {
            return Ok(Some(kept));
        }
    }
    Ok(None)
}
