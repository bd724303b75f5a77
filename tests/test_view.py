"""`neuralmind view`: the file that it writes, and that page in a real browser."""

import json
import os
import re
import stat
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import chromium
from harness import wait_until
from test_recap import TOKEN

UPLOADER, CONFIG = "src/shop/uploader.py", "src/shop/config.py"
QUESTION = "how does upload_with_retry back off?"
DECISION = "`upload_with_retry` doubles its wait, as the gateway throttles bursts"
LESSON = "Never retry a payment upload twice"
MARKUP = "</script><!--<script><img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as browser:
        yield browser


@pytest.fixture
def view(browser):
    """Opens a project's page, which must make no request and have no error."""

    @contextmanager
    def view(project, env=None, **options):
        project.run("view", env=env)
        with chromium.visiting(browser, project.own / "view.html", **options) as (page, faults):
            yield page
        assert faults == []

    return view


@pytest.fixture
def worked(shop):
    """The shop with a decision, a lesson and two sessions."""
    for path in (UPLOADER, CONFIG):
        shop.write(path, (shop.root / path).read_text() + "\n# Tuned.\n")
    shop.commit(f"Tune the retries\n\nDecision: {DECISION}")
    shop.run("build")
    shop.run("lessons", "add", LESSON, "--files", UPLOADER)
    assert UPLOADER in shop.prompt(QUESTION, session="first")
    shop.read(UPLOADER, session="first")
    shop.edited(UPLOADER, session="first")
    shop.edited("src/shop/invoice.py", session="first")
    shop.prompt("yes", session="first")
    assert "sessions.py" in shop.prompt("where is sign_cookie defined?", session="second")
    shop.settle()
    return shop


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def data(project, **options):
    return data_of(project.run("view", "--output", "-", **options).stdout)


def title(page):
    return page.locator("#panel h2")


def listed(page, heading):
    """The paths in a part of the details."""
    part = page.locator("#panel section", has=page.locator("h3", has_text=heading))
    return [row.get_attribute("data-path") for row in part.locator("[data-path]").all()]


def find(page, words, name):
    page.keyboard.press("/")
    page.keyboard.type(words)
    page.keyboard.press("Enter")
    expect(title(page)).to_have_text(name)


def go(page, name):
    tab = page.get_by_role("navigation", name="Views").get_by_role("link", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "page")


def painted(page):
    """The colours that cover a fair part of the map."""
    count = """canvas => {
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const counts = new Map();
        for (const it of new Uint32Array(data.buffer)) counts.set(it, (counts.get(it) ?? 0) + 1);
        return [...counts].filter(([it, pixels]) => it >>> 24 == 255 && pixels > 20000);
    }"""
    pixels = page.locator("canvas").evaluate(count)
    return {"#" + colour.to_bytes(4, "little")[:3].hex() for colour, _ in pixels}


def level(page, number):
    read = "name => getComputedStyle(document.body).getPropertyValue(name)"
    return page.evaluate(read, f"--level-{number}")


# The command


def test_the_page_is_private_ignored_by_git_and_erased_with_the_prompts(worked):
    side = worked.worktree("../side")
    pages = [worked.own / "view.html", side.own / "view.html"]
    for checkout, page in zip([worked, side], pages, strict=True):
        assert checkout.run("view").stdout == f"Wrote {page}\n"
        assert stat.S_IMODE(page.stat().st_mode) == 0o600
        assert QUESTION in page.read_text() and checkout.git("status", "--porcelain") == ""
    worked.run("recap", "--clear")
    assert not any(page.exists() for page in pages)


def test_it_holds_no_code_no_credential_and_nothing_withheld(worked):
    worked.write("src/shop/vault.py", "def unlock_vault():\n    return 'zyzzyva'\n")
    worked.git("checkout", "-qb", f"fix-{TOKEN}")
    worked.write(f"notes/{TOKEN}.md", "A note")
    worked.prompt(f"fix unlock_vault with {TOKEN}", session="third")
    html = worked.run("view", "-o", "-").stdout
    assert "src/shop/vault.py" in html and "fix unlock_vault with" in html and "notes/" in html
    assert not any(text in html for text in ["zyzzyva", TOKEN, str(worked.root)])

    worked.write(".claude/settings.json", '{"permissions": {"deny": ["Read(**/vault.py)"]}}')
    done = worked.run("view", "-o", "-", env={"CLAUDECODE": 1})
    assert "vault.py" not in done.stdout and "leaves out 1 file" in done.stderr
    assert any("leaves out 1 file" in note for note in data_of(done.stdout)["notes"])


