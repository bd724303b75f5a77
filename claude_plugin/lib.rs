//! The files of the Claude Code plugin that the installers use.

/// The skill, which other agents get too.
pub const SKILL: &str = include_str!("skills/neuralmind/SKILL.md");

/// The plugin's hooks, which a settings file must match.
pub const HOOKS: &str = include_str!("hooks/hooks.json");
