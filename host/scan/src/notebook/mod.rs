//! Gives a Jupyter notebook's cells as text, without its outputs, attachments or metadata.
//!
//! Each line of source stays on the line that it has in the file, so that numbers agree with grep's
//! and an editor's. Lines that share one of the file's lines move down, as far as they must.

mod json;

use std::fmt::Write;

use self::json::{Step, Strings};

/// Starts the line above each cell, as in Jupytext's scripts.
const MARK: &str = "# %% ";

/// The line above a cell: `# %% cell 3`, or `# %% cell 4 [markdown]` for one that is not Python.
pub struct Marker<'a> {
    /// Such as `cell 3`.
    pub name: &'a str,
    pub is_python: bool,
    pub is_markdown: bool,
}

impl<'a> Marker<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let rest = line.strip_prefix(MARK)?;
        let (name, kind) = rest.split_once(" [").unwrap_or((rest, ""));
        name.strip_prefix("cell ")?.parse::<u32>().ok()?;
        Some(Self { name, is_python: kind.is_empty(), is_markdown: kind == "markdown]" })
    }
}

#[derive(Default)]
struct Cell {
    /// Its place among the file's cells, from 1.
    number: usize,
    kind: String,
    /// The strings of its source, each with its line in the file, from 0.
    source: Vec<(usize, String)>,
}

/// The cells of the notebook `json`, up to any fault that hides the rest; none if it is no notebook.
pub fn cells_as_text(json: &str) -> Option<String> {
    if !json.trim_start().starts_with('{') {
        return None;
    }
    let (mut cells, mut language) = (Vec::<Cell>::new(), None);
    let (mut strings, mut last_cell) = (Strings::new(json), None);
    while strings.advance() {
        use Step::{Item, Key};
        let (place, rest) = match strings.path() {
            [Key("cells"), Item(cell), rest @ ..] => ((0, *cell), rest),
            // Before nbformat 4.
            [Key("worksheets"), Item(sheet), Key("cells"), Item(cell), rest @ ..] => {
                ((*sheet, *cell), rest)
            }
            [Key("metadata"), Key("kernelspec"), Key("language")]
            | [Key("metadata"), Key("language_info"), Key("name")]
            | [Key("metadata"), Key("language")] => {
                language = strings.value().filter(|it| !it.is_empty()).or(language);
                continue;
            }
            _ => continue,
        };
        if last_cell.replace(place) != Some(place) {
            cells.push(Cell { number: cells.len() + 1, ..Cell::default() });
        }
        let cell = cells.last_mut()?;
        match rest {
            [Key("cell_type")] => cell.kind = strings.value().unwrap_or_default(),
            [Key("language")] => language = language.or_else(|| strings.value()),
            [Key("source" | "input")] | [Key("source" | "input"), Item(_)] => {
                cell.source.extend(strings.value().map(|text| (strings.line(), text)));
            }
            _ => {}
        }
    }
    let is_notebook = !cells.is_empty() || json.contains("\"nbformat\"");
    is_notebook.then(|| write(&cells, language.as_deref().unwrap_or("python")))
}

fn write(cells: &[Cell], language: &str) -> String {
    let is_python = ["python", "ipython"].iter().any(|it| language.to_lowercase().starts_with(it));
    let mut page = Page::default();
    for cell in cells {
        let Some((first, _)) = cell.source.first() else { continue };
        if cell.source.iter().all(|(_, text)| text.trim().is_empty()) {
            continue;
        }
        page.open_line(first.saturating_sub(1));
        let _ = write!(page.text, "{MARK}cell {}", cell.number);
        let kind = match &*cell.kind {
            "code" | "" => (!is_python).then_some(language),
            "heading" => Some("markdown"),
            other => Some(other),
        };
        if let Some(kind) = kind {
            let plain = kind.chars().take(20).filter(|c| !c.is_control());
            let _ = write!(page.text, " [{}]", plain.collect::<String>());
        }
        for (line, text) in lines(cell) {
            page.open_line(line);
            // Only our own markers may start a cell.
            page.text.extend(Marker::parse(&text).map(|_| ' '));
            page.text += &text.trim_end_matches(['\n', '\r']).replace(['\r', '\0'], " ");
        }
    }
    page.text + "\n"
}

/// A cell's lines, each with the file's line on which it starts. Its strings join as they are.
fn lines(cell: &Cell) -> Vec<(usize, String)> {
    let mut lines = Vec::<(usize, String)>::new();
    for (line, text) in &cell.source {
        for part in text.split_inclusive('\n') {
            match lines.last_mut().filter(|(_, last)| !last.ends_with('\n')) {
                Some((_, last)) => *last += part,
                None => lines.push((*line, part.to_owned())),
            }
        }
    }
    lines
}

#[derive(Default)]
struct Page {
    text: String,
    /// The last line that has been opened, from 0.
    last: Option<usize>,
}

impl Page {
    /// Goes on to the line `wanted`, or to the next if that one is taken.
    fn open_line(&mut self, wanted: usize) {
        let line = self.last.map_or(wanted, |last| wanted.max(last + 1));
        self.text.extend((self.last.unwrap_or(0)..line).map(|_| '\n'));
        self.last = Some(line);
    }
}

#[cfg(test)]
mod tests;
