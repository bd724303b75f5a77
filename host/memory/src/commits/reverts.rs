//! Works out the ids of what each commit reverts, however git or a forge words that.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use neuralmind_runtime::git;
use neuralmind_runtime::wit::history::Commit;

use super::log::{self, ids, is_id};

/// Each merge that reverts, or is reverted, costs a run of git.
const MAX_MERGES: usize = 200;
const MAX_BRANCH_COMMITS: usize = 1_000;
/// Keeps the pattern that finds them within any system's command line.
const MAX_REQUESTS: usize = 2_000;

/// A pull request, `#12`, or a merge request, `!12`.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
struct Request(char, u32);

/// What a message says that it reverts.
#[derive(Debug, PartialEq)]
enum Target<'a> {
    Commit(&'a str),
    Merge {
        id: &'a str,
        kept_parent: &'a str,
    },
    /// With the repository that it is in, if that is named.
    Request(Request, &'a str),
}

/// Fills in the `reverts` of `commits`, which are ancestors of `head`.
pub fn resolve(root: &Path, head: &str, commits: &mut [Commit]) {
    let requests = Requests::reverted_by(root, head, commits);
    let mut merges = 0..MAX_MERGES;
    let mut branch = |parent: &str, merge: &str| {
        merges.next().and_then(|_| ids(root, &format!("{parent}..{merge}"), MAX_BRANCH_COMMITS))
    };
    let places: HashMap<_, _> = commits.iter().map(|commit| &*commit.id).zip(0..).collect();
    let mut found = Vec::new();
    for (at, commit) in commits.iter().enumerate() {
        let mut undone = Vec::new();
        for target in targets(&commit.message) {
            let merged: Vec<_> = match target {
                Target::Commit(id) => vec![(id, None)],
                Target::Merge { id, kept_parent } => vec![(id, Some(kept_parent.to_owned()))],
                Target::Request(request, repository) => requests
                    .named(request, repository, commit)
                    .into_iter()
                    .map(|it| (&*it.id, (it.parents > 1).then(|| format!("{}^1", it.id))))
                    .collect(),
            };
            for (id, parent) in merged {
                let all = parent.and_then(|parent| branch(&parent, id));
                undone.extend(all.unwrap_or_else(|| vec![id.to_owned()]));
            }
        }
        if undone.is_empty() {
            continue;
        }
        // A merge only brings in the revert, which can then be reverted without it.
        let brought = (commit.parents > 1).then(|| branch(&format!("{}^1", commit.id), &commit.id));
        let brought = brought.flatten().unwrap_or_default();
        let mut own = brought.iter().filter_map(|id| places.get(&**id).copied());
        let reverter =
            own.find(|&it: &usize| it != at && commits[it].message.starts_with("Revert"));
        found.push((reverter.unwrap_or(at), undone));
    }
    found.into_iter().for_each(|(at, undone)| commits[at].reverts.extend(undone));
}

/// The commits by which the reverted requests were merged.
#[derive(Default)]
struct Requests {
    commits: HashMap<Request, Vec<Commit>>,
    /// Where the repository is hosted, in small letters.
    remotes: String,
}

impl Requests {
    fn reverted_by(root: &Path, head: &str, commits: &[Commit]) -> Self {
        let all = commits.iter().flat_map(|commit| targets(&commit.message));
        let number = |target| match target {
            Target::Request(Request(_, number), _) => Some(number.to_string()),
            _ => None,
        };
        let numbers: BTreeSet<_> = all.filter_map(number).take(MAX_REQUESTS).collect();
        let mut requests = Self::default();
        if numbers.is_empty() {
            return requests;
        }
        let grep = format!("--grep=[#!]({})([^0-9]|$)", Vec::from_iter(numbers).join("|"));
        // If this fails, the guest still has the titles to go by.
        for commit in log::run(root, &["--extended-regexp", &grep, head, "--"]).unwrap_or_default()
        {
            if let Some(request) = merged_request(&commit.message) {
                requests.commits.entry(request).or_default().push(commit);
            }
        }
        let remotes = git::output(root, &["config", "--get-regexp", r"^remote\..*\.url$"]);
        requests.remotes = String::from_utf8_lossy(&remotes.unwrap_or_default()).to_lowercase();
        requests
    }

    /// Those of `request`, unless `revert` means another repository's request of that number.
    fn named(&self, request: Request, repository: &str, revert: &Commit) -> Vec<&Commit> {
        let is_ours = repository.is_empty() || self.is_hosted_as(repository);
        let quote = revert.message.lines().find_map(|line| line.strip_prefix("Revert \""));
        let title = quote.and_then(|rest| rest.rsplit_once('"')).map_or("", |(title, _)| title);
        let is_quoted = |it: &Commit| !title.is_empty() && it.message.contains(title);
        let fits = |it: &&Commit| it.id != revert.id && (is_ours || is_quoted(it));
        self.commits.get(&request).into_iter().flatten().filter(fits).collect()
    }

    fn is_hosted_as(&self, repository: &str) -> bool {
        let repository = repository.to_lowercase();
        let urls = self.remotes.lines().map(|it| it.trim_end_matches('/').trim_end_matches(".git"));
        urls.filter_map(|url| url.strip_suffix(&repository)).any(|host| host.ends_with(['/', ':']))
    }
}

/// The request that a commit merges, or was squashed from.
fn merged_request(message: &str) -> Option<Request> {
    let title = message.lines().next()?.trim_end();
    let github = || title.strip_prefix("Merge pull request ")?.split(' ').next();
    let squashed = || Some(title.strip_suffix(')')?.rsplit_once('(')?.1);
    let gitlab = || message.lines().rev().find_map(|line| line.strip_prefix("See merge request "));
    [github(), gitlab(), squashed()].into_iter().find_map(|text| Some(reference(text?)?.0))
}

/// Reads `acme/shop#12`, `!12` or a request's address, and nothing more.
fn reference(text: &str) -> Option<(Request, &str)> {
    let text = text.trim().trim_end_matches('.');
    let marks = [("/pull/", '#'), ("/-/merge_requests/", '!'), ("#", '#'), ("!", '!')];
    let ((place, number), sign) =
        marks.iter().find_map(|(mark, sign)| Some((text.rsplit_once(mark)?, *sign)))?;
    let address = place.split_once("://").and_then(|(_, rest)| rest.split_once('/'));
    let request = Request(sign, number.parse().ok()?);
    (!place.contains(' ')).then_some((request, address.map_or(place, |(_, path)| path)))
}

fn targets(message: &str) -> impl Iterator<Item = Target<'_>> {
    let commits = message.split("This reverts commit ").skip(1).filter_map(|rest| {
        let (paragraph, id) = (rest.split("\n\n").next()?, first_id(rest)?);
        // With `revert.reference`, the merge's title and date come between.
        let after = paragraph.rsplit_once("reversing").map(|(_, after)| after.trim_start());
        Some(match after.and_then(|it| it.strip_prefix("changes made to ")).and_then(first_id) {
            Some(kept_parent) => Target::Merge { id, kept_parent },
            None => Target::Commit(id),
        })
    });
    let requests = message.lines().filter_map(|line| {
        let leads = ["Reverts ", "This reverts merge request "];
        reference(leads.iter().find_map(|lead| line.strip_prefix(lead))?)
    });
    // GitHub's merge leaves out the description, but its branch is named after the request. Anyone
    // may name a branch so; as no remote is called that, the titles must then agree too.
    let of_branch = || {
        let title = message.lines().next()?.strip_prefix("Merge pull request #")?;
        message.lines().find(|line| line.starts_with("Revert \""))?;
        let number = title.split_once("/revert-")?.1.split_once('-')?.0;
        Some((Request('#', number.parse().ok()?), title.split(' ').next_back()?))
    };
    let requests = requests.chain(of_branch());
    commits.chain(requests.map(|(request, repository)| Target::Request(request, repository)))
}

