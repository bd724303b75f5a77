"""No block names a deleted file or a wrong line, and nobody runs `build` twice."""

import random
import re
import shutil
from pathlib import Path

import pytest

from harness import named, wait_until

NO_LEARN = {"NEURALMIND_NO_LEARN": 1}


def eventually(project, prompt):
    """The block for `prompt`, once the refreshes that prompts start have found something."""
    return wait_until(lambda: project.prompt(prompt, env=NO_LEARN), every=0.1)


def test_lines_added_above_a_function_move_it_at_once(shop):
    file = shop.root / "src/shop/uploader.py"
    file.write_text("# padding\n" * 40 + file.read_text().replace("time.sleep", "time.wait"))
    block = shop.prompt("upload_with_retry")
    assert "upload_with_retry() L55" in block and "time.wait(delay)" in block


def test_a_deleted_file_is_not_named(shop):
    (shop.root / "src/shop/transport.py").unlink()
    block = shop.prompt("upload_with_retry and TransportError")
    assert named(block)[0] == "src/shop/uploader.py" and "transport.py" not in block


def test_the_agents_new_file_is_found_before_any_refresh_ends(shop):
    with shop.holding("build"):
        shop.write("src/shop/coupons.py", "\ndef redeem_coupon(code):\n    return code\n")
        shop.edited("src/shop/coupons.py")
        assert "- src/shop/coupons.py: redeem_coupon() L2" in shop.prompt("redeem_coupon")
    shop.settle()
    assert shop.json("build", "--dry-run")["changed"] == 0


def test_the_agents_new_file_is_still_found_after_failed_refreshes(shop):
    shop.write("src/shop/coupons.py", "def redeem_coupon(): ...\n")
    (shop.state / "index").rename(shop.state / "index.away")
    (shop.state / "index").write_text("in the way")
    for path in ["src/shop/coupons.py", "src/shop/basket.py"]:
        shop.edited(path, env=NO_LEARN)
        shop.settle()
    assert '"action":"refresh"' in (shop.state / "hook-failures.v1.jsonl").read_text()
    (shop.state / "index").unlink()
    (shop.state / "index.away").rename(shop.state / "index")
    assert named(shop.prompt("redeem_coupon"))[0] == "src/shop/coupons.py"


def test_an_ignored_file_stays_out_even_when_the_agent_writes_it(shop):
    shop.write(".gitignore", "scratch/\n")
    for path in ["scratch/coupons.py", "src/shop/coupons.py"]:
        shop.write(path, "def redeem_coupon(): ...\n")
        shop.edited(path)
    block = shop.prompt("redeem_coupon")
    assert "src/shop/coupons.py" in block and "scratch" not in block


def test_an_editors_new_file_is_picked_up(shop):
    shop.write("src/shop/coupons.py", "def redeem_coupon(): ...\n")
    assert named(eventually(shop, "redeem_coupon")) == ["src/shop/coupons.py"]


@pytest.mark.parametrize("by_the_agent", [False, True])
def test_a_branch_switch_is_picked_up_by_one_refresh(shop, by_the_agent):
    shop.git("switch", "-qc", "coupons")
    shop.write("src/shop/coupons.py", "def redeem_coupon(): ...\n")
    shop.commit("Add coupons")
    shop.git("switch", "-q", "main")
    shop.run("build")
    shop.git("switch", "-q", "coupons")
    if by_the_agent:
        command = {"command": "git switch coupons"}
        shop.hook("compress-bash", tool_input=command, tool_response={"stdout": "Switched"})
    else:
        shop.prompt("hello")
    shop.settle()
    assert named(shop.prompt("redeem_coupon")) == ["src/shop/coupons.py"]


@pytest.mark.parametrize("place", ["../tree", ".claude/worktrees/tree"])
def test_a_linked_worktree_is_served_with_its_own_lines(shop, place):
    tree = shop.worktree(place)
    file = tree.root / "src/shop/uploader.py"
    file.write_text("\n" * 5 + file.read_text())
    launched = {"CLAUDE_PROJECT_DIR": shop.root}
    assert "upload_with_retry() L20" in tree.prompt("upload_with_retry", env=launched)
    tree.settle()
    assert "upload_with_retry() L15" in shop.prompt("upload_with_retry")


