//! The files that a message names: by path, as a dotted module, or in a stack trace.

use crate::error::Result;
use crate::index::{DocId, Index, Key, MAX_SUFFIX_PARTS};
use crate::path::{self, module_path};
use crate::role::Role;

/// A project's own frames may lie under many of its libraries'.
const MAX_FRAMES: usize = 48;
const MAX_OTHERS: usize = 20;
/// A name that fits more files than this points to none of them.
const MAX_FITTING: usize = 8;
/// What people call a file, and the names that it goes by. A word with capitals must have them.
const CONVENTIONS: [(&str, &[&str]); 5] = [
    ("changelog", &["changelog", "changes", "history", "news"]),
    ("readme", &["readme"]),
    ("Dockerfile", &["dockerfile"]),
    ("Makefile", &["makefile"]),
    ("LICENSE", &["license"]),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// Joined by `/`.
    text: String,
    pub kind: Kind,
    pub line: Option<u32>,
    pub in_title: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Path,
    /// `shop.db.Model` or `shop::db`: its last parts may be names inside the module.
    Module,
    /// A path in a stack trace. Frames are listed innermost first.
    Frame,
    /// "The changelog" or "the readme", at the project's root.
    Convention,
}

/// Whether `line` is a frame of a stack trace.
pub fn is_frame(line: &str) -> bool {
    let line = line.trim_start();
    (line.starts_with("File ")
        || line.starts_with("at ")
        || line.starts_with("from ") && line.contains(":in ")
        || line.contains(" in ") && line.starts_with(['/', '~'])
        || line.contains(": in "))
        && line.contains(['/', '\\', ':', '"'])
        && line.contains('.')
}

/// Whether a run of text without spaces is a file's path.
pub fn is_path(chunk: &str) -> bool {
    chunk.contains('.') && tokens(chunk).any(|token| as_path(token).is_some())
}

pub fn find(lines: &[&str], title: usize) -> Vec<Mention> {
    let (mut frames, mut others) = (Vec::new(), Vec::<Mention>::new());
    for (at, line) in lines.iter().enumerate() {
        for token in tokens(line).filter(|token| token.contains(['.', ':', '/'])) {
            let in_title = at == title;
            if let Some((text, number)) = as_path(token) {
                let (list, kind) = match is_frame(line) {
                    true => (&mut frames, Kind::Frame),
                    false => (&mut others, Kind::Path),
                };
                let line = number.or_else(|| leading_number(line.split_once(", line ")?.1));
                list.push(Mention { text, kind, line, in_title });
            } else if let Some(text) = as_module(token) {
                others.push(Mention { text, kind: Kind::Module, line: None, in_title });
            }
        }
    }
    for (word, _) in CONVENTIONS {
        let is_bare = |token: &str| token == word || token.to_ascii_lowercase() == word;
        if lines.get(title).is_some_and(|line| tokens(line).any(is_bare)) {
            let text = word.to_owned();
            others.push(Mention { text, kind: Kind::Convention, line: None, in_title: true });
        }
    }
    // Python alone prints the innermost frame last.
    if frames.iter().any(|frame| frame.text.ends_with(".py")) {
        frames.reverse();
    }
    others.sort_by_key(|mention| {
        (!mention.in_title, mention.kind == Kind::Module, mention.text.matches('/').count() < 2)
    });
    let mut mentions = Vec::<Mention>::new();
    for (list, limit) in [(frames, MAX_FRAMES), (others, MAX_OTHERS)] {
        let limit = mentions.len() + limit;
        for mention in list {
            let is_same = |seen: &Mention| seen.text == mention.text && seen.kind == mention.kind;
            if mentions.len() < limit && !mentions.iter().any(is_same) {
                mentions.push(mention);
            }
        }
    }
    mentions
}

impl Mention {
    /// The files that it fits best.
    pub fn resolve(&self, index: &Index) -> Result<Vec<DocId>> {
        match self.kind {
            Kind::Path | Kind::Frame => self.resolve_path(index),
            Kind::Module => self.resolve_module(index),
            Kind::Convention => self.resolve_convention(index),
        }
    }

