//! `neuralmind fleet`.

mod ingest;
mod status;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use neuralmind_agents::fleet::{Installation, Shim};
use neuralmind_agents::install::Journal;
use neuralmind_runtime::Project;

use super::output;

/// Give lessons to a harness that runs many agents, and import its memory files
///
/// For a fleet whose hooks call the two scripts, or shims, of the memory tool reflect. Ours take
/// their place, so the hooks need no change. Each reads an envelope: one JSON object about a turn.
#[derive(clap::Args)]
#[command(after_help = "\
The project is the first that is built of NEURALMIND_PROJECT, the one pinned at install, the
envelope's cwd and the current directory.

Examples:
  neuralmind fleet install ~/src/shop
  neuralmind fleet ingest --root ~/fleet/memory --dry-run
  echo '{\"prompt\": \"run the migrations\"}' | FLEET_MEMORY_BACKEND=reflect neuralmind fleet recall")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Find the lessons for the envelope on standard input; always exits 0
    ///
    /// FLEET_MEMORY_BACKEND is `shadow` (the default) to log a metric line, `reflect` to print the
    /// block as well, or `bank` to do nothing.
    Recall(ShimArgs),
    /// Queue the turn on standard input for a drain; always exits 0
    Capture(ShimArgs),
    Install(Install),
    Ingest(ingest::Args),
    Status(status::Args),
}

#[derive(clap::Args)]
struct ShimArgs {
    /// The home that the shims were installed for
    #[arg(long, value_name = "DIR", num_args = 0..=1)]
    home: Option<PathBuf>,
    /// Whatever else a hook passes is no reason to fail its turn
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    ignored: Vec<OsString>,
}

/// Put the two shims and a skill in ~/.hermes/skills/reflect/
#[derive(clap::Args)]
struct Install {
    /// The project to pin; without it, an earlier pin stays
    path: Option<PathBuf>,
    /// The folder that holds .hermes/, or a Hermes home itself
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace files that neuralmind does not manage, and keep a copy of each
    #[arg(long)]
    force: bool,
    /// Drop the pin
    #[arg(long, conflicts_with = "path")]
    unpin: bool,
    /// Remove the files, and put back any that they replaced; lessons stay
    #[arg(long)]
    uninstall: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Recall(args) => Shim::Recall.run(args.home),
        Command::Capture(args) => Shim::Capture.run(args.home),
        Command::Install(args) => {
            let mut journal = Journal::default();
            let outcome = install(args, &mut journal);
            journal.steps.iter().try_for_each(output::line)?;
            journal.notes.iter().for_each(output::note);
            outcome?;
        }
        Command::Ingest(args) => return ingest::run(args),
        Command::Status(args) => status::run(args)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn install(args: Install, journal: &mut Journal) -> Result<()> {
    let shims = Installation::at(args.home.as_deref())?;
    if args.uninstall {
        shims.uninstall(args.dry_run, journal)?;
        return if args.dry_run { Ok(()) } else { shims.list(false) };
    }
    let pin = match args.path {
        Some(path) => {
            ensure!(path.is_dir(), "{} is not a folder; give a project's folder", path.display());
            Some(dunce::canonicalize(path)?)
        }
        None => shims.pin().filter(|_| !args.unpin),
    };
    shims.install(pin.as_deref(), args.force, args.dry_run, journal)?;
    if args.home.is_some() && !args.dry_run {
        shims.list(true)?;
    }
    match pin {
        Some(pin) => journal.notes.extend(Project::open(&pin).err().map(|error| error.to_string())),
        None => {
            journal.notes.push("no project is pinned, so the shims go by their directory".into())
        }
    }
    Ok(())
}
