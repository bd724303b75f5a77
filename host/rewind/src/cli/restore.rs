//! `restore`: shows the plan, asks, and says how to undo it.

use std::io::{self, BufRead, Write};

use anyhow::{Error, Result, anyhow, bail};

use super::{Profile, confirm, not_blank};
use crate::entries;
use crate::restore::{PartialRestore, Plan};
use crate::settings::Settings;
use crate::text::one_line;
use crate::tracked::is_memory_file;
use crate::tree::Id;

#[derive(Debug, clap::Args)]
pub struct RestoreArgs {
    /// An id from `log`, or HEAD, HEAD~1, ...; optional with --entry
    #[arg(required_unless_present = "entry")]
    version: Option<String>,
    /// memory, user, soul or skills/<path> [default: everything]
    target: Option<String>,
    /// Bring back only the deleted memory entry that holds this text, and keep the others
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = not_blank)]
    entry: Option<String>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Show the plan and stop
    #[arg(long)]
    dry_run: bool,
}

pub fn run(
    profile: &Profile,
    args: &RestoreArgs,
    input: &mut dyn BufRead,
    out: &mut dyn Write,
) -> Result<()> {
    let settings = Settings::load(profile.history.home())?;
    let plan = plan(profile, &settings, args)?;
    write_plan(&plan, &settings, out)?;
    if plan.changes.is_empty() || args.dry_run {
        return Ok(());
    }
    if !args.yes {
        confirm("Restore?", input, out)?;
    }
    let undo = |before: &Id| {
        format!("{} restore {}{}", profile.command(), before.short(), plan.target.as_argument())
    };
    let add_undo = |error: Error| match error.downcast_ref() {
        Some(PartialRestore { before }) => anyhow!("{error:#}\nUndo with: {}", undo(before)),
        None => error,
    };
    let before = plan.apply(&profile.history).map_err(add_undo)?;
    writeln!(out, "Restored {}.", plan.summary)?;
    if plan.changes.iter().any(|change| is_memory_file(&change.path)) {
        writeln!(
            out,
            "Hermes loads its memory when a session starts, so this takes effect in the next one (/new)."
        )?;
    }
    Ok(writeln!(out, "Undo with: {}", undo(&before))?)
}

fn plan(profile: &Profile, settings: &Settings, args: &RestoreArgs) -> Result<Plan> {
    let history = &profile.history;
    // In `restore user --entry TEXT`, the only word is a target. No target looks like a version.
    let (version, target) = match (args.version.as_deref(), args.target.as_deref()) {
        (Some(word), None) if profile.target(Some(word)).is_ok() => (None, Some(word)),
        words => words,
    };
    let version = version.map(|name| history.resolve(name)).transpose()?;
    let target = profile.target(target)?;
    match (&args.entry, version) {
        (Some(text), version) => {
            Plan::to_entry(history, settings.rules, version.as_ref(), &target, text)
        }
        (None, Some(version)) => Plan::to_version(history, settings.rules, &version, target),
        (None, None) => bail!(
            "name a version before the target; `{} log{}` lists them",
            profile.command(),
            target.as_argument()
        ),
    }
}

fn write_plan(plan: &Plan, settings: &Settings, out: &mut dyn Write) -> io::Result<()> {
    if plan.changes.is_empty() {
        writeln!(out, "Restoring {} would change nothing.", plan.summary)?;
    } else {
        writeln!(out, "Restore {}:", plan.summary)?;
    }
    for change in &plan.changes {
        let action = match change.status() {
            'A' => "create",
            'D' => "delete",
            _ => "replace",
        };
        writeln!(out, "  {action:8} {}", one_line(&change.path))?;
        if is_memory_file(&change.path) {
            let (now, restored) = change.sides(&plan.contents);
            write_entries(now, restored, settings.character_limit(&change.path), out)?;
        }
    }
    for path in &plan.left_out {
        writeln!(out, "  {:8} {} (no longer recorded)", "skip", one_line(path))?;
    }
    Ok(())
}

fn write_entries(now: &[u8], restored: &[u8], limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let (now, restored) = (entries::split(now), entries::split(restored));
    for entry in entries::missing(&restored, &now) {
        writeln!(out, "    + brings back: {}", one_line(entry))?;
    }
    for entry in entries::missing(&now, &restored) {
        writeln!(out, "    - removes: {}", one_line(entry))?;
    }
    let size = entries::size(&restored);
    if size > limit {
        writeln!(
            out,
            "    ! {size} characters, over Hermes's limit of {limit}: it must free room before it adds more"
        )?;
    }
    Ok(())
}
