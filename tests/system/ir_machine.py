"""Runs the IR of a host program on concrete values, as ir/ops.h defines it. The lowering is tested against this."""

import operator
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

TOKEN = re.compile(r'[()]|@(?:"[^"]*")?[-\d:!]+|"[^"]*"|[^\s()]+')
FORMATS = {"bool": "?", "ptr": "Q", "f32": "f", "f64": "d", "i8": "b", "i16": "h", "i32": "i", "i64": "q",
           "u8": "B", "u16": "H", "u32": "I", "u64": "Q"}
BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "shl": operator.lshift, "shr": operator.rshift,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor, "eq": operator.eq, "ne": operator.ne,
    "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge,
    "div": lambda a, b: a / b if isinstance(a, float) else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "rem": lambda a, b: abs(a) % abs(b) * (1 if a >= 0 else -1)}
UNARY: dict[str, Callable[[Any], Any]] = {"neg": operator.neg, "complement": operator.invert, "not": operator.not_,
                                          "convert": lambda a: a}
POISON = 0xA5


@dataclass
class Form:
    """One parenthesised form: its head, its other words and texts, its range and the forms inside it."""
    head: str
    words: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    at: str = ""
    parts: list["Form"] = field(default_factory=list)

    @property
    def number(self) -> int:
        return next((int(word) for word in self.words if word.lstrip("-").isdigit()), 0)

    def find(self, head: str) -> list["Form"]:
        return [self] * (self.head == head) + [found for part in self.parts for found in part.find(head)]


def parse(text: str) -> Form:
    stack = [Form("")]
    tokens = iter(TOKEN.findall(text))
    for token in tokens:
        if token == "(":
            stack.append(Form(next(tokens)))
        elif token == ")":
            stack[-2].parts.append(stack[-1])
            stack.pop()
        elif token[0] == '"':
            stack[-1].texts.append(re.sub(r"\\(..)", lambda escape: chr(int(escape[1], 16)), token[1:-1]))
        elif token[0] == "@":
            stack[-1].at = token[1:].rpartition('"')[2]
        else:
            stack[-1].words.append(token)
    return stack[0].parts[0]


class Jump(Exception):
    """Leaves a block, or with None the function."""

    def __init__(self, block: int | None, value: Any = None) -> None:
        self.block, self.value = block, value


def narrow(kind: str, value: Any) -> Any:
    if kind[0] in "fb":
        return struct.unpack(FORMATS[kind], struct.pack(FORMATS[kind], value))[0]
    bits = 8 * struct.calcsize(FORMATS[kind])
    half = 1 << (bits - 1) if kind[0] == "i" else 0
    return (int(value) + half) % (1 << bits) - half


