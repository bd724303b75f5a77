//! `snapshot`, `status` and `forget`.

use std::io::{BufRead, Write};
use std::path::Path;

use anyhow::Result;
use neuralmind_agents::hermes::profiles;
use neuralmind_common::figures::count;
use serde_json::{Value, json};

use super::{Profile, confirm};
use crate::origin::Origin;
use crate::scan::Scan;
use crate::settings::{self, Settings};
use crate::text::one_line;
use crate::tracked::Rules;
use crate::tree::{self, Id};
use crate::{hook, snapshot};

pub fn snapshot(profile: &Profile, message: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let rules = Settings::load(profile.history.home())?.rules;
    let origin =
        Origin::new(message.filter(|message| !message.trim().is_empty()).unwrap_or("snapshot"));
    let snapshot = snapshot::take(&profile.history.lock()?, rules, &origin)?;
    match (snapshot.head, snapshot.changed) {
        (None, _) => writeln!(out, "There is no memory file, SOUL.md or skill to record yet."),
        (Some(head), 0) => writeln!(out, "Nothing changed since {}.", head.short()),
        (Some(head), changed) => {
            writeln!(out, "Recorded {} ({}).", head.short(), count(changed, "file"))
        }
    }?;
    Ok(())
}

pub fn status(profile: &Profile, as_json: bool, out: &mut dyn Write) -> Result<()> {
    let history = &profile.history;
    let home = history.home();
    let settings = Settings::load(home)?;
    let head = history.head()?;
    let versions = head.as_ref().map_or(Ok(0), |head| history.count(head))?;
    let recorded = head.as_ref().map(|head| history.tree(head)).transpose()?.unwrap_or_default();
    let scan = Scan::since(home, settings.rules, &recorded, &Default::default());
    let unrecorded = tree::changes(&recorded, &scan.tree).len();
    let (why_off, failure) = (why_not_recording(home, &settings), hook::last_failure(home));
    let name = profiles::profile_name(home).unwrap_or("default");
    let Rules { track_skills, track_soul, max_file_kb } = settings.rules;

    if as_json {
        let skipped =
            scan.skipped.iter().map(|(path, why)| json!({"path": path, "reason": why.to_string()}));
        let status = json!({
            "profile": name,
            "home": home.to_string_lossy(),
            "history": history.repository().to_string_lossy(),
            "recording": why_off.is_none(),
            "not_recording_because": why_off,
            "last_failure": failure,
            "versions": versions,
            "head": head,
            "bytes": history.size_in_bytes(),
            "files": scan.tree.len(),
            "unrecorded_changes": unrecorded,
            "skipped": skipped.collect::<Value>(),
            "settings": {
                "enabled": settings.enabled,
                "track_skills": track_skills,
                "track_soul": track_soul,
                "max_file_kb": max_file_kb,
            },
        });
        return Ok(writeln!(out, "{status:#}")?);
    }
    writeln!(out, "profile    {name} ({})", home.display())?;
    writeln!(out, "recording  {}", why_off.map_or("on".to_owned(), |why| format!("off: {why}")))?;
    if let Some(failure) = failure {
        writeln!(out, "failed     {}", one_line(&failure))?;
    }
    let (files, kibibytes) = (scan.tree.len(), history.size_in_bytes().div_ceil(1024));
    writeln!(out, "history    {} ({kibibytes} KiB)", history.repository().display())?;
    writeln!(out, "versions   {versions}, newest: {}", head.as_ref().map_or("none", Id::short))?;
    writeln!(out, "files      {files} tracked, {unrecorded} changed since the newest version")?;
    writeln!(
        out,
        "settings   track_skills: {track_skills}, track_soul: {track_soul}, max_file_kb: {max_file_kb}"
    )?;
    for (path, why) in &scan.skipped {
        writeln!(out, "skipped    {} ({why})", one_line(path))?;
    }
    Ok(())
}

pub fn forget(
    profile: &Profile,
    yes: bool,
    input: &mut dyn BufRead,
    out: &mut dyn Write,
) -> Result<()> {
    // Nothing here reads the history: a damaged one must still be deletable.
    let history = &profile.history;
    let existed = history.repository().exists();
    if existed && !yes {
        let question =
            format!("Delete every version in {} for good?", history.repository().display());
        confirm(&question, input, out)?;
    }
    if history.data_directory().exists() {
        history.lock()?.destroy()?;
    }
    let outcome = if existed {
        "Deleted the history. Your memory files and skills are untouched."
    } else {
        "There is no history to delete."
    };
    Ok(writeln!(out, "{outcome}")?)
}

fn why_not_recording(home: &Path, settings: &Settings) -> Option<&'static str> {
    if settings.other_plugin_records {
        Some(
            "the memory-rewind plugin is enabled and records instead; `hermes plugins disable memory-rewind` hands over",
        )
    } else if !settings::opted_in(home) {
        Some("run `neuralmind install-hermes-plugin --rewind` to turn it on")
    } else if !settings.plugin_enabled {
        Some("Hermes does not load the plugin; run `hermes plugins enable neuralmind`")
    } else if !settings.enabled {
        Some("plugins.entries.neuralmind.settings.enabled is false in config.yaml")
    } else {
        None
    }
}
