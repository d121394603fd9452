"""The program that is analysed is the one that is built: each pass, NDEBUG, and nvcc's macros and dialect."""

import json
import re

from harness import CLANG, CLANG_FLAGS, PLUGIN, ProjectTest

ITEMS = """
#ifdef __CUDA_ARCH__
#define ITEMS 4
#else
#define ITEMS 1
#endif
"""
# `width` is the same text in both passes, and still means two things.
SIZED_BY_THE_HOST = ITEMS + """
__host__ __device__ inline int items() { return ITEMS; }
__host__ __device__ inline int width() { return 8 * items(); }
__global__ void k(int *a) { a[width()] = 1; }
int main() { int *d; cudaMalloc(&d, width() * sizeof(int)); k<<<1, 1>>>(d); }
"""
CONSTANT_TABLE = ITEMS + """
constexpr int sizes[] = {8 * ITEMS, 8 * ITEMS};
__global__ void k(int *a) { a[sizes[threadIdx.x]] = 1; }
int main() { int *d, i = 1; cudaMalloc(&d, sizes[i] * sizeof(int)); k<<<1, 1>>>(d); }
"""
TABLE_OF_FUNCTIONS = ITEMS + """
__host__ __device__ inline int items() { return ITEMS; }
constexpr int (*ways[])() = {items, items};
__global__ void k(int *a) { int i = 1; a[8 * ways[i]()] = 1; }
int main() { int *d, i = 1; cudaMalloc(&d, 8 * ways[i]() * sizeof(int)); k<<<1, 1>>>(d); }
"""
HOST_ONLY_LAUNCH = ITEMS + """
__host__ __device__ inline int items() { return ITEMS; }
template <int N> __global__ void k(int *a) { a[N * items()] = 1; }
template __global__ void k<8>(int *);
int main()
{
    int *d;
    cudaMalloc(&d, 8 * sizeof(int));
#ifndef __CUDA_ARCH__
    k<8><<<1, 1>>>(d);
#endif
}
"""
LAMBDA = ITEMS + """
template <typename F> __global__ void each(F f) { f(); }
int main()
{
    int *a;
    cudaMalloc(&a, 8 * ITEMS * sizeof(int));
    each<<<1, 1>>>([=] __device__() { a[8 * ITEMS] = 1; });
}
"""
FROM_A_LIBRARY = """
#include <items.h>
__global__ void k(int *a) { a[8 * ITEMS] = 1; }
int main() { int *d; cudaMalloc(&d, 8 * ITEMS * sizeof(int)); k<<<1, 1>>>(d); }
"""
MIRROR = """
#include <nv/target>
struct Mirror {
    float *host, *device;
    __host__ __device__ float &at(int i) const
    {
        NV_IF_ELSE_TARGET(NV_IS_DEVICE, (return device[i];), (return host[i];))
    }
};
__global__ void k(Mirror m) { m.at(threadIdx.x) = 1; }
int main()
{
    Mirror m{(float *)calloc(8, sizeof(float)), nullptr};
    cudaMalloc(&m.device, 8 * sizeof(float));
    k<<<1, 8>>>(m);
    return m.at(0);
}
"""
ASSERTS = """
#include <cassert>
#include <vector>
int effect();
struct Plain { int count; };
template <typename T> void generic(T box) { assert(box.only_in_debug); assert(box.count != 101); }
constexpr int twice(int n) { assert(n < DEBUG_LIMIT); return 2 * n; }
static_assert(twice(2) == 4);
__global__ void k(int *p, int n) { assert(n > 102); assert(n++ > 201); assert(threadIdx.x < 103); p[0] = n; }
void launch(int *p, int n, const std::vector<int> &v)
{
#ifndef NDEBUG
    int before = n;
#endif
    assert(before == 202);
    if (n) assert(static_cast<DebugType *>(p)); else assert(v.size() == 104);
    assert(effect() == 203);
    [] { assert(n == 204); }();
    generic(Plain{n});
    k<<<1, 1>>>(p, n);
}
"""


