"""A large program is analysed in several processes, with the result that one would give."""

import itertools
import os

from harness import CUVET, ProjectTest, places

ENTRIES = 6
# Enough nodes that each entry is a batch of its own, though the engine has little to do with them.
BALLAST = "static void ballast(int *p) {" + "*p = *p + 1;" * 6000 + "}\n"
HEADER = """\
static __global__ void shared_by_all(float *data) { data[threadIdx.x + 1] = 0; }
static __global__ void fill(float *data, int n) { if (threadIdx.x < n) data[threadIdx.x] = 0; }
static __global__ void race() { __shared__ int cell; cell = threadIdx.x; }
"""


def entry(index):
    return f"""__global__ void own{index}(float *data) {{ data[threadIdx.x + {index % 2}] = 0; }}
void entry{index}(float *given{index}, int n) {{
    int never = 0;
    if (never) ballast(&n);
    float *data;
    cudaMalloc(&data, 64 * sizeof(float));
    own{index}<<<1, 64>>>(data);
    shared_by_all<<<1, 64>>>(data);
    fill<<<1, 64>>>(given{index}, n);
    race<<<1, 64>>>();
}}
"""


class Batches(ProjectTest):
    def library(self, ballast):
        self.write("a.cu", HEADER + ballast + "".join(entry(index) for index in range(ENTRIES)))

    def check(self, *options):
        return self.cuvet("check", "a.cu", "--coverage", "--latent", "--sarif", "a.sarif", *options, status=1).stdout

    def test_batches_find_what_one_process_finds(self):
        results = []
        for ballast in ("static void ballast(int *p) {}\n", BALLAST):
            self.library(ballast)
            self.check()
            run = self.sarif_run("a.sarif")
            results.append((places(run), run["properties"]["accesses"], run["properties"]["launches"]))
        self.assertEqual(*results)
        self.assertEqual([rule for rule, _, _ in results[1][0]],
                         ["global-bounds", "shared-race"] + ["global-bounds"] * 3)
        self.assertEqual(results[1][1], {"proved": 4, "conditional": 1, "faulty": 4, "undecided": 0})

    def test_output_does_not_depend_on_jobs_or_the_cache(self):
        self.library(BALLAST)
        outputs = {(self.check("-j", jobs, cache), (self.folder / "a.sarif").read_bytes())
                   for cache, jobs in itertools.product(("--no-cache", "--cache-dir=cache"), "125")}
        self.assertEqual(len(outputs), 1)


class Memory(ProjectTest):
    def test_memory_does_not_follow_the_size_of_repeated_ir(self):
        self.write("a.cu", BALLAST + "void use(int *p) { ballast(p); }\n")
        self.cuvet("check", "a.cu", "--save-ir", "ir")
        text = (self.folder / "ir/a.cu.sm_90.ir").read_text()
        main = '(cuvet-ir 2 "/main.cu" (function "main" "main" "main" 0 (sequence void))'
        files = [self.write(f"ir/{i}.ir", text.replace("a.cu", f"{i}.cu", 1).replace("_Z3usePi", f"use{i}"))
                 for i in range(150)]
        main += "".join(f'(function "use{i}" "use" "use" 0)' for i in range(len(files))) + ")"
        process = os.posix_spawn(CUVET, [CUVET, "check", *files, self.write("ir/main.ir", main)], self.environment,
                                 file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
        _, status, usage = os.wait4(process, 0)
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss * 1024, len(text) * len(files) / 2)


class Templates(ProjectTest):
    def test_one_of_many_large_instances_is_run_and_the_others_prove_nothing(self):
        self.write("a.cu", BALLAST + """template <int N> __global__ void mark(float *data) {
    data[0] = 0;
    data[threadIdx.x + N] = 0;
}
template <int N> void run(int n) {
    int never = 0;
    if (never) ballast(&n);
    float *data;
    cudaMalloc(&data, 64 * sizeof(float));
    mark<N><<<1, 64>>>(data);
}
""" + "".join(f"template void run<{n}>(int);\n" for n in range(1, 9)))
        for effort, proved in [("1", 1), ("0.05", 0)]:
            done = self.cuvet("check", "a.cu", "--effort", effort, "--coverage", "--sarif", "a.sarif", status=1)
            run = self.sarif_run("a.sarif")
            self.assertEqual(places(run), [("global-bounds", "a.cu", 4)])
            self.assertEqual(run["properties"]["accesses"]["proved"], proved)
            self.assertEqual("the instances of one template" in done.stdout, not proved)
