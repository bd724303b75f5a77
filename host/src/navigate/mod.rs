//! Questions about a project's structure. This module gathers the files; the guest answers.

pub(crate) mod json;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use crate::build;
use crate::project::Project;
use crate::recall::{self, Gathered, Question};
use crate::sandbox::{Limits, Sandbox};
use crate::scan::{self, Parser};
use crate::wit::navigate::{Definition, Dependent, Dependents, FileSkeleton, Hit, Relation, Trail};
use crate::wit::recall::Source;
use crate::wit::types::Document;

/// A search reads every file that it ranks.
const MAX_SEARCHED_FILES: u32 = 100;
/// Each target takes a search of the project, and their number can multiply at every step.
const MAX_INDIRECT_TARGETS: usize = 100;

/// What depends on a symbol or a file, directly or not.
#[derive(Debug)]
pub struct Impact {
    /// What was asked about.
    pub target: String,
    /// What that turned out to be.
    pub resolution: Resolution,
    /// How many steps were asked for.
    pub depth: u32,
    /// The definitions that were asked about; none for a file, or a name from outside the project.
    pub definitions: Vec<Definition>,
    /// Each place with its distance, from 1, nearest first.
    pub dependents: Vec<(u32, Dependent)>,
    /// How many direct uses of the name were left out because nothing ties them to the target.
    pub unattributed: u32,
    /// Whether there were too many dependents to follow them all further.
    pub truncated: bool,
}

/// What the target of [`impact`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// One definition, with any overloads.
    Exact,
    /// Several definitions.
    Ambiguous,
    /// A file.
    File,
    /// Something that the project uses but does not define.
    External,
}

/// The built project that `path` is in, with its index brought up to date.
pub fn open_fresh(path: &Path) -> Result<Project> {
    let project = Project::open(path)?;
    build::run(&project, &build::Options::default())?;
    Ok(project)
}

/// The project-relative path and the outline of `file`, as it is on the disk. A relative `file` is
/// looked for in `folder`, then at the project's root, then as the end of a path.
pub fn skeleton(project: &Project, folder: &Path, file: &Path) -> Result<(String, FileSkeleton)> {
    let (root, mut sandbox) = (project.root(), project.sandbox(Limits::COMMAND)?);
    let mut entry = [folder, root].iter().find_map(|base| {
        scan::stat(root, &project.relative(&std::path::absolute(base.join(file)).ok()?)?)
    });
    if entry.is_none() {
        let named = file_named(project, &mut sandbox, &file.to_string_lossy())?;
        entry = named.and_then(|path| scan::stat(root, &path));
    }
    let entry = entry.with_context(|| {
        format!("{file:?} is not a file in {}; give its path from there", root.display())
    })?;
    let path = entry.path.clone();
    ensure!(
        !scan::is_ignored(root, &path),
        "{path} is ignored; see .gitignore and .neuralmindignore, or read the file itself"
    );
    let content = scan::read(root, &entry)
        .map_err(|reason| anyhow!("{path} is not indexed: it is skipped as {reason}"))?;
    let document = Parser::new().document(&path, content);
    let skeleton = sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_navigate().call_skeleton(store, &document)
    })?;
    Ok((path, skeleton))
}

/// Up to `limit` definitions for `query`, best first.
pub fn search(project: &Project, query: &str, limit: u32) -> Result<Vec<Hit>> {
    ensure!(!query.trim().is_empty(), "the query is empty; give some words or a symbol's name");
    let mut request = project.request("", None);
    request.settings.min_similarity = 0.0;
    let candidates = limit.clamp(recall::CANDIDATES, MAX_SEARCHED_FILES);
    let question = Question { candidates, ..Question::new(query, 0) };
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let Gathered { ranking, sources, .. } =
        recall::gather(project, &mut sandbox, &request, &question)?;
    sandbox.try_call(|guest, store| {
        guest.neuralmind_memory_navigate().call_search(store, query, &ranking, &sources, limit)
    })
}