class AsBuilt(ProjectTest):
    def check(self, *arguments, status=1):
        return self.cuvet("check", *arguments, status=status).stdout

    def compile(self, *flags):
        return self.run_program(CLANG, *CLANG_FLAGS, f"-fplugin={PLUGIN}", "--cuda-gpu-arch=sm_90", "-fsyntax-only",
                                "--cuda-device-only", *flags, "a.cu").stderr

    def ir(self, *arguments, name="a.cu.sm_90.ir"):
        done = self.cuvet("check", "--root", ".", "--save-ir", "ir", *arguments, status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return (self.folder / "ir" / name).read_text()


class Passes(AsBuilt):
    def test_each_side_has_its_own_values(self):
        self.write("library/items.h", ITEMS)
        for source in (SIZED_BY_THE_HOST, CONSTANT_TABLE, TABLE_OF_FUNCTIONS, HOST_ONLY_LAUNCH, LAMBDA, FROM_A_LIBRARY):
            self.write("a.cu", source)
            with self.subTest(source):
                for said in (self.check("a.cu", "--arch", "sm_90", "--", "-isystem", "library"),
                             self.compile("-isystem", "library")):
                    self.assertRegex(said, r"writes a\[32\]; a has 8 elements")

    def test_the_host_sees_its_own_value_however_it_gets_there(self):
        self.write("library/count.h", "constexpr int wanted = 8 * ITEMS;\n")
        ways = ["#define COUNT (8 * ITEMS)\nint count() { return COUNT; }",
                "#if ITEMS == 1\nint count() { return 8; }\n#else\nint count() { return 32; }\n#endif",
                "#if ITEMS == 1\n#define COUNT 8\n#else\n#define COUNT 32\n#endif\nint count() { return COUNT; }",
                "#define JOIN(a, b) a##b\nint count() { return 8 * JOIN(IT, EMS); }",
                "#include <count.h>\nint count() { return wanted; }",
                "int count() { return 8 * GIVEN; }",
                "__device__ auto pad() { struct S { char c[8 * ITEMS]; }; return S(); }\n"
                "using Pad = decltype(pad());\nint count() { return sizeof(Pad); }",
                "#define BOTH __host__\n#if ITEMS == 1\nBOTH __device__ int count() { return 8; }\n#else\n"
                "BOTH __device__ int count() { return 32; }\n#endif"]
        for way in ways:
            self.write("a.cu", f"{ITEMS}{way}\n__global__ void k(int *a) {{ a[8 * ITEMS] = 1; }}\n"
                               "int main() { int *d; cudaMalloc(&d, count() * sizeof(int)); k<<<1, 1>>>(d); }\n")
            flags = ["-isystem", "library", *["-DGIVEN=ITEMS"] * ("GIVEN" in way)]
            with self.subTest(way):
                for said in (self.check("a.cu", "--arch", "sm_90", "--", *flags), self.compile(*flags)):
                    self.assertRegex(said, r"writes a\[32\]; a has 8 elements")

    def test_an_accessor_with_two_bodies_is_right_on_both_sides(self):
        self.write("a.cu", MIRROR)
        self.assertIn(" 0 faulty, 0 undecided", self.check("a.cu", "--arch", "sm_90", status=0))
        self.assertEqual(self.compile(), "")

    def test_device_bodies_link_across_files_and_shards(self):
        self.write("items.cu", ITEMS + "__host__ __device__ int items() { return ITEMS; }\n")
        self.write("a.cu", SIZED_BY_THE_HOST.replace(ITEMS, "").replace("inline int items() { return ITEMS; }",
                                                                        "int items();"))
        whole = self.check("a.cu", "items.cu", "--", "-rdc=true")
        self.assertRegex(whole, r"(?s)writes a\[32\]; a has 8 elements.*; for sm_75, sm_90; .* 1 faulty, 0 undecided")
        for shard in "12":
            self.check("a.cu", "items.cu", "--shard", f"{shard}/2", "--sarif", f"{shard}.sarif", "--exit-zero",
                       "--", "-rdc=true", status=0)
        self.assertEqual(self.cuvet("merge", "1.sarif", "2.sarif", status=1).stdout, whole)

    def test_an_error_of_the_host_pass_is_reported_unless_it_is_in_device_code(self):
        only_device = "#ifdef __CUDA_ARCH__\n__host__ __device__ int lanes() { return 32; }\n#endif\n"
        self.write("a.cu", only_device + "__global__ void k(int *p) { *p = lanes(); }\n")
        self.assertNotIn("left out", self.check("a.cu", "--arch", "sm_90", status=0))
        self.write("a.cu", only_device + "int main() { return lanes(); }\n")
        self.assertRegex(self.cuvet("check", "a.cu", "--arch", "sm_90", status=2).stderr, "in the host pass: .*'lanes'")

    def test_a_kernel_that_only_the_host_pass_instantiates_has_its_body(self):
        self.write("a.cu", """template <int N> __device__ int last() { return N; }
            template <int N> __global__ void k(int *a) { a[last<N>()] = 1; }
            int main() {
                int *d;
                cudaMalloc(&d, 32);
                k<7><<<1, 1>>>(d);
            #ifndef __CUDA_ARCH__
                k<8><<<1, 1>>>(d);
            #endif
            }""")
        self.assertIn("writes a[8]; a has 8 elements", self.check("a.cu", "--arch", "sm_90"))

    def test_nvccs_default_is_added_for_the_programs_that_branch(self):
        self.write("a.cu", "__global__ void k(int *a) {\n#if __CUDA_ARCH__ < 800\na[8] = 1;\n#endif\n}\n")
        self.write("main.cu", "__global__ void k(int *);\nint main() { int *d; cudaMalloc(&d, 32); k<<<1, 1>>>(d); }\n")
        self.write("other.cu", """// Says nothing of __CUDA_ARCH__ but here, and would not fit sm_75.
            __global__ void big() {}
            int main() {
                cudaFuncSetAttribute(big, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
                big<<<1, 1, 200000>>>();
            }""")
        self.assertRegex(self.check("a.cu", "main.cu", "other.cu"),
                         r"(?s)writes a\[8\]; a has 8 elements.*cuvet: 1 finding .*; for sm_75, sm_90; ")
        self.assertIn("; for sm_90; ", self.check("a.cu", "main.cu", "--", "-arch=sm_90", status=0))
        self.assertIn("; for sm_90; ", self.check("other.cu", status=0))


class Asserts(AsBuilt):
    def assumed(self, ir):
        """The marks, 101 and up, that the IR holds; and the number of its assumptions."""
        marks = sorted(int(number) for number in re.findall(r"\(int [iu]\d+ ([12]0\d)\b", ir))
        return marks, len(re.findall(r'\(function ptr "cuvet.__cuvet_assume"', ir))

    def test_only_conditions_that_compile_and_change_nothing_are_kept(self):
        self.write("a.cu", ASSERTS)
        ir = self.ir("a.cu", "--", "-DNDEBUG")
        self.assertEqual((self.assumed(ir), "left-out" in ir, "__assert_fail" in ir),
                         (([101, 102, 103, 104], 4), False, False))
        self.assertNotIn("error", self.compile("-DNDEBUG", "-fplugin-arg-cuvet-sarif=logs"))
        (log,) = (self.folder / "logs").iterdir()
        self.assertEqual(self.assumed(self.sarif_run(log)["properties"]["units"][0]["ir"]), self.assumed(ir))

    def test_the_plugin_keeps_them_on_each_side_that_uses_one(self):
        start = "#include <cassert>\n" + ITEMS + "int items() { return ITEMS; }\n"
        both = "__host__ __device__ inline int at(int n) { assert(n != 101); return n; }\n"
        for rest, symbol, side in (("void f(int n) { assert(n != 101); }", "_Z1fi", 0),
                                   ("__global__ void k(int *a, int n) { a[at(n)] = 0; }", "_Z2ati", -1)):
            self.write("a.cu", start + both + rest)
            with self.subTest(rest):
                self.compile("-DNDEBUG", "-fplugin-arg-cuvet-sarif=logs")
                (log,) = (self.folder / "logs").iterdir()
                ir = self.sarif_run(log)["properties"]["units"][0]["ir"]
                bodies = [text for text in ir.split("\n(function ") if text.startswith(f'"{symbol}')]
                self.assertEqual(self.assumed(bodies[side]), ([101], 1))

    def test_in_c_and_where_the_file_defines_ndebug_itself(self):
        self.write("a.c", "#include <assert.h>\nvoid live(int n) { assert(n); }\n#define NDEBUG\n#include <assert.h>\n"
                          "void off(int n) { assert(n == 101); assert(gone == 201); }\n")
        ir = self.ir("a.c", name="a.c.host.ir")
        self.assertEqual((self.assumed(ir), "__assert_fail" in ir), (([101], 1), True))

    def test_the_code_is_analysed_without_them(self):
        self.write("a.cu", """#include <cassert>
            __global__ void k(int *a) { a[8] = 1; }
            int main() { int *d, n = 8; assert(++n); cudaMalloc(&d, n * sizeof(int)); k<<<1, 1>>>(d); }""")
        self.check("a.cu", status=0)
        self.assertIn("a has 8 elements", self.check("a.cu", "--", "-DNDEBUG"))

    def test_a_second_parse_keeps_the_models_of_libraries(self):
        self.write("a.cu", "#include <algorithm>\n#include <cassert>\n#include <memory>\n" + ITEMS + """
            __global__ void k(int *a) { a[8] = 1; }
            int main() { auto n = std::make_shared<int>(8); assert(gone); int *d; cudaMalloc(&d, *n * sizeof(int));
                         k<<<1, 1>>>(d); }""")
        self.assertIn("a has 8 elements", self.check("a.cu", "--", "-DNDEBUG"))
        self.assertIn("a has 8 elements", self.compile("-DNDEBUG"))

    def test_errors_elsewhere_in_the_file_cost_no_model(self):
        self.write("a.cu", "#include <memory>\n" + "".join(f"int g{n}() {{ return gone; }}\n" for n in range(200)) + """
            __global__ void k(int *a) { a[8] = 1; }
            void f() { auto n = std::make_shared<int>(8); int *d; cudaMalloc(&d, *n * 4); k<<<1, 1>>>(d); }""")
        self.assertIn("a has 8 elements", self.check("a.cu", status=2))

    def test_a_real_error_beside_them_is_reported_once(self):
        self.write("a.cu", "void f(int n) { assert(gone); assert(n == 101); }\nvoid g() { missing(); }\n")
        said = self.cuvet("check", "a.cu", "--verbose", "--", "-DNDEBUG", status=2).stderr
        self.assertRegex(said, "analysed in part: .*'missing'")
        self.assertNotIn("'gone'", said)
        self.assertNotIn("'f' is left out", said)


class Dialect(AsBuilt):
    def test_per_thread_streams_reach_the_models(self):
        self.write("a.cu", "int main() { int h[4] = {}, *d; cudaMalloc(&d, 8); cudaMemcpy(d, h, 16, cudaMemcpyDefault);"
                           "\ncudaMalloc(&d, 8); cudaMemsetAsync(d, 0, 12); }\n")
        said = self.check("a.cu", "--", "--default-stream", "per-thread")
        self.assertEqual(said.count("[copy-bounds]"), 2)
        self.assertEqual(said.replace("_ptds", "").replace("_ptsz", ""), self.check("a.cu"))

    def test_the_macros_of_each_pass(self):
        self.write("a.cu", """
            static_assert(__CUDACC_RDC__ && __CUDACC_DEBUG__ && __CUDA_API_VER_MAJOR__ >= 12 && APPENDED == 2);
            #ifdef __STRICT_ANSI__
            #error the standard is not gnu++17
            #endif
            #ifndef __CUDA_ARCH_SPECIFIC__
            #define __CUDA_ARCH_SPECIFIC__ 0
            #endif
            constexpr int list[] = {__CUDA_ARCH_LIST__};
            static_assert(sizeof list == 2 * sizeof(int) && list[0] == 800 && list[1] == 900);
            #ifdef __CUDA_ARCH__
            __global__ void k(int *p) { *p = __CUDA_ARCH__ * 1000 + __CUDA_ARCH_SPECIFIC__; }
            #endif
            """)
        self.environment["NVCC_APPEND_FLAGS"] = "-DAPPENDED=2 -gencode arch=compute_90a,code=sm_90a"
        command = "nvcc -dc -G -gencode arch=compute_80,code=sm_86 a.cu"
        self.write("compile_commands.json",
                   json.dumps([{"directory": str(self.folder), "file": "a.cu", "command": command}]))
        self.assertIn("(int i32 800000", self.ir("-p", ".", name="a.cu.sm_86.ir"))
        self.assertIn("(int i32 900900", (self.folder / "ir/a.cu.sm_90a.ir").read_text())

    def test_curands_names_reach_only_those_who_include_it(self):
        self.write("a.cu", "const int THREAD_NUM = 2048, TBL_SIZE = 1, QUALIFIERS = 2, temper = 3;\n"
                           "__global__ void k() {}\nint main() { k<<<1, THREAD_NUM>>>(); }\n")
        self.assertIn("threads per block is 2048", self.check("a.cu"))
        self.write("a.cu", ITEMS + "#include <curand_kernel.h>\nstatic_assert(THREAD_NUM == 256);\n"
                                   "__global__ void k(curandState *s) { curand_init(1, threadIdx.x, ITEMS, s); }\n")
        self.assertNotIn("left out", self.check("a.cu", "--arch", "sm_90", status=0))

    def test_a_variable_length_array_may_have_an_initialiser(self):
        self.write("a.cu", """__global__ void k() {}
            template <typename T> void f(int n) { T table[n][2] = {{0, 1},
                                                                   {2, 3}}, other[n]{}; }
            int main(int n, char **) { int a[n + 1] = {0}; char s[n] = ""; f<int>(n); k<<<1, 2048>>>(); }""")
        self.assertRegex(self.check("a.cu"), r"a\.cu:4:\d+: error: .*threads per block is 2048")
