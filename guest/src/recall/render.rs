//! Chooses what to say from a ranking, and says it in as much room as there is.

use super::connected::MAX_CONNECTED;
use super::quotes::{Quotes, text_of};
use crate::redact::redact;
use crate::role::Role;
use crate::text::{chars, fence, one_line};
use crate::wit::recall::{Candidate, Excerpt, Findings, Ranking, Source};
use crate::wit::types::{Symbol, SymbolKind};

const HEADING: &str = "## NeuralMind associative recall";
pub const MAX_MATCHES: usize = 5;
const MAX_BLOCK_CHARS: usize = 4_000;
/// Scores are log-odds: a file this far behind the leader is hundreds of times less likely.
const CONTENDING_GAP: f32 = 6.5;
/// The share of the odds at which a file clearly leads. See docs/benchmarks.md for how often it is right.
const LEADING_SHARE: f32 = 0.7;

/// How much code to show of one symbol.
struct Extent {
    lines: u32,
    chars: usize,
}

const IN_BLOCK: Extent = Extent { lines: 40, chars: 1_500 };
const IN_ANSWER: Extent = Extent { lines: 80, chars: 4_000 };

pub fn is_contender(score: f32, best: f32) -> bool {
    best - score < CONTENDING_GAP
}

/// A turn's block: the files, and the leader's best symbol if `shows` agrees to it.
pub fn block(
    message: &str,
    ranking: Ranking,
    sources: &[Source],
    room: usize,
    shows: &dyn Fn(&Excerpt) -> bool,
) -> Findings {
    let mut page = Page::new(message, ranking, sources);
    let leader = page.findings.matches.first().filter(|_| page.lead() >= LEADING_SHARE);
    let excerpt = leader.and_then(|file| excerpt(file, file.symbols.first()?, sources, &IN_BLOCK));
    page.findings.excerpts.extend(excerpt.filter(shows));
    page.fit(room.min(MAX_BLOCK_CHARS))
}

/// A question's answer: the same files, with the code of as many symbols as fit.
pub fn answer(message: &str, ranking: Ranking, sources: &[Source], room: usize) -> Findings {
    let mut page = Page::new(message, ranking, sources);
    let Findings { matches, excerpts, .. } = &mut page.findings;
    // Each file's best symbol comes before any file's second best, but for the leader's.
    let places = [(0, 0), (1, 0), (0, 1), (2, 0), (3, 0), (4, 0), (0, 2), (1, 1)];
    for (file, symbol) in places {
        let Some(file) = matches.get(file) else { continue };
        let Some(symbol) = file.symbols.get(symbol) else { continue };
        let new = excerpt(file, symbol, sources, &IN_ANSWER);
        excerpts.extend(new.filter(|new| !excerpts.iter().any(|old| overlaps(old, new))));
    }
    page.fit(room)
}

fn overlaps(one: &Excerpt, other: &Excerpt) -> bool {
    one.path == other.path && one.first_line <= other.last_line && other.first_line <= one.last_line
}

fn excerpt(
    file: &Candidate,
    symbol: &Symbol,
    sources: &[Source],
    extent: &Extent,
) -> Option<Excerpt> {
    // A long comment or a pile of decorators must not push the definition itself out.
    let first_line = symbol.first_line.max(symbol.line.saturating_sub(extent.lines / 8)).max(1);
    let wanted = symbol.last_line.checked_sub(first_line)?.saturating_add(1).min(extent.lines);
    let lines = text_of(sources, &file.path)?.lines().skip(first_line as usize - 1);
    // A little more is redacted than is shown, in case a credential crosses the cut.
    let code = lines.take(wanted as usize + 8).collect::<Vec<_>>().join("\n");
    let code = redact(&code);
    let mut spent = 0;
    let shown = code.split('\n').take(wanted as usize).take_while(|line| {
        spent += line.len() + 1;
        spent <= extent.chars
    });
    let text = shown
        .collect::<Vec<_>>()
        .join("\n")
        .trim_end()
        .replace(|c: char| c.is_control() && !"\n\t".contains(c), " ");
    let last_line = first_line + text.matches('\n').count() as u32;
    (last_line >= symbol.line && !text.is_empty()).then(|| Excerpt {
        path: file.path.clone(),
        first_line,
        last_line,
        text,
    })
}

