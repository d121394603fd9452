#!/usr/bin/env python3
"""Checks cuvet against generated programs whose true behaviour comes from running every thread on the CPU."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from generate import Program, barrier_program, bounds_program
from ordinary import check_ordinary
from simulated import KINDS, check_simulated

HERE = Path(__file__).resolve().parent
PROGRAMS_PER_FILE = 50
LARGEST = {"a": 1 << 20, "b": 1 << 20, "tile": 8192, "own": 256}
THREAD = "const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;"
BOUNDS_RULES = {"global-bounds", "shared-bounds", "local-bounds", "shared-block-index"}
GLOBAL_RULES = {"global-race", "global-uninit"}
BARRIER_RULES = {"shared-race", "shared-uninit", "barrier-divergence"}


@dataclass
class Case:
    """A program and its truth. Lines are indices into `program.lines`."""

    name: str
    program: Program
    defined: bool = False
    diverged: bool = False
    ranges: list[tuple[int, int, int, int]] = field(default_factory=list)  # line, n, lowest and highest index
    lines: dict[str, set[int]] = field(default_factory=lambda: {"racy": set(), "unwritten": set(),
                                                                "maybe_unwritten": set(), "outside": set()})
    text: list[str] = field(default_factory=list)
    first_line: int = 0  # in its file, of program.lines[0]
    verdicts: dict[int, str] = field(default_factory=dict)
    findings: list[tuple[str, int, str]] = field(default_factory=list)


def learn_truth(cases: list[Case], folder: Path) -> None:
    source, calls = [f'#include "{HERE / "truth.h"}"'], []
    for number, case in enumerate(cases):
        program = case.program
        source += [f"static void entry{number}(int n) {{ launch({program.grid}, {program.block}, [n] {{ {THREAD}",
                   *(line.cpu for line in program.lines), "}); }"]
        calls.append(f"run({number}, {int(program.barriers)}, {program.inputs[0]}, {program.inputs[-1]}, "
                     f"entry{number});")
    (folder / "truth.cpp").write_text("\n".join([*source, "int main() {", *calls, "}"]))
    subprocess.run(["c++", "-std=c++17", "-w", "-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero",
                    "-fsanitize-undefined-trap-on-error", "truth.cpp", "-o", "truth"], cwd=folder, check=True)
    for row in subprocess.run([folder / "truth"], capture_output=True, text=True, check=True).stdout.splitlines():
        number_text, word, *rest = row.split()
        case, values = cases[int(number_text)], [int(text) for text in rest]
        if word == "done":
            case.defined, case.diverged = True, bool(values[0])
        elif word == "range":
            case.ranges.append((values[0], values[1], values[2], values[3]))
        else:
            case.lines[word].add(values[0])


def choose_size(case: Case, array: str, random: Random) -> str:
    """Mostly the exact need or one short of it, since that is where an analysis goes wrong."""
    ranges = [row for row in case.ranges if case.program.lines[row[0]].array == array]
    per_n = int(array in "ab" and random.random() < 0.5)
    need = max([highest + 1 - per_n * n for _, n, _, highest in ranges if highest < LARGEST[array]], default=1)
    slack = 0 if case.program.barriers else random.choice([0, 0, 0, 0, 0, 1, 9, -1, -1, -4])
    extra = max(need + slack, 1 - per_n * case.program.inputs[0])
    case.lines["outside"] |= {line for line, n, lowest, highest in ranges if lowest < 0 or highest >= per_n * n + extra}
    return f"(n + {extra})" if per_n else str(extra)


def write_cuda(case: Case, lines_before: int) -> None:
    program, random = case.program, Random(case.name)
    size = {array: choose_size(case, array, random) for array in LARGEST}
    low, high = program.inputs[0], program.inputs[-1]
    head = [f"__global__ void kernel_{case.name}(int *a, int *b, int n) {{",
            f"    __shared__ int tile[{size['tile']}];",
            f"    int own[{size['own']}], sum = 0;", "    " + THREAD]
    case.first_line = lines_before + len(head) + 1
    case.text = [*head, *("    " + line.cuda for line in program.lines), "}",
                 f"void entry_{case.name}() {{",
                 f"    int n = {low};" if low == high else
                 f'    int n = atoi(getenv("N")); if (n < {low} || n > {high}) return;',
                 "    int *a, *b;", *(f"    cudaMalloc(&{name}, {size[name]} * sizeof(int));" for name in "ab"),
                 f"    kernel_{case.name}<<<{program.grid}, {program.block}>>>(a, b, n);", "}"]


def analyse(cases: list[Case], folder: Path, cuvet: Path) -> None:
    text: list[str] = []
    owners: list[Case] = []
    for case in cases:
        write_cuda(case, len(text))
        text += case.text
        owners += [case] * len(case.text)
    (folder / "programs.cu").write_text("\n".join(text) + "\n")
    # These programs use global memory, and bounds programs shared memory too, without a care for races or contents.
    rules = ["--disable", ",".join(sorted(GLOBAL_RULES if cases[0].program.barriers else GLOBAL_RULES | BARRIER_RULES))]
    done = subprocess.run([cuvet, "check", "--arch", "sm_90", *rules, "--sarif", "out.sarif", "programs.cu"],
                          cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"cuvet failed on {cases[0].name} to {cases[-1].name}:\n{done.stderr}")
    run: dict[str, Any] = json.loads((folder / "out.sarif").read_text())["runs"][0]
    for place in (place for listed in run["properties"]["accessLists"] for place in listed["places"]):
        line = int(place.partition(":")[0])
        owners[line - 1].verdicts[line - owners[line - 1].first_line] = place.split()[1]
    for result in run["results"]:
        line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
        case = owners[line - 1]
        case.findings.append((result["ruleId"], line - case.first_line, result["message"]["text"]))


def is_true(case: Case, rule: str, line: int) -> bool:
    if rule in BOUNDS_RULES:
        return line in case.lines["outside"]
    if rule == "index-overflow":
        return bool(case.lines["outside"])
    # Past a divergent barrier, nothing says which accesses are ordered.
    if rule in BARRIER_RULES and case.diverged:
        return True
    return (rule == "shared-race" and line in case.lines["racy"] or
            rule == "shared-uninit" and line in case.lines["unwritten"] | case.lines["maybe_unwritten"])


def compare(case: Case, totals: Counter[str], show_misses: bool) -> list[str]:
    lines = case.lines
    faulty = case.diverged or bool(lines["outside"] | lines["racy"] | lines["unwritten"])
    problems = [f"{rule} is false: {message}" for rule, line, message in case.findings if not is_true(case, rule, line)]
    reached = {row[0] for row in case.ranges}
    for line, statement in enumerate(case.program.lines):
        verdict = case.verdicts.get(line)
        if not statement.array or (verdict is None and line not in reached):
            continue
        totals[verdict or "uncounted"] += 1
        if verdict in (None, "proved" if line in lines["outside"] else "faulty"):
            problems.append(f"{verdict or 'not counted'}, wrongly: {statement.cuda.strip()}")
    totals["programs"] += 1
    totals["faulty programs"] += faulty
    totals["flagged"] += faulty and bool(case.findings)
    totals["disagreements"] += bool(problems)
    if show_misses and faulty and not case.findings:
        kinds = [kind for kind, found in lines.items() if found] + ["diverged"] * case.diverged
        problems.append(f"missed: {', '.join(kinds)}")
    return problems


def check(kind: str, count: int, options: argparse.Namespace, folder: Path) -> Counter[str]:
    """Programs with undefined behaviour or too many steps are passed over, and do not count."""
    make = barrier_program if kind == "barriers" else bounds_program
    totals: Counter[str] = Counter()
    made = 0
    while totals["programs"] < count:
        names = [f"{kind}_{options.seed}_{made + i}" for i in range(PROGRAMS_PER_FILE)]
        cases = [Case(name, make(Random(name))) for name in names]
        made += len(cases)
        learn_truth(cases, folder)
        cases = [case for case in cases if case.defined][:count - totals["programs"]]
        analyse(cases, folder, options.cuvet.resolve())
        for case in cases:
            if problems := compare(case, totals, options.misses):
                print("\n".join([*(f"// {problem}" for problem in problems), *case.text, ""]), flush=True)
    return totals


def summarise(kind: str, totals: Counter[str]) -> None:
    totals["undecided"] += totals.pop("conditional", 0)
    accesses = sum(totals[verdict] for verdict in ("proved", "faulty", "undecided", "uncounted"))
    print(f"{kind}: {totals['programs']} programs, {totals['disagreements']} disagree; {accesses} accesses: "
          f"{totals['proved']} proved, {totals['faulty']} faulty, {totals['undecided']} undecided "
          f"({(totals['proved'] + totals['faulty']) / max(accesses, 1):.1%} decided); "
          f"{totals['flagged']} of {totals['faulty programs']} faulty programs have a finding", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bounds", type=int, default=2000, help="programs with index arithmetic, guards and loops")
    parser.add_argument("--barriers", type=int, default=1000, help="programs with shared memory and barriers")
    parser.add_argument("--ordinary", type=int, default=1000, help="programs with library types, callbacks and owners")
    parser.add_argument("--contents", type=int, default=1000, help="programs with unwritten memory and index tables")
    parser.add_argument("--races", type=int, default=1000, help="programs whose threads share global memory")
    parser.add_argument("--streams", type=int, default=1000, help="programs with streams, events and pinned memory")
    parser.add_argument("--keep", type=Path, help="write the programs to this folder, and leave them there")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="also print the faulty programs without a finding")
    parser.add_argument("--min-decided", type=float, default=0.9, help="share of the bounds programs' accesses")
    parser.add_argument("--cuvet", type=Path, default=HERE.parents[1] / "build/bin/cuvet")
    options = parser.parse_args()
    failed = False
    with tempfile.TemporaryDirectory(prefix="cuvet-oracle-") as scratch:
        folder = Path(options.keep or scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for kind in ("bounds", "barriers", "ordinary", *KINDS):
            if (count := getattr(options, kind)) <= 0:
                continue
            if kind == "ordinary":
                totals = check_ordinary(count, options.seed, options.cuvet.resolve(), folder, options.misses)
            elif kind in KINDS:
                totals = check_simulated(kind, count, options.seed, options.cuvet.resolve(), folder, options.misses)
            else:
                totals = check(kind, count, options, folder)
            summarise(kind, totals)
            decided = totals["proved"] + totals["faulty"]
            failed |= totals["disagreements"] > 0
            failed |= kind == "bounds" and decided < options.min_decided * (decided + totals["undecided"])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
