"""Random kernels and launches. Each statement is written twice: as CUDA, and as C++ that logs its accesses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

TYPES = ["int"] * 5 + ["unsigned"] * 3 + ["size_t", "long long", "short", "unsigned char"]
KINDS = {"READ": "sum += {};", "WRITE": "{} = t;", "ATOMIC": "atomicAdd(&{}, 1);"}


@dataclass
class Line:
    cuda: str
    cpu: str
    array: str = ""  # that it accesses


@dataclass
class Program:
    barriers: bool
    inputs: range  # the values of n; with several, it is read from outside
    grid: str
    block: str
    lines: list[Line] = field(default_factory=list)


class Writer:
    """What both kinds of program share."""

    def __init__(self, random: Random, program: Program) -> None:
        self.random, self.program, self.depth = random, program, 0

    def emit(self, cuda: str, cpu: str | None = None, array: str = "") -> None:
        self.program.lines.append(Line("    " * self.depth + cuda, cuda if cpu is None else cpu, array))

    def access(self, array: str, index: str, kind: str) -> None:
        shared = str(array == "tile").lower()
        self.emit(KINDS[kind].format(f"{array}[{index}]"),
                  f"touch({len(self.program.lines)}, {index}, {kind}, {shared});", array)

    def open(self, head: str) -> None:
        self.emit(head + " {", head + " { step();")
        self.depth += 1

    def close(self) -> None:
        self.depth -= 1
        self.emit("}")

    def leave_if(self, condition: str) -> None:
        self.emit(f"if ({condition}) return;", f"if ({condition}) return return_early();")


class BoundsWriter(Writer):
    def small(self) -> int:
        return self.random.choice([1, 1, 2, 2, 3, 4, 5, 7, 8, 16, 31, 32])

    def expression(self, names: list[str], depth: int) -> str:
        pick = self.random.choice
        if depth == 0 or self.random.random() < 0.25:
            return pick(names + names[-2:] * 2)
        left, right, k = self.expression(names, depth - 1), self.expression(names, depth - 1), self.small()
        return pick([
            f"({left} + {right})", f"({left} + {right})", f"({left} * {k} + {right})", f"({left} * n + {right})",
            f"({left} + {k})", f"({left} - {k})", f"({left} * {k})", f"({left} / {k})", f"({left} % {k + 1})",
            f"({left} % n)", f"({left} >> {k % 4})", f"({left} << {k % 4})", f"({left} & {pick([1, 3, 7, 31, 6])})",
            f"({left} ^ {pick([1, 2, 16])})", f"(n - 1 - {left})", f"({pick(TYPES)}){left}",
            f"({left} < n ? {left} : n - 1)", f"({left} > {k} ? {left} - {k} : {right})"])

    def condition(self, names: list[str]) -> str:
        pick = self.random.choice
        value = self.expression(names, pick([0, 0, 1]))
        test = pick([f"{value} < n", f"{value} < n", f"{value} <= n", f"{value} + 1 < n", f"{value} >= {self.small()}",
                     f"{value} < {self.small() * 4}", f"{value} % 2 == 0", f"{value} == {self.small() - 1}",
                     f"{value} < {pick(names)}"])
        return test if self.random.random() < 0.75 else f"{test} {pick(['&&', '||'])} {self.condition(names)}"

    def loop(self, names: list[str], name: str) -> str:
        pick = self.random.choice
        kind, k = pick(["int", "int", "unsigned", "size_t", "long long"]), self.small()
        return f"for ({kind} {name} = " + pick([
            f"i; {name} < n; {name} += gridDim.x * blockDim.x)", f"threadIdx.x; {name} < n; {name} += blockDim.x)",
            f"0; {name} < {k}; {name}++)", f"0; {name} <= {k}; {name}++)", f"0; {name} < n; {name} += {k + 2})",
            f"{k}; {name} > 0; {name}--)", f"blockDim.x / 2; {name} > 0; {name} >>= 1)",
            f"1; {name} < n; {name} *= 2)", f"0; {name} < {pick(names)} % 8; {name}++)"])

    def statements(self, names: list[str], count: int) -> None:
        names = list(names)
        for left in reversed(range(count)):
            roll, name = self.random.random(), f"v{len(self.program.lines)}"
            if left == 0 or roll < 0.3 or self.depth > 2:
                self.access(self.random.choice(["a", "a", "b", "b", "tile", "own"]),
                            self.expression(names, self.random.choice([0, 1, 1, 2])),
                            self.random.choice(["READ", "WRITE"]))
            elif roll < 0.5:
                self.emit(f"{self.random.choice(TYPES)} {name} = {self.expression(names, 2)};")
                names.append(name)
            elif roll < 0.58:
                self.leave_if(f"!({self.condition(names)})")
            elif roll < 0.8:
                self.open(f"if ({self.condition(names)})")
                self.statements(names, self.random.randint(1, 2))
                self.close()
            else:
                self.open(self.loop(names, name))
                self.statements(names + [name], self.random.randint(1, 2))
                self.close()


def bounds_program(random: Random) -> Program:
    n = random.choice([random.randint(2, 40), random.randint(40, 300), 64, 128, 256])
    x, y, z = random.choice([(1, 1, 1), (32, 1, 1), (32, 1, 1), (64, 1, 1), (48, 1, 1), (8, 4, 1), (4, 2, 2)])
    blocks = random.choice([f"(n + {x - 1}) / {x}"] * 3 + [f"n / {x} + 1", str(random.randint(1, 4))])
    inputs = range(n, n + (random.randint(2, 6) if random.random() < 0.2 else 1))
    program = Program(False, inputs, f"dim3({blocks}, {random.randint(1, 3) if y > 1 else 1})", f"dim3({x}, {y}, {z})")
    writer, names = BoundsWriter(random, program), ["threadIdx.x", "blockIdx.x"]
    if y > 1:
        writer.emit(f"{random.choice(TYPES[:10])} j = blockIdx.y * blockDim.y + threadIdx.y;")
        names += ["threadIdx.z", "j"]
    writer.emit(f"{random.choice(TYPES)} i = blockIdx.x * blockDim.x + threadIdx.x;")
    writer.statements(names + ["i"], random.randint(2, 4))
    return program


class BarrierWriter(Writer):
    """`n` is the number of threads in a block, and every index stays under 2 * n."""

    def barrier(self, turn: str = "0") -> None:
        roll = self.random.random()
        if roll < 0.08:
            return
        call = f"barrier({len(self.program.lines)}, {turn});"
        guard = "" if roll > 0.15 else self.random.choice(
            ["if (blockIdx.x == 0) ", "if (n > 8) ", "if (t < n) ", "if (t < n / 2) ", "if (t % 2 == 0) "])
        self.emit(guard + "__syncthreads();", guard + call)

    def own_slot(self) -> str:
        return self.random.choice(["t"] * 6 + ["n - 1 - t", "t ^ 1", "(t + 3) % n", "t + n", "2 * t", "t / 2"])

    def any_slot(self) -> str:
        return self.random.choice(["t", "t", "0", "n - 1 - t", "t ^ 1", "(t + 1) % n", "t / 2", "t & 7", "t + 1"])

    def guarded(self, index: str, kind: str) -> None:
        guard = self.random.choice([""] * 5 + ["t == 0", "t < n / 2", "t % 2 == 1", "t + 1 < n", "blockIdx.x > 0"])
        if guard:
            self.open(f"if ({guard})")
        self.access("tile", index, kind)
        if guard:
            self.close()

    def exchange(self, turn: str = "0") -> None:
        self.guarded(self.any_slot(), "READ")
        self.barrier(turn)
        self.guarded(*self.random.choice([(self.own_slot(), "WRITE")] * 3 + [(self.any_slot(), "ATOMIC")]))
        self.barrier(turn)

    def reduction(self) -> None:
        self.open("for (int s = n / 2; s > 0; s >>= 1)")
        self.open(f"if (t {self.random.choice(['<'] * 5 + ['<='])} s)")
        self.access("tile", "t + s", "READ")
        self.access("tile", "t", "WRITE")
        self.close()
        self.barrier("s")
        self.close()

    def scan(self) -> None:
        self.open("for (int s = 1; s < n; s *= 2)")
        self.open("if (t >= s)")
        self.access("tile", "t - s", "READ")
        self.close()
        self.barrier("s")
        self.access("tile", "t", "WRITE")
        self.barrier("s")
        self.close()

    def rounds(self) -> None:
        self.open(f"for (int k = 0; k < {self.random.choice(['2', '3', '20', 'blockIdx.x + 1', 't % 2 + 1'])}; k++)")
        self.exchange("k")
        self.close()

    def double_buffer(self) -> None:
        self.open(f"for (int k = 0; k < {self.random.choice([2, 5, 24])}; k++)")
        self.access("tile", f"k % 2 * n + {self.random.choice(['t', '(t + 1) % n', 'n - 1 - t'])}", "READ")
        self.access("tile", f"{self.random.choice(['(k + 1) % 2'] * 4 + ['k % 2'])} * n + t", "WRITE")
        self.barrier("k")
        self.close()


def barrier_program(random: Random) -> Program:
    x, y = random.choice([(8, 1), (32, 1), (64, 1), (64, 1), (16, 4), (48, 1)])
    program = Program(True, range(x * y, x * y + 1), f"dim3({random.randint(1, 3)})", f"dim3({x}, {y})")
    writer = BarrierWriter(random, program)
    if random.random() < 0.08:
        writer.leave_if("t >= n - 3")
    if random.random() < 0.7:
        writer.open("for (int k = t; k < 2 * n; k += n)")
        writer.access("tile", "k", "WRITE")
        writer.close()
    else:
        writer.guarded(writer.own_slot(), "WRITE")
    writer.barrier()
    phases: list[Callable[[], None]] = [writer.exchange, writer.exchange, writer.reduction, writer.scan, writer.rounds,
                                        writer.double_buffer]
    for _ in range(random.randint(1, 2)):
        random.choice(phases)()
    return program
