//! What a turn would be given, without recording anything.

use anyhow::Result;
use neuralmind_agents::restrict;
use neuralmind_agents::session::{Outcome, Session};
use neuralmind_memory::privacy;
use neuralmind_runtime::wit::turn::StartKind;
use neuralmind_runtime::wit::types::{Features, Symbol, SymbolKind};
use neuralmind_runtime::{Limits, Project};
use neuralmind_scan as scan;

/// How many files are opened in search of functions to ask about.
const FILES_TRIED: usize = 60;

/// The context for a new session's start, for its first message, or for both.
pub fn turn(project: &Project, is_first: bool, message: Option<&str>) -> Result<Outcome> {
    let mut request = project.request("", None);
    request.settings.features &= !Features::LEARN;
    let shown = restrict::for_command(project).project;
    let mut session = Session::join(&shown, request)?;
    if is_first {
        session.start(StartKind::Fresh)?;
    }
    if let Some(message) = message {
        session.prompt(message)?;
    }
    Ok(session.finish())
}

/// The same, where any part that fails is an error.
pub fn context(project: &Project, is_first: bool, message: Option<&str>) -> Result<String> {
    let outcome = turn(project, is_first, message)?;
    outcome.faults.into_iter().next().map_or(Ok(outcome.context), Err)
}

/// Up to `count` questions about code from all over the project; about its documents if it has
/// no code.
pub fn questions(project: &Project, count: usize) -> Result<Vec<String>> {
    let mut sandbox = restrict::for_command(project).project.sandbox(Limits::COMMAND)?;
    let (files, _) = privacy::shown_files(&mut sandbox)?;
    let mut parser = scan::Parser::for_project(project.root());
    let mut largest_symbol = |path: &str| {
        let outline = parser.outline(path, &scan::read_path(project.root(), path)?.text)?;
        outline.symbols.into_iter().filter(|it| it.kind != SymbolKind::Scope).max_by_key(|it| {
            (it.kind == SymbolKind::Function, it.last_line.saturating_sub(it.first_line))
        })
    };
    let mut symbols: Vec<_> =
        spread(&files, FILES_TRIED).filter_map(|file| largest_symbol(file)).collect();
    let is_code = |symbol: &Symbol| symbol.kind != SymbolKind::Heading;
    // `__init__` or `run` could be anywhere, and would make a poor sample.
    let is_telling = |symbol: &Symbol| symbol.name.len() > 7 && !symbol.name.starts_with('_');
    for is_better in [is_code, is_telling] {
        if symbols.iter().any(is_better) {
            symbols.retain(is_better);
        }
    }
    let names = spread(&symbols, count).map(|symbol| symbol.name.replace(char::is_control, " "));
    Ok(names.map(|name| format!("how does {name} work?")).collect())
}

/// At most `count` of `items`, evenly spaced.
fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |n| &items[(2 * n + 1) * items.len() / (2 * count)])
}
