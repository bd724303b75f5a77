//! The Python NeuralMind's commands that we lack, and what replaces each.
//!
//! They are looked up only once clap has refused a command line, so they are in no help text, and a
//! real command of the same name comes first.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::output::{self, ERROR};

/// As clap exits for any other unknown command.
const WRONG_USAGE: u8 = 2;
const NOTHING: &str = "nothing replaces it";

/// A command stands for its subcommands too.
#[rustfmt::skip]
const REPLACED: &[(&[&str], &str)] = &[
    (&["init-hook", "watch"], "it is not needed, as the hooks that `neuralmind init` installs keep the index fresh"),
    (&["daemon"], "it is not needed, as every command starts in milliseconds"),
    (&["cognition-loop", "synapse prune", "memory staleness-scan", "memory staleness-run"],
        "it is not needed, as unused links fade and are dropped by themselves"),
    (&["health", "validate", "hardening"], "use `neuralmind doctor`"),
    (&["status", "build-status", "self-improve", "synapse", "memory inspect", "eval", "probe"],
        "use `neuralmind stats`"),
    (&["savings", "cost", "benchmark"], "`neuralmind prompt-size` shows what is added to a prompt"),
    (&["structural"], "use `neuralmind impact` or `neuralmind skeleton`"),
    (&["review"], "`neuralmind next FILE` lists the files that usually change with one"),
    (&["ingest", "ingest-content", "learn"], "`neuralmind build` indexes the project's Markdown and text"),
    (&["build-all", "project"], "run `neuralmind build PATH` once for each project"),
    (&["onboarding", "demo"], "run `neuralmind init` in a project"),
    (&["scan-for-secrets"], "what is stored or shown is always redacted, and `neuralmind redact` filters any text"),
    (&["data-locations"], "a project's data is in its .neuralmind/, and `neuralmind doctor` names the rest"),
    (&["feedback"], "links are learned from what agents read and edit; for advice, use `neuralmind lessons add`"),
    (&["export"], "use `neuralmind memory export` or `neuralmind decisions audit --json`"),
    (&["team"], "share links with `neuralmind memory publish`"),
    (&["memory review-list", "memory review-approve", "memory review-reject"],
        "the team's links need no review; `neuralmind memory export --namespace shared` lists them"),
    (&["decisions amend"], "use `neuralmind decisions record`, then `neuralmind decisions invalidate` on the old one"),
    (&["decisions export"], "use `neuralmind decisions audit`, with --json if you like"),
    (&["drift"], "nothing replaces it, so you can take its block out of git's pre-commit hook"),
    (&["audit", "ci-check", "compliance", "decisions eval", "gaps", "ingest-cmmc", "license",
        "optimize-docs", "partner", "risks", "serve"], NOTHING),
];

/// Answers the program's arguments, if they start with such a command.
pub fn answer(args: &[OsString]) -> Option<ExitCode> {
    let is_called = |command: &str| {
        command.split(' ').enumerate().all(|(nth, word)| args.get(nth).is_some_and(|it| it == word))
    };
    let (command, advice) = REPLACED.iter().find_map(|(commands, advice)| {
        commands.iter().find(|command| is_called(command)).map(|command| (*command, advice))
    })?;
    let line = format!("`{command}` is only in the Python NeuralMind; {advice}");
    // Its pre-commit hook runs this, and may let the exit code stop the commit.
    if command == "drift" {
        if io::stderr().is_terminal() {
            output::note(line);
        }
        return Some(ExitCode::SUCCESS);
    }
    output::aside(format_args!("{ERROR}error:{ERROR:#} {line}"));
    Some(ExitCode::from(WRONG_USAGE))
}
