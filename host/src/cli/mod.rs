//! The command line: a file for each group of commands.

mod ask;
mod build;
mod changes;
mod completions;
mod component;
mod debug_log;
mod decisions;
mod doctor;
mod fleet;
mod init;
mod install;
mod install_mcp;
mod last;
mod lessons;
mod lookups;
mod mcp;
mod memory;
mod metrics;
mod navigate;
mod output;
mod prompt_size;
mod query;
mod reading;
mod recap;
mod redact;
mod replaced;
mod sessions;
mod stats;
mod turn_log;
mod uninstall;
mod view;

use std::env;
use std::process::{self, ExitCode};

use anyhow::{Result, anyhow};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};
use neuralmind_agents::hook;
use neuralmind_memory::{background, hook_log, refresh, stall};
use neuralmind_runtime::{Project, platform};

/// Code memory for coding agents
///
/// Gives every turn of Claude Code, Codex, Gemini CLI, OpenCode and Hermes the files, symbols and
/// decisions that it is about, and a new session a recap of the last one. Local, with no model or network.
#[derive(Parser)]
#[command(name = "neuralmind", version, max_term_width = 100)]
// The Python NeuralMind has several names for some flags, and takes them together.
#[command(args_override_self = true)]
#[command(after_help = "\
Examples:
  neuralmind init                                Index this project and connect your agents
  neuralmind query 'where are uploads retried?'  See what it finds
  neuralmind doctor                              Find out why an agent gets no context")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Build(build::Args),
    Doctor(doctor::Args),
    Query(query::Args),
    Search(navigate::Search),
    Skeleton(navigate::Skeleton),
    Impact(navigate::Impact),
    Wakeup(navigate::Wakeup),
    Why(lookups::Why),
    Decisions(decisions::Args),
    Next(lookups::Next),
    Recap(recap::Args),
    Sessions(sessions::Args),
    Log(turn_log::Args),
    Last(last::Args),
    Stats(stats::Args),
    View(view::Args),
    PromptSize(prompt_size::Args),
    Memory(memory::Args),
    Lessons(lessons::Args),
    Redact(redact::Args),
    /// The background build that a hook starts
    #[command(name = "_refresh", hide = true)]
    Refresh {
        root: std::path::PathBuf,
        #[arg(long)]
        force: bool,
    },
    InstallHooks(install::Hooks),
    InstallHermesPlugin(install::HermesPlugin),
    InstallMcp(install_mcp::Args),
    Uninstall(uninstall::Args),
    Mcp(mcp::Args),
    Rewind(neuralmind_rewind::Args),
    Fleet(fleet::Args),
    Metrics(metrics::Args),
    Component(component::Args),
    Completions(completions::Args),
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        // These have exit codes of their own.
        Command::Init(args) => return init::run(args),
        Command::Build(args) => return build::run(args),
        Command::Doctor(args) => return doctor::run(args),
        Command::InstallMcp(args) => return install_mcp::run(args),
        Command::Uninstall(args) => return uninstall::run(args),
        Command::Lessons(args) => return lessons::run(args),
        Command::Fleet(args) => return fleet::run(args),
        Command::Rewind(args) => return neuralmind_rewind::run(args),

        Command::Query(args) => query::run(args),
        Command::Search(args) => navigate::search(args),
        Command::Skeleton(args) => navigate::skeleton(args),
        Command::Impact(args) => navigate::impact(args),
        Command::Wakeup(args) => navigate::wakeup(args),
        Command::Why(args) => lookups::why(args),
        Command::Decisions(args) => decisions::run(args),
        Command::Next(args) => lookups::next(args),
        Command::Recap(args) => recap::run(args),
        Command::Sessions(args) => sessions::run(args),
        Command::Log(args) => turn_log::run(args),
        Command::Last(args) => last::run(args),
        Command::Stats(args) => stats::run(args),
        Command::View(args) => view::run(args),
        Command::PromptSize(args) => prompt_size::run(args),
        Command::Memory(args) => memory::run(args),
        Command::Redact(args) => redact::run(args),
        Command::Refresh { root, force } => refresh::run(&root, force),
        Command::InstallHooks(args) => install::hooks(args),
        Command::InstallHermesPlugin(args) => install::hermes_plugin(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Metrics(args) => metrics::run(args),
        Command::Component(args) => component::run(args),
        Command::Completions(args) => completions::run(args),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// The history runs before every turn, and describing all the other commands costs a tenth of its
/// time. Help and errors still come from [`Cli`].
#[derive(Parser)]
enum RewindOnly {
    Rewind(neuralmind_rewind::Args),
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    background::allow();
    platform::spare_address_space();
    debug_log::start();
    let mut args = env::args_os().skip(1);
    let first = args.next().unwrap_or_default();
    // Hooks bypass clap: its exit code for a usage error would block the user's prompt.
    if first == "_hook" {
        hook::run(&args.next().unwrap_or_default().to_string_lossy());
        return ExitCode::SUCCESS;
    }
    let command = match (first == "rewind").then(RewindOnly::try_parse) {
        Some(Ok(RewindOnly::Rewind(args))) => Command::Rewind(args),
        _ => match Cli::try_parse() {
            Ok(cli) => cli.command,
            Err(error) => return refuse(error),
        },
    };
    // Rewind runs before every turn, and has a git of its own.
    if !matches!(command, Command::Rewind(_)) {
        stall::watch(|run| output::note(format_args!("waiting, as {}", run.detail())));
    }
    end_overruns(&command);
    run(command).unwrap_or_else(|error| output::fail(&error))
}

/// Lets `command` run the guest's fast copy. Ending is as safe as being killed, which every store survives.
fn end_overruns(command: &Command) {
    const CAUSE: &str = "the sandbox stopped the guest, as its time was up; if the disk is not \
                         stuck, please report this";
    let refreshed = match command {
        // One call must not end a server.
        Command::Mcp(_) => return,
        Command::Refresh { root, .. } => Some(root.clone()),
        _ => None,
    };
    platform::end_overruns_with(move || {
        if let Some(project) = refreshed.as_ref().and_then(|root| Project::find(root, None)) {
            hook_log::failure(&project, "refresh", CAUSE);
        }
        output::fail(&anyhow!(CAUSE));
        process::exit(1)
    });
}

/// Answers a command line that names nothing to run.
fn refuse(error: clap::Error) -> ExitCode {
    let args: Vec<_> = env::args_os().skip(1).collect();
    // An agent that reads Claude Code's settings may drop a hook's `args`, and blocks a prompt on a 2.
    if args.is_empty() && env::var_os("CLAUDE_PROJECT_DIR").is_some() && !ask::is_possible() {
        output::aside("neuralmind was started as a hook, but without its arguments");
        return ExitCode::SUCCESS;
    }
    let is_unknown = error.kind() == ErrorKind::InvalidSubcommand;
    let answer = is_unknown.then(|| replaced::answer(&args)).flatten();
    answer.unwrap_or_else(|| with_quoting_tip(error).exit())
}

/// An extra word is most often part of a question or a path that was not quoted.
fn with_quoting_tip(mut error: clap::Error) -> clap::Error {
    let is_word = |arg: &ContextValue| !arg.to_string().starts_with('-');
    if error.kind() == ErrorKind::UnknownArgument
        && error.get(ContextKind::InvalidArg).is_some_and(is_word)
    {
        let tip = "put an argument of several words in quotes".into();
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip]));
    }
    error
}
