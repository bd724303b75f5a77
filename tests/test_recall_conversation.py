"""Recall uses the session and the history. Controls run first, so nothing is learned before."""

import secrets

import pytest

from depot import (
    COOKIES,
    CUSTOMS,
    CUSTOMS_TEST,
    EXPORTS,
    INVOICES,
    LEDGER,
    PARCEL_LISTS,
    PLANNER,
    REFUNDS,
    SURCHARGES,
    TARIFFS,
    TARIFFS_TEST,
    WEBHOOK,
    build_depot,
    first,
    ranked,
    substitute,
)
from harness import named

DUTY = "when is a gift free of import duty?"
RETRIES = "how many times is a merchant's webhook retried?"
# It fits either question above.
LIMIT = "make that limit configurable"
# It fits each of the three apps.
SORTING = "sort the parcel list by barcode"
# Neither the route planner nor its commit has the words that these two share.
COMPLAINT = "the Leeds drivers say they zigzag across town all morning"
COMPLAINT_AGAIN = "drivers in Leeds still zigzag across town, can you fix it?"
# For prompts so vague that only their ranking is at stake.
ALWAYS = {"NEURALMIND_RECALL_MIN_SIMILARITY": 0}
RECAP_OFF = {"NEURALMIND_SESSION_RECAP": 0}


@pytest.fixture
def depot(project):
    return build_depot(project)


@pytest.fixture
def squashed(project, tmp_path):
    """The same files with no history to learn from."""
    other = build_depot(project.at(tmp_path / "squashed"), history=False)
    yield other
    other.settle()


def fix_after(project, prompt, path, **options):
    project.prompt(prompt, **options)
    project.read(path, **options)
    project.edited(path, **options)
    project.settle()
    project.run("build")


def stored(project):
    """All that the project keeps, in lower case as an index might have it."""
    project.settle()
    files = [file for file in project.state.rglob("*") if file.is_file()]
    return b"\n".join(file.read_bytes() for file in files).lower()


@pytest.mark.parametrize(("source", "test"), [(CUSTOMS, CUSTOMS_TEST), (TARIFFS, TARIFFS_TEST)])
def test_an_opened_file_brings_in_its_test(depot, source, test):
    prompt = "is the zero case covered by a test? add one if not"
    assert first(depot.prompt(prompt, session="control")) != test
    depot.read(source)
    assert first(depot.prompt(prompt)) == test


def test_an_edited_file_brings_in_the_file_that_changes_with_it(depot, squashed):
    prompt = "add a currency field as well, everywhere it is needed"
    assert first(depot.prompt(prompt, session="control", env=ALWAYS)) != LEDGER
    squashed.edited(EXPORTS)
    assert first(squashed.prompt(prompt, env=ALWAYS)) != LEDGER
    depot.edited(EXPORTS)
    assert first(depot.prompt(prompt, env=ALWAYS)) == LEDGER


def test_an_earlier_prompt_says_what_a_follow_up_is_about(depot):
    depot.prompt(DUTY, session="duty")
    depot.prompt(RETRIES, session="retries")
    assert first(depot.prompt(LIMIT, session="duty")) == CUSTOMS
    assert first(depot.prompt(LIMIT, session="retries")) == WEBHOOK


def test_an_earlier_prompt_brings_in_a_file_that_has_none_of_the_follow_ups_words(depot):
    prompt = "that is too stingy, change it so they get twice as much"
    assert REFUNDS not in named(depot.prompt(prompt, session="control", env=ALWAYS))
    depot.prompt("how big is the refund when we are three days late?")
    assert first(depot.prompt(prompt, env=ALWAYS)) == REFUNDS


def test_the_working_folder_puts_its_own_file_first(depot):
    for app, file in PARCEL_LISTS.items():
        assert first(depot.prompt(SORTING, session=app, cwd=str(depot.root / "apps" / app))) == file


def test_an_uncommitted_change_puts_its_file_first(depot):
    usual = first(depot.prompt(SORTING, session="control"))
    assert usual in PARCEL_LISTS.values()
    for file in sorted(set(PARCEL_LISTS.values()) - {usual}):
        substitute(depot, file, "<li ", '<li className="row" ')
        depot.run("build")
        assert first(depot.prompt(SORTING, session=file.split("/")[1])) == file
        depot.git("checkout", "--", file)


def test_words_that_only_a_commit_message_has_find_its_file(depot, squashed):
    prompt = "we had the thundering herd again after the outage, please fix"
    assert WEBHOOK not in named(squashed.prompt(prompt))
    assert first(depot.prompt(prompt)) == WEBHOOK


def test_a_prompt_finds_what_an_earlier_session_edited_after_a_similar_one(depot):
    assert PLANNER not in named(depot.prompt(COMPLAINT_AGAIN, session="control"))
    fix_after(depot, COMPLAINT, PLANNER, session="earlier")
    assert first(depot.prompt(COMPLAINT_AGAIN, session="later")) == PLANNER
    unrelated = depot.prompt(DUTY, session="unrelated")
    assert first(unrelated) == CUSTOMS and PLANNER not in named(unrelated)


def test_an_opened_file_gives_up_its_place_until_a_compaction(depot):
    prompt = "bulky consignments are charged too little on the invoice, look at the weight"
    assert TARIFFS in ranked(depot.prompt(prompt, session="control"))
    depot.read(TARIFFS)
    files = ranked(depot.prompt(prompt))
    assert INVOICES in files and TARIFFS not in files
    depot.start("compact")
    assert TARIFFS in ranked(depot.prompt(prompt))


