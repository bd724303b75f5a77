"""The depot, a small monorepo with a history, and readers for the parts of a recall block."""

import re
import time

DAY = 86_400

COOKIES = "billing/src/billing/cookies.py"
COUNTER = "billing/src/billing/counter.py"
CUSTOMS = "billing/src/billing/customs.py"
EXPORTS = "billing/src/billing/exports.py"
INVOICES = "billing/src/billing/invoices.py"
MERGE = "billing/src/billing/merge.py"
MODELS = "billing/src/billing/models.py"
POSTAGE = "billing/src/billing/postage.py"
REFUNDS = "billing/src/billing/refunds.py"
REVIEWS = "billing/src/billing/reviews.py"
SURCHARGES = "billing/src/billing/surcharges.py"
TARIFFS = "billing/src/billing/tariffs.py"
CUSTOMS_TEST = "billing/tests/test_customs.py"
INVOICES_TEST = "billing/tests/test_invoices.py"
TARIFFS_TEST = "billing/tests/test_tariffs.py"
LEDGER = "warehouse/ledger.sql"

ADDRESS = "dispatch/internal/netutil/address.go"
HANDLER = "dispatch/internal/handler/shipment.go"
HANDLER_TEST = "dispatch/internal/handler/shipment_test.go"
PAGES = "dispatch/internal/handler/pages.go"
PLANNER = "dispatch/internal/routing/planner.go"
SLACK = "dispatch/internal/notify/slack.go"
STORE = "dispatch/internal/store/parcels.go"
WEBHOOK = "dispatch/internal/webhook/deliver.go"
NOT_FOUND = "dispatch/templates/not_found.html"
TRACKING = "dispatch/templates/tracking.html"
STYLES = "dispatch/static/site.css"

ETA = "packages/eta/src/index.ts"
LOCALE = "apps/portal/src/locales/en_GB.json"
PICKUP_FORM = "apps/portal/src/components/pickup-form.tsx"
SIGNATURE_PAD = "apps/courier/src/components/signature-pad.tsx"
PARCEL_LISTS = {
    app: f"apps/{app}/src/components/parcel-list.tsx" for app in ["portal", "courier", "backoffice"]
}

# Oldest first: a message, then its changes. A string adds that file or folder, and
# (path, before, after) edits a file. The fixture holds the files as the last commit leaves them.
HISTORY = [
    ("Start the depot", "README.md", "package.json", "legacy", "dispatch/go.mod"),
    (
        "Book shipments in and hold them",
        *(HANDLER, HANDLER_TEST, STORE, "dispatch/internal/pb", "dispatch/internal/mocks"),
    ),
    ("Serve the tracking page", PAGES, "dispatch/templates", STYLES, "dispatch/cmd", ADDRESS),
    ("Price by weight and zone", "billing/src/billing/__init__.py", MODELS, TARIFFS, TARIFFS_TEST),
    ("Send monthly invoices", INVOICES, INVOICES_TEST, SURCHARGES),
    ("Call merchants' webhooks", WEBHOOK),
    ("Export the day's takings", EXPORTS, LEDGER),
    ("Add the three web apps", "apps", "packages", "package-lock.json"),
    ("Charge duty on imports", CUSTOMS, CUSTOMS_TEST),
    (
        "Break the takings down by zone",
        (EXPORTS, '"cents",\n', '"cents",\n    "zone",\n'),
        (LEDGER, "INTEGER NOT NULL,\n", "INTEGER NOT NULL,\n    zone TEXT,\n"),
    ),
    ("Plan each van's route", PLANNER),
    (
        "Stop the thundering herd after an outage\n\n"
        "Every queued call woke in the same second and knocked the receiver over again.",
        (WEBHOOK, '\t"time"\n', '\t"math/rand"\n\t"time"\n'),
        (WEBHOOK, "return wait\n", "return wait + time.Duration(rand.Int63n(int64(wait)))\n"),
    ),
    ("Sell postage over the counter", POSTAGE, COUNTER, COOKIES),
    (
        "Tell the accountants who paid",
        (EXPORTS, '"zone",\n', '"zone",\n    "payer",\n'),
        (LEDGER, "zone TEXT,\n", "zone TEXT,\n    payer TEXT,\n"),
    ),
    ("Warn the yard about late vans", SLACK),
    ("Merge duplicate accounts", MERGE),
    ("Address review comments", (TARIFFS, "[consignment.zone]", ".get(consignment.zone, 240)")),
    ("Refund late deliveries, and ask how we did", REFUNDS, REVIEWS),
    (
        "Record when a bill was settled",
        (EXPORTS, '"payer",\n', '"payer",\n    "settled_on",\n'),
        (LEDGER, "payer TEXT,\n", "payer TEXT,\n    settled_on DATE,\n"),
    ),
    ("Lint the service", ".golangci.yml"),
    ("Write the runbook, a tutorial and the spring plan", "docs"),
]


def build_depot(project, *, history=True):
    """Commits the depot and builds it. Without `history`, the same files are one commit."""
    project.copy_fixture("depot")
    if history:
        replay_history(project)
    else:
        project.commit("Start the depot")
    project.run("build")
    return project


def replay_history(project):
    edits = [change for _, *changes in HISTORY for change in changes if isinstance(change, tuple)]
    for path, before, after in reversed(edits):
        substitute(project, path, after, before)
    project.git("init", "-q", "-b", "main")
    for number, (message, *changes) in enumerate(HISTORY):
        for change in changes:
            if isinstance(change, tuple):
                substitute(project, *change)
        project.git("add", *(it if isinstance(it, str) else it[0] for it in changes))
        date = f"{int(time.time()) - (len(HISTORY) - number) * 3 * DAY} +0000"
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        project.git("commit", "-q", "-m", message, env=dates)
    assert not project.git("status", "--porcelain"), "HISTORY must add every file of the fixture"


def substitute(project, path, old, new):
    text = (project.root / path).read_text()
    assert text.count(old) == 1, f"{path} must hold {old!r} once"
    project.write(path, text.replace(old, new))


def ranked(block):
    """The files under "Code matching this prompt:", best first."""
    found = re.search(r"(?m)^Code matching this prompt:\n((?:- .*\n?)*)", block)
    return re.findall(r"(?m)^- (.+?)(?:: |$)", found[1]) if found else []


def first(block):
    """The best match, or None."""
    return next(iter(ranked(block)), None)


def excerpts(block):
    """Each excerpt's path, line numbers and code, and whether it is marked as cut."""
    pattern = r"(?ms)^From ([^\n]+), lines (\d+)-(\d+):\n(`{3,})\n(.*?)^\4$(\n+Cut:)?"
    return [
        {"path": path, "lines": range(int(start), int(end) + 1), "code": code, "cut": bool(cut)}
        for path, start, end, _, code, cut in re.findall(pattern, block)
    ]


def matching_lines(block):
    """The (path, line number, text) under "Lines that hold …", and the line after their fence."""
    pattern = r"(?ms)^Lines that hold the prompt's words[^\n]*\n(`{3,})\n(.*?)^\1$\n?([^\n]*)"
    found = re.search(pattern, block)
    if not found:
        return [], ""
    lines = re.findall(r"(?m)^(.+?):(\d+): (.*)", found[2])
    return [(path, int(number), text) for path, number, text in lines], found[3]
