"""Drives a stock Firefox, which Playwright cannot, through its own Marionette protocol."""

import json
import socket
import subprocess
from contextlib import contextmanager

from tests.crawl.command import wait_until

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.manage-offline-status": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    # Fewer processes make for a quicker start.
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "extensions.webextensions.remote": False,
    "media.rdd-process.enabled": False,
    "network.process.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # the greeting
        self.send("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({selector!r})].map(n => n.innerText)")

    def click(self, selector):
        self.send("ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self._find(selector), text=text)

    def _find(self, selector):
        (reference,) = self.send("FindElement", using="css selector", value=selector).values()
        return reference


@contextmanager
def start_firefox(program, folder, **preferences):
    """Offline, with its profile and its downloads in `folder`."""
    preferences = PREFERENCES | {"browser.download.dir": str(folder)} | preferences
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = [
        program,
        "--headless",
        "--offline",
        "--marionette",
        "--no-remote",
        "--profile",
        folder,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced = folder / "MarionetteActivePort"
            port = int(wait_until(lambda: announced.exists() and announced.read_text(), 60))
            with (
                socket.create_connection(("127.0.0.1", port), 60) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