class Machine:
    """Memory starts as poison, and what is freed becomes poison again. `emitted` holds the arguments of emit()."""

    def __init__(self, module: Form) -> None:
        self.memory = bytearray(16)
        self.emitted: list[int] = []
        self.slots: list[int] = []
        self.old: Any = None
        self.sizes: dict[int, int] = {}
        self.addresses = {form.texts[0]: self.allocate(max(form.number, 1), 0) for form in module.parts}
        self.functions = {self.addresses[form.texts[0]]: form for form in module.parts if form.head == "function"}
        for variable in module.find("variable"):
            for initialiser in variable.parts:
                self.call(initialiser, [])

    def allocate(self, size: int, byte: int = POISON) -> int:
        address = len(self.memory)
        self.memory += bytes([byte]) * (size + 8)
        self.sizes[address] = size
        return address

    def fill(self, address: int, byte: int, size: int) -> int:
        self.memory[address:address + size] = bytes([byte]) * size
        return address

    def copy(self, target: int, source: int, size: int) -> int:
        self.memory[target:target + size] = self.memory[source:source + size]
        return target

    def load(self, kind: str, address: int) -> Any:
        return struct.unpack_from(FORMATS[kind], self.memory, address)[0]

    def store(self, kind: str, address: int, value: Any) -> Any:
        struct.pack_into(FORMATS[kind], self.memory, address, value)
        return value

    def release(self, address: int) -> None:
        if address:
            self.fill(address, POISON, self.sizes.pop(address))

    def from_layout(self, target: int, layout: int) -> int:
        return self.copy(target, layout, self.sizes[layout])

    def run_main(self) -> list[int]:
        self.call(self.functions[self.addresses["main"]], [])
        return self.emitted

    def call(self, function: Form, arguments: list[Any]) -> Any:
        slots = [part for part in function.parts if part.head in ("parameter", "slot")]
        if len(slots) == len(function.parts):
            library: dict[str, Callable[..., Any]] = {
                "emit": self.emitted.append, "operator new": self.allocate, "operator delete": self.release,
                "memset": self.fill, "memcpy": self.copy, "cuvet::from_layout": self.from_layout,
                "__cuvet_is_known": bool, "atexit": bool, "__cuvet_may_free": bool, "__cuvet_may_free_beyond": bool}
            return library[function.texts[1]](*arguments)
        outer, self.slots = self.slots, [self.allocate(int(slot.words[-2 - flags(slot)])) for slot in slots]
        for index, (slot, argument) in enumerate(zip(function.find("parameter"), arguments, strict=True)):
            if "by-address" in slot.words:
                self.slots[index] = argument
            else:
                self.store(slot.words[-3 - flags(slot)], self.slots[index], argument)
        try:
            self.run(function.parts[-1])
            return None
        except Jump as jump:
            return jump.value
        finally:
            self.slots = outer

    def run(self, node: Form) -> Any:
        control = getattr(self, "run_" + node.head.replace("-", "_"), None)
        return control(node, *node.parts) if control else self.compute(node, [self.run(part) for part in node.parts])

    def compute(self, node: Form, values: list[Any]) -> Any:
        kind, number = node.words[0], node.number
        if node.head in BINARY:
            return narrow(kind, BINARY[node.head](*values))
        if node.head in UNARY:
            return narrow(kind, UNARY[node.head](*values))
        if node.head.startswith("vector-"):
            return self.vector(node.head.removeprefix("vector-"), number, *values)
        results: dict[str, Callable[[], Any]] = {
            "int": lambda: narrow(kind, number), "sizeof": lambda: number, "old": lambda: self.old,
            "real": lambda: struct.unpack("d", struct.pack("q", number))[0], "unknown": lambda: POISON,
            "local": lambda: self.slots[number], "global": lambda: self.addresses[node.texts[0]],
            "function": lambda: self.addresses[node.texts[0]], "string": lambda: self.string(node.texts[0]),
            "field": lambda: values[0] + number, "index": lambda: narrow(kind, values[0] + values[1] * number),
            "window": lambda: values[0], "erase": lambda: values[0], "load": lambda: self.load(kind, values[0]),
            "distance": lambda: (values[0] - values[1]) // number, "zero": lambda: self.fill(values[0], 0, number),
            "touch": lambda: values[0], "callable": lambda: values[0], "virtual": lambda: values[0],
            "sequence": lambda: values[-1] if values else None,
            "declare": lambda: self.fill(self.slots[number], POISON, self.sizes[self.slots[number]]),
            "call": lambda: self.call(self.functions[values[0]], values[1:])}
        return results[node.head]()

    def string(self, text: str) -> int:
        address = self.allocate(len(text) + 1, 0)
        self.memory[address:address + len(text)] = text.encode("latin-1")
        return address

    def vector(self, operation: str, item_bytes: int, vector: int, count: int = 0, source: int = 0) -> Any:
        data, size = self.load("ptr", vector), self.load("u64", vector + 8)
        if operation in ("data", "size", "reserve"):
            return data if operation == "data" else size
        if operation != "destroy":
            fresh = self.store("ptr", vector, self.allocate(count * item_bytes))
            self.store("u64", vector + 8, count)
            for i in range(count):
                old_item = data + i * item_bytes if i < size else source
                origin = old_item if operation == "resize" else source and source + i * item_bytes
                if origin:
                    self.copy(fresh + i * item_bytes, origin, item_bytes)
        return self.release(data)

    def run_store(self, node: Form, target: Form, source: Form) -> Any:
        value = self.run(source)
        return self.store(node.words[0], self.run(target), value)

    def run_copy(self, node: Form, target: Form, source: Form) -> int:
        origin = self.run(source)
        return self.copy(self.run(target), origin, node.number)

    def run_update(self, node: Form, target: Form, change: Form) -> Any:
        address = self.run(target)
        self.old = old = self.load(node.words[0], address)
        new = self.store(node.words[0], address, self.run(change))
        return old if "yields-old" in node.words else new

    def run_and_then(self, _: Form, left: Form, right: Form) -> bool:
        return bool(self.run(left) and self.run(right))

    def run_or_else(self, _: Form, left: Form, right: Form) -> bool:
        return bool(self.run(left) or self.run(right))

    def run_if(self, _: Form, test: Form, then: Form, otherwise: Form | None = None) -> Any:
        return self.run(then) if self.run(test) else otherwise and self.run(otherwise)

    def run_block(self, node: Form, body: Form) -> None:
        try:
            self.run(body)
        except Jump as jump:
            if jump.block != node.number:
                raise

    def run_leave(self, node: Form) -> None:
        raise Jump(node.number)

    def run_return(self, _: Form, result: Form | None = None) -> None:
        raise Jump(None, result and self.run(result))

    def run_loop(self, node: Form, test: Form, body: Form, step: Form) -> None:
        goes_on = "body-first" in node.words or self.run(test)
        while goes_on:
            self.run(body)
            self.run(step)
            goes_on = self.run(test)

    def run_cleanup(self, _: Form, body: Form, cleanup: Form) -> Any:
        try:
            return self.run(body)
        finally:
            self.run(cleanup)

    def run_try(self, _: Form, body: Form, *_handlers: Form) -> None:
        self.run(body)


def flags(slot: Form) -> int:
    return ("by-address" in slot.words) + ("read-only" in slot.words)