def test_work_comes_from_commits_and_from_uncommitted_files(shop):
    shop.git("mv", CONFIG, "src/shop/settings.py")
    shop.commit("Rename the settings")
    for nth in range(40):
        shop.write(f"drafts/{nth}.md", "A draft")
    files = {file["path"]: file for file in data(shop)["files"]}
    assert [files[path]["commits"] for path in ("src/shop/settings.py", UPLOADER)] == [2, 1]
    uncommitted = {path for path, file in files.items() if file["uncommitted"]}
    assert uncommitted == {f"drafts/{nth}.md" for nth in range(40)}


def test_without_git_work_goes_by_the_files_times(project):
    os.utime(project.write("old.py", "pass\n"), (1e9, 1e9))
    project.run("build")
    assert [file["uncommitted"] for file in data(project)["files"]] == [1e9]


def test_a_lesson_is_on_the_files_that_it_declares_or_names(shop):
    shop.run("lessons", "add", "Declared", "--files", "*.md")
    shop.run("lessons", "add", "Named", "--body", "Keep **basket.py** free of prices.")
    shop.run("lessons", "add", "Held", "--files", "*.md", "--quarantine")
    shop.run("lessons", "add", "General")
    found = data(shop)
    titles = [lesson["title"] for lesson in found["lessons"]]
    pairs = {(it["path"], titles[number]) for it in found["files"] for number in it["lessons"]}
    declared = {("README.md", "Declared"), ("CHANGELOG.md", "Declared")}
    assert pairs == {*declared, ("src/shop/basket.py", "Named")}
    assert sorted(titles) == ["Declared", "General", "Named"]


def test_output_is_private_and_replaces_only_an_earlier_page(shop):
    page, source = shop.write("../page.html", ""), (shop.root / UPLOADER).read_text()
    for _ in range(2):
        assert shop.run("view", "--output", page).stdout == f"Wrote {page}\n"
    assert stat.S_IMODE(page.stat().st_mode) == 0o600 and UPLOADER in page.read_text()
    assert not (shop.own / "view.html").exists()

    (shop.home / "link").symlink_to(page)
    for name, cause in [
        (shop.home, "not a plain file"),
        (shop.home / "link", "not a plain file"),
        ("absent/page.html", "no folder"),
        ("absent/", "no folder"),
        ("absent/.", "no folder"),
        (UPLOADER, "not a page"),
    ]:
        assert cause in shop.run("view", "--output", name, code=1).stderr
    assert (shop.home / "link").is_symlink() and (shop.root / UPLOADER).read_text() == source
    assert "neuralmind build" in shop.run("view", shop.home, code=1).stderr


def test_a_browser_is_started_only_on_a_desktop_and_is_not_waited_for(shop, no_agents):
    desktop, calls = no_agents | {"WAYLAND_DISPLAY": "stand-in"}, shop.write("../calls", "")
    done = shop.run("view", env=desktop)
    assert "open the page yourself" in done.stderr and "view.html" in done.stdout

    # It stays for as long as its file does, as a browser outlives the command.
    script = f'echo "$1" >>"{calls}"\nwhile [ -e "{calls}" ]; do /bin/sleep 0.1; done'
    shop.write(no_agents["PATH"] / "xdg-open", f"#!/bin/sh\n{script}\n").chmod(0o755)
    try:
        shop.run("view", env=no_agents)
        shop.run("view", "--output", shop.home / "page.html", env=desktop)
        shop.run("view", env=desktop)
        assert wait_until(calls.read_text) == f"{shop.own}/view.html\n"
    finally:
        calls.unlink()


# The page


def test_a_file_shows_its_links_decisions_and_lessons(worked, view):
    with view(worked) as page:
        find(page, "upl shop", "uploader.py")
        assert set(listed(page, "Uses")) == {CONFIG, "src/shop/transport.py"}
        assert CONFIG in listed(page, "Changes with")
        expect(page.locator("#panel .said")).to_have_text([re.compile("throttles bursts"), LESSON])

        page.locator(f'#panel [data-path="{CONFIG}"]').first.click()
        expect(title(page)).to_have_text("config.py")
        assert set(listed(page, "Used by")) == {UPLOADER, "src/shop/sessions.py"}
        assert LESSON not in page.inner_text("#panel")
        page.go_back()
        expect(title(page)).to_have_text("uploader.py")


