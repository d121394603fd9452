"""A client of the Language Server Protocol, as small as the tests need."""

import json
import queue
import subprocess
import threading
from pathlib import Path
from typing import Any

from harness import CUVET

Json = dict[str, Any]


class Editor:
    def __init__(self, folder: Path, environment: dict[str, str], *options: str) -> None:
        self.server = subprocess.Popen([CUVET, "lsp", *options], cwd=folder, env=environment, stdin=subprocess.PIPE,
                                       stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.answers: queue.Queue[Json] = queue.Queue()
        self.published: queue.Queue[Json] = queue.Queue()
        self.version = 0
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        self.capabilities = self.ask("initialize", {"capabilities": {}})["result"]["capabilities"]

    def read(self) -> None:
        output = self.server.stdout
        assert output
        while header := output.readline():
            output.readline()
            message = json.loads(output.read(int(header.split(b":")[1])))
            (self.published if "method" in message else self.answers).put(message)

    def send_bytes(self, data: bytes) -> None:
        assert self.server.stdin
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def tell(self, method: str, parameters: Json, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **more}).encode()
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def ask(self, method: str, parameters: Json) -> Json:
        self.tell(method, parameters, id=1)
        return self.answers.get(timeout=300)

    def open(self, path: Path, text: str) -> None:
        self.version += 1
        self.tell("textDocument/didOpen",
                  {"textDocument": {"uri": path.as_uri(), "languageId": "cuda", "version": self.version, "text": text}})

    def change(self, path: Path, text: str) -> None:
        self.version += 1
        self.tell("textDocument/didChange", {"textDocument": {"uri": path.as_uri(), "version": self.version},
                                             "contentChanges": [{"text": text}]})

    def diagnostics(self) -> list[Json]:
        """The next that are published for the newest text."""
        while (published := self.published.get(timeout=300)["params"]).get("version") != self.version:
            continue
        return list(published["diagnostics"])

    def at(self, method: str, path: Path, line: int, character: int) -> Any:
        position = {"line": line, "character": character}
        return self.ask(f"textDocument/{method}", {"textDocument": {"uri": path.as_uri()}, "position": position,
                                                   "range": {"start": position, "end": position}})["result"]

    def close(self) -> None:
        with self.server:
            self.server.terminate()
            self.reader.join()


def apply_edits(text: str, edits: list[Json]) -> str:
    """For text whose characters are one UTF-16 unit each."""
    def offset(position: Json) -> int:
        return sum(map(len, text.splitlines(keepends=True)[:position["line"]])) + int(position["character"])

    spans = [(offset(edit["range"]["start"]), offset(edit["range"]["end"]), edit["newText"]) for edit in edits]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text
