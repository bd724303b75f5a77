//! The sections of Markdown and reStructuredText documents.

use neuralmind_runtime::wit::types::{Symbol, SymbolKind};

/// A longer line is a paragraph, whatever marks it.
const MAX_TITLE_CHARS: usize = 200;

struct Heading<'a> {
    title: &'a str,
    level: usize,
    first_line: u32,
    line: u32,
}

pub fn markdown(text: &str) -> Vec<Symbol> {
    let lines: Vec<_> = text.lines().collect();
    let mut headings = Vec::new();
    // What closes the code block or comment that is open, and the lines of the open paragraph.
    let (mut closer, mut paragraph): (Option<&str>, Vec<&str>) = (None, Vec::new());
    for (line, raw) in (1..).zip(&lines).skip(front_matter_lines(&lines)) {
        let content = raw.trim();
        let indent = raw.len() - raw.trim_start_matches(' ').len();
        let marks = leading_run(content);
        if let Some(end) = closer {
            let is_closed = match end {
                "-->" => content.contains(end),
                fence => marks == content && marks.starts_with(fence),
            };
            closer = closer.filter(|_| !is_closed);
            continue;
        }
        let rest = &content[marks.len()..];
        if marks.starts_with("~~~") || (marks.starts_with("```") && !rest.contains('`')) {
            closer = Some(marks);
        } else if content.starts_with("<!--") {
            closer = (!content.contains("-->")).then_some("-->");
        } else if indent > 3 || raw.starts_with('\t') || content.is_empty() {
            // Indented code, or a paragraph's end.
        } else if marks.starts_with('#') && marks.len() <= 6 && rest.starts_with([' ', '\t']) {
            let unclosed = Some(rest.trim_end_matches('#')).filter(|title| title.ends_with(' '));
            let title = unclosed.unwrap_or(rest);
            headings.push(Heading { title, level: marks.len(), first_line: line, line });
        } else if rest.is_empty() && marks.starts_with(['=', '-']) {
            if let [title] = paragraph[..]
                && !title.starts_with(['-', '>', '|', '<'])
            {
                let level = if marks.starts_with('=') { 1 } else { 2 };
                headings.push(Heading { title, level, first_line: line - 1, line: line - 1 });
            }
        } else {
            paragraph.push(content);
            continue;
        }
        paragraph.clear();
    }
    sections(&headings, &lines)
}

/// Literal blocks are indented, and titles never are, so no title is found inside one.
pub fn restructured(text: &str) -> Vec<Symbol> {
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let is_rule = |line: &str| line.len() >= 2 && leading_run(line) == line;
    let (mut headings, mut styles) = (Vec::new(), Vec::new());
    for (index, pair) in lines.windows(2).enumerate() {
        let (title, rule) = (pair[0], pair[1]);
        if !is_rule(rule) || is_rule(title) || rule.len() < title.chars().count().min(4) {
            continue;
        }
        let above = index.checked_sub(1).map_or("", |above| lines[above]);
        let has_overline = above == rule
            && headings.last().is_none_or(|last: &Heading| last.line as usize + 1 != index);
        let opens_block = above.is_empty() || is_rule(above) || above.starts_with(".. ");
        if title.is_empty() || !(has_overline || opens_block && !title.starts_with([' ', '\t'])) {
            continue;
        }
        // A title's level is the order in which its style first appeared.
        let style = (rule.as_bytes()[0], has_overline);
        let level = styles.iter().position(|seen| *seen == style).unwrap_or_else(|| {
            styles.push(style);
            styles.len() - 1
        });
        let line = index as u32 + 1;
        headings.push(Heading { title, level, first_line: line - u32::from(has_overline), line });
    }
    sections(&headings, &lines)
}

/// The punctuation mark that `line` starts with, as often as it repeats.
fn leading_run(line: &str) -> &str {
    let mark = line.chars().next().filter(char::is_ascii_punctuation);
    mark.map_or("", |mark| &line[..line.len() - line.trim_start_matches(mark).len()])
}

fn front_matter_lines(lines: &[&str]) -> usize {
    match lines {
        [fence @ ("---" | "+++"), rest @ ..] => {
            rest.iter().position(|line| line == fence).map_or(0, |end| end + 2)
        }
        _ => 0,
    }
}

/// A section runs to the last text before the next heading of its level or a higher one.
fn sections(headings: &[Heading], lines: &[&str]) -> Vec<Symbol> {
    let section = |(index, heading): (usize, &Heading)| {
        let next = headings[index + 1..].iter().find(|next| next.level <= heading.level);
        let end = next.map_or(lines.len(), |next| next.first_line as usize - 1);
        let last = lines[..end].iter().rposition(|line| !line.trim().is_empty())?;
        let name = heading.title.trim().replace(char::is_control, " ");
        (1..=MAX_TITLE_CHARS).contains(&name.chars().count()).then(|| Symbol {
            name,
            kind: SymbolKind::Heading,
            first_line: heading.first_line,
            line: heading.line,
            last_line: heading.line.max(last as u32 + 1),
        })
    };
    headings.iter().enumerate().filter_map(section).collect()
}
