"""Measures what cuvet costs, and prints the table of docs/performance.md. Exits with 1 when a goal is missed."""

import argparse
import itertools
import json
import os
import shutil
import statistics
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import programs
from commands import Entry, compile_only, parsing_flags, words_of
from measure import Cost, least, measure, side_by_side
from programs import Program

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


def faster(what: str, against: str, goal: float, ours: float, theirs: float, results: str) -> Row:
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
        self.nvcc = str(options.cuda / "bin/nvcc")
        self.builds: dict[str, list[Entry]] = {options.programs.name: [
            {"directory": str(scratch), "file": str(file), "arguments": [self.nvcc, "-O2"]} for file in self.files]}
        for folder in options.projects:
            entries = json.loads((folder / "compile_commands.json").read_text())
            self.builds[folder.name] = entries[::max(1, len(entries) // options.project_sample)]

    def check(self, *arguments: str | Path, cache: str = "cache") -> Cost:
        return measure([self.options.build / "bin/cuvet", "check", "--arch", ARCHITECTURE, "--cuda-path",
                        self.options.cuda, "--cache-dir", self.scratch / cache, *arguments], allowed=(0, 1, 2))

    def write(self, program: Program) -> list[Path]:
        """Into a new folder each time, so that only the prelude comes from the cache."""
        folder = self.scratch / str(next(self.names))
        folder.mkdir()
        for name, text in program.items():
            (folder / name).write_text(text)
        return [folder / name for name in program]

    def check_anew(self, program: Program, *flags: str) -> Cost:
        return self.check(*self.write(program), *flags)

    def best_of(self, run: Callable[[], Cost]) -> Cost:
        return least([run() for _ in range(self.options.repeats)])

    def check_in_turns(self, *given: Program) -> list[Cost]:
        rounds = [[self.check_anew(program) for program in given] for _ in range(self.options.repeats)]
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
            over = sum(share > 0.10 for share, _ in shares)
            yield Row(f"compile with the plugin, {name} ({len(shares)} files)", "the same -O2 compile without it",
                      "+2% median, +10% worst",
                      f"{median:+.1%}, {worst:+.1%} ({slowest}; {over} over), {max(growths):+.0f} MB",
                      median <= 0.02 and not over, f"{findings} findings")

    def plugin(self) -> Iterator[Row]:
        for name, entries in self.builds.items():
            yield from self.plugin_row(name, entries)

    def small(self) -> Iterator[Row]:
        linter = [self.options.tidy, "--config={Checks: '-*,clang-analyzer-*,bugprone-*'}"]
        pairs = [(self.best_of(lambda: self.check_anew({file.name: file.read_text()})).seconds,
                  measure([*linter, file, "--", *self.flags, "--cuda-device-only"], allowed=(0, 1)).seconds)
                 for file in self.files]
        ours, theirs = (statistics.median(pair[side] for pair in pairs) for side in (0, 1))
        yield faster("check, median small file", "clang-tidy", 8, ours, theirs, self.check(*self.files).results)

    def edited(self, entries: list[Entry], cache: str) -> Cost:
        """A run after a function is added to the middle file, in a copy."""
        middle = len(entries) // 2
        entry = entries[middle]
        original = Path(entry["directory"], entry["file"])
        copy, = self.write({original.name: original.read_text(errors="replace") + "\nint edit() { return 1; }\n"})
        words = [word for word in words_of(entry) if Path(entry["directory"], word) != original]
        changed = entry | {"file": str(copy), "arguments": [*words, f"-I{original.parent}", str(copy)]}
        return self.check_entries([*entries[:middle], changed, *entries[middle + 1:]], cache)

    def check_entries(self, entries: list[Entry], cache: str) -> Cost:
        database, = self.write({"compile_commands.json": json.dumps(entries)})
        return self.check("-p", database, cache=cache)

    def project(self, name: str, entries: list[Entry]) -> Iterator[Row]:
        """Over the files that the build's own compiler accepts here."""
        commands = [(entry, compile_only(entry, ARCHITECTURE, self.scratch / "out.o")) for entry in entries]
        builds = [(entry, measure(command, entry["directory"], None))
                  for entry, command in commands if shutil.which(command[0])]
        built = [(entry, cost) for entry, cost in builds if cost.status == 0]
        kept, cache = [entry for entry, _ in built], f"cache-{next(self.names)}"
        first = self.check_entries(kept, cache)
        yield faster(f"first run, {name} ({len(built)} files)", "compiling them with nvcc", 5, first.seconds,
                     sum(cost.seconds for _, cost in built), first.results)
        if len(kept) >= 100:
            again = self.edited(kept, cache)
            yield faster("a rerun after one file's edit", "the first run", 30, again.seconds, first.seconds,
                         again.results)

    def projects(self) -> Iterator[Row]:
        for name, entries in self.builds.items():
            yield from self.project(name, entries)

    def edit(self) -> Iterator[Row]:
        entries: list[Entry] = [{"directory": str(file.parent), "file": str(file), "arguments": [self.nvcc, str(file)]}
                                for file in self.write(programs.with_files(100))]
        first = self.check_entries(entries, "cache-edit")
        again = self.best_of(lambda: self.edited(entries, "cache-edit"))
        yield faster("a rerun after one file's edit, 100 generated files", "the first run", 30, again.seconds,
                     first.seconds, again.results)

    def torch(self) -> Iterator[Row]:
        include = self.options.torch_include
        if not (include / "ATen").is_dir():
            yield Row("a second PyTorch file", "nvcc", "15x faster", "skipped: run scripts/extras", False)
            return
        folders = [include, include / "torch/csrc/api/include", sysconfig.get_path("include")]
        flags = ["-std=c++17", "--expt-relaxed-constexpr", *(word for at in folders for word in ("-isystem", str(at)))]
        self.check_anew(programs.extension(0), "--", *flags)
        ours = self.best_of(lambda: self.check_anew(programs.extension(1), "--", *flags))
        theirs = measure([self.nvcc, f"-arch={ARCHITECTURE}", *flags, "-c", *self.write(programs.extension(1)), "-o",
                          self.scratch / "out.o"])
        yield faster("a second PyTorch file", "nvcc", 15, ours.seconds, theirs.seconds,
                     f"{ours.results}, {ours.mebibytes:.0f} MB")

    def parallel(self) -> Iterator[Row]:
        one, two = (self.best_of(lambda: self.check_anew(programs.library(8, 40), f"-j{jobs}")) for jobs in (1, 2))
        yield faster("-j 2 on a library of 320 kernels, by the clock", "-j 1", 1.8, two.clock_seconds,
                     one.clock_seconds, two.results)

    def growth(self) -> Iterator[Row]:
        kinds: list[tuple[str, int, Callable[[int], Program]]] = [
            ("files", 10, programs.with_files), ("launches", 50, lambda count: programs.one_file(launches=count)),
            ("streams", 20, programs.with_streams), ("table entries", 1000, programs.with_table),
            ("kernels", 50, lambda count: programs.one_file(kernels=count)),
            ("statements", 50, lambda count: programs.one_file(statements=count))]
        for name, count, make in kinds:
            usual, large = self.check_in_turns(make(count), make(10 * count))
            ratio = large.seconds / usual.seconds
            yield Row(f"{10 * count} {name}", str(count), "12x the time, 1 GB",
                      f"{ratio:.1f}x, {large.mebibytes:.0f} MB", ratio <= 12 and large.mebibytes <= 1024, large.results)
        few, many = self.check_in_turns(*(programs.one_file(statements=50, threads=10**power) for power in (3, 9)))
        ratio = many.seconds / few.seconds
        yield Row("a grid of 10^9 threads", "10^3", "the same time, within 20%", f"{ratio:.2f}x", ratio <= 1.2,
                  many.results)


def main() -> int:
    parts = ("plugin", "small", "projects", "edit", "torch", "parallel", "growth")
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
    parser.add_argument("--torch-include", type=Path, help="PyTorch's headers",
                        default=os.environ.get("CUVET_TORCH_INCLUDE", ROOT / "build-torch/include"))
    options = parser.parse_args()

    print("| What | Against | Goal | Measured | Holds | Results |\n|---|---|---|---|---|---|", flush=True)
    all_hold = True
    with tempfile.TemporaryDirectory(prefix="cuvet-bench-") as scratch:
        bench = Bench(options, Path(scratch))
        bench.check_anew(programs.one_file())
        for part in options.only or parts:
            for row in getattr(bench, part)():
                print(row, flush=True)
                all_hold &= row.holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
