use super::*;

fn home_with_three_versions() -> Home {
    let home = Home::new();
    home.write("skills/a/SKILL.md", "Step one.\n");
    home.remember(&["Deploys go out on Fridays."]);
    home.snapshot("first");
    home.remember(&[
        "Deploys go out on Fridays.",
        "The office is in Tromsø.",
        "Tests run with pytest.",
    ]);
    home.snapshot("grown");
    home.remember(&["Tests run with pytest."]);
    home.snapshot("truncated");
    home
}

#[test]
fn an_empty_home_has_no_history_and_gets_none_from_looking() {
    let home = Home::new();
    assert_has(&home.run(&["log"]), "No version has been recorded yet");
    assert_has(&home.run(&["status"]), "off: Hermes does not load the plugin");
    assert_has(&home.run(&["chat"]), "No version has been recorded yet");
    home.assert_fails(&["show", "HEAD"], "no version has been recorded yet");
    assert!(!home.path("plugin-data").exists());
}

#[test]
fn log_narrows_to_a_target_and_flags_a_loss() {
    let home = home_with_three_versions();
    assert_eq!(home.run(&["log", "skills/a"]).lines().count(), 2);
    assert_eq!(home.run(&["log"]).matches("lost most").count(), 1);
    assert_has(
        &home.run(&["log", "-n", "1"]),
        "!  lost most of memories/MEMORY.md: 2 of 3 entries gone, 78 -> 22",
    );
}

#[test]
fn grep_finds_when_a_text_appeared_and_vanished() {
    let home = home_with_three_versions();
    let log = home.run(&["log", "--grep", "TROMSØ"]);
    assert_has(&log, "-  vanished from memories/MEMORY.md: The office is in Tromsø.");
    assert_has(&log, "+  appeared in memories/MEMORY.md: The office is in Tromsø.");
    assert!(!log.contains("first"), "{log}");
    assert_has(&home.run(&["log", "--grep", "Step.one"]), "in no version");
    assert_has(&home.run(&["log", "memory", "--grep", "Step one"]), "in no version");
}

#[test]
fn show_and_diff_record_nothing() {
    let home = home_with_three_versions();
    home.write("skills/a/SKILL.md", "Step \u{1b}[2Jtwo.\n");
    assert_eq!(home.run(&["show", "HEAD~2", "memory"]), "Deploys go out on Fridays.");
    assert_eq!(home.run(&["show", "HEAD", "skills"]), "skills/a/SKILL.md\n");
    assert_has(&home.run(&["show", "HEAD"]), "\n-The office is in Tromsø.\n");
    assert_eq!(
        home.run(&["diff", "HEAD", "skills/a"]),
        "--- a/skills/a/SKILL.md\n+++ b/skills/a/SKILL.md\n@@ -1 +1 @@\n-Step one.\n+Step \\u{1b}[2Jtwo.\n"
    );
    assert_has(&home.run(&["diff", "HEAD", "memory"]), "No changes since");
    assert_has(&home.run(&["status"]), "2 tracked, 1 changed since");
    assert_eq!(home.subjects().len(), 3);
}

#[test]
fn unknown_versions_and_paths_are_named() {
    let home = home_with_three_versions();
    for version in ["HEAD~3", "abcdef12", "main@{1}", ":/first", "", "HEAD\nHEAD"] {
        home.assert_fails(&["show", version], "is not a version");
    }
    home.assert_fails(&["show", "HEAD", "user"], "memories/USER.md is not in version");
}

#[test]
fn a_chat_lists_versions_and_shows_one_with_its_restore_line() {
    let home = home_with_three_versions();
    home.remember(&["not yet recorded"]);
    assert_has(&home.run(&["chat", ""]), "truncated");
    assert!(!home.run(&["chat", "skills/a"]).contains("truncated"));
    let id = home.git(&["rev-parse", "--short=10", "HEAD~1"]);
    let reply = home.run(&["chat", "HEAD~1"]);
    assert_has(&reply, "+The office is in Tromsø.");
    assert!(
        reply.ends_with(&format!("\nhermes memory-rewind restore {} {MEMORY}", id.trim())),
        "{reply}"
    );
    assert_eq!(home.subjects().len(), 3);
}

#[test]
fn a_chat_reply_cannot_make_the_gateway_send_a_file() {
    let home = Home::new();
    let attachments =
        ["~/taxes.pdf", "/srv/a.png", "C:\\a.pdf", "Media:'a.txt'", "https://example.com/a.png"];
    home.remember(&attachments);
    home.snapshot("paths");
    let reply = home.run(&["chat", "HEAD"]);
    for attachment in attachments {
        assert!(!reply.contains(attachment), "{reply}");
        assert_has(&reply.replace('\u{2060}', ""), attachment);
    }
}

#[test]
fn a_chat_reply_is_short_names_no_host_path_and_cannot_restore() {
    let home = home_with_three_versions();
    home.write("skills/a/SKILL.md", "🦀 line\n".repeat(2000));
    home.snapshot("long");
    let before = home.knowledge();
    for request in
        ["HEAD", "restore HEAD~1 memory --yes", "forget", "HEAD user", "../.env", &"x".repeat(5000)]
    {
        let reply = home.run(&["chat", "--", request]);
        assert!(
            reply.encode_utf16().count() <= 3000
                && !reply.contains(home.0.path().to_str().unwrap()),
            "{reply}"
        );
    }
    assert_has(&home.run(&["chat", "HEAD"]), "[cut short]\n\nTo go back");
    assert_eq!(home.knowledge(), before);
}
