//! `neuralmind build`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use neuralmind_common::figures::count;
use neuralmind_memory::build::{self, Options, Plan, Report, Scope};
use neuralmind_memory::links::{Namespace, bundle};
use neuralmind_memory::{decisions, safekeeping, worktrees};
use neuralmind_runtime::git::Checkout;
use neuralmind_runtime::locks::{Build, Busy};
use neuralmind_runtime::paths::{existing_dir, is_too_wide};
use neuralmind_runtime::project::trust::UNTOLD;
use neuralmind_runtime::{Limits, Project};
use neuralmind_scan::{self as scan, SkipReason, Survey};
use serde_json::json;

use super::output;

const STALE: u8 = 3;
/// Time for an ordinary refresh to end, which is not worth a note.
const QUIET_WAIT: Duration = Duration::from_secs(5);

/// Index a project, or bring its index up to date
///
/// Only the first build is needed: hooks keep the index fresh after that.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  neuralmind build\n  neuralmind build ~/src/shop --json")]
pub struct Args {
    /// The project's folder [default: the built project around the current folder, or else that folder]
    path: Option<PathBuf>,
    /// Read every file again
    #[arg(short, long, alias = "rebuild-index", alias = "regenerate-graph")]
    force: bool,
    /// Say what would be read, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Exit 3 if the index does not match the files afterwards
    #[arg(long)]
    strict: bool,
    /// Which files to index, now and from now on
    #[arg(long, value_enum)]
    scope: Option<Scope>,
    /// Trust the records in .neuralmind/ that were set aside, or that git tracks
    #[arg(long)]
    adopt: bool,
    /// Let .neuralmind.yaml, as it is now, add ignored files to the index
    #[arg(long, conflicts_with = "dry_run")]
    trust_config: bool,
    /// Then import this file from `memory export` as the team's links
    #[arg(long, value_name = "BUNDLE")]
    bootstrap: Option<PathBuf>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
    // The Python NeuralMind's flags for what every build here does.
    #[arg(long, hide = true)]
    redact_secrets: bool,
    #[arg(long, hide = true)]
    prune: bool,
    // Its flags for parts that we do not have.
    #[arg(long, hide = true)]
    archive_graphify: bool,
    #[arg(long, hide = true)]
    naive_50k: bool,
    #[arg(long, hide = true, value_parser = ["auto", "book", "code", "content"])]
    content_type: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    output::ignored(&[
        ("--archive-graphify", args.archive_graphify),
        ("--naive-50k", args.naive_50k),
        ("--content-type", args.content_type.is_some()),
    ]);
    let root = args.path.clone().map_or_else(root_here, Ok)?;
    let is_stale = if args.dry_run { dry_run(&root, &args)? } else { build(&root, &args)? };
    Ok(if args.strict && is_stale { ExitCode::from(STALE) } else { ExitCode::SUCCESS })
}

/// The built project that the user is in, or else the current folder.
fn root_here() -> Result<PathBuf> {
    let here = existing_dir(Path::new("."))?;
    match Project::locate(&here, None) {
        Some(project) => Ok(project.root().to_owned()),
        None => unless_too_wide(here),
    }
}

/// The built project that `folder` is in, or else `folder`.
pub fn root_around(folder: &Path) -> PathBuf {
    Project::locate(folder, None)
        .map_or_else(|| folder.to_owned(), |project| project.root().to_owned())
}

/// The project that a user in the current folder means: the built one, else the repository, else
/// the folder.
pub fn implied_root() -> Result<PathBuf> {
    let here = existing_dir(Path::new("."))?;
    if let Some(project) = Project::locate(&here, None) {
        return Ok(project.root().to_owned());
    }
    let repository = Checkout::around(&here).map(|checkout| checkout.top);
    unless_too_wide(repository.filter(|top| !is_too_wide(top)).unwrap_or(here))
}

fn unless_too_wide(root: PathBuf) -> Result<PathBuf> {
    ensure!(
        !is_too_wide(&root),
        "{} is not a project; go to one, or give its path",
        root.display()
    );
    Ok(root)
}

/// Makes `root` a project and builds it, with progress and notes on stderr.
pub fn claim_and_build(root: &Path, adopt: bool, options: Options) -> Result<(Project, Report)> {
    let project = claim(root, adopt)?;
    build_aloud(&project, options).map(|report| (project, report))
}

/// Adds what is only worth saying to someone who asked for a build.
pub fn add_remarks(project: &Project, report: &mut Report) {
    let remarks = scan::last_notices(project).into_iter().filter(|notice| notice.is_remark);
    let faults = decisions::faults(project).unwrap_or_default();
    let faults = faults.into_iter().chain(safekeeping::untold(project));
    let apart = worktrees::keeps_apart(project).then(|| worktrees::APART.to_owned());
    for remark in remarks.map(|notice| notice.to_string()).chain(faults).chain(apart) {
        output::note(&remark);
        report.notes.push(remark);
    }
}

