"""What a run says of its own reach, and the means to change it: --fail-under, --effort and cuvet.h."""

import json
import shutil

from harness import BUILD, CLANG, CLANG_FLAGS, CUDA, PLUGIN, ROOT, ProjectTest, places
from samples import CLEAN, TAIL

# One proved access to global memory, two to shared memory, and one undecided.
MIXED = """\
__device__ int elsewhere(int);
__global__ void stage(float *data)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[elsewhere(threadIdx.x)] = tile[63 - threadIdx.x];
}
int main()
{
    float *data;
    cudaMalloc(&data, 64 * sizeof(float));
    stage<<<1, 64>>>(data);
}
"""
# Each call of f(N + 1) costs twice what one of f(N) does.
COSTLY = ("__device__ void f0(int *data) { data[threadIdx.x] = 1; }\n"
          + "".join(f"__device__ void f{i + 1}(int *data) {{ f{i}(data); f{i}(data); }}\n" for i in range(11))
          + "__global__ void k(int *data) { f11(data); data[threadIdx.x + 1] = 0; }\n"
          "int main() { int *data; cudaMalloc(&data, 256); k<<<1, 64>>>(data); }\n")
ANNOTATED = """\
#include <cuvet.h>
float *from_pool(int count);
__global__ void fill(float *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] = 0;
}
void run(int n)
{
    CUVET_ASSUME(n > 0 && n < 100000);
    float *data = from_pool(n);
    CUVET_BUFFER(data, n * sizeof(float));
    fill<<<(n + 255) / 256, 256>>>(data, n);
}
"""
PLUGIN_JOB = (CLANG, *CLANG_FLAGS, f"-fplugin={PLUGIN}", "--cuda-gpu-arch=sm_90", "--cuda-device-only", "-fsyntax-only",
              f"-I{ROOT}/include")


class CoverageTest(ProjectTest):
    def properties(self, source, *options, status=0):
        self.write("a.cu", source)
        self.output = self.cuvet("check", "a.cu", "--sarif", "a.sarif", *options, status=status).stdout
        return self.sarif_run("a.sarif")["properties"]


class Summary(CoverageTest):
    def test_global_memory_is_counted_apart(self):
        spaces = self.properties(MIXED)["accessesBySpace"]
        self.assertEqual(spaces, {"global": {"proved": 1, "conditional": 0, "faulty": 0, "undecided": 1},
                                  "sharedAndLocal": {"proved": 2, "conditional": 0, "faulty": 0, "undecided": 0}})
        self.assertRegex(self.output, r"global memory +1 +0 +0 +1\n +shared and local +2 +0 +0 +0\n")

    def test_launches_are_counted(self):
        source = MIXED.replace("    stage<<<", "    if (!data && data) stage<<<2, 64>>>(data);\n    stage<<<")
        self.assertEqual([launch["races"] for launch in self.properties(source, "--coverage")["launches"]],
                         ["unchecked", "checked"])
        self.assertRegex(self.output, r"(?s)1 launch was not checked for races:\na\.cu:13:.*for races: 1 of 2\n")
        self.properties(source, "--disable", "shared-race")
        self.assertIn("Launches checked for races: 0 of 2\n", self.output)

    def test_needs_and_causes_are_listed_and_survive_a_merge(self):
        self.properties(MIXED)
        log = json.loads((self.folder / "a.sarif").read_text())
        (listed,) = log["runs"][0]["properties"]["accessLists"]
        verdicts = ["undecided rare", "conditional 'data' holds at least 256 bytes"] + ["undecided usual"] * 2
        listed["places"] = [f"{place.split()[0]} {verdict}" for place, verdict in zip(listed["places"], verdicts)]
        listed["sizesLost"] = [{"place": index, "file": listed["file"], "at": "12:5-12:15"} for index in (2, 3)]
        self.write("a.sarif", json.dumps(log))
        self.cuvet("merge", "a.sarif", "--sarif", "merged.sarif")
        lines = self.cuvet("merge", "merged.sarif", "--coverage").stdout.splitlines()
        self.assertEqual(lines[:10], [
            "1 access is conditional:",
            "a.cu:5:25: note: 'data[threadIdx.x]' is safe if 'data' holds at least 256 bytes",
            "2 accesses are undecided: usual",
            "a.cu:12:5: note: the size is lost here",
            "   12 |     cudaMalloc(&data, 64 * sizeof(float));",
            "      |     ^~~~~~~~~~",
            "a.cu:7:5: note: 'data[elsewhere(threadIdx.x)]' is undecided",
            "a.cu:7:36: note: 'tile[63 - threadIdx.x]' is undecided",
            "1 access is undecided: rare",
            "a.cu:5:5: note: 'tile[threadIdx.x]' is undecided"])
        self.assertTrue(lines[-1].endswith("accesses: 0 proved, 1 conditional, 0 faulty, 3 undecided"))
        self.cuvet("merge", "merged.sarif", "--fail-under", "25")


