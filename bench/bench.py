"""Measures what cuvet costs, and prints the table of docs/performance.md. Exits with 1 when a goal is missed."""

import argparse
import itertools
import json
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from commands import Entry, compile_only, parsing_flags
from measure import Cost, least, measure, side_by_side
from programs import program

ROOT = Path(__file__).resolve().parents[1]
ARCHITECTURE = "sm_90"


@dataclass
class Row:
    what: str
    against: str
    goal: str
    measured: str
    holds: bool
    results: str = ""

    def __str__(self) -> str:
        cells = [self.what, self.against, self.goal, self.measured, "yes" if self.holds else "NO", self.results]
        return f"| {' | '.join(cells)} |"


def faster(what: str, against: str, goal: int, ours: float, theirs: float, results: str) -> Row:
    return Row(what, against, f"{goal}x faster", f"{theirs / ours:.1f}x ({ours:.3f} s, {theirs:.2f} s)",
               theirs >= goal * ours, results)


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.names = itertools.count()
        self.flags = ["-std=c++17", f"--cuda-gpu-arch={ARCHITECTURE}", f"--cuda-path={options.cuda}",
                      f"-isystem{options.cuda}/include/cccl", "-Wno-unknown-cuda-version", "-include", "new"]
        every = sorted(options.programs.resolve().rglob("*.cu"))
        self.files = every[::max(1, len(every) // options.sample)][:options.sample]
        nvcc = [str(options.cuda / "bin/nvcc"), "-O2"]
        self.builds: dict[str, list[Entry]] = {options.programs.name: [
            {"directory": str(scratch), "file": str(file), "arguments": nvcc} for file in self.files]}
        for folder in options.projects:
            entries = json.loads((folder / "compile_commands.json").read_text())
            self.builds[folder.name] = entries[::max(1, len(entries) // options.project_sample)]

    def check(self, *arguments: str | Path, cache: str = "cache") -> Cost:
        return measure([self.options.build / "bin/cuvet", "check", "--arch", ARCHITECTURE, "--cuda-path",
                        self.options.cuda, "--cache-dir", self.scratch / cache, *arguments], allowed=(0, 1, 2))

    def check_text(self, text: str) -> Cost:
        """Under a new name each time, so that only the prelude comes from the cache."""
        path = self.scratch / f"{next(self.names)}.cu"
        path.write_text(text)
        return self.check(path)

    def best_of(self, run: Callable[[], Cost]) -> Cost:
        return least([run() for _ in range(self.options.repeats)])

    def check_in_turns(self, *texts: str) -> list[Cost]:
        """These runs are short, so they are repeated more often than the others."""
        rounds = [[self.check_text(text) for text in texts] for _ in range(3 * self.options.repeats)]
        return [least(costs) for costs in zip(*rounds)]

    def plugin_row(self, name: str, entries: list[Entry]) -> Iterator[Row]:
        """Over the CUDA files that Clang compiles as they are."""
        shares, growths, findings = [], [], 0
        plugin = f"-fplugin={self.options.build}/lib/libcuvet.so"
        for entry in (entry for entry in entries if entry["file"].endswith(".cu")):
            plain = [self.options.clang, *self.flags, *parsing_flags(entry), "-O2", "-c", entry["file"], "-o"]
            without, loaded = side_by_side([[*plain, self.scratch / "without.o"],
                                            [*plain, self.scratch / "loaded.o", plugin]], entry["directory"])
            if without.status:
                continue
            if loaded.status:
                raise RuntimeError(f"{entry['file']} compiles only without the plugin:\n{loaded.output}")
            shares.append((loaded.seconds / without.seconds - 1, Path(*Path(entry["file"]).parts[-2:])))
            growths.append(loaded.mebibytes - without.mebibytes)
            findings += loaded.output.count("warning: ") - without.output.count("warning: ")
        if shares:
            (worst, slowest), median = max(shares), statistics.median(share for share, _ in shares)
            over = sum(share > 0.15 for share, _ in shares)
            yield Row(f"compile with the plugin, {name} ({len(shares)} files)", "the same -O2 compile without it",
                      "+3% median, +15% worst, +60 MB",
                      f"{median:+.1%}, {worst:+.1%} ({slowest}; {over} over), {max(growths):+.0f} MB",
                      median <= 0.03 and not over and max(growths) <= 60, f"{findings} findings")

    def plugin(self) -> Iterator[Row]:
        for name, entries in self.builds.items():
            yield from self.plugin_row(name, entries)

    def small(self) -> Iterator[Row]:
        ours = statistics.median(self.best_of(lambda: self.check_text(file.read_text())).seconds for file in self.files)
        results = self.check(*self.files).results
        device = [*self.flags, "--cuda-device-only"]
        parse = statistics.median(
            self.best_of(lambda: measure([self.options.clang, *device, "-fsyntax-only", file])).seconds
            for file in self.files)
        yield faster("cuvet check, median small file", "Clang's device-only parse", 2, ours, parse, results)
        linter = [self.options.tidy, "--config={Checks: '-*,clang-analyzer-*,bugprone-*'}"]
        tidy = statistics.median(measure([*linter, file, "--", *device]).seconds for file in self.files)
        yield faster("the same", "clang-tidy", 5, ours, tidy, results)

    def project(self, name: str, entries: list[Entry]) -> Iterator[Row]:
        """Over the files that the build's own compiler accepts here."""
        commands = [(entry, compile_only(entry, ARCHITECTURE, self.scratch / "out.o")) for entry in entries]
        builds = [(entry, measure(command, entry["directory"], None))
                  for entry, command in commands if shutil.which(command[0])]
        built = [(entry, cost) for entry, cost in builds if cost.status == 0]
        database = self.scratch / "compile_commands.json"
        database.write_text(json.dumps([entry for entry, _ in built]))
        cache = f"cache-{next(self.names)}"
        first = self.check("-p", database, cache=cache)
        again = self.best_of(lambda: self.check("-p", database, cache=cache))
        yield faster(f"first run, {name} ({len(built)} files)", "compiling them with nvcc", 3, first.seconds,
                     sum(cost.seconds for _, cost in built), first.results)
        yield faster("a rerun", "the first run", 30, again.seconds, first.seconds, again.results)

    def projects(self) -> Iterator[Row]:
        for name, entries in self.builds.items():
            yield from self.project(name, entries)

    def growth(self) -> Iterator[Row]:
        for part in ("kernels", "launches", "statements"):
            usual, large = self.check_in_turns(*(program(**{part: count}) for count in (50, 500)))
            time, memory = large.seconds / usual.seconds, large.mebibytes / usual.mebibytes
            yield Row(f"500 {part}", "50", "12x time and memory", f"{time:.1f}x, {memory:.1f}x",
                      max(time, memory) <= 12, large.results)
        few, many = self.check_in_turns(*(program(statements=50, threads=threads) for threads in (10**3, 10**9)))
        ratio = many.seconds / few.seconds
        yield Row("a grid of 10^9 threads", "10^3", "the same time, within 20%", f"{ratio:.2f}x", ratio <= 1.2,
                  many.results)


def main() -> int:
    parts = ("plugin", "small", "projects", "growth")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("projects", nargs="*", type=Path, help="build folders with a compile_commands.json")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build", help="cuvet's own")
    parser.add_argument("--programs", type=Path, default=ROOT / "testcases", help="a folder of small CUDA programs")
    parser.add_argument("--sample", type=int, default=12, help="how many of them to take, evenly spaced")
    parser.add_argument("--project-sample", type=int, default=10**6, help="about how many files of each project")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each short command; the least counts")
    parser.add_argument("--only", action="append", choices=parts, help="measure these rows only")
    parser.add_argument("--clang", default="clang++-22", help="the compiler")
    parser.add_argument("--tidy", default="clang-tidy-22", help="the linter")
    parser.add_argument("--cuda", type=Path, default=os.environ.get("CUDA_HOME", "/usr/local/cuda"), help="the toolkit")
    options = parser.parse_args()

    print("| What | Against | Goal | Measured | Holds | Results |\n|---|---|---|---|---|---|", flush=True)
    all_hold = True
    with tempfile.TemporaryDirectory(prefix="cuvet-bench-") as scratch:
        bench = Bench(options, Path(scratch))
        bench.check_text(program())
        for part in options.only or parts:
            for row in getattr(bench, part)():
                print(row, flush=True)
                all_hold &= row.holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
