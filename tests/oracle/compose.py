"""Composes ordinary programs: a size `n` and a buffer `d` change in random ways between the launches of a kernel."""

import re
from dataclasses import dataclass
from random import Random

from buffers import BUFFERS
from carriers import DEVICE, HOST, Carrier
from elements import ANY_TYPE, ELEMENTS, Use

HEADERS = {
    "qsort|calloc": "cstdlib", "memset": "cstring", "std::(for_each|generate_n|copy)": "algorithm",
    "std::back_inserter": "iterator", "std::vector": "vector", "std::map": "map", "std::call_once": "mutex",
    "std::function": "functional", "std::thread": "thread", "std::(shared|unique)_ptr": "memory",
    "__half": "cuda_fp16.h", "__nv_bfloat": "cuda_bf16.h", "cuda::atomic_ref": "cuda/atomic",
    "thrust::complex": "thrust/complex.h", "thrust::device_vector": "thrust/device_vector.h"}

# Each leaves `n` positive. `SIZE` is a number of elements.
RESIZES = (
    "n = SIZE;", "n = SIZE;", "n += 1;", "n += SIZE;", "n = n / 2 + 1;", "n = n / 2 + 1;", "n = SIZE + margin();",
    "std::map<int, int *> options@;\noptions@[1] = &n;\n*options@[1] = SIZE;",
    "std::vector<int *> watched@;\nwatched@.push_back(&n);\nfor (int *value : watched@) *value = SIZE;",
    "int from@[3] = {};\nstd::vector<int> list@(SIZE);\nauto out@ = std::back_inserter(list@);\n"
    "std::copy(from@, from@ + 3, out@);\nn = list@.size();",
    "int size@ = SIZE;\nstd::copy(&size@, &size@ + 1, &n);",
    "struct { int *target; } option@ = {&n};\n*option@.target = SIZE;")


@dataclass(frozen=True)
class Line:
    cuda: str
    cpu: str
    site: int | None = None  # the access that it makes, or helps to make


