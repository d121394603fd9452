"""Runs a command and says what it cost."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

Argv = Sequence[str | Path]


@dataclass
class Cost:
    """User and system time of a command and its children, and the memory of the largest of them."""
    seconds: float
    mebibytes: float
    status: int
    output: str
    clock_seconds: float

    @property
    def results(self) -> str:
        """What `cuvet check` found and proved, so that speed is never read without them."""
        summary = re.search(r"^cuvet: (\d+) finding.*accesses: (\d+) proved, (?:(\d+) conditional, )?"
                            r"(\d+) faulty, (\d+) undecided",
                            self.output, re.MULTILINE)
        if not summary:
            raise RuntimeError(f"cuvet printed no summary:\n{self.output}")
        findings, proved, *others = map(int, summary.groups("0"))
        return f"{findings} findings, {proved} of {proved + sum(others)} accesses proved"


def measure(argv: Argv, folder: Path | str | None = None, allowed: Sequence[int] | None = (0,)) -> Cost:
    """Fails unless the exit status is `allowed`; None allows any."""
    with tempfile.TemporaryFile() as output:
        start = time.monotonic()
        process = subprocess.Popen(argv, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        cost = Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, process.returncode,
                    output.read().decode(errors="replace"), time.monotonic() - start)
    if allowed is not None and cost.status not in allowed:
        raise RuntimeError(f"{' '.join(map(str, argv))} exited with {cost.status}:\n{cost.output}")
    return cost


def least(costs: Sequence[Cost]) -> Cost:
    """Noise only ever adds time."""
    return min(costs, key=lambda cost: cost.seconds)


def side_by_side(commands: Sequence[Argv], folder: str | None) -> list[Cost]:
    """They share one processor at the same time, so whatever slows the machine slows them all alike."""
    pinned = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda command: measure([*pinned, *command], folder, None), commands))
