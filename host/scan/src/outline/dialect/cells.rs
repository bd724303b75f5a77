//! Finds the Python in a notebook's text, and makes each cell a section.

use neuralmind_runtime::wit::types::{Symbol, SymbolKind};

use crate::notebook::{self, Marker};
use crate::outline::headings;

/// Magics whose argument, or whose cell, is Python that the kernel runs.
const RUN_PYTHON: &[&str] = &["time", "timeit", "prun", "capture", "debug", "memit"];

/// `text` with its Python alone, and its cells; none if it is no notebook.
pub fn code_and_sections(text: &str) -> Option<(String, Vec<Symbol>)> {
    // A caller may have the file's JSON, and not what `read` makes of it.
    let converted = notebook::cells_as_text(text);
    let lines: Vec<_> = converted.as_deref().unwrap_or(text).lines().collect();
    let marked = |(index, line): (usize, &&str)| Some((index, Marker::parse(line)?.is_python));
    let starts: Vec<_> = lines.iter().enumerate().filter_map(marked).collect();
    let (mut code, mut sections) = (vec![String::new(); lines.len()], Vec::new());
    for (at, &(start, is_python)) in starts.iter().enumerate() {
        let end = starts.get(at + 1).map_or(lines.len(), |next| next.0);
        let (body, line) = (&lines[start + 1..end], start as u32 + 1);
        let length = body.iter().rposition(|it| !it.trim().is_empty()).map_or(0, |last| last + 1);
        let marker = Marker::parse(lines[start])?;
        let (name, last_line) = (marker.name.to_owned(), line + length as u32);
        sections.push(Symbol {
            name,
            kind: SymbolKind::Heading,
            first_line: line,
            line,
            last_line,
        });
        if is_python {
            write_python(&body[..length], &mut code[start + 1..]);
        } else if marker.is_markdown {
            sections.extend(headings::markdown(&body.join("\n")).into_iter().map(|it| Symbol {
                first_line: line + it.first_line,
                line: line + it.line,
                last_line: line + it.last_line,
                ..it
            }));
        }
    }
    (!sections.is_empty()).then(|| (code.join("\n") + "\n", sections))
}

/// Writes `cell` to `code`, line for line, without what only IPython reads.
fn write_python(cell: &[&str], code: &mut [String]) {
    let first = cell.iter().map(|line| line.trim()).find(|line| !line.is_empty());
    if let Some(magic) = first.and_then(|line| line.strip_prefix("%%")) {
        let mut words = magic.split_whitespace();
        let runs_python = match words.next() {
            Some("writefile" | "file") => words.any(|word| word.ends_with(".py")),
            name => name.is_some_and(|name| RUN_PYTHON.contains(&name)),
        };
        if !runs_python {
            return;
        }
    }
    let mut is_continued = false;
    for (line, code) in cell.iter().zip(code) {
        let plain = if is_continued { Some(String::new()) } else { without_magic(line) };
        is_continued = plain.is_some() && line.ends_with('\\');
        *code = plain.unwrap_or_else(|| (*line).to_owned());
    }
}

/// Python that can stand for `line`; none if it is Python already.
fn without_magic(line: &str) -> Option<String> {
    let content = line.trim();
    let indent = &line[..line.len() - line.trim_start().len()];
    // It may be the last line of a string.
    if content.contains("\"\"\"") || content.contains("'''") {
        return None;
    }
    if let Some((magic, rest)) = content.strip_prefix('%').and_then(|it| it.split_once(' '))
        && RUN_PYTHON.contains(&magic)
        && !rest.starts_with('-')
        && !rest.ends_with('\\')
    {
        return Some([indent, rest.trim_start()].concat());
    }
    let is_word = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let asks_help = content.starts_with('?')
        || content.ends_with('?') && content.trim_end_matches('?').chars().all(is_word);
    if is_escape(content) || asks_help {
        // It may be all that a block holds.
        return Some([indent, "pass"].concat());
    }
    let (target, value) = content.split_once('=')?;
    let is_target = target.chars().all(|c| is_word(c) || ", ".contains(c));
    (is_target && is_escape(value.trim_start())).then(|| [indent, target, "= None"].concat())
}

/// Whether `text` starts a shell command or a magic. `!= 0` and `% size` go on with an expression.
fn is_escape(text: &str) -> bool {
    match text.as_bytes() {
        [b'!', next, ..] => *next != b'=',
        [b'%', next, ..] => next.is_ascii_alphabetic() || *next == b'%',
        _ => false,
    }
}
