//! The files that a new decision is about, from how a person or an agent wrote them.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use neuralmind_runtime::{Project, Sandbox};

use crate::navigate;

/// `files` as the component spells them, and a note on each that is not simply there.
pub fn spelled(
    project: &Project,
    sandbox: &mut Sandbox,
    folder: &Path,
    files: &[PathBuf],
) -> Result<(Vec<String>, Vec<String>)> {
    let root = project.root();
    let places = |file: &Path| -> Vec<_> {
        let from = |base: &Path| project.relative(&std::path::absolute(base.join(file)).ok()?);
        [folder, root].into_iter().filter_map(from).collect()
    };
    let existing =
        |file: &Path| places(file).into_iter().find(|it| root.join(it).symlink_metadata().is_ok());
    let mut single = Vec::new();
    for file in files {
        match existing(file) {
            Some(_) => single.push(file.clone()),
            None => single.extend(split(&file.to_string_lossy())?),
        }
    }
    let (mut paths, mut notes) = (Vec::new(), Vec::new());
    for file in &single {
        let given = file.to_string_lossy();
        let path = if let Some(path) = existing(file) {
            path
        } else if let Some(path) = navigate::file_named(project, sandbox, &given)? {
            notes.push(format!("took {given} for {path}; a file that is yet to come is ./{given}"));
            path
        } else {
            // A path that has folders and leads nowhere was most likely written from the root.
            let is_from_root = matches!(file.components().next(), Some(Component::Normal(_)))
                && file.components().count() > 1;
            let places = places(file);
            let path = if is_from_root { places.last() } else { places.first() };
            let path = path.with_context(|| {
                let root = root.display();
                format!("{file:?} is no file or folder inside {root}; give its path from there")
            })?;
            notes.push(format!(
                "this checkout has no {path}; the decision is about it all the same"
            ));
            path.clone()
        };
        paths.push(if root.join(&path).is_dir() { path + "/" } else { path });
    }
    Ok((paths, notes))
}

/// The paths in a list with commas. Brackets are no pattern, since web frameworks name files so.
fn split(list: &str) -> Result<Vec<PathBuf>> {
    ensure!(
        !list.contains(['*', '?', '{']),
        "{list:?} is a pattern, and a decision is about files or folders; name each, or their folder"
    );
    let paths: Vec<_> =
        list.split(',').map(str::trim).filter(|it| !it.is_empty()).map(PathBuf::from).collect();
    Ok(if paths.is_empty() { vec![list.into()] } else { paths })
}
