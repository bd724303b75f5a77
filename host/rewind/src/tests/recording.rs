use super::*;

fn call(call: &Value, files: &[PathBuf]) -> Value {
    json!({"event": "tool_call", "call": call, "files": files, "session": {"id": "s1", "platform": "telegram"}})
}

#[test]
fn secrets_bookkeeping_caches_and_large_files_are_never_recorded() {
    let home = Home::new();
    let kept = [
        "SOUL.md",
        MEMORY,
        USER,
        "skills/.archive/old/SKILL.md",
        "skills/a/.gitignore",
        "skills/a/SKILL.md",
    ];
    for path in kept {
        home.write(path, "*");
    }
    for path in [
        ".env",
        "auth.json",
        "state.db",
        "memories/MEMORY.md.lock",
        "memories/MEMORY.md.bak.1",
        "memories/x/y",
    ] {
        home.write(path, "x");
    }
    let in_skills = ".hub/quarantine/bad/SKILL.md .usage.json .usage.json.lock .locks/a.lock .curator_state \
        .curator_ledger.jsonl .curator_backups/1/skills.tar.gz .bundled_manifest .termux_bundled_sync_stamp \
        a/.env a/.env.local a/auth.json a/Server.PEM a/id_rsa a/site.crt a/notes.db a/x.sqlite3 \
        a/__pycache__/m.pyc a/node_modules/p/i.js cloned/.git/HEAD cloned/SKILL.md .git/HEAD";
    for path in in_skills.split(' ') {
        home.write(&format!("skills/{path}"), "x");
    }
    home.write("skills/a/large.txt", vec![b'x'; 1024 * 1024 + 1]);
    home.start_turn();
    assert_eq!(home.recorded(), kept);
    let status = home.run(&["status"]);
    assert_has(&status, "skills/a/large.txt (larger than max_file_kb)");
    assert_has(&status, "skills/cloned (a git repository)");
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    let home = Home::new();
    home.write("elsewhere/MEMORY.md", "private");
    home.write("skills/a/SKILL.md", "a");
    for (link, to) in
        [("memories", "elsewhere"), ("skills/b", "elsewhere"), ("SOUL.md", "elsewhere/MEMORY.md")]
    {
        std::os::unix::fs::symlink(home.path(to), home.path(link)).unwrap();
    }
    home.start_turn();
    assert_eq!(home.recorded(), ["skills/a/SKILL.md"]);
}

#[test]
fn a_call_that_only_leaves_lock_files_adds_no_version() {
    let home = Home::new();
    home.write("skills/a/SKILL.md", "a");
    home.start_turn();
    home.write("skills/.locks/a.lock", "");
    home.write("skills/.usage.json.lock", "");
    home.write("skills/a/SKILL.md", "a");
    home.send(&call(&json!({"tool": "skill_manage", "action": "patch", "name": "a"}), &[]));
    assert_eq!(home.subjects(), ["turn start"]);
}

#[test]
fn edits_of_the_same_size_in_the_same_second_are_all_recorded() {
    let home = Home::new();
    for round in 0..10 {
        home.remember(&[&round.to_string()]);
        home.start_turn();
        assert_eq!(home.run(&["show", "HEAD", "memory"]), round.to_string());
    }
}

#[cfg(unix)]
#[test]
fn a_trusted_cache_misses_no_kind_of_change() {
    let home = Home::new();
    home.write("skills/a/b/SKILL.md", "one");
    let skill = home.path("skills/a/b/SKILL.md");
    let same_size_and_time = || {
        let modified = fs::metadata(&skill).unwrap().modified().unwrap();
        fs::write(&skill, "two").unwrap();
        fs::File::open(&skill).unwrap().set_modified(modified).unwrap();
    };
    let changes: [&dyn Fn(); 6] = [
        &same_size_and_time,
        &|| set_executable(&skill, true),
        &|| home.write("skills/a/b/new.md", "new"),
        &|| home.write("SOUL.md", "first"),
        &|| fs::remove_file(&skill).unwrap(),
        &|| home.configure("track_soul: false"),
    ];
    for (earlier, change) in changes.iter().enumerate() {
        let_the_clock_move_on();
        home.start_turn();
        change();
        home.start_turn();
        assert_eq!(home.subjects().len(), earlier + 2);
    }
}

