//! Asks the guest about a message, and checks every file that it wants to name against the disk.

use std::collections::HashMap;

use anyhow::Result;
pub use neuralmind_common::figures::CHARS_PER_TOKEN;
use neuralmind_common::figures::{rounded, tokens};
use neuralmind_runtime::sandbox::Turn;
use neuralmind_runtime::wit::recall::{
    Candidate, Changes, Excerpt, Findings, Ranking, Role, Source,
};
use neuralmind_runtime::wit::types::{Request, Settings, Symbol};
use neuralmind_runtime::{Limits, Project, Sandbox, settings};
use neuralmind_scan::{self as scan, Parser, Reader, Text};
use serde_json::{Value, json};

use crate::background::Pending;
use crate::build::{self, Scope};

/// How many files a turn looks into.
pub const CANDIDATES: u32 = 8;
/// A change can bring other files into the ranking, which may have changed too.
const MAX_ROUNDS: usize = 3;
/// Parsing is the one slow thing that a prompt may do, so it is bounded. The refresh does the rest.
const MAX_PARSED_BYTES: usize = 1 << 20;
/// Ignored files count too, since git may have to be asked about each.
const MAX_PENDING: usize = 32;

/// A ranking, with the present text of each candidate whose lines are right.
pub struct Gathered {
    /// The candidates.
    pub ranking: Ranking,
    /// Their text.
    pub sources: Vec<Source>,
    /// The files that were found to differ from the index.
    pub stale: Vec<String>,
}

impl Default for Gathered {
    fn default() -> Self {
        let ranking = Ranking {
            similarity: 0.0,
            signals: Vec::new(),
            matches: Vec::new(),
            connected: Vec::new(),
        };
        Self { ranking, sources: Vec::new(), stale: Vec::new() }
    }
}

/// What to look for, and how much to say.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// A question, an identifier, an error message or a whole issue.
    pub text: &'a str,
    /// The kinds of file to answer from; all if empty.
    pub roles: &'a [Role],
    /// How many files to look into.
    pub candidates: u32,
    /// The most UTF-16 code units that the answer may take.
    pub max_chars: u32,
}

impl<'a> Question<'a> {
    /// As a turn asks it.
    pub fn new(text: &'a str, max_chars: u32) -> Self {
        Self { text, roles: &[], candidates: CANDIDATES, max_chars }
    }
}

/// Answers a question with code, in at most `max_chars`, however weak the match.
pub fn query(project: &Project, question: &str, max_chars: u32) -> Result<Findings> {
    Ok(ask(project, &Question::new(question, max_chars))?.1)
}

/// Like [`query`], with more choices, and with the ranking too.
pub fn ask(project: &Project, question: &Question) -> Result<(Ranking, Findings)> {
    let mut request = project.request("", None);
    request.settings = Settings { min_similarity: 0.0, ..settings::defaults() };
    let mut turn = project.turn(&request, Limits::COMMAND)?;
    let Gathered { ranking, sources, .. } =
        build::mending(project, || gather_for(project, &mut turn, question))?;
    let findings = turn.answer(question.text, &ranking, &sources, question.max_chars)?;
    Ok((ranking, findings))
}

/// An answer under the Python NeuralMind's keys and our own. `text_bytes` is the project's size.
pub fn to_json(question: &str, findings: &Findings, text_bytes: u64) -> Value {
    let symbol = |it: &Symbol| json!({"name": it.name, "line": it.line, "last_line": it.last_line});
    let files = |files: &[Candidate]| -> Value {
        let file = |it: &Candidate| json!({"path": it.path, "score": it.score, "symbols": it.symbols.iter().map(symbol).collect::<Value>()});
        files.iter().map(file).collect()
    };
    let excerpt = |it: &Excerpt| json!({"path": it.path, "first_line": it.first_line, "last_line": it.last_line, "text": it.text});
    let parts = [
        ("matches", findings.matches.len()),
        ("code", findings.excerpts.len()),
        ("connected", findings.connected.len()),
    ];
    json!({
        "query": question,
        "context": findings.text,
        "tokens": tokens(findings.text.chars().count()),
        "reduction_ratio": rounded(text_bytes as f64 / findings.text.len().max(1) as f64, 1),
        "layers": parts.iter().filter(|(_, count)| *count > 0).map(|(name, _)| *name).collect::<Value>(),
        "files": files(&findings.matches),
        "connected": files(&findings.connected),
        "excerpts": findings.excerpts.iter().map(excerpt).collect::<Value>(),
    })
}

