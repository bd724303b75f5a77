//! Writes `SYNAPSE_MEMORY.md`, and its copies among the agents' own memories.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use neuralmind_runtime::atomic::{self, Owner};
use neuralmind_runtime::{Limits, Project, clock, settings};

const FILE: &str = "SYNAPSE_MEMORY.md";

/// Rewrites each file that is out of date.
pub fn write(project: &Project, copies: impl Iterator<Item = PathBuf>) -> Result<()> {
    if !settings::get(settings::SYNAPSE_EXPORT) || settings::get(settings::NO_LEARN) {
        return Ok(());
    }
    let text = project.sandbox(Limits::for_hook())?.synapses().overview(clock::now())?;
    if project.read_state(FILE).as_ref() != Some(&text) {
        project.write_state(FILE, &text)?;
    }
    // An agent's memory is no place for a page of empty lists.
    let wanted = Some(&text).filter(|text| text.lines().any(|line| line.starts_with("- `")));
    for copy in copies.filter(|copy| fs::read_to_string(copy).ok().as_ref() != wanted) {
        match wanted {
            Some(text) => atomic::replace(&copy, text, Owner::Us),
            None => fs::remove_file(&copy),
        }
        .with_context(|| atomic::cannot_write(&copy))?;
    }
    Ok(())
}
