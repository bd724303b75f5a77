//! `neuralmind install-hooks` and `neuralmind install-hermes-plugin`.

use std::path::PathBuf;

use anyhow::Result;
use neuralmind_agents::claude::{Scope, hooks};
use neuralmind_agents::hermes::{Home, installer};
use neuralmind_runtime::Project;
use neuralmind_runtime::paths::existing_dir;
use neuralmind_scan::build_command;

use super::{changes, output};

/// Register the hooks with Claude Code
///
/// Writes the project's .claude/settings.json, or settings.local.json when `neuralmind` on PATH is
/// not this binary. It replaces the hooks of any other NeuralMind, and leaves all else as it is.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind install-hooks              For this project, in the file that a team commits
  neuralmind install-hooks --global     For every project that you build
  neuralmind install-hooks --uninstall  Take them out of this project's settings")]
pub struct Hooks {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Use your own settings.json, in $CLAUDE_CONFIG_DIR or ~/.claude
    #[arg(long, conflicts_with = "local")]
    global: bool,
    /// Use .claude/settings.local.json, with this binary's full path
    #[arg(long)]
    local: bool,
    /// Remove the hooks
    #[arg(long)]
    uninstall: bool,
}

/// Install the plugin in Hermes, and enable it
///
/// Run it again after an upgrade: the plugin is a copy. A pin, --mcp, --rewind and a plugin that
/// you disabled stay as they are.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  neuralmind install-hermes-plugin         Serve whichever built project a session works in
  neuralmind install-hermes-plugin ~/shop  Serve this project in every session, as for a gateway
  neuralmind install-hermes-plugin --mcp   Add the MCP tools too")]
pub struct HermesPlugin {
    /// Pin this project: every session uses it, wherever it runs
    #[arg(conflicts_with = "unpin")]
    path: Option<PathBuf>,
    /// Follow each session's working directory again
    #[arg(long)]
    unpin: bool,
    /// The Hermes home [default: the active profile, $HERMES_HOME or ~/.hermes]
    #[arg(long, value_name = "DIR")]
    hermes_home: Option<PathBuf>,
    /// Leave `hermes plugins enable` to you
    #[arg(long)]
    no_enable: bool,
    /// Register the MCP server too
    #[arg(long)]
    mcp: bool,
    /// Keep a history of Hermes's memory and skills
    #[arg(long, conflicts_with = "no_rewind")]
    rewind: bool,
    /// Stop adding to that history
    #[arg(long)]
    no_rewind: bool,
    /// Remove the plugin, and the MCP server if --mcp added it
    #[arg(long)]
    uninstall: bool,
}

pub fn hooks(args: Hooks) -> Result<()> {
    let project = existing_dir(&args.path)?;
    let chosen = args.global.then_some(Scope::Global).or(args.local.then_some(Scope::Local));
    if args.uninstall {
        let scopes = chosen.map_or(vec![Scope::Shared, Scope::Local], |scope| vec![scope]);
        let remove = |edits: &mut _| {
            hooks::uninstall(&project, &scopes, edits)?;
            if chosen.is_some() { Ok(()) } else { hooks::note_if_still_wired(&project, edits) }
        };
        return changes::make("claude", "There were no hooks to remove", remove);
    }
    let scope = chosen.unwrap_or_else(Scope::usual);
    let unchanged = format!("The hooks in {} are up to date", scope.file(&project)?.path.display());
    changes::make("claude", &unchanged, |edits| hooks::install(&project, scope, edits))?;
    if !args.global && Project::open(&project).is_err() {
        let build = build_command(&args.path, "");
        output::note(format_args!("the hooks do nothing here until you run {build}"));
    }
    Ok(())
}

pub fn hermes_plugin(args: HermesPlugin) -> Result<()> {
    let home = Home::resolve(args.hermes_home.as_deref())?;
    let folder = home.plugin().folder;
    if args.uninstall {
        let unchanged = format!("There was no plugin in {}", folder.display());
        return changes::make("hermes", &unchanged, |it| installer::uninstall(&home, it));
    }
    let pin = args.path.as_deref().map(existing_dir).transpose()?;
    let options = installer::Options {
        pin: (args.unpin || pin.is_some()).then_some(pin),
        rewind: (args.rewind || args.no_rewind).then_some(args.rewind),
        no_enable: args.no_enable,
        mcp: args.mcp,
    };
    let unchanged = format!("The plugin in {} is up to date", folder.display());
    changes::make("hermes", &unchanged, |edits| installer::install(&home, &options, edits))
}
