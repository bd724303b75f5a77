//! Outlines alone, as an embedder gives them. `tests/test_impact.py` covers what needs a real parser.

use super::*;
use crate::index::testing::{build, document};
use crate::store::MemoryStore;

fn trace(files: &[(&str, &str)], target: &str, depth: u32) -> Result<Impact> {
    let store = MemoryStore::default();
    build(&store, files);
    let is_file = files.iter().any(|(path, _)| *path == target);
    let mut trace = Inquiry::new(target.into(), is_file, depth);
    assert!(trace.finish().is_err());
    while let Some(trail) = trace.leads(&store)? {
        let read = files.iter().filter(|(path, _)| trail.files.iter().any(|it| it == path));
        let documents: Vec<_> = read.map(|(path, text)| document(path, text)).collect();
        trace.follow(documents.into_iter().map(unanalysed).collect())?;
    }
    assert!(trace.follow(Vec::new()).is_err());
    trace.finish()
}

/// Each dependent's distance and file, and `?` if it is uncertain.
fn places(files: &[(&str, &str)], target: &str, depth: u32) -> Vec<String> {
    let place = |(distance, it): &(u32, Dependent)| {
        format!("{distance} {}{}", it.path, if it.certain { "" } else { "?" })
    };
    trace(files, target, depth).unwrap().dependents.iter().map(place).collect()
}

#[test]
fn a_cycle_is_followed_once_and_to_the_depth_asked_for() {
    let files = [("cart.py", "import web"), ("shop.py", "import cart"), ("web.py", "import shop")];
    assert_eq!(places(&files, "cart.py", 0), [""; 0]);
    assert_eq!(places(&files, "cart.py", 1), ["1 shop.py"]);
    assert_eq!(places(&files, "cart.py", u32::MAX), ["1 shop.py", "2 web.py"]);
}

#[test]
fn doubt_is_passed_on() {
    let files = [
        ("cart.py", "def add_item"),
        ("shop.py", "def buy\ncall add_item"),
        ("web.py", "import shop\ndef post\ncall buy"),
    ];
    assert_eq!(places(&files, "buy", 2), ["1 web.py"]);
    assert_eq!(places(&files, "add_item", 2), ["1 shop.py?", "2 web.py?"]);
}

#[test]
fn a_target_is_told_by_its_definitions() {
    let files = [("cart.py", "def total\ndef total\ndef save\ncall dumps"), ("db.py", "def save")];
    let told = |target| trace(&files, target, 1).map(|impact| impact.resolution);
    use Resolution::*;
    assert_eq!(
        ["total", "save", "db.py", "dumps"].map(told),
        [Exact, Ambiguous, File, External].map(Ok)
    );
    assert!(
        matches!(told("absent"), Err(Error::InvalidInput(why)) if why.contains("no indexed file"))
    );
}

#[test]
fn too_many_dependents_are_listed_but_not_all_followed() {
    let paths: Vec<_> = (0..=MAX_INDIRECT_TARGETS).map(|n| format!("user{n}.py")).collect();
    let mut files = vec![("cart.py", "")];
    files.extend(paths.iter().map(|path| (&**path, "import cart")));
    for (files, depth, truncated) in
        [(&files[..], 1, false), (&files[..], 2, true), (&files[..paths.len()], 2, false)]
    {
        let impact = trace(files, "cart.py", depth).unwrap();
        assert_eq!((impact.dependents.len(), impact.truncated), (files.len() - 1, truncated));
    }
}
