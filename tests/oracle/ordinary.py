"""Compares cuvet's verdicts on ordinary programs with their runs on the CPU."""

import json
import os
import shutil
import subprocess
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from compose import Line, ordinary_program

PROGRAMS_PER_BATCH = 50
COMPILER = ["c++", "-std=c++17", "-w", "-pthread"]
# From the one that claims least, which speaks for a site with several places.
VERDICTS = ("faulty", "undecided", "conditional", "proved")


@dataclass
class Case:
    """A site is one access, which may spread over a statement and the helper that it calls."""

    name: str
    lines: list[Line]
    truth: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # sites, by runtime.h's word
    verdicts: defaultdict[int | None, set[str]] = field(default_factory=lambda: defaultdict(set))
    findings: list[tuple[str, int | None, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(line.cuda + "\n" for line in self.lines)

    @property
    def faults(self) -> set[int]:
        return self.truth["outside"] | self.truth["dead"]


def learn_truth(cases: list[Case], folder: Path) -> None:
    source = ['#include "runtime.h"']
    for number, case in enumerate(cases):
        source += [f"namespace p{number} {{ const int PROGRAM = {number};", *(line.cpu for line in case.lines), "}"]
    source += ["int main() {", *(f"run({number}, p{number}::entry);" for number in range(len(cases))), "}"]
    stem = folder / cases[0].name
    stem.with_suffix(".cpp").write_text("\n".join(source))
    subprocess.run([*COMPILER, stem.with_suffix(".cpp"), "-o", stem], check=True)
    for row in subprocess.run([stem], capture_output=True, text=True, check=True).stdout.splitlines():
        program, word, site = row.split()
        cases[int(program)].truth[word].add(int(site))
    if crashed := [case for case in cases if not case.truth["done"]]:
        raise RuntimeError(f"{crashed[0].name} crashes on the CPU:\n{crashed[0].text}")


def analyse(cases: list[Case], folder: Path, cuvet: Path) -> None:
    """Each program has a file and a `main` of its own, since that is what makes its globals known."""
    files = {f"{case.name}.cu": case for case in cases}
    for name, case in files.items():
        (folder / name).write_text(case.text)
    log = folder / f"{cases[0].name}.sarif"
    done = subprocess.run([cuvet, "check", "--arch", "sm_90", "--jobs", "1", "--root", folder, "--sarif", log, *files],
                          cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"cuvet failed on {cases[0].name} to {cases[-1].name}:\n{done.stderr}")
    run = json.loads(log.read_text())["runs"][0]
    for listed in run["properties"]["accessLists"]:
        if owner := files.get(listed["file"]["uri"]):
            for place in listed["places"]:
                owner.verdicts[owner.lines[int(place.partition(":")[0]) - 1].site].add(place.split()[1])
    for result in run["results"]:
        at = result["locations"][0]["physicalLocation"]
        case = files[at["artifactLocation"]["uri"]]
        case.findings.append((result["ruleId"], case.lines[at["region"]["startLine"] - 1].site,
                              result["message"]["text"]))


def is_true(case: Case, rule: str, site: int | None) -> bool:
    """Rules about a pointer may speak at the launch or the release, where there is no site."""
    if rule == "global-bounds":
        return site in case.truth["outside"]
    if rule == "api-argument":
        return bool(case.truth["released_twice"])
    if rule == "use-after-free":
        return bool(case.truth["dead"] | case.truth["released_twice"])
    return rule == "memory-space" and bool(case.truth["unmapped"])


def compare(case: Case, totals: Counter[str], show_misses: bool) -> list[str]:
    problems = [("false finding", f"{rule}: {message}") for rule, site, message in case.findings
                if not is_true(case, rule, site)]
    statements = {line.site: line.cuda.strip() for line in case.lines if line.site is not None and line.cpu}
    for site, statement in statements.items():
        verdict = min(case.verdicts[site], key=VERDICTS.index, default="uncounted")
        if verdict == "uncounted" and site not in case.truth["reached"]:
            continue
        totals[verdict] += 1
        if verdict == "uncounted":
            problems.append(("not counted", statement))
        elif verdict == "proved" and site in case.faults:
            problems.append((f"proved but {'dead' if site in case.truth['dead'] else 'outside'}", statement))
        elif verdict == "faulty" and site not in case.faults:
            problems.append(("faulty but safe", statement))
    totals["programs"] += 1
    totals["faulty programs"] += bool(case.faults)
    totals["flagged"] += bool(case.faults and case.findings)
    totals["disagreements"] += bool(problems)
    if show_misses and case.faults and not case.findings:
        problems.append(("missed", "dead" if case.truth["dead"] else "outside"))
    return [f"{case.name}: {kind}: {detail}" for kind, detail in problems]


def check_ordinary(count: int, seed: int, cuvet: Path, folder: Path, show_misses: bool) -> Counter[str]:
    """Prints each program that disagrees."""
    header = shutil.copy(Path(__file__).with_name("runtime.h"), folder)
    if count > 2 * PROGRAMS_PER_BATCH:
        subprocess.run([*COMPILER, "-x", "c++-header", header], check=True)

    def examine(first: int) -> list[Case]:
        names = [f"ordinary_{seed}_{number}" for number in range(first, min(first + PROGRAMS_PER_BATCH, count))]
        cases = [Case(name, ordinary_program(Random(name))) for name in names]
        learn_truth(cases, folder)
        analyse(cases, folder, cuvet)
        return cases

    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for cases in pool.map(examine, range(0, count, PROGRAMS_PER_BATCH)):
            for case in cases:
                if problems := compare(case, totals, show_misses):
                    print("".join(f"// {problem}\n" for problem in problems) + case.text, flush=True)
    return totals
