//! The files that the agent may not read, and that nothing may therefore show.

use std::borrow::Cow;

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;
use memchr::memmem::Finder;

use crate::error::{Error, Result};
use crate::lists::distinct;
use crate::path;
use crate::text::{nfc, quoted};
use crate::wit::privacy::Rules;

/// By default, none.
#[derive(Default)]
pub struct Withheld {
    lists: Vec<List>,
    /// Whether any patterns start from a folder that is not the project's.
    reaches_outside: bool,
}

/// One list of patterns, placed in the project. A folder's path here is empty or ends in `/`.
struct List {
    patterns: Vec<Pattern>,
    /// A path that has none of these matches no pattern that withholds. Most are told so at once.
    cues: Vec<Finder<'static>>,
    ignores_case: bool,
    /// The way from the patterns' base down to the project's root.
    above: String,
    /// The way from the project's root down to the patterns' base.
    below: String,
    /// Whether they match the root, or a folder above it.
    covers_root: bool,
}

impl Withheld {
    pub fn new(root: &str, lists: &[Rules]) -> Self {
        let is_inside = |rules: &Rules| rules.base == root || path::is_below(&rules.base, root);
        Self {
            lists: lists.iter().filter_map(|rules| List::new(root, rules)).collect(),
            reaches_outside: !lists.iter().all(is_inside),
        }
    }

    /// Whether the file at `path` is withheld.
    pub fn has(&self, path: &str) -> bool {
        self.lists.iter().any(|list| list.matches(path))
    }

    /// Like [`has`](Self::has), for a path that may be outside the project. Where `~` is, or a link
    /// leads, is not known here, so any rule that reaches outside withholds all such paths.
    pub fn has_anywhere(&self, path: &str) -> bool {
        let is_outside = path.starts_with("~/") || path.contains(":\\") || !path::is_valid(path);
        if is_outside { self.reaches_outside } else { self.has(path) }
    }

    /// Refuses a question about a file that is withheld.
    pub fn check(&self, path: &str) -> Result<()> {
        match self.has(path) {
            true => Err(Error::InvalidInput(format!(
                "{} is withheld by the agent's permission rules or by .neuralmindignore; only the \
                 user can change those",
                quoted(path)
            ))),
            false => Ok(()),
        }
    }

    /// Whether `path`, which may be a folder's, is withheld or has all its files withheld.
    pub fn covers(&self, path: &str) -> bool {
        let path = path.trim_end_matches('/');
        self.has(path) || self.has(&format!("{path}/*"))
    }
}

impl List {
    /// None if it cannot bear on the project.
    fn new(root: &str, Rules { base, patterns, ignores_case }: &Rules) -> Option<Self> {
        let folder = |path: &str| format!("{}/", folded(path.trim_end_matches('/'), *ignores_case));
        let (root, base) = (folder(root), folder(base));
        let (above, below) = match root.strip_prefix(&base) {
            Some(above) => (above, ""),
            None => ("", base.strip_prefix(&root)?),
        };
        let lines = folded(&patterns.join("\n"), *ignores_case).into_owned();
        let patterns = gix_ignore::parse(lines.as_bytes(), false).map(|(pattern, ..)| pattern);
        let patterns: Vec<_> = patterns.collect();
        let cues = patterns.iter().filter(|it| !it.is_negative()).map(cue);
        let mut list = Self {
            cues: distinct(cues).map(|cue| Finder::new(cue).into_owned()).collect(),
            patterns,
            ignores_case: *ignores_case,
            above: above.to_owned(),
            below: below.to_owned(),
            covers_root: false,
        };
        list.covers_root = list.matches_a_folder(above, 0);
        Some(list)
    }

    fn matches(&self, path: &str) -> bool {
        let path = folded(path, self.ignores_case);
        let Some(inside) = path.strip_prefix(&self.below) else { return false };
        let path = Cow::from(&self.above) + inside;
        self.covers_root
            || self.cues.iter().any(|cue| cue.find(path.as_bytes()).is_some())
                && (self.matches_a_folder(&path, self.above.len()) || self.last_word(&path, false))
    }

    /// As in git, nothing takes back a file whose folder is matched.
    fn matches_a_folder(&self, path: &str, from: usize) -> bool {
        path[from..].match_indices('/').any(|(end, _)| self.last_word(&path[..from + end], true))
    }