fn claim(root: &Path, adopt: bool) -> Result<Project> {
    let (project, claim) = Project::claim(root, adopt)?;
    if claim.set_aside > 0 || adopt {
        // What follows says it better.
        let _ = std::fs::remove_file(project.state_file(UNTOLD));
    }
    if claim.set_aside > 0 {
        output::note(format_args!(
            "moved {} from .neuralmind/ to .neuralmind/set-aside/, since git does not show them to be \
             yours; if they are, run `neuralmind build --adopt`",
            count(claim.set_aside, "file"),
        ));
    }
    if claim.adopted > 0 {
        output::note(format_args!(
            "adopted {} that had been set aside",
            count(claim.adopted, "file")
        ));
    }
    if claim.superseded > 0 {
        output::note(format_args!(
            "moved {} to .neuralmind/superseded/, since newer ones are in use",
            count(claim.superseded, "file")
        ));
    }
    Ok(project)
}

fn build_aloud(project: &Project, options: Options) -> Result<Report> {
    if let Err(cause) = project.hold_within::<Build>(QUIET_WAIT)
        && let Some(busy) = cause.downcast_ref::<Busy>()
    {
        output::note(format_args!("waiting, as {busy}"));
    }
    // Progress is a courtesy: a terminal that has gone must not fail the build.
    let show = |read: usize, total: usize| {
        if read.is_multiple_of(50) {
            let _ = write!(io::stderr(), "\rIndexing: {read} of {total} files");
        }
    };
    let on_terminal = io::stderr().is_terminal();
    let report =
        build::run(project, &Options { progress: on_terminal.then_some(&show), ..options });
    if on_terminal {
        let _ = write!(io::stderr(), "\r{:40}\r", "");
    }
    let report = report?;
    report.notes.iter().for_each(output::note);
    Ok(report)
}

fn build(root: &Path, args: &Args) -> Result<bool> {
    let options = Options { force: args.force, scope: args.scope, progress: None };
    let project = claim(root, args.adopt)?;
    if args.trust_config {
        output::note(match &*scan::trust_config(&project)?.join(" and ") {
            "" => "the project's config adds no files, so there is nothing to trust".into(),
            settings => format!("trusted {settings}; a change that adds more will need this again"),
        });
    }
    let mut report = build_aloud(&project, options)?;
    add_remarks(&project, &mut report);
    if let Some(file) = &args.bootstrap {
        report.intake.team = Some(bundle::import(&project, file, Some(Namespace::Shared))?);
    }
    match args.json {
        true => output::json(&report.to_json(&project))?,
        false => output::line(describe(&report))?,
    }
    Ok(args.strict
        && (report.skipped.iter().any(|(reason, _)| *reason == SkipReason::Unreadable)
            || build::pending(&project)? > 0))
}

/// A build's result in a few lines.
pub fn describe(report: &Report) -> String {
    let Report { summary, added, updated, removed, .. } = report;
    let mut text = format!(
        "Indexed {} with {} and {} in {:.2} s ({}).",
        count(summary.files as usize, "file"),
        count(summary.symbols as usize, "symbol"),
        count(summary.links as usize, "link"),
        report.took.as_secs_f64(),
        match report.has_changes() {
            true => format!("{added} added, {updated} changed, {removed} removed"),
            false => "nothing changed".into(),
        },
    );
    for (reason, files) in &report.skipped {
        let more = if files.len() > 1 { ", …" } else { "" };
        let first = files.first().map_or("", String::as_str);
        text += &format!("\nSkipped {} {reason}: {first}{more}", files.len());
    }
    report.intake.lines().for_each(|line| text += &format!("\n{line}"));
    if report.scope != Scope::All {
        text +=
            &format!("\nThe scope is `{}`; `--scope all` indexes everything.", report.scope.name());
    }
    text
}

fn dry_run(root: &Path, args: &Args) -> Result<bool> {
    let root = existing_dir(root)?;
    let built = Project::built_at(&root);
    let (mut known, mut scope) = (Vec::new(), Scope::All);
    if let Some(project) = built {
        scope = Scope::choose(&project, None)?;
        // An index that does not open would be rebuilt.
        known = build::known_files(&mut project.sandbox(Limits::COMMAND)?).unwrap_or_default();
    }
    let Survey { files, notices, .. } = Survey::of(&root)?;
    notices.iter().for_each(output::note);
    let known = if args.force { &[] } else { &known[..] };
    let plan = Plan::of(files, &root, args.scope.unwrap_or(scope), known, &[])?;
    let (files, changed) = (plan.settled.len() + plan.suspects.len(), plan.differences(&root));
    match args.json {
        true => output::json(&json!({"dry_run": true, "files": files, "changed": changed}))?,
        false => output::line(format_args!(
            "Found {}; a build would take in {}. Nothing was written.",
            count(files, "file"),
            count(changed, "change"),
        ))?,
    }
    Ok(changed > 0)
}
