"""Writes the programs of simulate.py as CUDA, with each access and each step on a line of its own."""

from simulate import LEGACY, Access, Program, Step

PRELUDE = ["#include <cstdio>", "#include <cstdlib>", "__device__ int sink;"]
ACCESSES = {"read": "sum += {0};", "write": "{0} = {1};", "update": "{0} += {1};", "atomic": "atomicAdd(&{0}, 1);"}
RANGE = "{buffer} + {start}, {source} + {start}, ({count}) * sizeof(int), cudaMemcpyDefault"
STEPS = {
    "fill": "cudaMemsetAsync({buffer} + {start}, 0, ({count}) * sizeof(int), {stream});",
    "copy": "cudaMemcpyAsync(" + RANGE + ", {stream});",
    "blocking_copy": "cudaMemcpy(" + RANGE + ");",
    "host_write": "for (int i = 0; i < {count}; i++) {buffer}[{start} + i] = i;",
    "host_read": 'for (int i = 0; i < {count}; i++) printf("%d", {buffer}[{start} + i]);',
    "rewind": "cudaMemset(cursor, 0, sizeof(int));",
    "record": "cudaEventRecord(events[{event}], {stream});",
    "join": "cudaStreamWaitEvent({stream}, events[{event}]);",
    "await_event": "cudaEventSynchronize(events[{event}]);",
    "await_stream": "cudaStreamSynchronize({stream});",
    "await_all": "cudaDeviceSynchronize();",
}
Line = tuple[str, Access | Step | None]


def access_line(access: Access) -> str:
    if access.kind == "barrier":
        return "__syncthreads();"
    place = f"{access.buffer}[{access.index.replace('slot', 'atomicAdd(cursor, 1)')}]"
    loop = "for (int k = {}; k < {}; k += {}) ".format(*access.rounds) if access.rounds else ""
    guard = f"if ({access.guard}) " if access.guard != "1" else ""
    return loop + guard + ACCESSES[access.kind].format(place, access.stored)


class Writer:
    def __init__(self, name: str, program: Program) -> None:
        self.name = name
        self.kernels: list[Line] = []
        self.host: list[Line] = [(text, None) for text in self.set_up(program)]
        self.write_steps(program.steps, "    ")
        self.lines = [*self.kernels, *self.host, ("}", None)]

    def set_up(self, program: Program) -> list[str]:
        lines = [f"void entry_{self.name}() {{", f"    const int n = {program.n};",
                 "    int *a, *b, *pinned, *table, *cursor;"]
        for buffer, size in {**program.sizes, "table": program.n, "cursor": 1}.items():
            lines.append(f"    cudaMalloc{'Host' * (buffer == 'pinned')}(&{buffer}, {size} * sizeof(int));")
        if program.non_blocking:
            lines += [f"    cudaStream_t streams[{len(program.non_blocking)}];", "    cudaEvent_t events[3];",
                      "    for (int i = 0; i < 3; i++) cudaEventCreate(&events[i]);"]
        return lines + [f"    cudaStreamCreateWithFlags(&streams[{i}], {int(flag)});"
                        for i, flag in enumerate(program.non_blocking)]

    def kernel(self, body: list[Line]) -> str:
        name = f"kernel_{self.name}_{len(self.kernels)}"
        self.kernels += [
            (f"__global__ void {name}(int *a, int *b, int *table, int *cursor, int n, int base) {{", None),
            ("    const int t = threadIdx.x, g = blockIdx.x, threads = blockDim.x, total = gridDim.x * threads;", None),
            ("    int i = g * threads + t, sum = 0;", None), *body, ("    atomicAdd(&sink, sum);", None), ("}", None)]
        return name

    def table(self, step: Step) -> str:
        if step.threads:
            name = self.kernel([(f"    if (i < n) table[i] = {step.formula};", None)])
            return f"{name}<<<n / {step.threads} + 1, {step.threads}>>>(a, b, table, cursor, n, 0);"
        return (f"int own[n]; for (int i = 0, sum = 0; i < n; sum += i % 3, i++) own[i] = {step.formula}; "
                "cudaMemcpy(table, own, sizeof own, cudaMemcpyHostToDevice);")

    def write_steps(self, steps: list[Step], indent: str) -> None:
        for step in steps:
            stream = "0" if step.stream == str(LEGACY) else f"streams[{step.stream}]"
            if step.kind == "loop":
                self.host.append((f"{indent}for (int r = 0; r < {step.count}; r++) {{", None))
                self.write_steps(step.body, indent + "    ")
                text = "}"
            elif step.kind == "table":
                text = self.table(step)
            elif step.kind == "launch":
                name = self.kernel([("    " + access_line(access), access) for access in step.accesses])
                text = f"{name}<<<{step.count}, {step.threads}, 0, {stream}>>>(a, b, table, cursor, n, {step.start});"
            else:
                text = STEPS[step.kind].format(**{**vars(step), "stream": stream})
            self.host.append((indent + text, step))
