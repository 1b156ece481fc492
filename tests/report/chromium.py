"""The system's Chromium, kept from the network."""

import os
import shutil
from contextlib import closing, contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ^NOTFOUND",
]


@contextmanager
def start_chromium():
    from playwright.sync_api import sync_playwright

    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # its sandbox refuses root
    with sync_playwright() as playwright:
        options = {"executable_path": CHROMIUM, "args": FLAGS, "chromium_sandbox": not as_root}
        with closing(playwright.chromium.launch(**options)) as browser:
            yield browser


def texts(tab, selector):
    return tab.eval_on_selector_all(selector, "nodes => nodes.map(node => node.innerText.trim())")


def lines(tab):
    return [int(line) for line in texts(tab, "td.line")]
