//! Forgets one source of links.

use std::time::Duration;

use anyhow::Result;
use neuralmind_runtime::locks::Links;
use neuralmind_runtime::{Limits, Project, clock};
use serde::Serialize;

use super::{Namespace, bundle};

/// Time for a refresh to finish with the links, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(5);

/// What [`reset`] erased, under the Python NeuralMind's keys.
#[derive(Debug, Serialize)]
pub struct Erased {
    /// Where it was.
    pub namespace: Namespace,
    /// Pairs of linked files.
    pub edges: u32,
    /// Transitions between files.
    pub transitions: u32,
    /// Always 0: nothing is stored about a file alone.
    pub activations: u32,
}

/// Erases the personal or the shared links. The project's bundle is left as it is, and is not
/// imported again until it changes.
pub fn reset(project: &Project, namespace: Namespace) -> Result<Erased> {
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let lock = project.hold_within::<Links>(PATIENCE)?;
    let size = sandbox.synapses().reset(&lock, namespace.layer(), clock::now())?;
    if namespace == Namespace::Shared {
        bundle::count_as_imported(project)?;
    }
    Ok(Erased { namespace, edges: size.links, transitions: size.transitions, activations: 0 })
}