@pytest.mark.parametrize("damage", ["halve", "garble", "remove"])
@pytest.mark.parametrize("pattern", ["manifest", "*.segment"])
def test_a_damaged_index_repairs_itself(shop, pattern, damage):
    shop.prompt("add gift wrapping to the basket", session="earlier")
    for path in ["src/shop/basket.py", "src/shop/config.py"]:
        shop.edited(path, session="earlier")
    shop.settle()
    file = next((shop.state / "index").glob(pattern))
    data = file.read_bytes()
    file.unlink()
    if damage != "remove":
        garbage = random.Random(1).randbytes(len(data) - 80) + data[-80:]
        file.write_bytes(data[: len(data) // 2] if damage == "halve" else garbage)
    shop.prompt("RetryPolicy", env=NO_LEARN)
    shop.settle()
    assert named(shop.prompt("RetryPolicy", env=NO_LEARN))[0] == "src/shop/uploader.py"
    assert "gift wrapping" in shop.start(session="next")
    assert shop.json("stats")["synapses"]["edges"] == 1


def test_a_killed_build_leaves_the_previous_index_working(shop):
    for n in range(200):
        shop.write(f"src/more/m{n}.py", "".join(f"def f{n}_{k}(): ...\n" for k in range(50)))
    chance, index = random.Random(2), shop.state / "index"
    landed, longest = 0, 0.05
    for _ in range(100):
        with shop.holding("refresh"):
            before = set(index.iterdir())
            # Half of the kills come once it has begun to write.
            once = landed % 2 and (lambda before=before: set(index.iterdir()) - before)
            delay = chance.uniform(0, longest)
            was_building = shop.kill_build("build", "-f", delay=delay, once=once)
        assert named(shop.prompt("RetryPolicy", env=NO_LEARN))[0] == "src/shop/uploader.py"
        landed += was_building
        longest *= 1.3 if was_building else 0.5
        if landed == 8:
            break
    assert landed == 8
    shop.settle()
    shop.run("build", "--force")
    assert len(list((shop.state / "index").iterdir())) == 2


WORDS = ["tariff", "parcel", "voucher", "ledger", "courier", "pallet"]


def change_at_random(project, chance, commits):
    files = sorted(str(file.relative_to(project.root)) for file in project.root.glob("src/*.py"))
    fresh = f"src/{chance.choice(WORDS)}_{chance.randrange(99)}.py"
    action = chance.choice(["create", "edit", "edit", "rename", "delete", "checkout"])
    if action == "checkout":
        commits.append(project.commit("Work"))
        project.git("checkout", "-q", chance.choice(commits))
    elif action in ("create", "edit") or not files:
        path = chance.choice(files) if files and action == "edit" else fresh
        names = [f"{word}_total" for word in chance.sample(WORDS, 2)]
        code = "".join("\n" * chance.randrange(9) + f"def {name}(): ...\n" for name in names)
        project.write(path, f"import {Path(chance.choice(files or [fresh])).stem}\n{code}")
        if chance.random() < 0.5:
            project.edited(path, env=NO_LEARN)
    elif action == "rename":
        (project.root / chance.choice(files)).rename(project.root / fresh)
    else:
        (project.root / chance.choice(files)).unlink()


def check_lines(project, block):
    """Gives how many lines the block names. Each must be right, and each file must be there."""
    count = 0
    for path, places in re.findall(r"(?m)^- (\S+?)(?:: (.*))?$", block):
        lines = (project.root / path).read_text().split("\n")
        for name, line in re.findall(r"(\w+)\(\) L(\d+)", places):
            assert lines[int(line) - 1].startswith(f"def {name}("), block
            count += 1
    return count


def add_ballast(project, chance):
    """Makes the index large enough for changes to go to a second segment."""
    for number in range(400):
        words = (f"w{chance.randrange(10**9)}" for _ in range(400))
        project.write(f"notes/{number}.txt", "\n".join(words))


def contents(project):
    """What the index holds. `search` would refresh it, so `stats`, which does not, comes first."""
    index = project.json("stats")["index"]
    hits = [hit for word in WORDS for hit in project.json("search", word, "--n", "99")]
    places = {(hit["path"], hit["label"], hit.get("line"), hit.get("last_line")) for hit in hits}
    return [index[count] for count in ["files", "symbols", "links"]], places


@pytest.mark.parametrize(("seed", "is_large"), [(0, False), (1, False), (2, True)])
def test_a_refreshed_index_says_what_a_clean_build_says(project, seed, is_large):
    chance = random.Random(seed)
    project.write("src/keep.py", "def keep(): ...\n")
    if is_large:
        add_ballast(project, chance)
    commits = [project.commit("Start")]
    project.run("build")
    lines_checked = 0
    for _ in range(40):
        change_at_random(project, chance, commits)
        block = project.prompt(f"{chance.choice(WORDS)}_total", env=NO_LEARN)
        lines_checked += check_lines(project, block)
        if chance.random() < 0.3:
            project.settle()
    project.settle()
    project.commit("Work")
    project.start(env=NO_LEARN)
    project.settle()
    assert project.json("build", "--dry-run")["changed"] == 0
    assert len(list(project.state.glob("index/*.segment"))) == 1 + is_large

    clean = project.at(project.root.with_name("clean"))
    shutil.copytree(project.root, clean.root, ignore=shutil.ignore_patterns(".neuralmind", ".git"))
    clean.run("build")
    counts, places = contents(project)
    assert (counts, places) == contents(clean)
    assert places and lines_checked