class Composer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.names = 0
        self.above: list[Line] = []
        self.element = random.choices(ELEMENTS, [element.weight for element in ELEMENTS])[0]
        self.buffer = random.choices(BUFFERS, [buffer.weight for buffer in BUFFERS])[0]
        self.variables = [("int", "n"), ("T *", "d"), *self.buffer.variables]
        # A call that is not followed may change any global, so a local `d` leaves the most to prove.
        self.locals = self.variables[random.choice([0, 0, 1, 1, 1, len(self.variables), len(self.variables)]):]
        self.has_margin = random.random() < 0.2
        self.has_launcher = random.random() < 0.6
        self.first_size = random.choice([32, 64, 64, 96, 100, 128])

    def lines(self, template: str, body: list[Line] | None = None) -> list[Line]:
        """Every `@` becomes the number that `unique` last gave."""
        made: list[Line] = []
        for text in template.replace("@", str(self.names)).splitlines():
            cuda, _, cpu = text.partition(" ~ ")
            made += [Line("    " + line.cuda, line.cpu, line.site) for line in body or []] if text == "BODY" else [
                Line(cuda, cpu or cuda)]
        return made

    def unique(self) -> int:
        self.names += 1
        return self.names

    def carry(self, carriers: tuple[Carrier, ...], body: list[Line]) -> list[Line]:
        """Passes on only the variables that the body names, so that the others do not escape."""
        carrier = self.random.choices(carriers, [carrier.weight for carrier in carriers])[0]
        words = set(re.findall(r"\w+", " ".join(line.cuda for line in body)))
        used = [(kind, name) for kind, name in self.locals if name in words]
        forms = {"PARAMETERS": (", ", "{0} &{1}"), "ARGUMENTS": (", ", "{1}"), "MEMBERS": (" ", "{0} &{1};"),
                 "KEPT": (" ", "static {0} *kept@_{1};"), "KEEP": (" ", "kept@_{1} = &{1};"),
                 "RESTORE": (" ", "{0} &{1} = *kept@_{1};")}
        values = {word: comma.join(form.format(*each) for each in used) for word, (comma, form) in forms.items()}
        values["TURNS"] = str(self.random.choice([0, 1, 2, 2, 3]))
        above, here = carrier.above, carrier.here
        for word, value in values.items():
            above, here = above.replace(word, value), here.replace(word, value)
        self.unique()
        self.above += self.lines(above, body)
        return self.lines(here, body)

    def access(self, site: int, use: Use) -> list[Line]:
        if use.helper:
            self.above.append(Line(use.helper.replace("@", f"_{site}"), "", site))
        body = [Line(use.statement.replace("@", f"_{site}"), f"touch({site}, a + i, sizeof(T));", site)]
        while self.random.random() < 0.15:
            body = self.carry(DEVICE, body)
        return body

    def define_element(self, uses: list[Use]) -> None:
        if self.element.fields:
            self.above += self.lines(f"struct {self.element.type} {{ {self.element.fields}\nBODY\n}};", [
                Line(use.member.replace("@", f"_{site}"), "", site) for site, use in enumerate(uses) if use.member])
        self.above += self.lines(f"using T = {self.element.type};")

    def define_margin(self) -> None:
        device, host = self.random.choice([(0, 8), (8, 0), (1, 0), (4, 4)])
        self.above += self.lines("__host__ __device__ inline int margin() {\n"
                                 f"#ifdef __CUDA_ARCH__ ~ if (on_device)\n    return {device};\n"
                                 f"#else ~ else\n    return {host};\n#endif ~ ;\n}}")

    def define_kernel(self, uses: list[Use]) -> None:
        """All accesses of a thread are to one element of its own, so there is no race."""
        body = [line for site, use in enumerate(uses) for line in self.access(site, use)]
        guard = self.random.choice(["if (i >= n) return;\n"] * 10 + ["if (i > n) return;\n", ""])
        shift = "i += margin();\n" if self.has_margin else ""
        head = self.lines(f"int i = blockIdx.x * blockDim.x + threadIdx.x;\n{guard}{shift}")
        self.above += self.lines("__global__ void kernel(T *a, int n) {\nBODY\n}", head + body)
        if self.has_launcher:
            self.above += self.lines("static void start(T *d, int n) {\nBODY\n}", self.direct_launch())

    def direct_launch(self) -> list[Line]:
        return self.lines("kernel<<<(n + 31) / 32, 32>>>(d, n); ~ launch((n + 31) / 32, 32, kernel, d, n);\n"
                          "cudaDeviceSynchronize();")

    def launch(self) -> list[Line]:
        return self.lines("start(d, n);") if self.has_launcher else self.direct_launch()

    def acquire(self) -> list[Line]:
        count = "(n + margin())" if self.has_margin else self.random.choice(["n", "n", "n", "128"])
        return self.lines(self.buffer.acquire.replace("COUNT", count))

    def resize(self) -> list[Line]:
        self.unique()
        size = self.random.choice([32, self.first_size - 3, self.first_size, self.first_size + 1, 160])
        choices = [text for text in RESIZES if self.has_margin or "margin" not in text]
        return self.lines(self.random.choice(choices).replace("SIZE", str(size)))

    def event(self) -> list[Line]:
        return self.lines(self.random.choice(self.buffer.events))

    def step(self, depth: int = 0) -> list[Line]:
        if self.random.random() < (0.75, 0.15, 0)[depth]:
            return self.carry(HOST, [line for _ in range(self.random.choice([1, 1, 1, 2]))
                                     for line in self.step(depth + 1)])
        return self.random.choices([self.resize, self.event, self.acquire, self.launch], [6, 3, 1, 1])[0]()

    def before_main(self, body: list[Line]) -> None:
        self.unique()
        self.above += self.lines("struct Setup@ { Setup@() {\nBODY\n} };\n"
                                 "static Setup@ setup@; ~ static Deferred<Setup@> setup@(PROGRAM);", body)

    def declare(self, variables: list[tuple[str, str]], storage: str = "") -> list[Line]:
        return self.lines("\n".join(f"{storage}{kind} {name}{{{self.first_size if name == 'n' else ''}}};"
                                    for kind, name in variables))

    def compose(self) -> list[Line]:
        count = self.random.randint(1, 2)
        uses = self.random.sample(self.element.uses, count)
        if self.random.random() < 0.4:
            uses[0] = self.random.choice(ANY_TYPE)
        self.define_element(uses)
        if self.has_margin:
            self.define_margin()
        self.define_kernel(uses)
        self.above += self.lines(self.buffer.above)
        self.above += self.declare([each for each in self.variables if each not in self.locals],
                                   self.random.choice(["static ", "static ", ""]))
        main = self.declare(self.locals)
        steps = [self.acquire(), *(self.step() for _ in range(self.random.choice([0, 1, 1, 1, 1, 1, 2, 2, 3])))]
        steps.append(self.carry(HOST, self.launch()) if self.random.random() < 0.2 else self.launch())
        early = self.random.randint(1, len(steps)) if not self.locals and self.random.random() < 0.5 else 0
        for step in steps[:early]:
            self.before_main(step)
        main += [line for step in steps[early:] for line in step]
        return self.above + self.lines("int main() { ~ void entry() {\nBODY\n}", main)


def ordinary_program(random: Random) -> list[Line]:
    lines = Composer(random).compose()
    text = "\n".join(line.cuda for line in lines)
    return [Line(f"#include <{header}>", "") for words, header in HEADERS.items() if re.search(words, text)] + lines
