use std::fs;

use tempfile::TempDir;

use super::*;

fn project(files: &[(&str, &str)]) -> (TempDir, Project) {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    let (project, _) = Project::claim(folder.path(), false).unwrap();
    build::run(&project, &build::Options::default()).unwrap();
    (folder, project)
}

#[test]
fn an_excerpt_that_has_too_many_bytes_is_left_out_and_comes_later() {
    let body = "    send(\"повторить загрузку файла позже\")\n".repeat(16);
    let (_folder, project) = project(&[("uploader.py", &format!("def retry_upload():\n{body}"))]);
    let context = |session: &str, max: usize| {
        let mut session = Session::join(&project, project.request(session, None)).unwrap();
        session.limit_bytes(max as u32).unwrap();
        session.prompt("make retry_upload in uploader.py back off").unwrap();
        session.finish().context
    };
    let whole = context("roomy", 10_000);
    assert!(whole.contains(&body), "{whole}");
    assert!(whole.chars().count() < body.len());
    let cut = context("tight", body.len());
    assert!(cut.len() <= body.len() && cut.contains("- uploader.py"), "{cut}");
    assert!(!cut.contains("```"), "{cut}");
    assert_eq!(context("tight", whole.len()), whole);
}

#[test]
fn where_the_files_leave_it_open_the_agent_says_which_folder_it_reports() {
    let (_folder, project) = project(&[("README.md", "Top"), ("app/README.md", "App")]);
    let (root, command) = (project.root(), "cd .. && cat README.md".to_owned());
    let run = ShellRun { command, exit_code: 0, stdout: String::new(), stderr: String::new() };
    let mut session = Session::join(&project, project.request("s", None)).unwrap();
    assert_eq!(
        session.files_read_by(&run, &root.join("app")).unwrap(),
        [root.join("app/README.md")]
    );
    session.expect_starting_folders();
    assert_eq!(session.files_read_by(&run, &root.join("app")).unwrap(), [root.join("README.md")]);
}
