"""A floor under recall's accuracy on the depot. The prompts and their answers are model-written."""

import depot
from harness import named

FLOORS = {"hit@1": 0.8, "hit@5": 0.9, "silence": 0.8}
UNRELATED = [depot.EXPORTS, depot.MERGE, depot.REVIEWS, depot.SLACK, depot.SIGNATURE_PAD]

# A prompt, the files of which any is right, and the files that its session has opened.
NEEDS = [
    # Questions
    ("where is the volumetric weight worked out?", [depot.TARIFFS], []),
    ("how do we decide the order of a van's stops?", [depot.PLANNER], []),
    ("do gifts pay duty?", [depot.CUSTOMS], []),
    ("what happens when a merchant's webhook keeps failing?", [depot.WEBHOOK], []),
    ("is VAT added before or after the fuel surcharge?", [depot.INVOICES], []),
    ("why can't I hold a shipment once it is on the van?", [depot.HANDLER], []),
    ("which port do we listen on by default?", [depot.ADDRESS], []),
    ("how do I restore a backup?", ["docs/operations.md"], []),
    ("who calls get_label?", [depot.POSTAGE, depot.COUNTER], []),
    ("wo wird der Refund berechnet?", [depot.REFUNDS], []),
    # Requests and reports
    ("charge the weekend surcharge on sundays too", [depot.SURCHARGES], []),
    ("the checkout cookie should expire after an hour", [depot.COOKIES], []),
    ("use semicolons in the accountants' csv", [depot.EXPORTS], []),
    ("CreateShipment lets the same barcode in twice", [depot.HANDLER], []),
    ("allow 8 minutes per stop in estimateArrival", [depot.ETA], []),
    ("the signature pad is too small on tablets", [depot.SIGNATURE_PAD], []),
    ("add a date picker to the pickup form", [depot.PICKUP_FORM], []),
    ("make the banner background dark blue", [depot.STYLES], []),
    ('change "Welcome back" to something warmer', [depot.LOCALE], []),
    ("the logs are full of: no parcel carries the barcode", [depot.STORE], []),
    ("add an index on payer to the ledger table", [depot.LEDGER], []),
    ("drop the deprecated linters from golangci", [".golangci.yml"], []),
    ("number the rows of the courier app's parcel list", [depot.PARCEL_LISTS["courier"]], []),
    ("the balance is doubled after merging two accounts", [depot.MERGE], []),
    # Follow-ups
    ("add a test for that", [depot.INVOICES_TEST], [depot.INVOICES]),
    ("update the tests to match", [depot.HANDLER_TEST], [depot.HANDLER]),
    ("the test is right, so fix the code", [depot.CUSTOMS], [depot.CUSTOMS_TEST]),
    ("the table needs the new field too", [depot.LEDGER], [depot.EXPORTS]),
    ("now put that surcharge on the invoice", [depot.INVOICES], [depot.SURCHARGES]),
    (
        "do the same in the backoffice",
        [depot.PARCEL_LISTS["backoffice"]],
        [depot.PARCEL_LISTS["portal"]],
    ),
    # Changes of topic
    ("where is the price per kilogram for the islands?", [depot.TARIFFS], UNRELATED),
    ("something else: cap the webhook backoff at a minute", [depot.WEBHOOK], UNRELATED),
]

# A prompt, and the files that its session has opened.
NEEDS_NOTHING = [
    ("good morning", []),
    ("what can you do?", []),
    ("make a PR for this branch", []),
    ("merge main into this branch", []),
    ("reply to the comments on my pull request", []),
    ("give me two sentences for the team's Slack", []),
    ("what is the capital of Portugal?", []),
    ("yes", [depot.TARIFFS]),
    ("ok go ahead", [depot.CUSTOMS]),
    ("perfect, thank you", [depot.HANDLER]),
    ("squash those commits and push", [depot.EXPORTS]),
    ("oui, vas-y", [depot.INVOICES]),
]


def test_recall_stays_above_its_floors(project):
    depot.build_depot(project)

    def ask(prompt, opened, session):
        for path in opened:
            project.read(path, session=session)
        return project.prompt(prompt, session=session)

    results = {measure: [] for measure in FLOORS}
    for number, (prompt, right, opened) in enumerate(NEEDS):
        assert all((project.root / path).is_file() for path in right + opened)
        files = named(ask(prompt, opened, f"need-{number}"))
        for places in [1, 5]:
            is_hit = bool(set(files[:places]) & set(right))
            results[f"hit@{places}"].append((is_hit, f"{prompt!r} needs {right}, got {files[:5]}"))
    for number, (prompt, opened) in enumerate(NEEDS_NOTHING):
        block = ask(prompt, opened, f"nothing-{number}")
        results["silence"].append((block == "", f"{prompt!r} got {named(block)}"))

    shares, report = {}, []
    for measure, cases in results.items():
        misses = [f"  {text}" for is_right, text in cases if not is_right]
        shares[measure] = (len(cases) - len(misses)) / len(cases)
        report += [f"{measure}: {shares[measure]:.0%}, floor {FLOORS[measure]:.0%}", *misses]
    assert all(shares[measure] >= floor for measure, floor in FLOORS.items()), "\n".join(report)
