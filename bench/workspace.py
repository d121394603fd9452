"""A scratch copy of a project, with a compile database that points into it. Only the copy is ever written."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from commands import Entry, words_of

PATH_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter", "-include", "--include-path", "--pre-include")
# Every byte has a character, so any file is written back as it was read.
ENCODING = "latin-1"


def read(file: Path) -> str:
    return file.read_bytes().decode(ENCODING)


def file_of(entry: Entry) -> Path:
    return Path(entry["directory"], entry["file"]).resolve()


def root_of(entries: list[Entry]) -> Path:
    """The sources' repository; else the nearest folder above them that describes a build; else their common one."""
    common = Path(os.path.commonpath([file_of(entry).parent for entry in entries]))
    folders = [common, *common.parents][:-1]
    if not folders:
        raise ValueError("the sources have no folder in common; name the project's with --root")
    return next((folder for mark in (".git", "CMakeLists.txt", "meson.build", "Makefile") for folder in folders
                 if (folder / mark).exists()), common)


class Workspace:
    def __init__(self, database: Path, root: Path | None, scratch: Path) -> None:
        database = (database / "compile_commands.json" if database.is_dir() else database).resolve()
        entries = json.loads(database.read_text())
        if not entries:
            raise ValueError(f"{database} has no entries")
        self.original = root.resolve() if root else root_of(entries)
        self.root = scratch.resolve() / "project"
        self.copy_tree()
        self.entries = [self.move_entry(entry) for entry in entries]
        self.database = scratch / "compile_commands.json"
        self.database.write_text(json.dumps(self.entries))

    def copy_tree(self) -> None:
        for folder, folders, files in os.walk(self.original):
            folders[:] = [name for name in folders if name != ".git" and Path(folder, name) != self.root.parent]
            copy = self.root / Path(folder).relative_to(self.original)
            copy.mkdir()
            for path in (Path(folder, name) for name in folders + files):
                if path.is_symlink():
                    (copy / path.name).symlink_to(self.move(path))
                elif path.is_file() and path.suffix not in (".o", ".a", ".so"):
                    shutil.copyfile(path, copy / path.name)

    def move(self, path: Path) -> Path:
        real = Path(os.path.realpath(path))
        return self.root / real.relative_to(self.original) if real.is_relative_to(self.original) else real

    def move_entry(self, entry: Entry) -> Entry:
        """Paths become absolute, since a build folder outside the project has no copy."""
        def moved(word: str) -> str:
            path = Path(entry["directory"], word)
            # A linked source keeps its own name, which gives its language and the folder of its includes.
            return str(self.move(path) if path.is_dir() else self.move(path.parent) / path.name) if (
                os.path.exists(path)) else word

        words = words_of(entry)
        kept = words[:1]
        for before, word in zip(words, words[1:]):
            if before in PATH_FLAGS or word == entry["file"] or Path(word).name == Path(entry["file"]).name:
                word = moved(word)
            elif word not in PATH_FLAGS and (joined := re.fullmatch(f"((?:{'|'.join(PATH_FLAGS)})=?)(.+)", word)):
                word = joined[1] + moved(joined[2])
            kept.append(word)
        return {**{key: entry[key] for key in entry.keys() & {"output"}}, "arguments": kept,
                "directory": str(self.move(Path(entry["directory"]))), "file": moved(entry["file"])}

    @contextmanager
    def changed(self, file: Path, text: str) -> Iterator[None]:
        if not file.resolve().is_relative_to(self.root):
            raise ValueError(f"{file} is not part of the copy")
        before = file.read_bytes()
        file.write_bytes(text.encode(ENCODING))
        try:
            yield
        finally:
            file.write_bytes(before)