class FailUnder(CoverageTest):
    def test_the_share_decides_the_status(self):
        self.properties(MIXED, "--fail-under", "75")
        done = self.cuvet("check", "a.cu", "--fail-under", "75.1", "--exit-zero", status=1)
        self.assertEqual(done.stderr,
                         "cuvet: error: 3 of 4 accesses are decided (75.0%), and --fail-under asks for 75.1%\n")
        self.cuvet("check", "a.cu", "missing.cu", "--fail-under", "100", status=2)

    def test_a_faulty_access_is_decided_and_no_access_is_enough(self):
        self.properties(TAIL, "--fail-under", "100", "--exit-zero")
        self.properties("int main() {}\n", "--fail-under", "100")

    def test_wrong_numbers_are_refused(self):
        self.write("a.cu", CLEAN)
        for option, value in (("--fail-under", "101"), ("--fail-under", "most"),
                              ("--effort", "0"), ("--effort", "nan")):
            self.assertIn(option, self.cuvet("check", "a.cu", option, value, status=2).stderr)
        self.write(".cuvet.json", '{"version": 1, "effort": "high"}')
        self.assertIn("'effort' must be a number", self.cuvet("check", "a.cu", status=2).stderr)


class Effort(CoverageTest):
    def test_the_option_overrides_the_configuration_and_the_cache_knows_it(self):
        self.write(".cuvet.json", '{"version": 1, "effort": 0.01}')
        self.assertEqual([launch["races"] for launch in self.properties(COSTLY)["launches"]], ["cut"])
        self.assertIn("spent (see --coverage)", self.output)
        self.assertEqual(self.properties(COSTLY, "--effort", "1.5", status=1)["effort"], 1.5)
        self.assertNotIn("spent", self.output)

    def test_the_plugin_takes_it_and_merge_keeps_it(self):
        self.write("a.cu", COSTLY)
        self.assertIn("[global-bounds]", self.run_program(*PLUGIN_JOB, "a.cu").stderr)
        self.assertEqual(self.run_program(*PLUGIN_JOB, "-fplugin-arg-cuvet-effort=0.01",
                                          "-fplugin-arg-cuvet-sarif=logs", "a.cu").stderr, "")
        self.assertIn("spent", self.cuvet("merge", "logs").stdout)


class Annotations(CoverageTest):
    def test_a_stated_size_proves_an_access(self):
        self.assertEqual(self.properties(ANNOTATED.replace("    CUVET_BUFFER", "//"))["accesses"]["proved"], 0)
        self.assertEqual(self.properties(ANNOTATED, "--coverage")["accesses"]["proved"], 1)
        self.assertRegex(self.output, r"(?s)a\.cu:13:5: note: CUVET_BUFFER\(data, n \* .*Assumptions in force: 2\n")

    def test_a_stated_size_shows_a_fault_to_the_command_and_the_plugin(self):
        self.properties(ANNOTATED.replace("n * sizeof(float)", "n"), status=1)
        self.assertEqual([rule for rule, _, _ in places(self.sarif_run("a.sarif"))], ["global-bounds"])
        self.assertIn("[global-bounds]", self.run_program(*PLUGIN_JOB, "a.cu").stderr)

    def test_a_size_in_view_stands(self):
        self.properties("#include <cuvet.h>\n" + TAIL.replace("    fill<<<", "CUVET_BUFFER(data, 4096); fill<<<"),
                        status=1)

    def test_a_condition_on_data_holds_in_a_kernel(self):
        source = "#include <cuvet.h>\n" + MIXED.replace("elsewhere(threadIdx.x)", "j").replace(
            "    __syncthreads", "    int j = elsewhere(threadIdx.x);\nCUVET_ASSUME(j >= 0 && j < 64);\n__syncthreads")
        self.assertEqual(self.properties(source)["accesses"]["undecided"], 0)

    def test_a_condition_with_an_effect_is_not_in_force(self):
        self.assertEqual(len(self.properties(ANNOTATED.replace("n > 0", "n-- > 0"), status=None)["assumptions"]), 1)

    def test_a_false_condition_is_reported(self):
        self.properties("#include <cuvet.h>\n" + TAIL.replace("    fill<<<", "CUVET_ASSUME(n == 1024); fill<<<"),
                        "--coverage")
        self.assertRegex(self.output, r"a\.cu:13:1: note: this assumption is false")

    def test_a_c_file_may_state_them(self):
        self.write("pool.c", "#include <cuvet.h>\nfloat *lend(void);\n"
                   "float *from_pool(int count) { float *p = lend(); CUVET_BUFFER(p, count * 4); return p; }\n")
        source = ANNOTATED.replace("    CUVET_BUFFER", "//").replace("float *from_pool", 'extern "C" float *from_pool')
        self.assertEqual(self.properties(source, "pool.c")["accesses"]["proved"], 1)

    def test_they_compile_to_nothing(self):
        body = "#include <cuvet.h>\nPLACE void f(float *p, int n)\n{\n%s\n    p[n] = 0;\n}\n"
        strict = ("-DPLACE=", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-S")
        compilers = [("a.c", "gcc", "-std=c99", *strict), ("a.cc", "g++", "-Wold-style-cast", *strict),
                     ("a.c", CLANG, "-x", "c", *strict), ("a.cc", CLANG, "-Wold-style-cast", *strict),
                     ("a.cu", CLANG, *CLANG_FLAGS, "-DPLACE=__global__", "--cuda-device-only", "--cuda-gpu-arch=sm_90",
                      "-nocudalib", "-S"),
                     ("a.cu", CUDA / "bin/nvcc", "-DPLACE=__global__", "-Werror", "all-warnings", "-ptx")]
        for name, *command in compilers:
            if not shutil.which(command[0]):
                continue
            with self.subTest(command):
                code = []
                for annotations in ("", "CUVET_ASSUME(n++ > 0); CUVET_BUFFER(p++, sizeof *p);"):
                    self.write(name, body % annotations)
                    self.run_program(*command, "-O1", f"-I{BUILD}/share/cuvet/include", name, "-o", "code")
                    code.append((self.folder / "code").read_text())
                self.assertEqual(*code)
