"""Drives headless Chromium through its DevTools pipe."""

import base64
import fcntl
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe"]


class Browser:
    """One page. `events` collects what the page reports: exceptions and network requests among them."""

    def __init__(self, profile: Path) -> None:
        assert CHROMIUM
        their_input, commands = os.pipe()
        replies, their_output = os.pipe()

        def connect() -> None:
            """Chromium reads descriptor 3 and writes descriptor 4."""
            spares = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (their_input, their_output)]
            os.dup2(spares[0], 3)
            os.dup2(spares[1], 4)

        # Chromium refuses to start as root with its sandbox on.
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen([CHROMIUM, *flags, f"--user-data-dir={profile}"], preexec_fn=connect,
                                        close_fds=False, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(their_input)
        os.close(their_output)
        self.commands, self.replies = open(commands, "wb"), open(replies, "rb", buffering=0)
        self.pending = b""
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.pending:
            more = self.replies.read(1 << 20)
            if not more:
                raise RuntimeError("Chromium ended")
            self.pending += more
        text, self.pending = self.pending.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        self.commands.write(json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode())
        self.commands.write(b"\0")
        self.commands.flush()
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def reported(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page: Path, scheme: str = "light", width: int = 1400, height: int = 900,
             address: str = "") -> None:
        """`address` is the fragment, with its `#`. Nothing of an earlier page stays, not even its history."""
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        for url in ("about:blank", page.as_uri() + address):
            self.events.clear()
            self.call("Page.navigate", url=url)
            while not self.reported("Page.loadEventFired"):
                self.receive()
        self.call("Page.resetNavigationHistory")

    def travel(self, script: str) -> None:
        """Runs a script that moves within the page's history, and waits until the page has followed."""
        wait = f"new Promise(end => {{ addEventListener('popstate', () => end()); {script}; setTimeout(end, 9000) }})"
        self.call("Runtime.evaluate", expression=wait, awaitPromise=True)

    def click(self, selector: str) -> None:
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")

    def choose(self, select: str, value: str) -> None:
        self.evaluate(f"{{ const e = document.getElementById('{select}'); e.value = {json.dumps(value)};"
                      "e.dispatchEvent(new Event('input', {bubbles: true})) }")

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"))

    def press(self, *keys: str) -> None:
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self) -> None:
        """Chromium ends when its pipe closes."""
        self.commands.close()
        self.process.wait(timeout=60)
        self.replies.close()
