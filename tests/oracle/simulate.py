"""Programs of buffers, kernels and streams, and a simulator that runs every thread and keeps the order of all work.

Expressions are C over natural numbers, in the subset that Python reads alike once its operators are renamed."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from types import CodeType
from typing import Any

Names = dict[str, Any]
Cell = tuple[str, int]  # buffer, element
LEGACY, HOST = -1, -2  # lanes, beside the indices of the created streams


@cache
def compiled(expression: str) -> CodeType:
    renamed = expression.replace("/", "//").replace("&&", " and ").replace("||", " or ")
    code: CodeType = compile(renamed, "", "eval")
    return code


def value(expression: str, names: Names) -> int:
    return int(eval(compiled(expression), names))


@dataclass(eq=False)
class Access:
    """One line of a kernel. It sees the thread `t`, the block `g`, the place in the grid `i`, and its round `k`."""

    kind: str  # read, write, update, atomic or barrier
    buffer: str = ""
    index: str = "0"  # may use `table[...]`; `slot` is the next value of an atomic cursor
    guard: str = "1"
    rounds: tuple[str, str, str] | None = None  # first, limit, step
    stored: str = "i + 1"


@dataclass(eq=False)
class Step:
    """One line of the host. Its expressions see the round `r` of the loop around it."""

    kind: str
    stream: str = str(LEGACY)
    event: str = "0"
    buffer: str = ""
    source: str = ""  # of a copy
    start: str = "0"  # the first element; for a launch, its parameter `base`
    count: str = "0"  # of elements, rounds or blocks
    threads: int = 0
    formula: str = ""  # of a table: the entry at `i`, which may use the running sum `sum`
    accesses: list[Access] = field(default_factory=list)
    body: list["Step"] = field(default_factory=list)


@dataclass
class Program:
    n: int
    sizes: dict[str, int]  # in elements; the buffer `pinned` is the host's
    steps: list[Step]
    non_blocking: list[bool] = field(default_factory=list)  # for each created stream


@dataclass(eq=False)
class Touch:
    access: Access
    block: int
    thread: int
    phase: int
    stored: int


@dataclass
class Work:
    step: Step
    before: set[int]  # the work that is over when it starts, by position
    uses: defaultdict[str, set[Cell]] = field(default_factory=lambda: defaultdict(set))  # by the kind of access


def is_plain(access: Access) -> bool:
    """Whether the rule's page promises its races: no flag, scatter or atomic may be meant."""
    return access.kind != "atomic" and "table" not in access.index and not access.stored.isdigit()


def reads_back(read: Touch, write: Touch, touches: list[Touch]) -> bool:
    """Whether the reader has itself just stored the value that the writer stores."""
    return read.access.kind == "read" and any(
        (own.access, own.stored, own.block, own.thread) == (write.access, write.stored, read.block, read.thread)
        for own in touches[:touches.index(read)])