#[test]
fn a_change_between_turns_is_credited_to_no_call_or_session() {
    let home = Home::new();
    home.remember(&["first"]);
    home.send(&json!({"event": "session_start"}));
    home.remember(&["first", "approved between turns"]);
    home.start_turn();
    home.remember(&["approved between turns"]);
    home.send(&call(&json!({"tool": "memory", "action": "remove", "status": "ok"}), &[]));
    home.write("SOUL.md", "edited in a terminal");
    home.send(&json!({"event": "turn_end", "session": {"id": "s1"}}));

    let log = home.run(&["log"]);
    let without_ids_and_times =
        log.lines().map(|line| if line.starts_with(' ') { line } else { &line[30..] });
    assert_eq!(
        without_ids_and_times.collect::<Vec<_>>(),
        [
            "turn end  (1 file)",
            "    from  session s1",
            "    A  SOUL.md",
            "after memory  (1 file)",
            "    via   memory: remove (memory)",
            "    from  telegram, session s1",
            "    M  memories/MEMORY.md",
            "turn start  (1 file)",
            "    M  memories/MEMORY.md",
            "session start  (1 file)",
            "    A  memories/MEMORY.md",
        ]
    );
}

#[test]
fn a_file_tool_counts_only_when_it_wrote_a_tracked_path() {
    let home = Home::new();
    home.write("SOUL.md", "calm");
    let write_file = json!({"tool": "write_file"});
    home.send(&call(&write_file, &["/project/skills/SOUL.md".into(), home.path("config.yaml")]));
    assert!(home.subjects().is_empty());
    home.send(&call(&write_file, &[home.path("SOUL.md")]));
    assert_eq!(home.subjects(), ["after write_file"]);
}

#[test]
fn settings_narrow_what_is_recorded() {
    let home = Home::new();
    home.configure("track_skills: false, track_soul: false, max_file_kb: 1");
    home.write("SOUL.md", "calm");
    home.write("skills/a/SKILL.md", "a");
    home.write(MEMORY, [b'x'; 1024]);
    home.write(USER, [b'x'; 1025]);
    home.start_turn();
    assert_eq!(home.recorded(), [MEMORY]);
}

#[test]
fn hooks_rest_when_disabled_or_when_the_memory_rewind_plugin_records() {
    for config in [
        "{entries: {neuralmind: {settings: {enabled: false}}}}",
        "{enabled: [neuralmind, memory-rewind]}",
    ] {
        let home = Home::new();
        home.write("config.yaml", format!("plugins: {config}"));
        home.remember(&["first"]);
        home.start_turn();
        assert!(!home.path("plugin-data").exists());
        home.snapshot("by hand");
        assert_eq!(home.subjects(), ["by hand"]);
    }
}

#[test]
fn a_profile_that_did_not_opt_in_gets_no_history() {
    let home = Home::new();
    home.write(PLUGIN_CONFIG, "{}");
    home.remember(&["first"]);
    home.start_turn();
    assert!(!home.path("plugin-data").exists());
    assert_has(&home.run(&["status"]), "off: run `neuralmind install-hermes-plugin --rewind`");
}

#[test]
fn a_hooks_failure_shows_in_status_until_one_succeeds() {
    let home = Home::new();
    home.remember(&["first"]);
    home.assert_fails(&["hook"], "event is not understood");
    assert_has(&home.run(&["status"]), "failed     the plugin's event is not understood");
    home.start_turn();
    assert_eq!(crate::last_failure(home.0.path()), None);
}

#[test]
fn a_long_history_is_compacted_and_keeps_every_version() {
    let home = Home::new();
    for round in 0..55 {
        home.remember(&[&round.to_string()]);
        home.start_turn();
    }
    assert!(home.files_under(&format!("{REPOSITORY}/objects/pack")).len() < 30);
    assert_eq!(home.run(&["show", "HEAD~54", "memory"]), "0");
}

#[test]
fn forget_deletes_the_history_and_nothing_else() {
    let home = Home::new();
    home.remember(&["private"]);
    home.snapshot("old");
    home.write("plugin-data/memory-rewind/index", "the other plugin's cache");
    home.assert_fails(&["forget"], "pass --yes");
    assert_eq!(home.subjects(), ["old"]);

    home.run(&["forget", "--yes"]);
    assert!(home.files_under("plugin-data").values().all(|(bytes, _)| bytes.is_empty()));
    assert_eq!(home.read(MEMORY), "private");
    home.start_turn();
    assert_eq!(home.subjects(), ["turn start"]);
}
