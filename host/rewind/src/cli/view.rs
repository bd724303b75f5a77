//! `show` and `diff`. Neither records a version.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use similar::TextDiff;

use super::Profile;
use super::log::{LogItem, MAX_FILES_LISTED};
use crate::history::History;
use crate::scan::Scan;
use crate::settings::Settings;
use crate::text::{UserError, one_line};
use crate::tracked::Target;
use crate::tree::{self, Change, Contents, Id};

/// After this long on one file, the diff is still right but no longer the shortest.
const DIFF_EFFORT: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
pub struct ViewArgs {
    /// An id from `log`, or HEAD, HEAD~1, ...
    version: String,
    /// memory, user, soul or skills/<path>
    target: Option<String>,
}

impl ViewArgs {
    fn resolve(&self, profile: &Profile) -> Result<(Id, Target)> {
        Ok((profile.history.resolve(&self.version)?, profile.target(self.target.as_deref())?))
    }
}

pub fn show(profile: &Profile, args: &ViewArgs, out: &mut dyn Write) -> Result<()> {
    let history = &profile.history;
    let (version, target) = args.resolve(profile)?;
    let Some(path) = target.path() else {
        return write_version(history, &version, &target, out).map(drop);
    };
    let files = target.select(&history.tree(&version)?);
    ensure!(
        !files.is_empty(),
        "{} is not in version {}; `{} log{}` lists its versions",
        one_line(path),
        version.short(),
        profile.command(),
        target.as_argument()
    );
    match files.get(path) {
        Some(file) => {
            history.contents([&file.id])?.values().try_for_each(|bytes| out.write_all(bytes))?
        }
        None => files.keys().try_for_each(|path| writeln!(out, "{}", one_line(path)))?,
    }
    Ok(())
}

pub fn diff(profile: &Profile, args: &ViewArgs, out: &mut dyn Write) -> Result<()> {
    let history = &profile.history;
    let (version, target) = args.resolve(profile)?;
    let rules = Settings::load(history.home())?.rules;
    let then = history.tree(&version)?;
    let mut now = Scan::since(history.home(), rules, &then, &Default::default());
    target.ensure_exists(&now.tree, &then, &version)?;
    let mut changes = tree::changes(&then, &now.tree);
    changes.retain(|change| target.contains(&change.path) && rules.tracks(&change.path));
    if changes.is_empty() {
        return Ok(writeln!(out, "No changes since {}.", version.short())?);
    }
    now.contents.extend(
        history.contents(changes.iter().filter_map(|change| Some(&change.old.as_ref()?.id)))?,
    );
    Ok(changes.iter().try_for_each(|change| write_patch(change, &now.contents, out))?)
}

/// A version's log entry, then what it changed in `target`.
///
/// Returns the narrowest target that holds those changes.
pub fn write_version(
    history: &History,
    id: &Id,
    target: &Target,
    out: &mut dyn Write,
) -> Result<Target> {
    let version = history.log(id, target, Some(1))?.pop().filter(|version| version.id == *id);
    let what = one_line(target.path().unwrap_or("any file"));
    let version = version
        .ok_or_else(|| UserError(format!("version {} did not change {what}", id.short())))?;
    let changes = version.changes.clone();
    let contents = history.contents(changes.iter().flat_map(Change::ids))?;
    LogItem::new(version, &contents).write(MAX_FILES_LISTED, out)?;
    writeln!(out)?;
    changes.iter().try_for_each(|change| write_patch(change, &contents, out))?;
    Ok(Target::around(&changes))
}

fn write_patch(change: &Change, contents: &Contents, out: &mut dyn Write) -> io::Result<()> {
    let name = |side: &str, exists| {
        if exists { format!("{side}/{}", one_line(&change.path)) } else { "/dev/null".into() }
    };
    writeln!(out, "--- {}", name("a", change.old.is_some()))?;
    writeln!(out, "+++ {}", name("b", change.new.is_some()))?;
    if let (Some(old), Some(new)) = (&change.old, &change.new)
        && old.executable != new.executable
    {
        writeln!(out, "mode {} -> {}", old.git_mode(), new.git_mode())?;
    }
    let (old, new) = change.sides(contents);
    let as_text = |bytes| str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let Some((old_text, new_text)) = as_text(old).zip(as_text(new)) else {
        return writeln!(out, "binary file, {} -> {} bytes", old.len(), new.len());
    };
    let patch = TextDiff::configure()
        .timeout(DIFF_EFFORT)
        .diff_lines(old_text, new_text)
        .unified_diff()
        .to_string();
    patch.lines().try_for_each(|line| writeln!(out, "{}", one_line(line)))
}
