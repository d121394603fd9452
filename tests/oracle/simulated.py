"""Compares cuvet's findings on programs of contents, global races and streams with what simulate.py shows."""

import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from as_cuda import PRELUDE, Writer
from pipelines import contents_program, race_program, stream_program
from simulate import Access, Program, Run, Step

PROGRAMS_PER_FILE = 50
SHOWN_BY = {"global-bounds": "outside", "global-uninit": "unwritten", "global-race": "racy", "stream-race": "unordered"}


@dataclass
class Kind:
    make: Callable[[Random], Program]
    rules: set[str]  # of SHOWN_BY; the programs take no care for the others
    must_find: str = ""  # silence about this fault calls a race safe


KINDS = {"contents": Kind(contents_program, {"global-bounds", "global-uninit"}),
         "races": Kind(race_program, {"global-bounds", "global-race"}, "plainly_racy"),
         "streams": Kind(stream_program, {"global-bounds", "stream-race"}, "unordered")}


class Case:
    def __init__(self, name: str, kind: Kind) -> None:
        program = kind.make(Random(name))
        self.name, self.truth, self.lines = name, Run(program).lines, Writer(name, program).lines
        self.verdicts: defaultdict[Access | Step | None, list[str]] = defaultdict(list)  # in the order of their columns
        self.findings: list[tuple[str, Access | Step | None, str]] = []


def analyse(cases: list[Case], kind: Kind, folder: Path, cuvet: Path) -> None:
    rows = [(case, text, owner) for case in cases for text, owner in case.lines]
    source = folder / f"{cases[0].name}.cu"
    source.write_text("".join(text + "\n" for text in [*PRELUDE, *(row[1] for row in rows)]))
    disabled = ",".join(sorted(set(SHOWN_BY) - kind.rules))
    done = subprocess.run([cuvet, "check", "--arch", "sm_90", "--disable", disabled, "--sarif", "out.sarif", source],
                          cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"cuvet failed on {cases[0].name} to {cases[-1].name}:\n{done.stderr}")
    run = json.loads((folder / "out.sarif").read_text())["runs"][0]
    for place in (place for listed in run["properties"]["accessLists"] for place in listed["places"]):
        case, _, owner = rows[int(place.partition(":")[0]) - len(PRELUDE) - 1]
        case.verdicts[owner].append(place.split()[1])
    for result in run["results"]:
        case, _, owner = rows[result["locations"][0]["physicalLocation"]["region"]["startLine"] - len(PRELUDE) - 1]
        case.findings.append((result["ruleId"], owner, result["message"]["text"]))


def compare(case: Case, kind: Kind, totals: Counter[str], show_misses: bool) -> list[str]:
    truth = case.truth
    problems = [f"{rule} is false: {message}" for rule, owner, message in case.findings
                if owner not in truth[SHOWN_BY.get(rule, "")]]
    for text, owner in case.lines:
        if owner not in truth["reached"]:
            continue
        # A line's other accesses, to the table and the cursor, are never out of bounds.
        verdict = next((word for word in ("faulty", "undecided", "conditional", "proved")
                        if word in case.verdicts[owner]), "uncounted")
        totals[verdict] += 1
        if verdict in ("uncounted", "proved" if owner in truth["outside"] else "faulty"):
            problems.append(f"{verdict}, wrongly: {text.strip()}")
    faults = [SHOWN_BY[rule] for rule in sorted(kind.rules) if truth[SHOWN_BY[rule]]]
    if truth[kind.must_find] and not case.findings:
        problems.append("a race is called safe")
    totals["programs"] += 1
    totals["faulty programs"] += bool(faults)
    totals["flagged"] += bool(faults and case.findings)
    totals["disagreements"] += bool(problems)
    if show_misses and faults and not case.findings:
        problems += [f"missed: {fault}: {text.strip()}" for fault in faults for text, owner in case.lines
                     if owner in truth[fault]]
    return problems


def check_simulated(name: str, count: int, seed: int, cuvet: Path, folder: Path, show_misses: bool) -> Counter[str]:
    """Prints each program that disagrees."""
    totals: Counter[str] = Counter()
    for first in range(0, count, PROGRAMS_PER_FILE):
        cases = [Case(f"{name}_{seed}_{number}", KINDS[name])
                 for number in range(first, min(first + PROGRAMS_PER_FILE, count))]
        analyse(cases, KINDS[name], folder, cuvet)
        for case in cases:
            if problems := compare(case, KINDS[name], totals, show_misses):
                print("\n".join([*(f"// {problem}" for problem in problems), *(text for text, _ in case.lines), ""]),
                      flush=True)
    return totals
