"""The faults that can be planted. A pattern asks for signs that its edit matters, but cannot be sure of it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from source import Function, arguments, closing, code_of, device_functions, names_in, statement_end

KINDS = ("guard", "allocation", "off-by-one", "barrier", "dimensions")
BARRIER = re.compile(r"\b(?:__syncthreads\(\s*\)|(?:cg::)sync\((?:cta|block)\)|(?:cta|block)\.sync\(\))(?=\s*;)")
Change = tuple[str, int, int, str]  # the kind, a span, and what takes its place


@dataclass(frozen=True)
class Edit:
    kind: str
    start: int
    end: int
    new: str
    function: str = ""  # the device function that holds it

    def apply(self, text: str) -> str:
        """Later lines keep their numbers, so findings can be compared by place."""
        lost_lines = text.count("\n", self.start, self.end) - self.new.count("\n")
        return text[:self.start] + self.new + "\n" * lost_lines + text[self.end:]


def guards(function: Function) -> Iterator[Change]:
    """Upper limits on a thread's place in the grid, where that place then goes into a subscript."""
    body, places = function.body, function.derived_from({"blockIdx"}) & function.derived_from({"threadIdx"})
    for head in re.finditer(r"\bif\s*\(", body):
        start, end = head.end(), closing(body, head.end() - 1)
        leaves = re.match(r"\)\s*\{?\s*return\b", body[end:])
        joint, sign, dropped, loosened = ("||", ">=", "false", ">") if leaves else ("&&", "<", "true", "<=")
        tests = [re.fullmatch(rf"[\s(]*(\w+)\s*{sign}[^<>=&|]+", test) for test in body[start:end].split(joint)]
        guarded_end = len(body) if leaves else statement_end(body, end)
        if all(test and test[1] in places and function.indexes_with(test[1], end, guarded_end) for test in tests):
            yield "guard", start, end, dropped
            yield "off-by-one", body.index(sign, start), body.index(sign, start) + len(sign), loosened


def loops(function: Function) -> Iterator[Change]:
    """Those that count up in ones, or by the grid, and subscript with their counter."""
    body = function.body
    step = r"(?:\+\+|\w+\+\+|\w+\s*\+=[^;{]*Dim\b)"
    for head in re.finditer(rf"\bfor\s*(\()[^;]*;\s*(\w+)\s*(<)[^<=;&|]+;\s*{step}", body):
        end = closing(body, head.start(1))
        if function.indexes_with(head[2], end, statement_end(body, end)):
            yield "off-by-one", *head.span(3), "<="


def subscripts(code: str) -> set[tuple[str, str, bool]]:
    """The array, the index, and whether the element is written."""
    found = re.findall(r"(\w+)\s*((?:\[[^\]]*\])+)(?:\.\w+)?\s*([-+*|]?=(?!=))?", re.sub(r"__shared__[^;]*", "", code))
    return {(array, "".join(index.split()), bool(store)) for array, index, store in found}


def around_barrier(body: str, barrier: re.Match[str]) -> tuple[str, str]:
    """The code between it and the barriers on each side. In a loop, the next turn comes after it too."""
    before, after = BARRIER.split(body[:barrier.start()])[-1], BARRIER.split(body[barrier.end():])[0]
    for head in re.finditer(r"\b(?:for|while)\s*\(", body[:barrier.start()]):
        start = closing(body, head.end() - 1)
        end = statement_end(body, start)
        if barrier.start() < end and not BARRIER.search(body, barrier.end(), end):
            after += BARRIER.split(body[start:end])[0]
    return before, after


def barriers(function: Function) -> Iterator[Change]:
    """Those that part a write of shared memory from a use of the same array under another index."""
    declared = set(re.findall(r"__shared__[^;\[]*?(\w+)\s*\[", function.body))
    shared = function.derived_from(declared)
    for barrier in BARRIER.finditer(function.body):
        before, after = map(subscripts, around_barrier(function.body, barrier))
        if any(array == other and (array in shared or not declared) and index != other_index and (writes or rewrites)
               for array, index, writes in before for other, other_index, rewrites in after):
            yield "barrier", *barrier.span(), ""


def strides(function: Function) -> Iterator[Change]:
    """`row * width + column` becomes `column * width + row`, where both depend on the thread."""
    body, varying = function.body, function.derived_from({"threadIdx", "blockIdx"})
    for index in re.finditer(r"(?:\[|(\w+)\s*=)\s*(\w+)(\s*\*\s*[\w.]+\s*\+\s*)(\w+)\s*[\];]", body):
        target, row, middle, column = index.groups()
        if row != column and {row, column} <= varying and (
                not target or function.indexes_with(target, index.end(), len(body))):
            yield "dimensions", index.start(2), index.end(4), column + middle + row


def allocations(code: str, text: str) -> Iterator[Change]:
    for call in re.finditer(r"\bcudaMalloc(?:Managed|Async)?\s*\(", code):
        for start, end in arguments(code, call.end() - 1)[1:2]:
            if not re.fullmatch(r"size_t\s+\w+", code[start:end]):
                yield "allocation", start, end, f"({text[start:end]}) / 2"


def shapes(code: str, text: str) -> Iterator[Change]:
    """A grid's x and y. Two constants are left alone, since they are mostly equal."""
    for call in re.finditer(r"\bdim3\s*\w*\s*\(", code):
        if len(spans := arguments(code, call.end() - 1)) >= 2:
            (start, x_end), (y_start, end) = spans[:2]
            x, y = text[start:x_end], text[y_start:end]
            if names_in(x) != names_in(y) and re.search("[a-z]", x + y) and "/" in x + y:
                yield "dimensions", start, end, y + text[x_end:y_start] + x


def edits_of(text: str) -> list[Edit]:
    code = code_of(text)
    patterns: tuple[Callable[[Function], Iterator[Change]], ...] = (guards, loops, barriers, strides)
    return [Edit(*change) for change in (*allocations(code, text), *shapes(code, text))] + [
        Edit(kind, function.start + start, function.start + end, new, function.name)
        for function in device_functions(code) for pattern in patterns for kind, start, end, new in pattern(function)]
