"""Open a file in the system's Chromium, and note every request and error."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright


def chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


@contextlib.contextmanager
def open_page(path, width=1100):
    faults = []

    def note_request(request):
        if request.url != path.as_uri():
            faults.append(request.url)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=["--disable-quic"])
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("request", note_request)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.goto(path.as_uri())
        yield page, faults
        browser.close()