class Run:
    """What each line of a program does wrong. A race is `plain` when none of its lines can be excused."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.lines: defaultdict[str, set[Access | Step]] = defaultdict(set)
        self.written: set[Cell] = set()
        self.table: list[int] = []
        self.cursor = 0
        self.work: list[Work] = []
        self.over: defaultdict[int, set[int]] = defaultdict(set)  # what each lane's next work comes after
        self.events: dict[int, set[int]] = {}
        self.run_steps(program.steps, {"n": program.n, "r": 0})

    def is_blocking(self, lane: int) -> bool:
        return lane == LEGACY or (lane != HOST and not self.program.non_blocking[lane])

    def enqueue(self, lane: int) -> set[int]:
        for other in list(self.over):
            if other == HOST or (LEGACY in (lane, other) and self.is_blocking(lane) and self.is_blocking(other)):
                self.over[lane] |= self.over[other]
        return self.over[lane]

    def start(self, step: Step, lane: int) -> Work:
        self.work.append(Work(step, set(self.enqueue(lane))))
        self.over[lane].add(len(self.work) - 1)
        return self.work[-1]

    def finish(self, work: Work) -> None:
        for position, earlier in enumerate(self.work[:-1]):
            if position in work.before:
                continue
            for kind, cells in work.uses.items():
                for other, others in earlier.uses.items():
                    if (kind != other or kind == "write") and not cells.isdisjoint(others):
                        self.lines["unordered"] |= {work.step, earlier.step}

    def run_steps(self, steps: list[Step], names: Names) -> None:
        for step in steps:
            lane, event = value(step.stream, names), value(step.event, names)
            if step.kind == "loop":
                for turn in range(value(step.count, names)):
                    self.run_steps(step.body, {**names, "r": turn})
            elif step.kind == "table":
                self.fill_table(step, names)
            elif step.kind == "rewind":
                self.cursor = 0
            elif step.kind == "record":
                self.events[event] = set(self.enqueue(lane))
            elif step.kind == "join":
                self.enqueue(lane).update(self.events.get(event, ()))
            elif step.kind == "await_event":
                self.over[HOST].update(self.events.get(event, ()))
            elif step.kind == "await_stream":
                self.over[HOST] |= self.enqueue(lane)
            elif step.kind == "await_all":
                self.over[HOST] = set(range(len(self.work)))
            else:
                self.run_work(step, HOST if step.kind.startswith("host") else lane, names)

    def fill_table(self, step: Step, names: Names) -> None:
        self.table = []
        for i in range(self.program.n):
            self.table.append(value(step.formula, {**names, "i": i, "sum": sum(j % 3 for j in range(i))}))

    def run_work(self, step: Step, lane: int, names: Names) -> None:
        work = self.start(step, lane)
        first = value(step.start, names)
        if step.kind == "launch":
            self.launch(step, work, {**names, "base": first, "table": self.table})
        else:
            for element in range(first, first + value(step.count, names)):
                self.transfer(step, work, element)
        self.finish(work)
        if step.kind == "blocking_copy" and "pinned" in (step.buffer, step.source):
            self.over[HOST] |= self.over[lane]

    def transfer(self, step: Step, work: Work, element: int) -> None:
        cell = (step.buffer, element)
        work.uses["read" if step.kind == "host_read" else "write"].add(cell)
        if step.source:
            work.uses["read"].add((step.source, element))
        if step.kind == "host_read":
            if cell not in self.written:
                self.lines["unwritten"].add(step)
        elif step.source and (step.source, element) not in self.written:
            self.written.discard(cell)
        else:
            self.written.add(cell)

    def launch(self, step: Step, work: Work, names: Names) -> None:
        touches: defaultdict[Cell, list[Touch]] = defaultdict(list)
        blocks = value(step.count, names)
        names.update(threads=step.threads, total=blocks * step.threads)
        for block in range(blocks):
            for thread in range(step.threads):
                names.update(g=block, t=thread, i=block * step.threads + thread)
                self.run_thread(step, names, touches)
        for cell, all_touches in touches.items():
            self.judge_cell(cell, all_touches)
            for touch in all_touches:
                work.uses["write" if touch.access.kind == "update" else touch.access.kind].add(cell)

    def run_thread(self, step: Step, names: Names, touches: defaultdict[Cell, list[Touch]]) -> None:
        phase = 0
        for access in step.accesses:
            if access.kind == "barrier":
                phase += 1
                continue
            for names["k"] in range(*(value(part, names) for part in access.rounds)) if access.rounds else [0]:
                if not value(access.guard, names):
                    continue
                names["slot"] = self.cursor
                self.cursor += "slot" in access.index
                element = value(access.index, names)
                self.lines["reached"].add(access)
                if 0 <= element < self.program.sizes[access.buffer]:
                    touches[access.buffer, element].append(
                        Touch(access, names["g"], names["t"], phase, value(access.stored, names)))
                else:
                    self.lines["outside"].add(access)

    def judge_cell(self, cell: Cell, touches: list[Touch]) -> None:
        """An update of an unwritten element leaves it unwritten."""
        for position, one in enumerate(touches):
            is_written = cell in self.written
            for other_position, other in enumerate(touches):
                is_own = (one.block, one.thread) == (other.block, other.thread)
                is_ordered = is_own or (one.block == other.block and one.phase != other.phase)
                is_written |= other.access.kind == "write" and is_ordered and (
                    other_position < position if is_own else other.phase < one.phase)
                kinds = {one.access.kind, other.access.kind}
                if is_ordered or kinds in ({"read"}, {"atomic"}) or (kinds == {"write"} and one.stored == other.stored):
                    continue
                self.lines["racy"].add(one.access)
                if is_plain(one.access) and is_plain(other.access) and not (reads_back(one, other, touches) or
                                                                            reads_back(other, one, touches)):
                    self.lines["plainly_racy"].add(one.access)
            if one.access.kind != "write" and not is_written:
                self.lines["unwritten"].add(one.access)
        if any(touch.access.kind == "write" for touch in touches):
            self.written.add(cell)