fn first_id(text: &str) -> Option<&str> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.find(|word| !word.is_empty()).filter(|word| is_id(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_word_a_revert_gives_its_target() {
        let merge = || Some(Target::Merge { id: "abcdef0", kept_parent: "1234567" });
        let request = |sign, repository| Some(Target::Request(Request(sign, 12), repository));
        for (message, expected) in [
            ("This reverts commit abcdef0.", Some(Target::Commit("abcdef0"))),
            ("This reverts commit abcdef0 (Retry, 2026-01-05).", Some(Target::Commit("abcdef0"))),
            ("This reverts commit abcdef0, reversing\nchanges made to 1234567.", merge()),
            (
                "This reverts commit abcdef0 (A, 2026-01-05), reversing\nchanges made to 1234567 (B, 2026-01-04).",
                merge(),
            ),
            ("Undo\n\nReverts acme/shop#12", request('#', "acme/shop")),
            ("Undo\r\n\r\nReverts #12.\r\n", request('#', "")),
            ("Reverts https://example.com/acme/shop/pull/12", request('#', "acme/shop")),
            ("This reverts merge request !12", request('!', "")),
            ("Reverts part of #12", None),
            ("Reverts #12 in part", None),
            ("This reverts commit messages", None),
        ] {
            assert_eq!(targets(message).next(), expected, "{message}");
        }
    }

    #[test]
    fn a_request_is_merged_by_the_commit_that_ends_with_its_number() {
        for (message, expected) in [
            ("Retry (#12)", Some(Request('#', 12))),
            ("Revert \"Retry (#11)\" (#12)", Some(Request('#', 12))),
            ("Merge pull request #12 from acme/retry", Some(Request('#', 12))),
            ("Merge branch 'a'\n\nSee merge request acme/shop!12", Some(Request('!', 12))),
            ("Revert \"Retry (#12)\"", None),
            ("Retry (fixes #12)", None),
        ] {
            assert_eq!(merged_request(message), expected, "{message}");
        }
    }
}
