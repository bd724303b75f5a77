//! `neuralmind skeleton`, `search`, `impact` and `wakeup`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::value_parser;
use neuralmind_common::figures::count;
use neuralmind_memory::navigate;
use neuralmind_runtime::Project;
use neuralmind_runtime::wit::navigate::{Definition, Dependent};
use neuralmind_runtime::wit::types::SymbolKind;

use super::output::{self, STRONG};
use super::reading;
use crate::json;

/// Show a file's definitions, with signatures, nesting and lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  neuralmind skeleton src/shop/basket.py")]
pub struct Skeleton {
    /// The file: its path from the current folder or from the project's root, or its name
    file: PathBuf,
    /// A folder of the project [default: the current folder, or else the file's]
    #[arg(long, value_name = "PATH")]
    project_path: Option<PathBuf>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// List the definitions that best match some words or a name
#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
#[command(after_help = "Examples:\n  neuralmind search 'retry a failed upload'\n  \
                        neuralmind search ../shop Basket --n 3")]
pub struct Search {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Words, or a symbol's name
    query: String,
    /// The most results to list
    #[arg(short, long, default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    n: u32,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// List what uses a symbol or a file
#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
#[command(after_help = "Examples:\n  neuralmind impact Basket.total --depth 2\n  \
                        neuralmind impact src/shop/config.py")]
pub struct Impact {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// NAME, CLASS.NAME or FILE:NAME, or a file's name or path
    symbol: String,
    /// How many steps of dependents to follow
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    depth: u32,
    /// Also list the other lines that hold the name, as text
    #[arg(long)]
    text: bool,
    /// The most places to list [default: 100; with --json, all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

/// Print a short orientation: main folders, most-used files, recent decisions, the last session
#[derive(clap::Args)]
#[command(after_help = "Example:\n  neuralmind wakeup")]
pub struct Wakeup {
    /// A folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Print JSON
    #[arg(short, long)]
    json: bool,
}

pub fn skeleton(args: Skeleton) -> Result<()> {
    let folder = args.project_path.as_deref().unwrap_or(Path::new("."));
    let around_file =
        || Project::find(args.file.parent()?, None).filter(|_| args.project_path.is_none());
    let project = around_file().map_or_else(|| Project::open(folder), Ok)?;
    let (path, skeleton) = navigate::skeleton(&reading::restricted(&project), folder, &args.file)?;
    match args.json {
        true => output::json(&json::skeleton(&path, &skeleton)),
        false => output::line(&skeleton.text),
    }
}

pub fn search(args: Search) -> Result<()> {
    check_is_not_a_word(&args.path)?;
    let hits = navigate::search(&reading::fresh(&args.path)?, &args.query, args.n)?;
    if args.json {
        return output::json(&json::hits(&hits));
    }
    for hit in &hits {
        output::line(hit.definition.as_ref().map_or_else(|| hit.path.clone(), located))?;
    }
    if hits.is_empty() {
        output::note("nothing matches; try other words, or part of a name");
    }
    Ok(())
}

pub fn impact(args: Impact) -> Result<()> {
    /// A name that has more is better asked about in one class.
    const DEFINITIONS: usize = 10;
    let limit = args.limit.unwrap_or(if args.json { u32::MAX } else { json::MAX_PLACES });
    let wanted = |impact: &_| json::text_matches(impact, args.text, limit);
    let inquiry =
        navigate::inquire(&reading::fresh(&args.path)?, &args.symbol, args.depth, wanted)?;
    if args.json {
        let mut answer = json::impact(&inquiry, limit as usize);
        if !inquiry.notes.is_empty() {
            answer["notes"] = inquiry.notes.into();
        }
        return output::json(&answer);
    }
    let navigate::Inquiry { impact, matches, mut notes } = inquiry;
    for definition in impact.definitions.iter().take(DEFINITIONS) {
        output::line(located(definition))?;
    }
    if let Some(rest @ 1..) = impact.definitions.len().checked_sub(DEFINITIONS) {
        output::line(format_args!(
            "… and {}; ask about CLASS.NAME or FILE:NAME",
            count(rest, "more definition")
        ))?;
    }
    for (distance, place) in impact.dependents.iter().take(limit as usize) {
        output::line(format_args!("{}{}", "  ".repeat(*distance as usize), dependent(place)))?;
    }
    if let Some(rest @ 1..) = impact.dependents.len().checked_sub(limit as usize) {
        output::line(format_args!("  … and {}; --limit lists more", count(rest, "more place")))?;
    }
    match (impact.dependents.is_empty(), impact.unattributed) {
        (true, 0) => output::line("No dependents found.")?,
        (true, _) => output::line("No use was resolved, but the name is in this text:")?,
        _ => {}
    }
    for it in &matches {
        let why = match json::doubt(it.doubt) {
            "text" => String::new(),
            doubt => format!(" ({doubt})"),
        };
        output::line(format_args!(
            "  {STRONG}{}:{}{STRONG:#} text{why}: {}",
            it.path, it.line, it.text
        ))?;
    }
    if let rest @ 1.. = impact.unattributed as usize - matches.len() {
        let flag = if args.text { "--limit" } else { "--text" };
        notes.insert(
            0,
            format!("the name is also on {} with no tie to it; see {flag}", count(rest, "line")),
        );
    }
    if impact.truncated {
        notes.push("there was too much to follow it all; ask about one part".into());
    }
    notes.iter().for_each(output::note);
    Ok(())
}

fn dependent(place: &Dependent) -> String {
    let line = place.line.map_or(String::new(), |line| format!(":{line}"));
    let inside = place.inside.as_ref().map_or(String::new(), |name| format!(" {name}"));
    let doubt = if place.certain { "" } else { " (possibly)" };
    let colon = if place.text.is_empty() { "" } else { ": " };
    let (path, relation, text) = (&place.path, json::relation(place.relation), &place.text);
    format!("{STRONG}{path}{line}{STRONG:#}{inside} {relation}{doubt}{colon}{text}")
}

pub fn wakeup(args: Wakeup) -> Result<()> {
    let context = navigate::wakeup(&reading::with_history(&args.path)?)?;
    match args.json {
        true => output::json(&json::wakeup(&context)),
        false => output::line(context),
    }
}

/// Of two words without quotes, the first is taken for the project's folder.
pub fn check_is_not_a_word(path: &Path) -> Result<()> {
    ensure!(
        path.exists() || path.components().count() > 1,
        "there is no folder {}; give a project's folder, or put several words in quotes",
        path.display()
    );
    Ok(())
}

fn located(definition: &Definition) -> String {
    let Definition { path, symbol, parents, signature } = definition;
    let parents = parents.join(if symbol.kind == SymbolKind::Heading { " > " } else { "." });
    let inside = if parents.is_empty() { parents } else { format!(" (in {parents})") };
    format!("{STRONG}{path}:{}{STRONG:#} {signature}{inside}", symbol.line)
}
