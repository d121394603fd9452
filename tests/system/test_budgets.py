"""Programs made to exhaust the engine end with an honest answer, and limits follow the architecture."""

import resource

from harness import ProjectTest, places

MAIN = """
int main() {
    int *data;
    cudaMalloc(&data, 64 * sizeof(int));
    kernel<<<1, 64>>>(data, 3);
}
"""
OVERRUN = "data[threadIdx.x + 1] = 0;"


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


def verdicts(run):
    """Every size is in view here, so a budget may not turn an access into a conditional one."""
    totals = run["properties"]["accesses"]
    assert totals.pop("conditional") == 0
    return totals


class Budgets(ProjectTest):
    def analyse(self, body, helpers=""):
        """The rules found and the count of accesses, for a kernel that is also checked with 2 GiB at most."""
        self.write("a.cu", f"{helpers}\n__global__ void kernel(int *data, int n) {{\n{body}\n}}\n{MAIN}")
        done = self.cuvet("check", "--disable", "global-uninit,global-race", "--sarif", "a.sarif", "a.cu", status=None,
                          preexec_fn=limit_memory)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.summary = done.stdout + done.stderr
        run = self.sarif_run("a.sarif")
        return [rule for rule, _, _ in places(run)], verdicts(run)

    def test_hundreds_of_branches(self):
        body = "int sum = 0;\n" + "".join(f"if (data[{i % 64}] > {i}) sum += {i}; else sum ^= n;\n" for i in range(600))
        rules, accesses = self.analyse(body + "data[0] = sum;" + OVERRUN)
        self.assertEqual((rules, accesses), (["global-bounds"], {"proved": 601, "faulty": 1, "undecided": 0}))

    def test_24_nested_loops(self):
        loops = "".join(f"for (int i{i} = 0; i{i} < n; i{i}++)\n" for i in range(24))
        rules, accesses = self.analyse(loops + "data[" + " + ".join(f"i{i}" for i in range(24)) + "] += 1;" + OVERRUN)
        self.assertEqual((rules, accesses), (["global-bounds"], {"proved": 1, "faulty": 1, "undecided": 0}))

    def test_loops_nested_past_the_budget_are_undecided(self):
        loops = "".join(f"for (int i{i} = 0; i{i} < n; i{i}++)\n" for i in range(40))
        self.assertEqual(self.analyse(loops + "data[i39] = 1;"), ([], {"proved": 0, "faulty": 0, "undecided": 1}))
        self.assertIn("budget", self.summary)

    def test_a_costly_launch_hides_no_fault_of_the_next(self):
        def unlike(number):
            """Questions that differ only in their numbers would soon be left unasked."""
            return "x" if number == 1 else f"({unlike(number // 2)} {'/ 2' if number % 2 else '% 61'} + y)"

        # No sum of two cubes is a cube, which no solver can tell.
        accesses = "".join(f"if (x * x * x + y * y * y == z * z * z && {unlike(i)} > 5) data[{64 + i}] = 0;\n"
                           for i in range(1, 300))
        self.write("a.cu", f"""__global__ void costly(int *data) {{
const long x = blockIdx.x + 1, y = blockIdx.y + 1, z = blockIdx.z + 1;
{accesses}}}
__global__ void kernel(int *data, int n) {{ {OVERRUN} }}
{MAIN.replace("kernel<<<", "costly<<<dim3(9999, 9999, 999), 1>>>(data); kernel<<<")}""")
        done = self.cuvet("check", "--coverage", "--sarif", "a.sarif", "a.cu", status=1)
        self.assertEqual([(rule, line) for rule, _, line in places(self.sarif_run("a.sarif"))],
                         [("global-bounds", 303)])
        self.assertIn("the solver's budget for one launch or call was spent", done.stdout + done.stderr)

    def test_recursion_is_undecided(self):
        helper = "__device__ void walk(int *data, int i) { data[i] = 0; if (i < 100) walk(data, i + 1); }"
        self.assertEqual(self.analyse("walk(data, 0);", helper), ([], {"proved": 0, "faulty": 0, "undecided": 1}))
        self.assertIn("budget", self.summary)

    def test_a_call_tree_that_doubles_40_times(self):
        helpers = "__device__ void f0(int *data) { data[threadIdx.x] += 1; }\n" + "".join(
            f"__device__ void f{i + 1}(int *data) {{ f{i}(data); f{i}(data); }}\n" for i in range(40))
        self.assertEqual(self.analyse("f40(data);", helpers), ([], {"proved": 0, "faulty": 0, "undecided": 1}))
        self.assertIn("budget", self.summary)

    def test_a_kernel_past_its_budget_does_not_hide_the_next(self):
        helpers = "__device__ void f0(int *data) { data[threadIdx.x] += 1; }\n" + "".join(
            f"__device__ void f{i + 1}(int *data) {{ f{i}(data); f{i}(data); }}\n" for i in range(40))
        self.write("a.cu", helpers + "__global__ void heavy(int *data) { f40(data); }\n"
                   f"__global__ void kernel(int *data, int n) {{ {OVERRUN} }}\n"
                   + MAIN.replace("    kernel<<<", "    heavy<<<1, 64>>>(data);\n    kernel<<<"))
        self.cuvet("check", "--sarif", "a.sarif", "a.cu", status=1)
        self.assertEqual(verdicts(self.sarif_run("a.sarif")), {"proved": 0, "faulty": 1, "undecided": 1})

    def test_a_search_for_unwritten_memory_that_is_cut_says_so(self):
        self.analyse("__shared__ int s[8192]; s[threadIdx.x] = 0; __syncthreads();\n"
                     "for (int i = 0; i < 8192; i++) data[threadIdx.x] += s[i];")
        self.assertIn("1 budget spent", self.summary)

    def test_launches_are_skipped_silently_only_when_they_are_alike(self):
        kernel = ("__global__ void k(int *a, int shift) { __shared__ int s[128]; s[threadIdx.x + shift] = a[0];\n"
                  "__syncthreads(); a[threadIdx.x] = s[63 + shift - threadIdx.x]; }\n")
        for shifts, is_cut in (([1] * 40, False), (range(40), True)):
            launches = "".join(f"k<<<1, 64>>>(a, {shift});" for shift in shifts)
            self.write("a.cu", f"{kernel}int main() {{ int *a; cudaMalloc(&a, 256); cudaMemset(a, 0, 256);"
                               f"{launches} }}")
            self.assertEqual("budget" in self.cuvet("check", "a.cu").stdout, is_cut)

    def test_30000_statements(self):
        body = "".join(f"data[(threadIdx.x + {i}) % 64] += n;\n" for i in range(30000))
        rules, accesses = self.analyse(body + OVERRUN)
        self.assertEqual((rules, accesses), (["global-bounds"], {"proved": 30000, "faulty": 1, "undecided": 0}))


class Architectures(ProjectTest):
    def rules_for(self, dynamic_bytes, architecture):
        self.write("a.cu", "__global__ void stage(float *out) { __shared__ float s[48]; s[threadIdx.x] = 0; }\n"
                   f"int main() {{ stage<<<1, 16, {dynamic_bytes}>>>(nullptr); }}\n")
        self.cuvet("check", "--arch", architecture, "--sarif", "a.sarif", "a.cu", status=None)
        return [rule for rule, _, _ in places(self.sarif_run("a.sarif"))]

    def test_static_and_dynamic_shared_memory_count_together(self):
        for architecture, fits, fails in (("sm_13", 496 * 32, 512 * 32), ("sm_90", 49152 - 192, 49152 - 191)):
            with self.subTest(architecture=architecture):
                self.assertEqual(self.rules_for(fits, architecture), [])
                self.assertEqual(self.rules_for(fails, architecture), ["dynamic-shared-limit"])