/// Ranks the project's files as they are now.
pub fn gather(
    project: &Project,
    sandbox: &mut Sandbox,
    request: &Request,
    question: &Question,
) -> Result<Gathered> {
    let Question { text, roles, candidates, .. } = *question;
    let rank = |changes: &_| sandbox.recall().rank(request, text, changes, candidates, roles);
    gather_with(project, Reader::new(project.root()), HashMap::new(), rank)
}

/// Like [`gather`], for a turn, which is first lent the files that it has leads to.
pub fn gather_for(project: &Project, turn: &mut Turn, question: &Question) -> Result<Gathered> {
    let Question { text, roles, candidates, .. } = *question;
    let mut reader = Reader::new(project.root());
    let read = |path: String| {
        let Text { text, digest } = reader.read(&path)?;
        Some((Source { path, text }, digest))
    };
    let (lent, digests): (Vec<_>, Vec<_>) = turn.leads(text)?.into_iter().filter_map(read).unzip();
    if !lent.is_empty() {
        turn.lend(&lent)?;
    }
    let by_path = |(Source { path, text }, digest)| (path, Text { text, digest });
    let at_hand = lent.into_iter().zip(digests).map(by_path).collect();
    gather_with(project, reader, at_hand, |changes| turn.rank(text, changes, candidates, roles))
}

/// Has `rank` rank again for as long as it names files that have changed. Those `at_hand` have just
/// been read.
fn gather_with(
    project: &Project,
    mut reader: Reader,
    mut at_hand: HashMap<String, Text>,
    mut rank: impl FnMut(&Changes) -> Result<Ranking>,
) -> Result<Gathered> {
    let mut overlay = Overlay::new(project);
    let pending = Pending::read(project);
    if !pending.is_empty() {
        let scope = Scope::choose(project, None)?;
        let latest = pending.iter().filter(|path| scope.includes(path)).take(MAX_PENDING);
        latest
            .filter(|path| !scan::is_ignored(project.root(), path))
            .for_each(|path| overlay.replace(path, reader.read(path)));
    }
    let mut stale = Vec::new();
    let mut round = 0;
    loop {
        let ranking = rank(&overlay.changes)?;
        round += 1;
        let paths = || ranking.matches.iter().map(|file| &file.path).collect::<Vec<_>>();
        log::debug!("ranked {:?}, with similarity {:.2}", paths(), ranking.similarity);
        let (mut sources, known_stale) = (Vec::<Source>::new(), stale.len());
        for candidate in ranking.matches.iter().chain(&ranking.connected) {
            let path = &candidate.path;
            if sources.iter().any(|source| source.path == *path) {
                continue;
            }
            match at_hand.remove(path).or_else(|| reader.read(path)) {
                Some(Text { text, digest }) if digest == candidate.digest => {
                    sources.push(Source { path: path.clone(), text })
                }
                now => {
                    stale.push(path.clone());
                    if round < MAX_ROUNDS {
                        overlay.replace(path, now);
                    }
                }
            }
        }
        if stale.len() == known_stale || round == MAX_ROUNDS {
            return Ok(Gathered { ranking, sources, stale });
        }
    }
}

struct Overlay {
    changes: Changes,
    parser: Parser,
    parsed_bytes: usize,
}

impl Overlay {
    /// Some small files are slow to parse. Past this, a changed file is found by its words alone.
    const PARSING_TIME: std::time::Duration = std::time::Duration::from_millis(500);

    fn new(project: &Project) -> Self {
        Self {
            changes: Changes { documents: Vec::new(), removed: Vec::new() },
            parser: Parser::with_allowance(Self::PARSING_TIME).in_project(project.root()),
            parsed_bytes: 0,
        }
    }

    /// A file that is gone, or beyond the budget, is left out: silence is better than wrong lines.
    fn replace(&mut self, path: &str, text: Option<Text>) {
        self.changes.documents.retain(|document| document.path != path);
        match text.filter(|text| self.parsed_bytes + text.text.len() <= MAX_PARSED_BYTES) {
            Some(text) => {
                self.parsed_bytes += text.text.len();
                self.changes.documents.push(self.parser.document(path, text));
            }
            None => self.changes.removed.push(path.to_owned()),
        }
    }
}
