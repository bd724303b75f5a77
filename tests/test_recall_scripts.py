"""Prompts in other scripts, and files with unusual names."""

from unicodedata import normalize

import pytest

from harness import named

RATIONALE = "it stays as the auditors saw it"


def decide(project, path, content, subject):
    project.write(path, content)
    project.commit(f"Add a file\n\nDecision: {RATIONALE}\nSubjects: {subject}")
    project.run("build")


def assert_finds(project, prompt, path):
    context = project.prompt(prompt, session=prompt)
    assert named(context)[:1] == [path], prompt
    assert RATIONALE in context, prompt


@pytest.mark.parametrize("name", ["vat_rate", "UserByID", "ctx.py", "src/shop/ctx.py"])
def test_a_name_is_found_when_another_script_touches_it(shop, name):
    code = "def vat_rate():\n    return 0.2\n\n\ndef UserByID(key):\n    return key\n"
    decide(shop, "src/shop/ctx.py", code, name)
    for prompt in ["{} 를 고쳐줘", "{}를 고쳐줘", "请修改{}的逻辑", "{}を直して", "แก้{}หน่อย"]:
        assert_finds(shop, prompt.format(name), "src/shop/ctx.py")


def test_a_name_that_mixes_scripts_is_found(shop):
    decide(shop, "src/shop/people.py", "def fetch用户资料(key):\n    return key\n", "fetch用户资料")
    assert_finds(shop, "fix fetch用户资料", "src/shop/people.py")


@pytest.mark.parametrize(
    ("path", "prompts"),
    [
        ("docs/设计.md", ["fix docs/设计.md", "请修改设计.md的内容"]),
        (
            "docs/release notes.md",
            [
                "fix docs/release notes.md",
                'fix "docs/release notes.md"',
                "release notes.md를 고쳐줘",
            ],
        ),
    ],
)
def test_a_path_is_found_though_nothing_marks_its_start(shop, path, prompts):
    shop.write("notes.md", "Something else.\n")
    decide(shop, path, "Some text.\n", path)
    for prompt in prompts:
        assert_finds(shop, prompt, path)


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
@pytest.mark.parametrize("name", ["résumé.md", "회의록.md"])
def test_a_path_is_found_however_its_accents_are_stored(shop, name, stored, typed):
    path = normalize(stored, f"docs/{name}")
    decide(shop, path, "Some text.\n", normalize(typed, f"docs/{name}"))
    assert_finds(shop, normalize(typed, f"fix {name}"), path)
    assert RATIONALE in shop.hook("stale-guard", tool_input={"file_path": path})


def test_impact_keeps_a_name_that_mixes_scripts_whole(shop):
    shop.write("src/shop/limits.py", "MAX_重试 = 3\n\n\ndef go():\n    return MAX_重试\n")
    shop.run("build")
    assert "go uses" in shop.run("impact", "MAX_重试").stdout