def test_the_keyboard_reaches_every_tile_a_files_details_and_its_turn(worked, view):
    with view(worked) as page:
        press, spoken = page.keyboard.press, page.locator("#spoken")

        def tab_to(target):
            for _ in range(40):
                press("Tab")
                if target.evaluate("it => it == document.activeElement"):
                    return
            pytest.fail(f"Tab never reaches {target}")

        def routes():
            """For each tile of the folder, the keys that lead to it."""
            found, pending = {}, [["Home"]]
            for keys in pending:
                for key in keys:
                    press(key)
                if (name := spoken.text_content().split(" · ")[0]) not in found:
                    found[name] = keys
                    pending += [[*keys, f"Arrow{way}"] for way in ("Left", "Right", "Up", "Down")]
            return found

        tab_to(page.get_by_role("application"))
        expect(page.locator("#cursor")).to_be_visible()
        for folder, name in [("", "src/shop"), ("src/shop", "uploader.py")]:
            found = routes()
            names = {it.name for it in (worked.root / folder).glob("[!.]*")}
            assert {name.split("/")[0] for name in found} == names
            for key in [*found[name], "Enter"]:
                press(key)
            expect(title(page)).to_have_text(name)
        for name in ("src/shop", "Overview"):
            press("Escape")
            expect(title(page)).to_have_text(name)

        find(page, "uploader", "uploader.py")
        expect(title(page)).to_be_focused()
        tab_to(page.locator("#panel").get_by_role("link", name=QUESTION))
        press("Enter")
        expect(page.locator(".turn:focus .prompt")).to_have_text(QUESTION)
        tab_to(page.locator(".turn").get_by_role("link", name="invoice.py"))
        press("Enter")
        expect(page.locator("#panel h2:focus")).to_have_text("invoice.py")


def test_a_click_chooses_the_tile_that_is_pointed_at(shop, view):
    with view(shop) as page:
        page.locator("#stage").hover(position={"x": 60, "y": 80})
        name = page.inner_text("#tip .name")
        page.locator("#stage").click(position={"x": 60, "y": 80})
        expect(title(page)).to_have_text(name)
        assert (shop.root / "src/shop" / name).is_file()
        page.locator("#stage").click(position={"x": 60, "y": 14})
        expect(page.locator("#trail a")).to_have_text(["All files", "src/shop"])


def test_sessions_and_figures_are_the_logs(worked, view):
    log = worked.json("log")
    assert data(worked)["log"] == log and log["figures"]["useful_blocks"] == 1
    with view(worked) as page:
        go(page, "Sessions")
        rows = page.locator("#sessions-view nav a")
        expect(rows).to_have_count(2)
        rows.first.focus()
        for session in log["sessions"]:
            expect(page.locator(".prompt")).to_have_text([it["prompt"] for it in session["turns"]])
            for shown, turn in zip(page.locator(".turn").all(), session["turns"], strict=True):
                paths = [it.get_attribute("data-path") for it in shown.locator(".row").all()]
                assert paths == [file["path"] for file in turn["files"] + turn["missed"]]
                for text in filter(None, [turn["reason"], *turn["decisions"], *turn["lessons"]]):
                    assert text in shown.inner_text()
            useful = page.locator(".turn .useful").count()
            assert useful == session["figures"]["useful_blocks"]
            page.keyboard.press("ArrowDown")

        go(page, "Figures")
        it = log["figures"]
        shares = [
            (it["useful_blocks"], it["blocks"]),
            (it["turns_named_needed"], it["turns_needing_file"]),
            (it["quiet_turns"], it["idle_turns"]),
        ]
        values = [f"{part / whole:.0%}{part} of {whole} turn" for part, whole in shares]
        expect(page.locator(".value")).to_contain_text([*values, f"{it['tokens']:,}"])
        page.get_by_text("Each day").click()
        expect(page.locator("tbody th")).to_have_text([day["date"] for day in log["days"]][::-1])


