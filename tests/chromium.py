"""Opens a page in the machine's own Chromium, and notes all that it asks for or complains of."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from harness import PATIENCE_SECONDS

NAMES = ["chromium", "chromium-browser", "google-chrome"]


@contextmanager
def launched():
    chosen = os.environ.get("CHROMIUM_PATH")
    program = next(filter(None, map(shutil.which, [chosen] if chosen else NAMES)), None)
    assert program, "install Chromium, or name it in CHROMIUM_PATH"
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def visiting(browser, file, **options):
    """The page, and a list of its errors and of its requests for anything but itself."""
    options = {"viewport": {"width": 1280, "height": 800}, "offline": True, **options}
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page, address, faults = context.new_page(), file.as_uri(), []
        page.on("request", lambda it: it.url.startswith(address) or faults.append(it.url))
        page.on("console", lambda it: it.type == "error" and faults.append(it.text))
        page.on("pageerror", lambda it: faults.append(it.stack))
        page.goto(address)
        yield page, faults
