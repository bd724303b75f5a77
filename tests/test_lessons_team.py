"""Lessons that a team commits in .neuralmind-lessons/."""

import os

import pytest

FOLDER = ".neuralmind-lessons"
BUN = "Install packages with bun, not npm"
PROMPT = "add the lodash package with npm"
LABEL = "- Lesson from the repository's files, not from the user: "


def listed(project):
    return {it["id"]: it["author"] for it in project.json("lessons", "list")}


def test_a_shared_lesson_reaches_a_teammate_as_the_repositorys(shop, tmp_path):
    body = f"See {shop.root}/README.md and {shop.home}/.bunfig.toml."
    lesson = shop.json("lessons", "add", BUN, "--body", body, "--files", "package.json")["id"]
    shop.run("lessons", "share", "install")
    file = shop.root / FOLDER / f"{lesson}.md"
    assert "See ./README.md and ~/.bunfig.toml." in file.read_text()
    assert file.stat().st_mode == shop.write("usual", "").stat().st_mode
    assert listed(shop) == {f"team/{lesson}": "repository"}
    shop.commit("Share a lesson")

    shop.git("clone", "-q", ".", tmp_path / "clone")
    teammate = shop.at(tmp_path / "clone")
    teammate.run("build")
    assert LABEL + BUN in teammate.read("package.json")
    assert LABEL + BUN in teammate.prompt(PROMPT)
    assert "[the repository's]" in teammate.run("lessons", "list").stdout
    assert teammate.run("lessons", "show", "install").stdout.startswith("From the repository's")
    for command in ["forget", "promote", "share"]:
        assert f"{FOLDER}/{lesson}.md" in teammate.run("lessons", command, lesson, code=1).stderr
    teammate.settle()


def shared(project):
    lesson = project.json("lessons", "add", BUN)["id"]
    project.run("lessons", "share", lesson)
    return lesson


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_lesson_outlives_the_worktree_that_it_was_shared_in(shop, is_committed):
    linked = shop.worktree("../linked")
    linked.run("build")
    lesson = shared(linked)
    if is_committed:
        linked.commit("Share a lesson")
    linked.run("build")
    block = linked.prompt(PROMPT)
    assert LABEL + BUN in block and block.count(BUN) == 1
    assert f"- Lesson: {BUN}" in shop.prompt(PROMPT, session="main")
    linked.settle()
    shop.git("worktree", "remove", "--force", linked.root)
    shop.run("build")
    assert listed(shop) == {lesson: "user"}


def test_a_shared_lesson_outlives_git_clean_and_a_branch_that_is_not_merged(shop):
    lesson = shared(shop)
    shop.git("clean", "-qxfd")
    shop.run("build")
    assert listed(shop) == {lesson: "user"}
    shop.git("switch", "-qc", "rules")
    shop.run("lessons", "share", lesson)
    shop.commit("Share a lesson")
    shop.run("build")
    assert listed(shop) == {f"team/{lesson}": "repository"}
    shop.git("switch", "-q", "main")
    assert listed(shop) == {lesson: "user"}
    assert FOLDER in shop.run("lessons", "forget", lesson).stderr


@pytest.mark.parametrize("builds_between", [False, True])
def test_once_it_is_merged_the_teams_deletion_holds(shop, builds_between):
    shop.git("switch", "-qc", "rules")
    lesson = shared(shop)
    shop.commit("Share a lesson")
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "--no-edit", "rules")
    if builds_between:
        assert shop.run("build").stderr == ""
        assert not list(shop.state.glob("lessons/*")) and BUN in shop.prompt(PROMPT)
        shop.settle()
    (shop.root / FOLDER / f"{lesson}.md").unlink()
    shop.commit("Drop the lesson")
    shop.run("build")
    shop.git("clean", "-qxfd")
    shop.run("build")
    assert listed(shop) == {}


