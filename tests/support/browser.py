"""Playwright in Debian's Chromium. It runs in Node, behind tests/web/driver.js."""

import json
import os
import re
import subprocess
from pathlib import Path

from support import host
from support.paths import CACHE, ROOT

MODULES = CACHE / "tacho-playwright/node_modules"
LAPTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}


def camel(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)


class Remote:
    """An object of Playwright's JavaScript API, with names in snake_case and options as keywords:
    page.get_by_role("button", name="Reset").first().click()."""

    def __init__(self, browser, handle, path=()):
        self._browser, self._handle, self._path = browser, handle, path

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return Remote(self._browser, self._handle, (*self._path, camel(name)))

    def __call__(self, *args, **options):
        if options:
            args += ({camel(key): value for key, value in options.items()},)
        return self._browser.call(self._handle, self._path, args)


class Browser:
    def __init__(self):
        chromium = host.require_tool("chromium")
        assert MODULES.is_dir(), "Playwright is missing: run scripts/install-playwright"
        self.node = subprocess.Popen(
            [host.require_tool("node"), ROOT / "tests/web/driver.js", chromium], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8",
            env={**os.environ, "NODE_PATH": str(MODULES)})
        self.driver = Remote(self, 0)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.node.communicate(timeout=60)

    def call(self, handle, path, args):
        print(json.dumps({"handle": handle, "path": path, "args": args}, default=str),
              file=self.node.stdin, flush=True)
        answer = json.loads(self.node.stdout.readline())
        assert "error" not in answer, answer["error"]
        return Remote(self, answer["handle"]) if "handle" in answer else answer.get("value")

    def visit(self, address, viewport=LAPTOP, theme="light"):
        """Opens a file or a URL, from whose origin alone the page may load anything."""
        url = address.resolve().as_uri() if isinstance(address, Path) else address
        return self.driver.visit(url, viewport, theme)

    def close_pages(self):
        """Gives their console errors, exceptions, dialogs and outside requests."""
        return self.driver.close_pages()