    fn resolve_convention(&self, index: &Index) -> Result<Vec<DocId>> {
        let names = CONVENTIONS.iter().filter(|(word, _)| *word == self.text).flat_map(|it| it.1);
        for name in names {
            for id in index.documents_with(Key::suffix(&[name]))?.into_iter().take(4 * MAX_FITTING)
            {
                if index.traits(id).role() != Some(Role::Source)
                    && !index.path_of(id)?.contains('/')
                {
                    return Ok(vec![id]);
                }
            }
        }
        Ok(Vec::new())
    }

    fn resolve_module(&self, index: &Index) -> Result<Vec<DocId>> {
        let parts: Vec<_> = self.text.split('/').collect();
        for end in (2..=parts.len()).rev().take(3) {
            // The first part may be a crate's name or an alias, where the project has `src`.
            for start in 0..=usize::from(end > 2) {
                let ids = index.documents_with(Key::suffix(&parts[start..end]))?;
                if (1..=MAX_FITTING).contains(&ids.len()) {
                    return Ok(ids);
                }
            }
        }
        Ok(Vec::new())
    }

    fn resolve_path(&self, index: &Index) -> Result<Vec<DocId>> {
        if self.kind == Kind::Path
            && let Some(exact) = index.id_of(&self.text)?
        {
            return Ok(vec![exact]);
        }
        let parts: Vec<_> = module_path(&self.text).split('/').collect();
        let mut ids = Vec::new();
        for start in (0..parts.len()).rev().take(MAX_SUFFIX_PARTS) {
            match index.documents_with(Key::suffix(&parts[start..]))? {
                longer if longer.is_empty() => break,
                longer => ids = longer,
            }
        }
        let mut fitting = Vec::new();
        for id in ids.into_iter().take(4 * MAX_FITTING) {
            let file = index.path_of(id)?;
            let shared = file
                .rsplit('/')
                .zip(self.text.rsplit('/'))
                .take_while(|(a, b)| a.eq_ignore_ascii_case(b))
                .count();
            // One shared part is chance, as with another package's `utils.py`, unless it is all there is.
            if shared >= 2 || shared == 1 && !(file.contains('/') && self.text.contains('/')) {
                fitting.push(id);
            }
        }
        Ok(if fitting.len() <= MAX_FITTING { fitting } else { Vec::new() })
    }
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c: char| !(c.is_alphanumeric() || "_-./\\:#~+".contains(c)));
    tokens.map(|token| token.trim_end_matches(['.', ':']))
}

/// The path in `token`, and the line after it, as in `a/b.py:12` or `b.py#L12`.
fn as_path(token: &str) -> Option<(String, Option<u32>)> {
    let name_start = token.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
    let end = token[name_start..].find([':', '#']).map_or(token.len(), |at| name_start + at);
    let (file, rest) = token.split_at(end);
    let extension = path::split_extension(&file[name_start..]).1;
    let is_extension =
        (1..=6).contains(&extension.len()) && extension.starts_with(char::is_alphabetic);
    let is_file = name_start > 0 && is_extension || crate::role::is_known_extension(extension);
    is_file.then(|| {
        (
            file.replace('\\', "/").trim_start_matches("./").to_owned(),
            leading_number(rest.trim_start_matches([':', '#', 'L'])),
        )
    })
}

fn as_module(token: &str) -> Option<String> {
    let text = token.replace("::", "/").replace('.', "/");
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_') && !part.contains([':', '#'])
    };
    (text.contains('/') && text.split('/').all(is_name) && !text.starts_with("self/"))
        .then_some(text)
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[test]
fn paths_modules_and_frames_are_told_apart() {
    let lines = [
        "see `src\\shop\\cart.py:12`, shop.db.Model and v1.2.",
        r#"  File "/srv/shop/outer.py", line 3, in main"#,
        r#"  File "/srv/shop/inner.py", line 9, in pay"#,
    ];
    let found: Vec<_> = find(&lines, 0).into_iter().map(|it| (it.text, it.kind, it.line)).collect();
    let expected = [
        ("/srv/shop/inner.py", Kind::Frame, Some(9)),
        ("/srv/shop/outer.py", Kind::Frame, Some(3)),
        ("src/shop/cart.py", Kind::Path, Some(12)),
        ("shop/db/Model", Kind::Module, None),
    ];
    assert_eq!(found, expected.map(|(text, kind, line)| (text.to_owned(), kind, line)));
}