def test_a_file_that_another_session_opened_keeps_its_place(depot):
    depot.read(CUSTOMS, session="other")
    assert first(depot.prompt(DUTY)) == CUSTOMS


@pytest.mark.parametrize(
    "prompt", ["simplify tariffs.py", f"simplify {TARIFFS}", "simplify volumetric_weight"]
)
def test_an_opened_file_keeps_its_place_when_the_prompt_names_it_or_a_definition(depot, prompt):
    depot.read(TARIFFS)
    assert first(depot.prompt(prompt)) == TARIFFS


@pytest.mark.parametrize(
    ("prompt", "file"),
    [(RETRIES, WEBHOOK), ("how is the route of a van planned?", PLANNER)],
)
def test_a_change_of_topic_finds_its_file_with_five_others_open(depot, prompt, file):
    depot.prompt("the invoice total is a cent out when the fuel surcharge applies")
    for path in [EXPORTS, CUSTOMS, TARIFFS, SURCHARGES, INVOICES]:
        depot.read(path)
    depot.edited(INVOICES)
    assert first(depot.prompt(prompt)) == file


def test_one_clear_answer_names_one_file(depot):
    assert len(ranked(depot.prompt(SORTING, session="control"))) > 1
    assert ranked(depot.prompt("how is the checkout cookie signed?")) == [COOKIES]


@pytest.mark.parametrize(
    "prompt",
    ["yes", "sounds good, thanks", "commit this and push", "open a pull request", "ja, mach das"],
)
def test_assent_and_chores_get_nothing_in_mid_session(depot, prompt):
    # The edited file has a test that is still unopened, so there is something to offer.
    fix_after(depot, DUTY, CUSTOMS)
    assert depot.prompt(prompt) == ""
    assert CUSTOMS_TEST in named(depot.prompt("add a test for a gift right at the duty limit"))


def test_a_credential_in_a_commit_message_is_neither_kept_nor_searchable(depot):
    secret = secrets.token_hex(18)
    substitute(depot, SURCHARGES, "FUEL_PERCENT = 7", "FUEL_PERCENT = 9")
    depot.commit(f"Follow the Rotterdam spot quotation\n\nFetched with ghp_{secret} for now.")
    depot.run("build")
    block = depot.prompt("the Rotterdam spot quotation was fetched wrongly")
    assert secret not in block and secret[4:20].encode() not in stored(depot)
    assert first(block) == SURCHARGES
    assert SURCHARGES not in named(depot.prompt(secret, session="search"))


def test_a_credential_in_a_prompt_is_neither_kept_nor_searchable(depot):
    secret = secrets.token_hex(18)
    fix_after(depot, f"{COMPLAINT}, see their logs with ghp_{secret}", PLANNER, session="earlier")
    block = depot.prompt(COMPLAINT_AGAIN, session="later")
    assert secret not in block and secret[4:20].encode() not in stored(depot)
    assert first(block) == PLANNER
    assert PLANNER not in named(depot.prompt(secret, session="search"))


@pytest.mark.parametrize("switch", ["clear", "off"])
def test_without_the_record_a_sessions_earlier_prompt_has_no_effect(depot, switch):
    alone = depot.prompt(LIMIT, session="alone")
    question, file = (RETRIES, WEBHOOK) if first(alone) == CUSTOMS else (DUTY, CUSTOMS)
    env = RECAP_OFF if switch == "off" else {}
    assert first(depot.prompt(question, env=env)) == file
    if switch == "clear":
        depot.run("recap", "--clear")
    assert ranked(depot.prompt(LIMIT, env=env)) == ranked(alone)

    depot.prompt(question, session="control")
    assert first(depot.prompt(LIMIT, session="control")) == file


def test_clearing_the_recap_forgets_an_earlier_sessions_prompt(depot):
    fix_after(depot, COMPLAINT, PLANNER, session="earlier")
    assert first(depot.prompt(COMPLAINT_AGAIN, session="control")) == PLANNER
    depot.run("recap", "--clear")
    assert b"zigzag" not in stored(depot)
    assert PLANNER not in named(depot.prompt(COMPLAINT_AGAIN, session="later"))


def test_with_the_recap_off_nothing_is_learned_from_a_prompt(depot):
    fix_after(depot, COMPLAINT, PLANNER, session="unrecorded", env=RECAP_OFF)
    assert b"zigzag" not in stored(depot)
    assert PLANNER not in named(depot.prompt(COMPLAINT_AGAIN, session="later"))

    fix_after(depot, COMPLAINT, PLANNER, session="recorded")
    assert first(depot.prompt(COMPLAINT_AGAIN, session="control")) == PLANNER


def test_looking_for_uncommitted_changes_runs_no_filter_of_the_repositorys(depot, tmp_path):
    ran = tmp_path / "ran"
    depot.write(".gitattributes", "*.py filter=probe\n")
    depot.git("config", "filter.probe.clean", f"touch '{ran}'; cat")
    depot.git("config", "filter.probe.required", "true")
    # Git compares the contents only of a file that has kept its size.
    substitute(depot, SURCHARGES, "FUEL_PERCENT = 7", "FUEL_PERCENT = 9")
    depot.run("build")
    assert not ran.exists()
    assert SURCHARGES.encode() in (depot.state / "history/uncommitted").read_bytes()
    depot.git("status")
    assert ran.exists()
