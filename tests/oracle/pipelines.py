"""Random programs for simulate.py: of unwritten memory and tables of indices, of global races, and of streams."""

from random import Random

from simulate import LEGACY, Access, Program, Run, Step

CHUNK = 32  # elements that one piece of a stream's work uses, of buffers with four such chunks


def launch(random: Random, n: int, accesses: list[Access], may_fall_short: bool = False) -> Step:
    threads = random.choice([16, 32, 32, 48, 64])
    blocks = max(n // threads, 1) if may_fall_short and random.random() < 0.2 else (n + threads - 1) // threads
    return Step("launch", count=str(blocks), threads=threads, accesses=accesses)


def sweep(random: Random, kind: str, buffer: str, n: int) -> Access:
    """Mostly an access to each of the first n elements."""
    width = random.choice([d for d in range(1, n + 1) if n % d == 0 and d <= 12])
    index, guard, rounds = random.choice([
        *[("i", "i < n", None)] * 4, ("n - 1 - i", "i < n", None), ("k", "1", ("i", "n", "total")),
        ("k", "g == 0", ("t", "n", "threads")), ("2 * i + k", "2 * i + k < n", ("0", "2", "1")),
        (f"i * {width} + k", f"i < {n // width}", ("0", str(width), "1")),
        (f"k * {n // width} + i", f"i < {n // width}", ("0", str(width), "1")),
        (f"i % {width} * {n // width} + i / {width}", "i < n", None), ("(i + 5) % n", "i < n", None),
        ("i", "i > 0 && i < n - 1", None), ("i + 1", "i + 1 < n", None), ("2 * i", "2 * i < n", None),
        ("i / 2", "i < n", None), ("i", "i < n && i % 3 != 1", None), ("g", "t == 0", None)])
    return Access(kind, buffer, index, guard, rounds)


def table(random: Random) -> Step:
    formula = random.choice(["i", "i + 1", "n - 1 - i", "n - i", "i / 2", "(i * 7) % n", "(i * 7) % (n + 1)", "i - 1",
                             "i % 5 * (n / 4)", "sum", "sum + 2", "sum / 2"])
    return Step("table", formula=formula, threads=0 if "sum" in formula else random.choice([0, 32]))


def producer(random: Random, buffer: str, n: int) -> list[Step]:
    count = random.choice(["n"] * 5 + ["n - 1", "n / 4", "n / 2"])
    parts = random.choice([2, 3, 4, 20])
    return random.choice([
        [Step("fill", buffer=buffer, count=count)],
        [Step("fill", buffer=buffer, count="n / 2"), Step("fill", buffer=buffer, start="n / 2", count="n / 2")],
        [Step("loop", count=str(parts),
              body=[Step("fill", buffer=buffer, start=f"r * (n / {parts})", count=f"n / {parts}")])],
        [Step("host_write", buffer="pinned", count=count),
         Step("blocking_copy", buffer=buffer, source="pinned", count="n")],
        [Step("blocking_copy", buffer=buffer, source="ab"[buffer == "a"], count=count)],
        [launch(random, n, [Access("write", buffer, "table[i]", "i < n")])],
        [Step("rewind"), launch(random, n, [Access("write", buffer, "slot", random.choice(
            ["i < n", "i < n", "i <= n", "i < n && i % 3 == 0"]))])],
        *([launch(random, n, [sweep(random, "write", buffer, n) for _ in range(random.choice([1, 1, 2]))], True)]
          for _ in range(5))])


def consumer(random: Random, buffer: str, n: int) -> list[Step]:
    kind = random.choice(["read", "read", "update", "atomic"])
    other = "ab"[buffer == "a"]
    return random.choice([
        [launch(random, n, [sweep(random, kind, buffer, n)])],
        [launch(random, n, [sweep(random, kind, buffer, n), sweep(random, "write", other, n)])],
        [launch(random, n, [sweep(random, "write", buffer, n), Access("barrier"), sweep(random, kind, buffer, n)])],
        [launch(random, n, [Access(kind, buffer, "table[i]", "i < n")])],
        [launch(random, n, [Access(kind, buffer, "k", "1", ("table[i % (n - 1)]", "table[i % (n - 1) + 1]", "1"))])],
        [Step("loop", count=random.choice(["2", "30"]), body=[
            launch(random, n, [sweep(random, kind, buffer, n)]), launch(random, n, [sweep(random, "write", buffer, n)])
        ])],
        [Step("loop", count=random.choice(["2", "30"]), body=[
            launch(random, n, [Access("write", other, "slot", "i < 3")])])],
        [Step("blocking_copy", buffer="pinned", source=buffer, count="n"),
         Step("host_read", buffer="pinned", count=random.choice(["n", "n", "n / 2"]))]])


def contents_program(random: Random) -> Program:
    n = random.choice([random.randint(24, 130), 64, 96, 120])
    steps = [table(random), Step("rewind")]
    for buffer in random.choice(["a", "ab", "ab"]):
        for _ in range(random.choice([1, 1, 2])):
            steps += producer(random, buffer, n)
        steps += consumer(random, buffer, n)
    return Program(n, {"a": n, "b": n, "pinned": n}, steps)


def racing_access(random: Random, own: tuple[str, str, tuple[str, str, str] | None]) -> Access:
    """Half of a kernel's accesses are to the thread's `own` elements."""
    kind = random.choice(["read"] * 4 + ["write"] * 3 + ["update"] * 2 + ["atomic"])
    index, guard, rounds = own if random.random() < 0.55 else random.choice([
        ("i + 1", "i < n", None), ("i ^ 1", "1", None), ("g * threads + threads - 1 - t", "1", None), ("t", "1", None),
        ("t", "g == 0", None), ("g", "t == 0", None), ("g * threads", "1", None), ("0", "i == 0", None),
        ("0", "t == 0", None), ("n - 1 - i", "i < n", None), ("i / 2", "i % 2 == 0", None), ("i / 2", "1", None),
        ("total + i", "1", None), ("i + threads / 2", "t < threads / 2", None), ("2 * i + 1", "1", None),
        ("table[i]", "i < n", None), ("(i + threads) % total", "1", None), ("k", "1", ("t", "n", "threads")),
        ("g * threads + k", "t == 0", ("0", "threads", "1")), ("2 * i + k", "1", ("0", "3", "1"))])
    return Access(kind, random.choice("aab"), index, guard, rounds,
                  random.choice(["i + 1"] * 5 + ["t + 1", "g + 1", "7"]) if kind == "write" else "i + 1")


def race_program(random: Random) -> Program:
    n = random.choice([random.randint(10, 130), 32, 64, 96])
    own = random.choice([("i", "i < n", None), ("i", "1", None), ("2 * i", "1", None), ("k", "1", ("i", "n", "total")),
                         ("2 * i + k", "1", ("0", "2", "1")), ("k * total + i", "1", ("0", "2", "1")),
                         ("t * (total / threads) + g", "1", None)])
    accesses = []
    for _ in range(random.randint(1, 4)):
        accesses += [racing_access(random, own), *[Access("barrier")] * (random.random() < 0.4)]
    indices = Step("table", formula=random.choice(["i", "n - 1 - i", "i / 2", "(i * 7) % n", "i % 5"]))
    return Program(n, {"a": 512, "b": 512}, [indices, launch(random, n, accesses)])


def stream_work(random: Random, stream: str, chunk: str) -> Step:
    one, other = random.sample("ab", 2)
    reach = random.choice(["base + i"] * 5 + [f"(base + i + 1) % {4 * CHUNK}"])
    step = random.choice([
        Step("launch", threads=CHUNK // 2, accesses=[Access("read", one, reach), Access("write", other, "base + i")]),
        Step("launch", threads=CHUNK // 2,
             accesses=[Access(random.choice(["read", "write", "update", "atomic"]), one, reach)]),
        Step("fill", buffer=one), Step("copy", buffer=one, source=random.choice([other, "pinned", "pinned"])),
        Step("copy", buffer="pinned", source=one), Step(random.choice(["host_read", "host_write"]), buffer="pinned"),
        Step("blocking_copy", buffer=one, source=random.choice([other, "pinned"])),
        Step("blocking_copy", buffer="pinned", source=one)])
    step.stream = stream if step.kind in ("launch", "fill", "copy") else str(LEGACY)
    step.start, step.count = f"({chunk}) * {CHUNK}", "2" if step.kind == "launch" else str(CHUNK)
    return step


def handover(random: Random, earlier: str, later: str, event: str) -> list[Step]:
    record = Step("record", earlier, event)
    return random.choice([*[[record, Step("join", later, event)]] * 4, [record, Step("await_event", event=event)],
                          [Step("await_stream", earlier)], [Step("await_stream", earlier)], [Step("await_all")],
                          [Step("join", later, event), record]])


def stream_steps(random: Random, streams: int, in_loop: bool) -> list[Step]:
    lanes = [str(lane) for lane in range(LEGACY, streams)] + [f"r % {streams}", f"(r + 1) % {streams}"] * in_loop
    chunks = random.choice([["0"], ["0"], ["0", "1"], *[["r % 4"], [f"r % {streams}"], ["r % 2", "0"]] * in_loop])
    events = ["0", "1", "2"] + ["r % 2"] * in_loop
    work = [stream_work(random, random.choice(lanes), random.choice(chunks)) for _ in range(random.randint(2, 4))]
    steps = []
    for step, following in zip(work, work[1:] + work[:1]):
        steps.append(step)
        if random.random() < 0.8:
            steps += handover(random, step.stream, following.stream, random.choice(events))
    return steps


def stream_program(random: Random) -> Program:
    """It is drawn again until it has a race, or for half of the programs until it has none."""
    is_racy = random.random() < 0.5
    while True:
        streams = random.randint(1, 3)
        steps = stream_steps(random, streams, False) if random.random() < 0.6 else []
        if not steps or random.random() < 0.3:
            rounds = random.choice(["2", "4", "7", "20", "41"])
            steps += [Step("loop", count=rounds, body=stream_steps(random, streams, True)),
                      stream_work(random, str(random.randrange(LEGACY, streams)), random.choice("013"))]
        program = Program(CHUNK, dict.fromkeys(["a", "b", "pinned"], 4 * CHUNK), steps,
                          [random.random() < 0.6 for _ in range(streams)])
        if is_racy == bool(Run(program).lines["unordered"]):
            return program