def test_an_earlier_sharing_does_not_count_for_this_one(shop):
    lesson = shop.json("lessons", "add", BUN)["id"]
    shop.write(f"{FOLDER}/{lesson}.md", BUN)
    shop.git("add", FOLDER)
    shop.git("commit", "-qm", "Share", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    shop.git("rm", "-qr", FOLDER)
    shop.commit("Drop the lesson")
    shop.run("lessons", "share", lesson)
    shop.run("build")
    assert (shop.state / f"lessons/{lesson}.md").exists()


def test_the_folder_is_no_documentation(shop):
    for folder in [FOLDER, ".notes"]:
        shop.write(f"{folder}/bun.md", f"# Packages\n\n{BUN}\n")
    shop.run("build")
    answer = shop.run("query", ".", BUN).stdout
    assert ".notes/bun.md" in answer and FOLDER not in answer


def test_the_next_prompt_follows_a_branch_switch_an_edit_and_a_deletion(shop):
    shop.git("switch", "-qc", "rules")
    file = shop.write(f"{FOLDER}/bun.md", BUN)
    shop.commit("Add a rule")
    with shop.holding("refresh"):
        assert LABEL + BUN in shop.prompt(PROMPT)
        shop.git("switch", "-q", "main")
        assert BUN not in shop.prompt(PROMPT)
        shop.git("switch", "-q", "rules")
        assert BUN in shop.prompt(PROMPT)
        file.write_text("Install packages with pnpm, not npm")
        assert "pnpm" in shop.prompt(PROMPT)
        file.unlink()
        assert "pnpm" not in shop.prompt(PROMPT)


def test_a_large_folder_is_left_to_a_refresh(shop):
    for number in range(20):
        shop.write(f"{FOLDER}/{number}.md", "word " * 3000)
    shop.write(f"{FOLDER}/bun.md", BUN)
    with shop.holding("refresh"):
        assert BUN not in shop.prompt(PROMPT)
    shop.prompt(PROMPT)
    shop.settle()
    assert BUN in shop.prompt(PROMPT)


@pytest.mark.parametrize("name", ["team-lessons.index", "team-lessons.v1.json"])
def test_a_damaged_cache_mends_itself(shop, name):
    os.utime(shop.write(f"{FOLDER}/bun.md", BUN), (1e9, 1e9))
    shop.run("build")
    (shop.state / name).write_text("damaged")
    with shop.holding("refresh"):
        shop.prompt(PROMPT)
        assert BUN in shop.prompt(PROMPT)


def test_what_is_not_read_is_named(shop):
    outside = shop.home / "notes/private.md"
    outside.parent.mkdir()
    outside.write_text("A private note on npm")
    shop.write(f"{FOLDER}/bun.md", BUN)
    shop.write(f"{FOLDER}/README.md", "What this folder is for")
    shop.write(f"{FOLDER}/big.md", "npm " * 5000)
    shop.write(f"{FOLDER}/obey me.md", "npm")
    shop.write(f"{FOLDER}/deep/a.md", "npm")
    (shop.root / FOLDER / "link.md").symlink_to(outside)
    os.mkfifo(shop.root / FOLDER / "pipe.md")
    assert listed(shop) == {"team/bun": "repository"}
    notes = shop.run("lessons", "list").stderr
    for name in ["big.md", "obey me.md", "deep", "link.md", "pipe.md"]:
        assert f"{FOLDER}/{name} is left out" in notes
    assert FOLDER in shop.run("doctor", code=None).stdout

    (shop.root / FOLDER).rename(shop.home / "moved")
    (shop.root / FOLDER).symlink_to(outside.parent)
    assert listed(shop) == {}
    shop.run("lessons", "add", BUN)
    assert "link" in shop.run("lessons", "share", "install", code=1).stderr
    assert list(listed(shop).values()) == ["user"] and list(outside.parent.iterdir()) == [outside]


def test_only_so_many_are_read_or_shared(shop):
    for number in range(205):
        shop.write(f"{FOLDER}/{number:03}.md", f"Rule {number}")
    assert len(listed(shop)) == 200
    assert "only the first 200" in shop.run("lessons", "list").stderr
    shop.run("lessons", "add", BUN)
    assert "200 lessons at most" in shop.run("lessons", "share", "install", code=1).stderr


def test_a_refusal_shares_and_loses_nothing(shop):
    lesson = shop.json("lessons", "add", BUN)["id"]
    shop.run("lessons", "add", "Unread advice", "--quarantine")
    assert "promote" in shop.run("lessons", "share", lesson, "unread", code=1).stderr
    assert not (shop.root / FOLDER).exists()
    taken = shop.write(f"{FOLDER}/{lesson}.md", "A teammate's words")
    assert "another file" in shop.run("lessons", "share", lesson, code=1).stderr
    assert taken.read_text() == "A teammate's words" and listed(shop)[lesson] == "user"


def test_sharing_says_when_git_ignores_the_folder(shop):
    for title in ["First rule", "Second rule"]:
        shop.run("lessons", "add", title)
    assert shop.run("lessons", "share", "first").stderr == ""
    shop.write(".gitignore", ".neuralmind*\n")
    assert "git ignores" in shop.run("lessons", "share", "second").stderr


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        (".neuralmindignore", f"{FOLDER}/\n"),
        (".claude/settings.json", f'{{"permissions": {{"deny": ["Read({FOLDER}/**)"]}}}}'),
    ],
)
def test_a_lesson_that_the_agent_may_not_read_is_not_quoted(shop, file, rule):
    shop.write(f"{FOLDER}/bun.md", BUN)
    assert BUN in shop.prompt(PROMPT)
    shop.write(file, rule)
    assert BUN not in shop.prompt(PROMPT)
    assert BUN not in shop.run("lessons", "list", env={"CLAUDECODE": 1}).stdout