    fn last_word(&self, path: &str, is_folder: bool) -> bool {
        let name = path.rfind('/').map(|slash| slash + 1);
        let fits = |pattern: &&Pattern| {
            let (case, mode) = (Case::Sensitive, Mode::NO_MATCH_SLASH_LITERAL);
            pattern.matches_repo_relative_path(path.into(), name, Some(is_folder), case, mode)
        };
        self.patterns.iter().rfind(fits).is_some_and(|pattern| !pattern.is_negative())
    }
}

/// The longest text that is in every path which `pattern` matches. It may be empty.
fn cue(pattern: &Pattern) -> &str {
    let text = str::from_utf8(&pattern.text).unwrap_or_default();
    let plain = text.split(['[', '\\']).next().unwrap_or_default();
    // `**/` can match nothing, its slash included.
    plain.split(['*', '?', '/']).max_by_key(|part| part.len()).unwrap_or_default()
}

/// The matcher folds only ASCII, and macOS stores an accent apart from its letter.
fn folded(text: &str, ignores_case: bool) -> Cow<'_, str> {
    if ignores_case { nfc(text).to_lowercase().into() } else { nfc(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [&str; 5] = ["pay/a.py", "pay/old/b.py", "app/pay/c.py", "app/d.py", "É.py"];

    fn withheld(base: &str, patterns: &[&str], ignores_case: bool) -> Vec<&'static str> {
        let patterns = patterns.iter().map(ToString::to_string).collect();
        let withheld =
            Withheld::new("/home/shop", &[Rules { base: base.into(), patterns, ignores_case }]);
        FILES.into_iter().filter(|file| withheld.has(file)).collect()
    }

    #[test]
    fn patterns_start_from_their_base() {
        assert_eq!(withheld("/home/shop", &["pay/"], false), FILES[..3]);
        assert_eq!(withheld("/home/shop/", &["/pay"], false), FILES[..2]);
        assert_eq!(withheld("/home/shop/app", &["pay"], false), ["app/pay/c.py"]);
        assert_eq!(withheld("/", &["/home/*/app/*.py"], false), ["app/d.py"]);
        assert_eq!(withheld("/", &["home"], false), FILES);
        for elsewhere in ["/home/sho", "/home/shop2", "/home/shop/ap"] {
            assert_eq!(withheld(elsewhere, &["*"], false), [""; 0]);
        }
    }

    #[test]
    fn a_file_is_taken_back_unless_its_folder_is_matched() {
        assert_eq!(withheld("/home/shop", &["pay/*", "!*.py", "# d.py"], false), ["pay/old/b.py"]);
    }

    #[test]
    fn the_cues_change_no_answer() {
        let mut chance = fastrand::Rng::with_seed(1);
        let mut text = |parts: &[&str]| -> String {
            (0..chance.usize(1..6)).map(|_| parts[chance.usize(..parts.len())]).collect()
        };
        let mut withheld = 0;
        for _ in 0..5_000 {
            let parts = ["a", "b", "ab", "/", "*", "**/", "?", "[ab]", "[!a]", "\\a", "!", "é"];
            let patterns = vec![text(&parts), text(&parts)];
            let rules = Rules { base: "/a".into(), patterns, ignores_case: false };
            let [quick, slow] = [(); 2].map(|()| List::new("/a/b", &rules).unwrap());
            let (slow, path) =
                (List { cues: vec![Finder::new("")], ..slow }, text(&["a", "b", "a/b", "é"]));
            assert_eq!(quick.matches(&path), slow.matches(&path), "{:?} {path}", rules.patterns);
            withheld += usize::from(slow.matches(&path) && !slow.covers_root);
        }
        assert!(withheld > 200, "{withheld}");
    }

    #[test]
    fn case_is_folded_on_request_and_accents_always() {
        assert_eq!(withheld("/HOME/shop", &["e\u{301}.PY"], true), ["É.py"]);
        assert_eq!(withheld("/home/shop", &["e\u{301}.py", "D.py"], false), [""; 0]);
        assert_eq!(withheld("/home/shop", &["E\u{301}.py"], false), ["É.py"]);
    }
}