/// What depends on `target`, a symbol or an indexed file, within `depth` steps.
pub fn impact(project: &Project, target: &str, depth: u32) -> Result<Impact> {
    let target = target.trim().trim_matches('`');
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let file = file_named(project, &mut sandbox, target)?;
    let target = file.as_deref().unwrap_or(target);
    let mut tracer = Tracer { project, sandbox, parsed: HashMap::new() };
    let Dependents { definitions, mut places, unattributed } = tracer.dependents(target)?;
    let resolution = match &definitions[..] {
        [] if scan::stat(project.root(), target).is_some() => Resolution::File,
        [] => Resolution::External,
        [first, rest @ ..] if rest.iter().all(|it| json::id(it) == json::id(first)) => {
            Resolution::Exact
        }
        _ => Resolution::Ambiguous,
    };
    ensure!(
        resolution != Resolution::External || !places.is_empty(),
        "{target:?} is neither defined nor used in this project; find its name with `search`"
    );
    let mut impact = Impact {
        target: target.to_owned(),
        resolution,
        depth,
        definitions,
        dependents: Vec::new(),
        unattributed,
        truncated: false,
    };
    let (mut listed, mut followed) = (HashSet::new(), HashSet::new());
    for distance in 1..=depth {
        places.retain(|place| {
            place.path != target && listed.insert((place.path.clone(), place.line))
        });
        let onward: Vec<_> = places.iter().filter_map(as_target).collect();
        impact.dependents.extend(places.drain(..).map(|place| (distance, place)));
        if distance == depth || onward.is_empty() {
            break;
        }
        for (next, is_certain) in onward {
            if followed.len() == MAX_INDIRECT_TARGETS {
                impact.truncated = true;
            } else if followed.insert(next.clone()) {
                let further = tracer.dependents(&next)?.places.into_iter();
                places.extend(
                    further.map(|it| Dependent { certain: it.certain && is_certain, ..it }),
                );
            }
        }
    }
    Ok(impact)
}

/// A short orientation in the project, as Markdown.
pub fn wakeup(project: &Project) -> Result<String> {
    let root = project.root();
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let readme = ["README.md", "README.rst", "README.txt", "README", "Readme.md", "readme.md"];
    let readme = readme.into_iter().find_map(|path| {
        let text = read(root, path).filter(|_| !scan::is_ignored(root, path))?.text;
        Some(Source { path: path.into(), text })
    });
    let request = project.request("", None);
    project.sandbox(Limits::COMMAND)?.try_call(|guest, store| {
        guest.neuralmind_memory_navigate().call_wakeup(store, &request, &name, readme.as_ref())
    })
}

/// The file whose path is `target`, or else ends with it.
pub(crate) fn file_named(
    project: &Project,
    sandbox: &mut Sandbox,
    target: &str,
) -> Result<Option<String>> {
    let exact = project.relative(&project.root().join(target));
    let exact = exact.filter(|path| scan::stat(project.root(), path).is_some());
    // A bare word is a symbol, even if some script has that name.
    if exact.is_some() || !target.contains(['.', '/']) {
        return Ok(exact);
    }
    let ending = format!("/{target}");
    let mut files = build::known_files(sandbox)?;
    files.retain(|file| file.path.ends_with(&ending));
    match &files[..] {
        [one, another, ..] => bail!(
            "several files are named {target}; give a whole path, such as {} or {}",
            one.path,
            another.path
        ),
        _ => Ok(files.pop().map(|file| file.path)),
    }
}

/// What to ask about next, so as to find what depends on `place`.
fn as_target(place: &Dependent) -> Option<(String, bool)> {
    let target = match (&place.inside, place.line) {
        (_, None) => place.path.clone(),
        (Some(inside), _) if place.relation != Relation::Imports => {
            format!("{}:{inside}", place.path)
        }
        _ => return None,
    };
    Some((target, place.certain))
}

/// Parses each file once, however many targets lead to it.
struct Tracer<'a> {
    project: &'a Project,
    sandbox: Sandbox,
    parsed: HashMap<String, Document>,
}

impl Tracer<'_> {
    fn dependents(&mut self, target: &str) -> Result<Dependents> {
        let Trail { word, files } = self.sandbox.try_call(|guest, store| {
            guest.neuralmind_memory_navigate().call_leads(store, target)
        })?;
        let (root, parsed) = (self.project.root(), &self.parsed);
        let load = |parser: &mut Parser, path: &String| match parsed.get(path) {
            Some(document) => document.text.contains(&word).then(|| document.clone()),
            None => {
                let content = read(root, path).filter(|content| content.text.contains(&word))?;
                Some(parser.document(path, content))
            }
        };
        let documents: Vec<_> = files.par_iter().map_init(Parser::new, load).flatten().collect();
        let dependents = self.sandbox.try_call(|guest, store| {
            guest.neuralmind_memory_navigate().call_impact(store, target, &documents)
        });
        self.parsed.extend(documents.into_iter().map(|it| (it.path.clone(), it)));
        dependents
    }
}

fn read(root: &Path, path: &str) -> Option<scan::Text> {
    scan::read(root, &scan::stat(root, path)?).ok()
}
