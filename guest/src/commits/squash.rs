//! A squash merge's message, which holds those of the commits that it joins.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::reverts::{quoted_title, title_key};

const REVERTS: &str = "This reverts commit ";

/// One of the joined commits.
struct Part<'a> {
    /// Empty where a forge lists the commits, each under a bullet.
    id: &'a str,
    lines: Vec<&'a str>,
}

impl Part<'_> {
    /// As it was before git indented it, or a forge gave it a bullet.
    fn message(&self) -> String {
        let own = |line: &&&str| self.id.is_empty() || line.starts_with(' ');
        let lines: Vec<_> = self.lines.iter().filter(own).map(|line| line.trim()).collect();
        lines.join("\n").trim_start_matches("* ").to_owned()
    }
}

/// `message`, less the commits in it that a later one in it reverts.
pub fn standing(message: &str) -> Cow<'_, str> {
    if !message.contains(REVERTS) {
        return message.into();
    }
    let parts = parts(message);
    // The first part is the squash's own. Git lists the newest commit first, and a forge last.
    let mut newest_first: Vec<_> = (1..parts.len()).collect();
    if parts.iter().all(|part| part.id.is_empty()) {
        newest_first.reverse();
    }
    let (mut ids, mut titles) = (FxHashSet::default(), FxHashSet::default());
    let mut stands = vec![true; parts.len()];
    for at in newest_first {
        let (id, message) = (parts[at].id, parts[at].message());
        let by_title = titles.remove(&title_key(message.lines().next().unwrap_or_default()));
        stands[at] = !by_title && !id.get(..7).is_some_and(|start| ids.contains(start));
        if stands[at] {
            let reverted = message.split(REVERTS).skip(1).filter_map(|rest| rest.get(..7));
            ids.extend(reverted.map(str::to_owned));
            titles.extend(quoted_title(&message));
        }
    }
    let kept = parts.into_iter().zip(stands).filter(|(_, stands)| *stands);
    kept.flat_map(|(part, _)| part.lines).collect::<Vec<_>>().join("\n").into()
}

fn parts(message: &str) -> Vec<Part<'_>> {
    let is_id = |id: &&str| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (mut parts, mut is_after_gap) = (Vec::new(), false);
    let mut part = Part { id: "", lines: Vec::new() };
    for line in message.lines() {
        let id = line.strip_prefix("commit ").filter(is_id);
        if let Some(id) = id.or((is_after_gap && line.starts_with("* ")).then_some("")) {
            parts.push(std::mem::replace(&mut part, Part { id, lines: Vec::new() }));
        }
        part.lines.push(line);
        is_after_gap = line.trim().is_empty();
    }
    parts.push(part);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commits::trailers::trailers;

    #[test]
    fn a_forges_squash_has_the_decisions_that_its_branch_ended_with() {
        let retry = "* Retry\n\nDecision: retry";
        let undo = "* Revert \"Retry\"\n\nThis reverts commit abcdef0.";
        let redo = "* Reapply \"Retry\"\n\nThis reverts commit abcdef1.";
        let cases: [(&[&str], &[&str]); 4] = [
            (&[retry, "* Cap\n\nDecision: cap", undo], &["cap"]),
            (&[retry, undo, redo], &["retry"]),
            (&[retry, undo, "* Retry\n\nDecision: again"], &["again"]),
            (&[undo, retry], &["retry"]),
        ];
        for (commits, expected) in cases {
            let message = format!("Work (#3)\n\n{}", commits.join("\n\n"));
            let found = trailers(&standing(&message)).into_iter().map(|it| it.rationale);
            assert_eq!(found.collect::<Vec<_>>(), expected, "{message}");
        }
    }
}
