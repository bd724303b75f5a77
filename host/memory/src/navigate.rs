//! Questions about a project's structure. This module gathers the files; the guest answers.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use neuralmind_runtime::wit::graph::TextMatch;
use neuralmind_runtime::wit::navigate::{Definition, Dependent, FileSkeleton, Hit, Trail};
use neuralmind_runtime::wit::recall::Source;
use neuralmind_runtime::wit::tracing;
use neuralmind_runtime::wit::types::Request;
use neuralmind_runtime::{Limits, Project, Sandbox};
use neuralmind_scan::{self as scan, Parser};
use rayon::prelude::*;

use crate::build;
use crate::recall::{self, Gathered, Question};

/// A search reads every file that it ranks.
const MAX_SEARCHED_FILES: u32 = 100;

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
    /// How many other lines hold the name, and are not known to mean something else by it.
    pub unattributed: u32,
    /// Whether there were too many dependents to follow them all further.
    pub truncated: bool,
}

/// An [`Impact`], with what it leaves out.
pub struct Inquiry {
    /// What was found.
    pub impact: Impact,
    /// The first of the lines that are unattributed.
    pub matches: Vec<TextMatch>,
    /// What the search could not see.
    pub notes: Vec<String>,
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
    let document = Parser::for_project(root).document(&path, content);
    let skeleton = sandbox.navigate().skeleton(&document)?;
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
    sandbox.navigate().search(query, &ranking, &sources, limit)
}

/// What depends on `target`, a symbol or an indexed file, within `depth` steps.
pub fn impact(project: &Project, target: &str, depth: u32) -> Result<Impact> {
    Ok(inquire(project, target, depth, |_| 0)?.impact)
}

/// The same, with as many of the unattributed lines as `wanted` says on seeing the rest.
pub fn inquire(
    project: &Project,
    target: &str,
    depth: u32,
    wanted: impl FnOnce(&Impact) -> u32,
) -> Result<Inquiry> {
    let target = target.trim().trim_matches('`');
    let mut sandbox = project.sandbox(Limits::COMMAND)?;
    let file = file_named(project, &mut sandbox, target)?;
    let (root, target) = (project.root(), file.as_deref().unwrap_or(target));
    let mut inquiry = sandbox.into_inquiry(target, scan::stat(root, target).is_some(), depth)?;
    while let Some(Trail { word, files }) = inquiry.leads()? {
        let load = |parser: &mut Parser, path: &String| {
            let content = scan::read_path(root, path).filter(|it| it.text.contains(&word))?;
            Some(parser.analysed(path, content))
        };
        let parsed = files.par_iter().map_init(|| Parser::for_project(root), load);
        inquiry.follow(&parsed.flatten().collect::<Vec<_>>())?;
    }
    let tracing::Impact { resolution, definitions, dependents, unattributed, truncated } =
        inquiry.finish()?;
    let resolution = match resolution {
        tracing::Resolution::Exact => Resolution::Exact,
        tracing::Resolution::Ambiguous => Resolution::Ambiguous,
        tracing::Resolution::File => Resolution::File,
        tracing::Resolution::External => Resolution::External,
    };
    let target = target.to_owned();
    let impact =
        Impact { target, resolution, depth, definitions, dependents, unattributed, truncated };
    Ok(Inquiry { matches: inquiry.matches(wanted(&impact))?, notes: inquiry.notes()?, impact })
}

/// A short orientation in the project, as Markdown.
pub fn wakeup(project: &Project) -> Result<String> {
    wakeup_for(project, &project.request("", None))
}

/// The same, with the last session that `request` may see.
pub fn wakeup_for(project: &Project, request: &Request) -> Result<String> {
    let root = project.root();
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let readme = ["README.md", "README.rst", "README.txt", "README", "Readme.md", "readme.md"];
    let readme = readme.into_iter().find_map(|path| {
        let text = scan::read_path(root, path).filter(|_| !scan::is_ignored(root, path))?.text;
        Some(Source { path: path.into(), text })
    });
    project.sandbox(Limits::COMMAND)?.navigate().wakeup(request, &name, readme.as_ref())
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
    let files = build::known_files(sandbox)?.into_iter().map(|file| file.path);
    let files: Vec<_> = files.filter(|path| path.ends_with(&ending)).collect();
    let mut files = sandbox.privacy().allowed(&files)?;
    match &files[..] {
        [one, another, ..] => {
            bail!("several files are named {target}; give a whole path, such as {one} or {another}")
        }
        _ => Ok(files.pop()),
    }
}
