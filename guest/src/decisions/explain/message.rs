//! What a commit's message says, without its formalities and its decisions.

use crate::commits::lines::{is_formality, is_prose};
use crate::commits::trailers::other_lines;
use crate::text::head;

/// The rest of a longer message is lists and pasted output.
const MAX_CHARS: usize = 6_000;
/// How the titles start that git and forges give a merge.
const MERGES: [&str; 5] =
    ["Merge pull request #", "Merge branch", "Merge remote", "Merge tag ", "Merged in "];
/// A title with one of these and a version number is a release's, or a dependency's update.
const CHORES: [&str; 9] =
    ["bump", "bumped", "prepare", "release", "released", "update", "upgrade", "v", "version"];

pub struct Message {
    pub title: String,
    /// Each paragraph or bullet, on one line.
    pub passages: Vec<String>,
    pub is_chore: bool,
}

impl Message {
    pub fn of(text: &str) -> Self {
        let mut lines = other_lines(head(text, MAX_CHARS)).map(str::trim).peekable();
        // What a merge brings is named in its next line, if at all.
        let is_stock = |line: &&str| MERGES.iter().any(|start| line.starts_with(start));
        let is_said = |line: &&str| !line.is_empty() && !is_stock(line);
        let mut title = lines.find(is_said).unwrap_or_default().to_owned();
        let is_wrapped = |line: &&str| line.starts_with(char::is_lowercase) && is_prose(line);
        if let Some(rest) = lines.next_if(is_wrapped) {
            title.extend([" ", rest]);
        }
        let (mut passages, mut is_open): (Vec<String>, _) = (Vec::new(), false);
        // A robot's body is the release notes of what it updates.
        let is_robots = text.contains("dependabot[bot]") || text.contains("renovate[bot]");
        for line in lines.take_while(|line| !is_robots && !line.ends_with("Conflicts:")) {
            let is_kept = !line.is_empty() && !is_formality(line);
            match passages.last_mut() {
                Some(last) if is_open && is_kept && is_prose(line) => last.extend([" ", line]),
                _ if is_kept => passages.push(line.to_owned()),
                _ => {}
            }
            is_open = is_kept;
        }
        let is_chore = is_robots || passages.is_empty() && is_version_change(&title);
        Self { title, passages, is_chore }
    }
}

fn is_version_change(title: &str) -> bool {
    let is_version = |word: &str| {
        let (major, rest) = word.trim_start_matches('v').split_once('.').unwrap_or_default();
        major.parse::<u32>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit())
    };
    let words: Vec<_> = title.split([' ', ':', '-', '(']).filter(|it| !it.is_empty()).collect();
    let is_chore = |word: &&str| CHORES.iter().any(|chore| word.eq_ignore_ascii_case(chore));
    words.iter().any(|word| is_version(word)) && (words.len() <= 2 || words.iter().any(is_chore))
}