struct Page<'a> {
    findings: Findings,
    quotes: Quotes,
    sources: &'a [Source],
}

impl<'a> Page<'a> {
    fn new(message: &str, ranking: Ranking, sources: &'a [Source]) -> Self {
        let Ranking { matches: mut considered, mut connected, .. } = ranking;
        let is_read = |file: &Candidate| {
            crate::path::is_valid(&file.path) && text_of(sources, &file.path).is_some()
        };
        considered.retain(is_read);
        let quotes = Quotes::of(message);
        quotes.rescore(&mut considered, sources);

        let best = considered.first().map_or(0.0, |file| file.score);
        let (docs, code): (Vec<_>, Vec<_>) =
            considered.iter().enumerate().partition(|(at, file)| file.role == Role::Doc && *at > 0);
        let code =
            code.into_iter().filter(|(_, file)| is_contender(file.score, best)).take(MAX_MATCHES);
        let docs = docs
            .into_iter()
            .filter(|(_, file)| super::measure::is_good_reading(&file.signals))
            .take(super::MAX_DOCS);
        let matches: Vec<_> = code.chain(docs).map(|(_, file)| file.clone()).collect();
        connected.retain(|file| {
            is_read(file)
                && !matches.is_empty()
                && !matches.iter().any(|named| named.path == file.path)
        });
        connected.truncate(MAX_CONNECTED);
        let findings =
            Findings { matches, connected, considered, excerpts: Vec::new(), text: String::new() };
        Self { findings, quotes, sources }
    }

    /// The best file's share of the odds.
    fn lead(&self) -> f32 {
        let files = &self.findings.considered;
        1.0 / files.iter().map(|file| (file.score - files[0].score).exp()).sum::<f32>()
    }

    /// Drops what matters least until the text fits.
    fn fit(mut self, room: usize) -> Findings {
        while !self.findings.matches.is_empty() {
            let text = redact(&self.text()).to_string();
            if chars(&text) <= room {
                return Findings { text, ..self.findings };
            }
            let Findings { matches, connected, excerpts, .. } = &mut self.findings;
            if excerpts.pop().is_none() && connected.pop().is_none() {
                matches.pop();
            }
        }
        self.findings
    }

    fn text(&self) -> String {
        let Findings { matches, connected, excerpts, .. } = &self.findings;
        let is_aside = |file: &&Candidate| file.role == Role::Doc && file.path != matches[0].path;
        let mut lines = vec![format!("{HEADING}\n\nCode matching this prompt:")];
        lines.extend(matches.iter().filter(|file| !is_aside(file)).map(|file| self.line(file, 3)));
        for Excerpt { path, first_line, last_line, text } in excerpts {
            let fence = fence(text);
            lines.push(format!(
                "From {path}, lines {first_line}-{last_line}:\n{fence}\n{text}\n{fence}"
            ));
        }
        if !connected.is_empty() {
            lines.push("Connected to it in the synapse graph:".into());
            lines.extend(connected.iter().map(|file| self.line(file, 2)));
        }
        let docs: Vec<_> = matches.iter().filter(is_aside).map(|file| file.path.as_str()).collect();
        if !docs.is_empty() {
            lines.push(format!("Docs: {}", docs.join(", ")));
        }
        lines.join("\n")
    }

    /// `- path: name() L12, Class L40`
    fn line(&self, file: &Candidate, max_symbols: usize) -> String {
        let symbols = &file.symbols[..file.symbols.len().min(max_symbols)];
        let mut places: Vec<_> = symbols
            .iter()
            .map(|symbol| {
                let call = if symbol.kind == SymbolKind::Function { "()" } else { "" };
                format!("{}{call} L{}", one_line(&symbol.name), symbol.line)
            })
            .collect();
        for mut sighting in
            self.quotes.sightings(text_of(self.sources, &file.path).unwrap_or_default())
        {
            sighting.lines.retain(|line| !symbols.iter().any(|symbol| symbol.line == *line));
            let lines: Vec<_> = sighting.lines.iter().map(|line| format!("L{line}")).collect();
            places.extend(
                (!lines.is_empty()).then(|| format!("{} at {}", sighting.label, lines.join(" "))),
            );
        }
        match places.is_empty() {
            true => format!("- {}", file.path),
            false => format!("- {}: {}", file.path, places.join(", ")),
        }
    }
}
