"""Headless Chromium. A test fails on any error in the console, and on any request that leaves its server."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.waiting import PATIENCE_S

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


# Not for the whole session: Playwright keeps an event loop running, which asynchronous tests cannot share.
@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        missing = "Chromium is not installed: put it on PATH, or name it in CHROMIUM"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """`visit(url, refusals=[422])` gives a page. Chromium logs each refusal as an error, so name those that are due."""
    contexts, complaints = [], []

    def open_page(url, *, refusals=(), width=1440, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_S * 1000)
        home = url.partition("#")[0]

        def check_message(message):
            if message.type == "error" and not any(f"a status of {status} " in message.text for status in refusals):
                complaints.append(f"{message.text} ({message.location['url']})")

        page.on("console", check_message)
        page.on("pageerror", lambda error: complaints.append(error.stack or error.message))
        page.on("dialog", lambda dialog: (complaints.append(f"a script ran: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(home) or complaints.append(sent.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def show(server, visit):
    """`show(scenario, "?at=90")` stores a scenario, runs it to `to` seconds, and opens its page."""

    def open_scenario(scenario, view="", *, to=900, **options):
        path = server.create(scenario)
        if to is not None:
            server.post(f"{path}/advance", {"to": to})
        return visit(f"{server.url}/#/s/{path.rpartition('/')[2]}{view}", **options)

    return open_scenario
