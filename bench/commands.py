"""The yardsticks' commands, made from a compile database's entries."""

import shlex
from pathlib import Path
from typing import Any

Entry = dict[str, Any]


def words_of(entry: Entry) -> list[str]:
    """The command, with its options files in place."""
    given = iter(entry.get("arguments") or shlex.split(entry["command"]))
    words = []
    for word in given:
        words += shlex.split(Path(entry["directory"], next(given)).read_text()) if word == "--options-file" else [word]
    return words


def compile_only(entry: Entry, architecture: str, output: Path) -> list[str]:
    """The build's own compiler on the entry's file alone, for one architecture, writing nothing into the project."""
    words = iter(words_of(entry))
    kept = []
    for word in words:
        if word in ("-o", "-MF", "-MT", "-gencode", "--generate-code", "-arch"):
            next(words)
        elif not word.endswith((".cu", ".cpp", ".cc", ".c", ".o")) and not word.startswith(
                ("-MD", "--generate-code=", "-gencode=", "-arch=")):
            kept.append(word)
    if Path(kept[0]).name == "nvcc":
        kept.append(f"-arch={architecture}")
    return [*kept, "-c", entry["file"], "-o", str(output)]


def parsing_flags(entry: Entry) -> list[str]:
    """The include paths and macros, in the spelling that Clang and nvcc share."""
    words = iter(words_of(entry))
    kept = []
    for word in words:
        if word in ("-I", "-D", "-U", "-isystem", "-include"):
            kept += [word, next(words)]
        elif word.startswith("-isystem"):
            kept += ["-isystem", word.removeprefix("-isystem").removeprefix("=")]
        elif word.startswith(("-I", "-D", "-U")):
            kept.append(word)
    return kept
