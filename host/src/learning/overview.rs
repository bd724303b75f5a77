//! Writes `SYNAPSE_MEMORY.md`, and its copy among Claude Code's own memories.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::project::Project;
use crate::sandbox::Sandbox;
use crate::{clock, install, settings};

const FILE: &str = "SYNAPSE_MEMORY.md";
const COPY: &str = "synapse-activations.md";

pub fn write(project: &Project, sandbox: &mut Sandbox) -> Result<()> {
    if settings::switch("SYNAPSE_EXPORT") == Some(false)
        || settings::switch("NO_LEARN") == Some(true)
    {
        return Ok(());
    }
    let text = sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_synapses().call_overview(store, clock::now())
    })?;
    if project.read_state(FILE).as_ref() != Some(&text) {
        project.write_state(FILE, &text)?;
    }
    let Some(copy) = auto_memory(project).map(|folder| folder.join(COPY)) else { return Ok(()) };
    if fs::read_to_string(&copy).ok().as_ref() != Some(&text) {
        fs::write(&copy, &text).with_context(|| format!("cannot write {}", copy.display()))?;
    }
    Ok(())
}

/// Claude Code names a project's folder by its path, with a dash for all but letters and digits. The
/// Python NeuralMind replaced only the separators.
fn auto_memory(project: &Project) -> Option<PathBuf> {
    let (projects, root) =
        (install::claude::config_dir().ok()?.join("projects"), project.root().to_str()?);
    let names = [
        root.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
        root.replace(['/', '\\', ':'], "-"),
    ];
    names.iter().map(|name| projects.join(name).join("memory")).find(|folder| folder.is_dir())
}
