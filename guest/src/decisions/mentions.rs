//! The files that prose names, since what names a withheld one is not shown.

use serde::{Deserialize, Serialize};

use crate::path;
use crate::withheld::Withheld;

/// A word that may be a file's path or name.
#[derive(Clone, Deserialize, Serialize)]
pub struct Mention {
    pub word: String,
    /// The project's files of that name.
    pub namesakes: Vec<String>,
}

impl Mention {
    pub fn is_withheld(&self, withheld: &Withheld) -> bool {
        is_withheld(&self.word, withheld)
            || !self.namesakes.is_empty() && self.namesakes.iter().all(|file| withheld.has(file))
    }
}

/// The words of `text` that may be a file's path or name.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !path::is_name_char(c) && c != '/');
    let words = words.map(|word| word.trim_start_matches("./").trim_end_matches('.'));
    words.filter(|word| word.contains(['/', '.']) && path::is_valid(word))
}

pub fn first_withheld<'a>(text: &'a str, withheld: &Withheld) -> Option<&'a str> {
    words(text).find(|word| is_withheld(word, withheld))
}

fn is_withheld(word: &str, withheld: &Withheld) -> bool {
    // Rules that withhold all but some files match `e.g` and `and/or` too.
    withheld.has(word) && (word.contains('/') && word.contains('.') || !withheld.has("*"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wit::privacy::Rules;

    #[test]
    fn rules_that_allow_only_some_files_do_not_take_prose_for_a_path() {
        let patterns = ["/*", "!/src"].map(String::from).to_vec();
        let rules = Rules { base: "/r".into(), patterns, ignores_case: false };
        let text = "e.g. 3.5 and/or src/a.py, as ./pay/b.py.";
        assert_eq!(first_withheld(text, &Withheld::new("/r", &[rules])), Some("pay/b.py"));
    }
}