def test_users_text_stays_text(shop, view):
    files = {
        "__proto__/constructor": "constructor",
        "<!--<script>/<img src=x onerror=document.title=1>.py": "<img src=x onerror=",
        "a&b=#?%20+/é \"q\" 'r'.md": "é \"q\" 'r'.md",
        "gnp.\u202eexe.txt": r"gnp.\u202eexe.txt",
    }
    for path in files:
        shop.write(path, "def odd_one(): pass\n")
    shop.commit("Add odd names")
    shop.git("switch", "-qc", "<b>\u2028branch")
    shop.run("decisions", "record", "--title", f"D {MARKUP}", "--rationale", f"R {MARKUP}")
    shop.run("lessons", "add", f"L {MARKUP}")
    shop.prompt(f"explain odd_one {MARKUP}", session="__proto__")
    for path in files:
        shop.edited(path, session="__proto__")

    with view(shop) as page:
        expect(page.locator("#context")).to_contain_text(r"<b>\u2028branch")
        cards = page.locator("#panel article p:not(.source)")
        expect(cards).to_have_text([f"{letter} {MARKUP}" for letter in "DRL"])
        for path, name in files.items():
            find(page, path[:4], re.compile(re.escape(name)))
            page.reload()
            expect(title(page)).to_contain_text(name)
        go(page, "Sessions")
        expect(page.locator(".prompt")).to_have_text(f"explain odd_one {MARKUP}")
        assert "\u202e" not in page.inner_text("main")
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
        assert page.title() == "project · neuralmind"


def test_the_policy_stops_what_is_not_the_pages_own(shop, browser):
    html = shop.run("view", "-o", "-").stdout
    added = '<script>document.body.remove()</script><img src="absent.png"><main>'
    file = shop.write("../changed.html", html.replace("<main>", added))
    with chromium.visiting(browser, file) as (page, faults):
        expect(title(page)).to_have_text("Overview")
    assert len([fault for fault in faults if "Content Security Policy" in fault]) == 2


@pytest.mark.parametrize(("system", "other"), [("light", "dark"), ("dark", "light")])
def test_the_theme_follows_the_system_until_it_is_switched(shop, view, system, other):
    with view(shop, color_scheme=system) as page:
        expect(page.locator("html")).to_have_css("color-scheme", system)
        before = painted(page)
        assert before == {level(page, 1)}
        page.get_by_role("button", name="Dark theme").press("Enter")
        assert painted(page) == {level(page, 1)} != before
        page.reload()
        expect(page.locator("html")).to_have_css("color-scheme", other)


def test_colours_follow_the_age_of_the_work(project, view):
    for path, day in [("old.py", "01-01"), ("month.py", "06-10"), ("last.py", "06-30")]:
        project.write(path, "pass\n")
        dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"2020-{day}T12:00:00Z")
        project.commit(f"Add {path}", env=dates)
    project.run("build")
    with view(project, timezone_id="UTC") as page:
        expect(page.locator("#legend")).to_contain_text("Jun 30, 2020")
        assert painted(page) == {level(page, number) for number in (0, 2, 4)}
        page.get_by_text("Agent visits").click()
        assert painted(page) == {level(page, 0)}


def test_a_new_projects_latest_change_still_stands_out(project, view):
    for nth in range(8):
        os.utime(project.write(f"{nth}.py", "pass\n"), (1e9, 1e9 - 7200 * bool(nth)))
    project.run("build")
    with view(project) as page:
        expect(page.locator("#legend li")).to_have_text(["Hour", "3 months", "Earlier"])
        assert painted(page) == {level(page, 1), level(page, 2)}


def test_a_narrow_window_never_scrolls_sideways(worked, view):
    with view(worked, viewport={"width": 360, "height": 700}) as page:
        for name in ("Sessions", "Figures", "Map"):
            go(page, name)
            assert page.evaluate("document.documentElement.scrollWidth") == 360, name


def test_a_project_with_nothing_says_what_to_do(project, view):
    project.run("build", code=None)
    with view(project) as page:
        for name, text in [("Map", "No files"), ("Sessions", "No sessions"), ("Figures", "No fig")]:
            go(page, name)
            expect(page.locator("h2:visible")).to_contain_text(text)
    with view(project, env={"NEURALMIND_SESSION_RECAP": 0}) as page:
        go(page, "Sessions")
        expect(page.locator("h2:visible")).to_have_text("Sessions are not being recorded")


def test_ten_thousand_files_need_few_elements(project, view):
    for nth in range(10_000):
        project.write(f"area{nth % 10}/part{nth % 200}/unit{nth}.txt", "word " * (nth % 50 + 1))
    project.run("build")
    with view(project) as page:
        expect(page.locator("#panel header")).to_contain_text("10,000 files")
        assert painted(page)
        page.get_by_role("combobox").fill("unit")
        expect(page.locator("#tally")).to_have_text("10,000 files")
        assert page.locator("*").count() < 300
        page.keyboard.press("Escape")
        page.keyboard.type("unit9950")
        page.keyboard.press("Enter")
        expect(title(page)).to_have_text("unit9950.txt")
        expect(page.locator("#trail a").nth(1)).to_have_text("area0")
