use neuralmind_runtime::git;
use tempfile::TempDir;

use super::*;

fn project(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    root
}

fn run_git(root: &Path, args: &str) {
    let args = format!("-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false {args}");
    git::output(root, &args.split(' ').collect::<Vec<_>>()).unwrap();
}

/// Creates the files, then checks both `walk` and `is_ignored` on each.
#[track_caller]
fn check(root: &Path, kept: &str, ignored: &str) {
    for path in kept.split_whitespace().chain(ignored.split_whitespace()) {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::File::options().create(true).append(true).open(root.join(path)).unwrap();
    }
    let walked: Vec<_> = walk(root).unwrap().into_iter().map(|entry| entry.path).collect();
    assert!(walked.is_sorted());
    for (paths, expected) in [(kept, true), (ignored, false)] {
        for path in paths.split_whitespace() {
            assert_eq!(walked.iter().any(|found| found == path), expected, "walk: {path}");
            assert_eq!(is_ignored(root, path), !expected, "is_ignored: {path}");
        }
    }
}

#[test]
fn ignore_files_work_without_git() {
    let root = project(&[
        (".gitignore", "*.log\n/out/\n[\n"),
        ("src/.gitignore", "!keep.log\n"),
        (".neuralmindignore", "\u{feff}private/\r\n*.csv\r\n"),
    ]);
    check(
        root.path(),
        "a.py .github/ci.yml src/keep.log src/out/b.py",
        "a.log src/a.log out/b.py src/private/c.py d.csv",
    );
}

#[test]
fn output_is_skipped_but_modules_of_the_same_name_are_not() {
    check(
        project(&[]).path(),
        "src/build/planner.py src/dist/a.py target/__init__.py web/package.json vendor/a.c",
        "build/lib/a.py web/dist/a.js web/node_modules/a/b.js env/pyvenv.cfg env/a.py .git/config
         .neuralmind/a .neuralmind-team-memory.json go/vendor/modules.txt go/vendor/a.go",
    );
}

#[test]
fn tracked_files_outrank_gitignore_but_not_ours() {
    let files = ["logs/a.log", "build/make.js", "dist/a.js", "b.csv"].map(|path| (path, ""));
    let root = project(&files);
    run_git(root.path(), "init");
    run_git(root.path(), "add -f .");
    fs::write(root.path().join(".gitignore"), "logs/\n").unwrap();
    fs::write(root.path().join(".neuralmindignore"), "*.csv\n").unwrap();
    check(root.path(), "logs/a.log build/make.js", "logs/b.log build/out.js dist/a.js b.csv");
}

#[test]
fn a_nested_worktree_is_skipped() {
    let root = project(&[("a.py", "")]);
    for args in ["init", "add .", "commit -m a", "worktree add trees/fix"] {
        run_git(root.path(), args);
    }
    check(root.path(), "a.py", "trees/fix/a.py");
    check(&root.path().join("trees/fix"), "a.py", ".git");
}

#[test]
fn a_package_follows_its_repository_unless_that_ignores_it() {
    let root = project(&[(".gitignore", "*.log\nscratch/\n")]);
    run_git(root.path(), "init");
    check(&root.path().join("packages/a"), "a.py", "a.log");
    check(&root.path().join("scratch/b"), "a.py a.log", "");
}

#[test]
fn the_config_brings_ignored_files_back() {
    let with = |config| project(&[(".gitignore", "gen/\n"), (".neuralmind.yaml", config)]);
    check(with("respect_gitignore: false").path(), "gen/a.py", "node_modules/a.js");
    let listed = with("backend: x\ninclude_ignored:\n  - gen/**/*.py\n  - dist/\n");
    check(listed.path(), "gen/api/a.py dist/a.js", "gen/api/a.txt");
    let error = walk(with("respect_gitignore: [1]").path()).unwrap_err();
    assert!(format!("{error:#}").contains("must be true or false"));
}

#[cfg(unix)]
#[test]
fn links_and_odd_paths_are_left_out() {
    let root = project(&[("src/a.py", "abc"), ("line\nbreak.py", "")]);
    std::os::unix::fs::symlink("src", root.path().join("folder")).unwrap();
    std::os::unix::fs::symlink("src/a.py", root.path().join("file.py")).unwrap();
    assert_eq!(walk(root.path()).unwrap(), [stat(root.path(), "src/a.py").unwrap()]);
    for path in ["folder/a.py", "file.py", "src", "src/../src/a.py", "line\nbreak.py", "gone"] {
        assert_eq!(stat(root.path(), path), None, "{path}");
    }
}
