#!/usr/bin/env python3
"""Counts cuvet's findings and verdicts on real projects, then plants faults in a copy and counts those it finds."""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from draw import Draw, Site
from edits import KINDS
from measure import Cost, measure
from workspace import Workspace, read

ROOT = Path(__file__).resolve().parents[1]
VERDICTS = ("proved", "conditional", "faulty", "undecided")


@dataclass
class Outcome:
    findings: set[str]  # each is a place and a rule
    accesses: dict[str, int]
    failures: list[str]
    cost: Cost

    def __str__(self) -> str:
        total = sum(self.accesses.get(verdict, 0) for verdict in VERDICTS)
        counts = ", ".join(f"{self.accesses[verdict]} {verdict} ({self.accesses[verdict] / max(total, 1):.0%})"
                           for verdict in VERDICTS if verdict in self.accesses)
        return (f"{len(self.findings)} findings; {total} accesses: {counts}; {len(self.failures)} failures; "
                f"{self.cost.seconds:.1f} CPU s, {self.cost.mebibytes:.0f} MiB")


class Yardstick:
    """All runs share one cache, so after the first only the programs that hold an edited file are analysed again."""

    def __init__(self, options: argparse.Namespace, workspace: Workspace, scratch: Path) -> None:
        self.options, self.workspace, self.scratch = options, workspace, scratch
        self.unedited: dict[bool, Outcome] = {}

    def check(self, latent: bool) -> Outcome:
        log = self.scratch / "log.sarif"
        log.unlink(missing_ok=True)
        cost = measure([self.options.cuvet, "check", "-p", self.workspace.database, "--root", self.workspace.root,
                        "--arch", self.options.arch, "--cuda-path", self.options.cuda, "--jobs", str(self.options.jobs),
                        "--cache-dir", self.scratch / "cache", "--sarif", log, *["--latent"] * latent],
                       self.workspace.root, allowed=(0, 1, 2))
        if not log.exists():
            raise RuntimeError(f"cuvet wrote no log:\n{cost.output}")
        run = json.loads(log.read_bytes())["runs"][0]
        places = [(result["locations"][0]["physicalLocation"], result["ruleId"]) for result in run["results"]]
        notes = run["invocations"][0].get("toolExecutionNotifications", [])
        return Outcome({f"{unquote(at['artifactLocation']['uri'])}:{at['region']['startLine']} {rule}"
                        for at, rule in places}, run["properties"]["accesses"],
                       [note["message"]["text"] for note in notes if note.get("level") == "error"], cost)

    def baseline(self, latent: bool) -> Outcome:
        if latent not in self.unedited:
            self.unedited[latent] = self.check(latent)
        return self.unedited[latent]

    def finds(self, site: Site, latent: bool) -> bool:
        before = self.baseline(latent)
        with self.workspace.changed(site.file, site.edit.apply(read(site.file))):
            after = self.check(latent)
        added = sorted(after.findings - before.findings)
        print(f"    {'--latent' if latent else 'default'}: {'found' if added else 'missed'} "
              f"({after.cost.seconds:.1f} CPU s)", *added[:3], *["..."] * (len(added) > 3), sep="  ", flush=True)
        if len(after.failures) > len(before.failures):
            print("    more failures than without the edit:", *set(after.failures) - set(before.failures))
        return bool(added)

    def describe(self, site: Site) -> str:
        text, edit = read(site.file), site.edit
        head, tail = text[:edit.start].rpartition("\n")[2], text[edit.end:].partition("\n")[0]
        old, new = (" ".join((head + middle + tail).split()) for middle in (text[edit.start:edit.end], edit.new))
        line = text.count("\n", 0, edit.start) + 1
        return f"{site.file.relative_to(self.workspace.root)}:{line}: {edit.kind}\n    old: {old}\n    new: {new}"

    def run(self, tally: Counter[tuple[str, str]]) -> None:
        options, name = self.options, self.workspace.original.name
        if not options.list:
            print(f"{name}: {self.baseline(False)}", *sorted(self.baseline(False).findings), sep="\n    ", flush=True)
        if options.count <= 0:
            return
        draw = Draw(self.workspace, options.cuda / "bin/nvcc", options.arch)
        sites = draw.sites(sorted(set(options.kind or KINDS)), options.count, options.seed)
        if len(sites) < options.count:
            print(f"{name}: only {len(sites)} sites to draw")
        for site in sites:
            print(self.describe(site), flush=True)
            if not options.list:
                found = self.finds(site, latent=False)
                for column, holds in (("planted", True), ("default", found),
                                      ("latent", found or (options.latent and self.finds(site, latent=True)))):
                    tally[site.edit.kind, column] += holds
                    tally["all", column] += holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("databases", nargs="+", type=Path, help="compile databases, or the folders that hold them")
    parser.add_argument("--cuvet", type=lambda path: Path(path).resolve(), default=ROOT / "build/bin/cuvet",
                        help="the command to measure")
    parser.add_argument("--count", type=int, default=5, help="faults to plant in each project")
    parser.add_argument("--seed", type=int, default=1, help="of the draw")
    parser.add_argument("--kind", action="append", choices=KINDS, help="plant these kinds only")
    parser.add_argument("--latent", action="store_true", help="try each missed fault again with --latent")
    parser.add_argument("--list", action="store_true", help="print the draw, and analyse nothing")
    parser.add_argument("--root", type=Path, help="the folder to copy, when it is not the sources' repository")
    parser.add_argument("--arch", default="sm_90", help="the architecture")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cuvet's processes")
    parser.add_argument("--cuda", type=Path, default=os.environ.get("CUDA_HOME", "/usr/local/cuda"), help="the toolkit")
    options = parser.parse_args()

    # An entry that is evicted would be analysed again for every fault.
    os.environ["CUVET_CACHE_MIB"] = str(1 << 16)
    tally: Counter[tuple[str, str]] = Counter()
    for database in options.databases:
        with tempfile.TemporaryDirectory(prefix="cuvet-bench-") as folder:
            try:
                Yardstick(options, Workspace(database, options.root, Path(folder)), Path(folder)).run(tally)
            except (OSError, ValueError, RuntimeError) as error:
                print(f"{database}: error: {error}", file=sys.stderr)
                return 2
    if tally:
        columns = {"planted": "Planted", "default": "Found"} | ({"latent": "With `--latent`"} if options.latent else {})
        print("\n| Fault |", " | ".join(columns.values()), "|\n" + "|---" * (len(columns) + 1) + "|")
        for kind in (kind for kind in (*KINDS, "all") if tally[kind, "planted"]):
            print(f"| {kind} |", " | ".join(str(tally[kind, column]) for column in columns), "|")
    return 0


if __name__ == "__main__":
    sys.exit(main())
