"""Draws faults with a seed, from code that the build compiles. The draw does not depend on the analyzer."""

import itertools
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from commands import Entry, parsing_flags
from edits import Edit, edits_of
from workspace import Workspace, file_of, read

SUFFIXES = {".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".c", ".cc", ".cpp", ".cxx"}
MARKER = "cuvet_bench_site"
MAX_UNITS_TRIED = 8


@dataclass(frozen=True)
class Site:
    file: Path
    edit: Edit


class Draw:
    def __init__(self, workspace: Workspace, nvcc: Path, architecture: str) -> None:
        self.workspace, self.nvcc, self.architecture = workspace, nvcc, architecture
        self.by_name: defaultdict[str, list[Path]] = defaultdict(list)
        for path in sorted(workspace.root.rglob("*")):
            if path.suffix in SUFFIXES and path.is_file():
                self.by_name[path.name].append(path.resolve())
        self.includes: dict[Path, list[Path]] = {}
        self.units: defaultdict[Path, list[Entry]] = defaultdict(list)  # that may include each file
        for entry in workspace.entries:
            for file in self.reached_from(file_of(entry)):
                self.units[file].append(entry)
        self.texts = {file: read(file) for file in sorted(self.units) if file.is_relative_to(workspace.root)}
        self.mentions = Counter(name for text in self.texts.values()
                                for name in re.findall(r"\w+", re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", text)))

    def reached_from(self, unit: Path) -> set[Path]:
        """By the headers' names alone, which errs towards too many; the preprocessor has the last word."""
        reached, waiting = set(), [unit] if unit.is_file() else []
        while waiting:
            if (file := waiting.pop()) in reached:
                continue
            reached.add(file)
            if file not in self.includes:
                names = re.findall(r"""#\s*include\s*["<]([^">\n]+)""", read(file))
                self.includes[file] = [path for name in names for path in self.meant_by(name, file)]
            waiting += self.includes[file]
        return reached

    def meant_by(self, name: str, includer: Path) -> list[Path]:
        beside = includer.parent / name
        return [beside.resolve()] if beside.is_file() else self.by_name[Path(name).name]

    def keeps_marker(self, entry: Entry) -> bool:
        is_cuda = Path(entry["arguments"][0]).name == "nvcc" or entry["file"].endswith(".cu")
        language = "cu" if is_cuda else "c" if entry["file"].endswith(".c") else "c++"
        done = subprocess.run([self.nvcc, "-E", "-x", language, f"-arch={self.architecture}", *parsing_flags(entry),
                               entry["file"]], cwd=entry["directory"], capture_output=True)
        return done.returncode == 0 and MARKER.encode() in done.stdout

    def is_compiled(self, site: Site) -> bool:
        """A device function that nothing else names is never launched or instantiated."""
        if site.edit.function and self.mentions[site.edit.function] < 2:
            return False
        text, start = self.texts[site.file], site.edit.start
        folders = set(site.file.parents)
        nearest = sorted(self.units[site.file], key=lambda entry: -len(folders.intersection(file_of(entry).parents)))
        with self.workspace.changed(site.file, f"{text[:start]} {MARKER} {text[start:]}"):
            return any(self.keeps_marker(entry) for entry in nearest[:MAX_UNITS_TRIED])

    def sites(self, kinds: Sequence[str], count: int, seed: int) -> list[Site]:
        """The kinds take turns while they have sites left. A larger count begins with the same sites."""
        every = [Site(file, edit) for file, text in self.texts.items() for edit in edits_of(text)]

        def of_kind(kind: str) -> Iterator[Site]:
            candidates = [site for site in every if site.edit.kind == kind]
            Random(f"{seed} {kind}").shuffle(candidates)
            return filter(self.is_compiled, candidates)

        def in_turns(queues: list[Iterator[Site]]) -> Iterator[Site]:
            while queues:
                queue = queues.pop(0)
                if site := next(queue, None):
                    yield site
                    queues.append(queue)

        order = Random(seed).sample(kinds, len(kinds))
        return list(itertools.islice(in_turns([of_kind(kind) for kind in order]), count))
