"""The programs in tests/idioms/ give the findings that their marks ask for, each on its own account."""

from collections import defaultdict

from harness import ROOT, ProjectTest, places
from test_testcases import problems

FILES = sorted((ROOT / "tests" / "idioms").glob("*.cu"))


class Idioms(ProjectTest):
    def test_each_mark_has_its_finding_and_nothing_else_has(self):
        self.cuvet("check", "--arch", "sm_90", "--root", ROOT, "--sarif", "all.sarif", *FILES, status=1)
        found = defaultdict(set)
        for rule, uri, line in places(self.sarif_run("all.sarif")):
            found[ROOT / uri].add((rule, line))
        for file in FILES:
            with self.subTest(file=file.name):
                self.assertEqual(problems(file, found[file]), [])

    def test_a_fault_that_the_programs_own_check_implies_names_an_ordinary_input(self):
        self.write("a.cu", """#include <cstdlib>
int main(int argc, char **argv) {
    int n = atoi(argv[1]);
    if (n <= 0) return 1;
    float *d;
    cudaMalloc(&d, n * sizeof(float) / 2);
    cudaMemset(d, 0, n * sizeof(float));
}
""")
        self.assertIn("cudaMemset writes 4000 bytes to 'd', which has 2000, when argv[1] is 1000",
                      self.cuvet("check", "a.cu", status=1).stdout)

    def test_a_rounded_grid_with_no_guard_is_latent_while_no_size_is_in_view(self):
        self.write("a.cu", """#include <cassert>
__global__ void bare(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
__global__ void guarded(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] = 0; }
__global__ void exact(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
__global__ void spare(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
void a(float *x, int n) { bare<<<(n + 255) / 256, 256>>>(x); }
void b(float *x, int n) { guarded<<<(n + 255) / 256, 256>>>(x, n); }
void c(float *x, int n) { assert(n % 256 == 0); exact<<<(n + 255) / 256, 256>>>(x); }
void d(float *x, int n) { exact<<<n / 256, 256>>>(x); }
void e(float *x, int n) { spare<<<n / 256 + 1, 256>>>(x); }
""")
        self.cuvet("check", "a.cu")
        self.cuvet("check", "--latent", "--sarif", "a.sarif", "a.cu", status=1)
        self.assertEqual([line for rule, _, line in places(self.sarif_run("a.sarif")) if rule == "global-bounds"],
                         [2, 5])

    def test_a_latent_fault_rests_on_no_made_up_shape_and_no_excluded_value(self):
        self.write("a.cu", """__global__ void shaped(float *o) { __shared__ float s[256]; s[threadIdx.x] = 1; }
__global__ void indexed(float *o, int k) { float l[8] = {}; o[0] = l[k]; }
__global__ void launched(float *o, int n, int m) { float l[8] = {}; o[0] = l[n] + m; }
void a(float *o, int n, int m) { if (m == 5 && n >= 0) launched<<<1, 1>>>(o, n, m); }
""")
        result = self.cuvet("check", "--latent", "--sarif", "a.sarif", "a.cu", status=1)
        self.assertEqual([line for _, _, line in places(self.sarif_run("a.sarif"))], [2, 3])
        self.assertIn("n = 8, m = 5", result.stdout)

    def test_one_unchecked_value_gives_one_latent_finding_of_a_rule(self):
        self.write("a.cu", """__global__ void k() {}
void a(int n, int m) {
    k<<<n, 32>>>();
    k<<<n, 64>>>();
    k<<<m, 32>>>();
}
""")
        self.cuvet("check", "--latent", "--sarif", "a.sarif", "a.cu", status=1)
        self.assertEqual([line for _, _, line in places(self.sarif_run("a.sarif"))], [3, 5])

    def test_a_witness_has_natural_arguments_and_names_the_inputs_at_fault(self):
        self.write("a.cu", """#include <cstdio>
__global__ void k(float *x, int w, int h) { if (threadIdx.x < w * h) x[0] += 1; }
int main() {
    int frames, side, halo;
    scanf("%d", &side);
    scanf("%d", &halo);
    scanf("%d", &frames);
    if (frames < 1) return 1;
    float *x;
    cudaMalloc(&x, 4);
    cudaMemset(x, 0, 4);
    k<<<1, 32>>>(x, side - 2 * halo, side - 2 * halo);
}
""")
        text = self.cuvet("check", "a.cu", status=1).stdout
        self.assertRegex(text, r"w = \d+, h = \d+")
        self.assertIn("the number read at line 6", text)
        self.assertNotIn("the number read at line 7", text)
