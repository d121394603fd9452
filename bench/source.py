"""Just enough reading of CUDA source to find places to edit. It shares nothing with the analyzer that it measures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*#(?:\\\r?\n|[^\n])*""",
                      re.DOTALL | re.MULTILINE)
CLOSERS = {"(": ")", "[": "]", "{": "}"}


def code_of(text: str) -> str:
    """Comments, literals and directives become blanks, so every offset stays what it was."""
    return NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def names_in(code: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", code))


def closing(code: str, opening: int) -> int:
    """The offset of the bracket that matches the one at `opening`, or the end of the code."""
    depth = 0
    for bracket in re.compile(f"[\\{code[opening]}\\{CLOSERS[code[opening]]}]").finditer(code, opening):
        depth += 1 if bracket[0] == code[opening] else -1
        if depth == 0:
            return bracket.start()
    return len(code)


def arguments(code: str, opening: int) -> list[tuple[int, int]]:
    """The span of each argument, without the blanks around it."""
    cuts, at, end = [opening], opening + 1, closing(code, opening)
    while at < end:
        if code[at] in CLOSERS:
            at = closing(code, at)
        elif code[at] == ",":
            cuts.append(at)
        at += 1
    pieces = [(left + 1, code[left + 1:right]) for left, right in zip(cuts, [*cuts[1:], end])]
    return [(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())) for start, piece in pieces]


def statement_end(code: str, start: int) -> int:
    """Where the block or the simple statement that follows `start` ends."""
    first = re.compile(r"[{;]").search(code, start)
    return len(code) if not first else closing(code, first.start()) if first[0] == "{" else first.start()


@dataclass(frozen=True)
class Function:
    name: str
    start: int  # of `body`, in its file
    body: str

    def derived_from(self, sources: set[str]) -> set[str]:
        """Those names, and the variables that are computed from them."""
        names = set(sources)
        for target, value in re.findall(r"(\w+)\s*\+?=(?!=)(?=([^;]*))", self.body):
            if names_in(value) & names:
                names.add(target)
        return names

    def indexes_with(self, name: str, start: int, end: int) -> bool:
        subscripts = " ".join(re.findall(r"\[([^\]]*)\]", self.body[start:end]))
        return bool(names_in(subscripts) & self.derived_from({name}))


def device_functions(code: str) -> Iterator[Function]:
    end = 0
    for head in re.finditer(r"\b__(?:global|device)__\b[^;{=]*\{", code):
        names = [name for name in re.findall(r"(\w+)\s*\(", head[0]) if not name.startswith("__")]
        if names and head.start() >= end:
            end = closing(code, head.end() - 1)
            yield Function(names[0], head.end(), code[head.end():end])
