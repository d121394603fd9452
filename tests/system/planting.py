"""Bundles whose findings are written by hand, so that the harness can be given findings that are false."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Planted:
    """An anchor is the first text that matches it; in `before@@piece`, the piece after that text. A leading `!`
    marks a macro's use. The finding lies at the first anchor."""

    file: Path
    rule: str
    anchors: dict[str, str]
    facts: dict[str, int | str] = field(default_factory=dict)
    properties: dict[str, Any] = field(default_factory=dict)


def locate(file: Path, root: Path, anchor: str) -> dict[str, Any]:
    before, _, piece = anchor.removeprefix("!").rpartition("@@")
    text = file.read_text()
    start = text.index(before + piece) + len(before)
    line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
    region = {"startLine": line, "endLine": line, "startColumn": column, "endColumn": column + len(piece),
              "properties": {"inMacro": anchor.startswith("!")}}
    return {"artifactLocation": {"uri": str(file.relative_to(root))}, "region": region}


def result(finding: Planted, root: Path) -> dict[str, Any]:
    anchors = [{"role": role, "at": locate(finding.file, root, text)} for role, text in finding.anchors.items()]
    return {"ruleId": finding.rule, "level": "error", "locations": [{"physicalLocation": anchors[0]["at"]}],
            "properties": {"grade": "certain", "message": "planted", "architecture": "sm_90", "fromMain": True,
                           "anchors": anchors, "witness": {"facts": finding.facts, "inputs": []},
                           **finding.properties}}


def plant(folder: Path, root: Path, findings: list[Planted], testcases: bool = False) -> None:
    """Writes a bundle without its harness. With `testcases`, each file is a NAME.bug.cu with its twin."""
    programs = []
    for file in sorted({finding.file for finding in findings}):
        twin = file.with_name(file.name.replace(".bug.", ".fixed."))
        for source in {file, twin} if testcases else {file}:
            copy = folder / "sources" / source.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        programs.append({"units": [str(file)], "files": [str(file)], "flags": [], "main": True,
                         **({"testcase": str(file), "twin": str(twin)} if testcases else {})})
    manifest = {"version": 1, "root": str(root), "arguments": [], "input": False, "programs": programs}
    run = {"tool": {"driver": {"name": "cuvet", "rules": []}}, "invocations": [{}],
           "originalUriBaseIds": {"SRCROOT": {"uri": root.as_uri() + "/"}},
           "results": [result(finding, root) for finding in findings],
           "properties": {"formatVersion": 1, "files": [], "accessLists": [], "suppressed": 0}}
    (folder / "bundle.json").write_text(json.dumps(manifest))
    (folder / "findings.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [run]}))
