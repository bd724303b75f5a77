use super::*;

fn read(line: &str, exit_code: i32) -> String {
    reads(line, exit_code, "/project").if_started.join(" ")
}

#[test]
fn viewers_read_their_operands() {
    for (line, files) in [
        ("cat a b a", "a b"),
        ("/bin/cat -n -- -a ./b 2>/dev/null", "-a b"),
        ("sed -n '1,40p' a", "a"),
        ("sed -ne 1,40p -e 50p a b", "a b"),
        ("sed -n \"${from},\\$p\" a", "a"),
        ("sed -E --expression='/if/,/fi/!d' a", "a"),
        ("head -n 20 a; tail -c 5 b && head -20 c\ntail -n +3 d", "a b c d"),
        ("nl -ba a | sed -n '10,20p'", "a"),
        ("nl -b a b |\n  head -n 5 | cut -c 1-80", "b"),
        ("bat -r 1:9 --style plain --paging=never a", "a"),
        ("less +20 -p b a +page.svelte", "a +page.svelte"),
        ("cat 'a b' \"c d\" e\\ f '$id.tsx' app/[id]/a", "a b c d e f $id.tsx app/[id]/a"),
        ("cat \\\n  a # and b", "a"),
        ("LC_ALL=C command cat < a 2>&1", "a"),
        ("if [ -f a ]; then cat a; fi", "a"),
        ("bash -lc 'cat a; sh -c \"head b\"'", "a b"),
        ("echo '; cat a' \"$(date); cat b\" && cat c", "c"),
        ("cat a || cat b", "a"),
        ("cat /etc/a ~/b C:\\c\\d ../e 设计.md", "/etc/a ~/b C:/c/d ../e 设计.md"),
        ("Get-Content -Path src\\a.py -TotalCount 40", "src/a.py"),
        ("gc a,b -Raw | Select-Object -First 9; type .\\c.py", "a b c.py"),
        ("(Get-Content 'a')[0..40]", "a"),
        ("powershell.exe -NoProfile -Command \"Get-Content -LiteralPath a\"", "a"),
        ("cat > a <<'END'\ncat b ' (\nEND\ncat c", "c"),
        ("git commit -m \"$(cat <<'END'\nIt's 1) \"a\ncat b\nEND\n)\" && cat c", "c"),
    ] {
        assert_eq!(read(line, 0), files, "{line}");
    }
}

#[test]
fn what_the_agent_did_not_see_is_not_read() {
    for line in [
        "sed -i s/a/b/ a",
        "sed -Ei.bak s/a/b/ a",
        "sed --in-place=.bak -n p a",
        "sed -n -f a",
        "cat > a",
        "cat a >> b",
        "cat a &>/dev/null",
        "cat a | head > b",
        "cat <<-END\n\tcat a\n\tEND",
        "cat <<< a",
        "cat a | grep b",
        "cat a | wc -l",
        "(cat a) | python",
        "grep -n cat a; rg head b; echo cat c",
        "head -n a",
        "cat *.py a?.py $a \"$b/c\" $(ls) `ls` ${d:-e f}",
        "x=$(cat a); diff <(cat b) c",
        "ConvertFrom-Json (gc a)",
        "type make",
        "bash a.sh",
        "cat 'a",
        "cat a )",
        "",
    ] {
        assert_eq!(read(line, 0), "", "{line}");
    }
}

#[test]
fn paths_follow_the_shells_folder() {
    for (line, files) in [
        ("cat a; cd src && cat b ../c", "a src/b c"),
        ("cd src || exit; cd -P ../lib; cat a", "lib/a"),
        ("(cd src && cat a); bash -c 'cd lib'; cat b", "src/a b"),
        ("cd /other && cat a", "/other/a"),
        ("Set-Location -Path src; gc a", "src/a"),
        ("cd $dir && cat a /b; cd /c; cat d", "/b /c/d"),
        ("cd src; cd -; cat a", ""),
        ("pushd src; popd; cat a", ""),
    ] {
        assert_eq!(read(line, 0), files, "{line}");
    }
}

#[test]
fn paths_are_also_given_from_where_the_command_ended() {
    for (line, folder, files) in [
        ("cat a", "/p", Some("a")),
        ("cat a; cd src && cat b ../../c", "/p/src", Some("../a b ../../c")),
        ("cat a; cd ../lib && cat b", "/p/lib", Some("b")),
        ("cat a; cd /p/src; cat b", "/p/src", Some("/p/src/b")),
        ("(cd src; cat a)", "/p", Some("src/a")),
        ("cat a; cd $dir", "/p", Some("")),
        ("cd src && cat a", "/p", None),
    ] {
        let found = reads(line, 0, folder).if_ended.map(|files| files.join(" "));
        assert_eq!(found.as_deref(), files, "{line}");
    }
}

#[test]
fn after_a_failure_only_what_came_before_it_was_read() {
    for (line, files) in [
        ("cat a", ""),
        ("cd src && cat a", ""),
        ("bash -lc 'cat a'", ""),
        ("cat a; cat b", "a"),
        ("cd src && cat a && pytest && cat b && ls", "src/a"),
        ("bash -lc 'cat a; false'", "a"),
    ] {
        assert_eq!(read(line, 1), files, "{line}");
    }
    assert_eq!(read("cat a", UNKNOWN_EXIT_CODE), "a");
}

#[test]
fn the_work_is_bounded() {
    let names: Vec<_> = (0..1000).map(|nth| nth.to_string()).collect();
    assert_eq!(read(&format!("cat {}; cat a", names.join(" ")), 0), names[..MAX_FILES].join(" "));
    for part in ["(", "$(", "cd a; ", "cd ..; ", "<<a ", "sh -c "] {
        assert_eq!(read(&(part.repeat(100_000) + "cat a"), 1), "", "{part}");
    }
}
