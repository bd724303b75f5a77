//! A page as Markdown.

use neuralmind_common::figures::count;

use super::Page;
use super::needles::{Census, Listing};
use crate::recall::quotes::text_of;
use crate::text::{code_span, fence, one_line};
use crate::wit::recall::{Candidate, Excerpt};
use crate::wit::types::SymbolKind;

const HEADING: &str = "## NeuralMind associative recall";
/// How many of a name's lines stand beside a file.
const MAX_SIGHTINGS: usize = 3;

impl Page<'_> {
    pub(super) fn text(&self) -> String {
        let mut lines = vec![format!("{HEADING}\n\nCode matching this prompt:")];
        lines.extend(self.matches.iter().map(|named| self.line(&named.file)));
        for passage in &self.passages {
            for Excerpt { path, first_line, last_line, text } in &passage.pieces {
                lines.push(format!(
                    "From {path}, lines {first_line}-{last_line}:\n{}",
                    fenced(text)
                ));
            }
            let (first, last, left_out) =
                (passage.whole.start(), passage.whole.end(), passage.left_out());
            lines.extend(
                (left_out > 0).then(|| format!("Cut: {left_out} of lines {first}-{last}.")),
            );
        }
        lines.extend(self.listing.text());
        if !self.connected.is_empty() {
            lines.push("Connected to it in the synapse graph:".into());
            lines.extend(self.connected.iter().map(|file| self.line(file)));
        }
        if !self.docs.is_empty() {
            let paths: Vec<_> = self.docs.iter().map(|file| file.path.as_str()).collect();
            lines.push(format!("Docs: {}", paths.join(", ")));
        }
        lines.join("\n")
    }

    /// `- path: name() L12, Class L40`
    fn line(&self, file: &Candidate) -> String {
        let symbols = file.symbols.iter().map(|symbol| {
            let call = if symbol.kind == SymbolKind::Function { "()" } else { "" };
            format!("{}{call} L{}", one_line(&symbol.name), symbol.line)
        });
        let mut places: Vec<_> = symbols.collect();
        let text = text_of(self.sources, &file.path).unwrap_or_default();
        for (label, mut lines) in self.needles.sightings(text) {
            lines.retain(|line| !file.symbols.iter().any(|symbol| symbol.line == *line));
            let more = if lines.len() > MAX_SIGHTINGS { " …" } else { "" };
            let lines: Vec<_> =
                lines.iter().take(MAX_SIGHTINGS).map(|it| format!("L{it}")).collect();
            places.extend(
                (!lines.is_empty()).then(|| format!("{label} at {}{more}", lines.join(" "))),
            );
        }
        match places.is_empty() {
            true => format!("- {}", file.path),
            false => format!("- {}: {}", file.path, places.join(", ")),
        }
    }
}

impl Listing {
    fn text(&self) -> Vec<String> {
        let mut parts = Vec::new();
        if !self.shown.is_empty() {
            let line = |it: &Excerpt| format!("{}:{}: {}", it.path, it.first_line, it.text);
            let lines: Vec<_> = self.shown.iter().map(line).collect();
            parts.push(format!(
                "Lines that hold the prompt's words:\n{}",
                fenced(&lines.join("\n"))
            ));
        }
        let more = self.found - self.shown.len();
        match &self.census {
            Some(census) if more > 0 || census.unread_files > 0 => {
                parts.push(census.text(self.found, more))
            }
            None if more > 0 && !parts.is_empty() => {
                parts.push(format!("{more} more in these files."))
            }
            _ => {}
        }
        parts
    }
}

impl Census {
    fn text(&self, found: usize, more: usize) -> String {
        let names: Vec<_> = self.names.iter().map(|name| code_span(name)).collect();
        let (lines, files) = (count(found, "line"), count(self.files, "file"));
        let unread = match self.unread_files {
            0 => String::new(),
            files => format!(" Up to {} that may hold it went unread.", count(files, "other file")),
        };
        let more = if more < found { format!("{more} more: ") } else { String::new() };
        format!("{more}{} is on {lines} in {files}.{unread}", names.join(" or "))
    }
}

fn fenced(text: &str) -> String {
    let fence = fence(text);
    format!("{fence}\n{text}\n{fence}")
}

#[test]
fn a_count_says_more_only_after_some_lines() {
    let census = Census { names: vec!["total".into()], files: 1, unread_files: 0 };
    assert_eq!(census.text(3, 2), "2 more: `total` is on 3 lines in 1 file.");
    assert_eq!(census.text(3, 3), "`total` is on 3 lines in 1 file.");
}
