//! What a turn would be given, without recording anything.

use anyhow::Result;
use neuralmind_agents::restrict;
use neuralmind_agents::session::{Outcome, Session};
use neuralmind_memory::privacy;
use neuralmind_memory::recall::{self, Question};
use neuralmind_runtime::wit::recall::Role;
use neuralmind_runtime::wit::turn::StartKind;
use neuralmind_runtime::wit::types::{Features, Symbol, SymbolKind};
use neuralmind_runtime::{Limits, Project};
use neuralmind_scan as scan;

/// How many files are opened in search of functions to ask about.
const FILES_TRIED: usize = 300;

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

/// Up to `count` questions about the project's own code, from all over it; about its tests or its
/// documents if it has nothing else.
pub fn questions(project: &Project, count: usize) -> Result<Vec<String>> {
    const BEST: [bool; 3] = [true; 3];
    let project = restrict::for_command(project).project;
    let (files, _) = privacy::shown_files(&mut project.sandbox(Limits::COMMAND)?)?;
    let mut parser = scan::Parser::for_project(project.root());
    let mut graded = Vec::new();
    for path in scattered(&files).take(FILES_TRIED) {
        let Some(symbol) = largest_symbol(&project, &mut parser, path) else { continue };
        let is_code = symbol.kind != SymbolKind::Heading;
        // `__init__` or `run` could be anywhere, and would make a poor sample.
        let is_telling = symbol.name.len() > 7 && !symbol.name.starts_with('_');
        let question = format!("how does {} work?", symbol.name.replace(char::is_control, " "));
        graded.push(([is_code && is_source(&project, path)?, is_code, is_telling], question));
        if graded.iter().filter(|(grade, _)| *grade == BEST).count() == count {
            break;
        }
    }
    let best = graded.iter().map(|(grade, _)| *grade).max();
    let chosen = graded.into_iter().filter(|(grade, _)| Some(*grade) == best);
    Ok(chosen.map(|(_, question)| question).take(count).collect())
}

fn largest_symbol(project: &Project, parser: &mut scan::Parser, path: &str) -> Option<Symbol> {
    let text = scan::read_path(project.root(), path)?.text;
    // Rust keeps tests in the file that they test, at its end.
    let is_test = |line: &str| matches!(line.trim(), "#[test]" | "#[cfg(test)]");
    let own_lines = text.lines().take_while(|line| !is_test(line)).count();
    let symbols = parser.outline(path, &text)?.symbols.into_iter();
    let own = symbols.filter(|it| it.kind != SymbolKind::Scope && it.line as usize <= own_lines);
    own.max_by_key(|it| {
        (it.kind == SymbolKind::Function, it.last_line.saturating_sub(it.first_line))
    })
}

/// Whether recall takes the file for source, and not for a test or an example.
fn is_source(project: &Project, path: &str) -> Result<bool> {
    let question = Question { roles: &[Role::Source], ..Question::new(path, 0) };
    Ok(recall::ask(project, &question)?.0.matches.iter().any(|it| it.path == path))
}

/// Each of `items`, in an order whose every beginning is spread over them all.
fn scattered<T>(items: &[T]) -> impl Iterator<Item = &T> {
    let mut places: Vec<_> = (0..items.len()).collect();
    places.sort_unstable_by_key(|place| (place + 1).reverse_bits());
    places.into_iter().map(|place| &items[place])
}
