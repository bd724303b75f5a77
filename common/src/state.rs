//! Which files in `.neuralmind/` belong to one checkout, and which to the whole repository.

/// Has a folder for each linked worktree, with that one's own files under their usual names.
pub const WORKTREES: &str = "worktrees";

/// In such a folder, says that it is ready. It is written once for each worktree of that name.
pub const JOINED: &str = "joined";

/// How the names of a checkout's own files start: what describes its files, its commits or its shell.
#[rustfmt::skip]
const PER_CHECKOUT: &[&str] = &[
    "index", "history", "team-lessons", "last_output.", "shell-", "SYNAPSE_MEMORY.",
    "build.lock", "build_status.", "refresh", "edited", "walk.", "git-trouble.", "learning-seen.",
    "team-import.", "scope", "trusted-config.", "view.",
    // The Python NeuralMind's databases, and the note that they were read.
    "synapses.db", "memory.db", "graph.json", "migrated.",
];

/// Whether each worktree has a file or folder called `name` of its own.
pub fn is_per_checkout(name: &str) -> bool {
    PER_CHECKOUT.iter().any(|start| name.starts_with(start))
}
