//! Lists versions and reads their files.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::History;
use crate::origin::Origin;
use crate::text::UserError;
use crate::tracked::Target;
use crate::tree::{Change, Contents, Id, Tree, TreeFile};

pub struct Version {
    pub id: Id,
    pub time: Timestamp,
    pub origin: Origin,
    /// What it changed within the target that was asked for.
    pub changes: Vec<Change>,
}

impl History {
    /// Takes an id or `HEAD`, either with git's `~N` and `^`.
    pub fn resolve(&self, name: &str) -> Result<Id> {
        let unknown = || {
            UserError(format!(
                "{name:?} is not a version; use an id from the log, or HEAD, HEAD~1, ..."
            ))
        };
        let head =
            self.head()?.ok_or_else(|| UserError("no version has been recorded yet".into()))?;
        let (base, steps) = name.split_at(name.find(['~', '^']).unwrap_or(name.len()));
        let base = if base.eq_ignore_ascii_case("HEAD") { head.as_str() } else { base };
        let well_formed = base.bytes().all(|byte| byte.is_ascii_hexdigit())
            && steps.bytes().all(|byte| byte.is_ascii_digit() || b"~^".contains(&byte));
        if !well_formed {
            return Err(unknown().into());
        }
        Ok(self.existing_commits(&[&format!("{base}{steps}")])?.pop().ok_or_else(unknown)?)
    }

    /// Those of `names` that name a commit.
    pub(super) fn existing_commits(&self, names: &[&str]) -> Result<Vec<Id>> {
        let answers = self.git().feed(&["cat-file", "--batch-check=%(objectname)"], |input| {
            names.iter().try_for_each(|name| writeln!(input, "{name}^{{commit}}"))
        })?;
        Ok(String::from_utf8_lossy(&answers).lines().filter_map(Id::parse).collect())
    }

    pub fn count(&self, head: &Id) -> Result<usize> {
        Ok(self
            .git()
            .run(&["rev-list", "--count", "--no-merges", head.as_str()])?
            .trim()
            .parse()?)
    }

    /// The versions that changed `target`, newest first; none before the first is recorded.
    pub fn versions(&self, target: &Target, limit: Option<usize>) -> Result<Vec<Version>> {
        self.head()?.map_or(Ok(Vec::new()), |head| self.log(&head, target, limit))
    }

    /// The versions up to `newest` that changed `target`, newest first.
    pub fn log(&self, newest: &Id, target: &Target, limit: Option<usize>) -> Result<Vec<Version>> {
        let limit = limit.and_then(|limit| i32::try_from(limit).ok()).unwrap_or(-1);
        let limit = format!("--max-count={limit}");
        let mut arguments = vec!["log", "-z", "--format=%H%x00%ct%x00%s%x00%b", "--raw"];
        arguments.extend(["--no-abbrev", "--no-renames", "--no-color", "--no-merges"]);
        arguments.extend(["--full-history", "--date-order", &limit, newest.as_str(), "--"]);
        arguments.extend(target.path());
        parse_log(&self.git().run(&arguments)?).context("git's log is not in the expected form")
    }

    pub fn tree(&self, version: &Id) -> Result<Tree> {
        let listing = self
            .git()
            .feed(&["ls-tree", "-r", "-z", "--full-tree", version.as_str()], |_| Ok(()))?;
        let parse = |record| {
            let (details, path) = str::from_utf8(record).ok()?.split_once('\t')?;
            let (mode, id) = details.split_once(" blob ")?;
            Some((path.to_owned(), TreeFile::from_git(mode, id)?))
        };
        Ok(listing.split(|byte| *byte == 0).filter_map(parse).collect())
    }

    /// Reads all of `ids` in one git process.
    pub fn contents<'a>(&self, ids: impl IntoIterator<Item = &'a Id>) -> Result<Contents> {
        let ids: HashSet<_> = ids.into_iter().collect();
        if ids.is_empty() {
            return Ok(Contents::new());
        }
        let output = self.git().feed(&["cat-file", "--batch=%(objectsize)"], |input| {
            ids.iter().try_for_each(|id| writeln!(input, "{id}"))
        })?;
        let mut rest = output.as_slice();
        let mut next = |id: &Id| {
            let (size, after) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')?);
            let (bytes, after) =
                after[1..].split_at_checked(str::from_utf8(size).ok()?.parse().ok()?)?;
            rest = after.get(1..)?;
            (Id::of_blob(bytes) == *id).then(|| (id.clone(), bytes.to_vec()))
        };
        let damaged = |id| {
            format!(
                "{} is damaged: it lacks the file {id}; try another version",
                self.repository.display()
            )
        };
        ids.iter().map(|id| next(id).with_context(|| damaged(id))).collect()
    }
}

/// Four fields for each version, then two for each change: `:mode mode id id status` and a path.
fn parse_log(output: &str) -> Option<Vec<Version>> {
    let mut fields = output.split_terminator('\0').peekable();
    let mut versions = Vec::new();
    while let Some(id) = fields.next() {
        let time = Timestamp::from_second(fields.next()?.parse().unwrap_or(0)).unwrap_or_default();
        let origin = Origin::from_message(fields.next()?, fields.next()?);
        let mut changes = Vec::new();
        while let Some(details) = fields.next_if(|field| field.trim_start().starts_with(':')) {
            let [old_mode, new_mode, old, new, _] =
                details.trim_start()[1..].split(' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let (old, new) = (TreeFile::from_git(old_mode, old), TreeFile::from_git(new_mode, new));
            let change = Change { path: fields.next()?.to_owned(), old, new };
            if change.old != change.new {
                changes.push(change);
            }
        }
        versions.push(Version { id: Id::parse(id.trim())?, time, origin, changes });
    }
    Some(versions)
}
