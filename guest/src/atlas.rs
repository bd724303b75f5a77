//! Every indexed file with its history, links and lessons, for a map of the project.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::commits::{Cache, Tree, WINDOW};
use crate::error::Result;
use crate::index::{self, DocId, Index};
use crate::lessons::Coverage;
use crate::links::Links;
use crate::lists;
use crate::redact::redact;
use crate::role::Role;
use crate::store::Store;
use crate::wit::atlas::{File, FileNumber, Project};
use crate::wit::types::Timestamp;

/// One large commit in common gives about this weight, and is no reason to name a file.
const MIN_LINK_WEIGHT: f64 = 0.1;
const MAX_LINKS: usize = 8;

type Numbers<'a> = FxHashMap<&'a str, FileNumber>;

pub fn survey(store: &dyn Store, uncommitted: &[String], now: Timestamp) -> Result<Project> {
    let listed: Vec<_> = index::files_to_show(store)?.collect();
    let numbers: Numbers = listed.iter().map(|file| &*file.path).zip(0..).collect();
    let uncommitted: FxHashSet<_> = uncommitted.iter().collect();
    let (links, coverage) = (Links::open(store, now)?, Coverage::load(store, now)?);

    let describe = |file: &crate::wit::index::File| {
        let linked = links.linked(&file.path)?.into_iter();
        let linked = linked.filter(|link| link.weight >= MIN_LINK_WEIGHT);
        // A file that was written just before the build is listed without a time.
        let written = if file.modified == 0 { now } else { now.min(file.modified as f64 / 1e9) };
        Ok(File {
            path: redact(&file.path).into(),
            size: file.size,
            role: Role::Other,
            commits: 0,
            committed: None,
            uncommitted: uncommitted.contains(&file.path).then_some(written),
            uses: Vec::new(),
            changes_with: (linked.filter_map(|link| numbers.get(&*link.path).copied()))
                .take(MAX_LINKS)
                .collect(),
            lessons: coverage.about(&file.path),
        })
    };
    let mut files = listed.iter().map(describe).collect::<Result<Vec<_>>>()?;
    add_indexed(store, &numbers, &mut files)?;
    let commits = add_commits(store, &numbers, &mut files)?;
    Ok(Project { files, commits, lessons: coverage.into_lessons() })
}

/// Roles and dependencies. One that is too weak for one file's list may still be in the other's.
fn add_indexed(store: &dyn Store, numbers: &Numbers, files: &mut [File]) -> Result<()> {
    let index = Index::open(store)?;
    let mut known: Vec<Option<FileNumber>> = vec![None; index.id_limit()];
    for id in index.ids() {
        known[id as usize] = numbers.get(&*index.path_of(id)?).copied();
    }
    let number = |id: DocId| known.get(id as usize).copied().flatten();
    let mut weaker = Vec::new();
    for (id, own) in index.ids().filter_map(|id| Some((id, number(id)?))) {
        files[own as usize].role = index.traits(id).role().unwrap_or(Role::Other);
        for edge in index.dependencies_of(id)? {
            match number(edge.to) {
                Some(other) if edge.is_outgoing() => files[own as usize].uses.push(other),
                Some(other) => weaker.push((other, own)),
                None => {}
            }
        }
    }
    weaker.into_iter().for_each(|(user, used)| files[user as usize].uses.push(used));
    for file in files {
        file.uses = lists::distinct(file.uses.iter().copied()).collect();
    }
    Ok(())
}

/// Gives how many commits were counted.
fn add_commits(store: &dyn Store, numbers: &Numbers, files: &mut [File]) -> Result<u32> {
    let cache = Cache::load(store)?;
    let tree = Tree::with(store, &cache)?;
    let commits = &cache.commits[..cache.commits.len().min(WINDOW)];
    for commit in commits {
        let paths = commit.files.iter().chain(&commit.swept).map(|path| tree.follow(path));
        for &number in lists::distinct(paths).filter_map(|path| numbers.get(path)) {
            let file = &mut files[number as usize];
            file.commits += 1;
            file.committed = Some(file.committed.map_or(commit.time, |it| it.max(commit.time)));
        }
    }
    Ok(commits.len() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::testing::{build, build_script};
    use crate::store::MemoryStore;
    use crate::testing::{commit, index_files, set_history};

    #[test]
    fn commits_follow_a_file_through_its_renaming() {
        let store = MemoryStore::default();
        index_files(&store, &["new", "other", "untouched"]);
        let first = commit(1, "Start", &["old", "other"]);
        set_history(&store, vec![first, commit(2, "Move", &["old>new"])]);

        let project = survey(&store, &["other".into()], 9.0).unwrap();
        let work = |it: &File| (it.commits, it.committed, it.uncommitted.is_some());
        let work: Vec<_> = project.files.iter().map(work).collect();
        assert_eq!(work, [(2, Some(2.0), false), (1, Some(1.0), true), (0, None, false)]);
        assert_eq!((project.commits, &project.files[0].changes_with[..]), (2, &[1][..]));
    }

    #[test]
    fn a_script_without_an_extension_is_source() {
        let store = MemoryStore::default();
        build_script(&store, "bin/deploy");
        assert_eq!(survey(&store, &[], 0.0).unwrap().files[0].role, Role::Source);
    }

    #[test]
    fn a_dependency_that_either_file_keeps_is_given_once() {
        let store = MemoryStore::default();
        let parts: Vec<_> = (0..20).map(|nth| format!("part{nth}.py")).collect();
        let imports: String = (0..20).map(|nth| format!("import part{nth}\n")).collect();
        let parts = parts.iter().map(|path| (&**path, "def run"));
        build(&store, &[("all.py", &*imports)].into_iter().chain(parts).collect::<Vec<_>>());

        let mut files = survey(&store, &[], 0.0).unwrap().files;
        files[0].uses.sort_unstable();
        assert_eq!(files[0].uses, Vec::from_iter(1..=20));
        assert!(files[1..].iter().all(|file| file.uses.is_empty()));
    }
}
