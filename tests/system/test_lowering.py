"""The IR that the plugin writes: host programs by running them, and what is CUDA's own by looking at it."""

import ir_machine
from harness import CLANG, PLUGIN, ROOT, ProjectTest
from ir_machine import Form

EMIT = '#include <stdio.h>\nvoid emit(long value) { printf("%ld\\n", value); }\n'


class Running(ProjectTest):
    def compare(self, name, *flags):
        source = ROOT / "tests" / "lowering" / name
        self.run_program(CLANG, "-c", "-x", "c", self.write("emit.c", EMIT))
        self.run_program(CLANG, "-w", "emit.o", *flags, source, "-o", "native")
        native = [int(line) for line in self.run_program(self.folder / "native").stdout.split()]
        self.run_program(CLANG, "-w", "-fsyntax-only", f"-fplugin={PLUGIN}", "-fplugin-arg-cuvet-ir=out.ir",
                         "-fplugin-arg-cuvet-lenient", *flags, source)
        module = ir_machine.parse((self.folder / "out.ir").read_text())
        self.assertGreater(len(native), 4)
        self.assertEqual(ir_machine.Machine(module).run_main(), native)

    def test_control_flow_and_arithmetic(self):
        self.compare("control.cpp", "-x", "c++", "-std=c++17")

    def test_objects(self):
        self.compare("objects.cpp", "-x", "c++", "-std=c++17")

    def test_standard_library(self):
        for standard in ("17", "20"):
            with self.subTest(standard):
                self.compare("library.cpp", "-x", "c++", f"-std=c++{standard}")

    def test_c(self):
        self.compare("plain.c", "-x", "c")


class Cuda(ProjectTest):
    def lower(self, text, *flags) -> Form:
        self.text = text
        self.write("a.cu", text)
        done = self.cuvet("check", "a.cu", "--root", ".", "--save-ir", "ir", "--", *flags, status=None)
        self.said = done.stdout + done.stderr
        self.assertNotIn("not analysed", self.said)
        self.module = ir_machine.parse((self.folder / "ir" / "a.cu.sm_90.ir").read_text())
        return self.module

    def body(self, name) -> Form:
        (function,) = [form for form in self.module.parts if form.head == "function" and form.texts[2] == name]
        return function

    def calls(self, name):
        names = {form.texts[0]: form.texts[1] for form in self.module.parts}
        return [names[call.parts[0].texts[0]] for call in self.body(name).find("call")]

    def covered(self, form):
        (line, column), (_, end) = [map(int, place.split(":")) for place in form.at.rstrip("!").split("-")]
        return self.text.splitlines()[line - 1][column - 1:end - 1]

    def accesses(self, name):
        return [(head, form.texts[0]) for head in ("load", "store", "update", "copy", "touch")
                for form in self.body(name).find(head) if "access" in form.words]

    def test_storage(self):
        module = self.lower("""
            #include <cuda/barrier>
            __device__ int on_device[3]; __constant__ float weights[8]; __device__ __managed__ long both; int host;
            __global__ void k() {
                __shared__ short tile[4][5];
                extern __shared__ char rest[];
                __shared__ cuda::barrier<cuda::thread_scope_block> gate;
                gate.arrive_and_wait();
                tile[0][0] = rest[0];
            }""")
        self.assertEqual({form.texts[1]: form.words[:3] for form in module.find("variable")}, {
            "on_device": ["device", "12", "4"], "weights": ["constant", "32", "4"], "both": ["managed", "8", "0"],
            "host": ["host", "4", "0"], "tile": ["shared", "40", "2"], "rest": ["dynamic-shared", "-1", "1"],
            "gate": ["shared", "8", "0"]})
        self.assertIn("synchronises", self.body("k").find("opaque")[0].words)
        self.assertNotIn("in part", self.said)

    def test_ranges_in_macros(self):
        self.lower("""
            #define AT(a, i) a[i]
            #define CHECK(call) do { if (call) return; } while (0)
            __global__ void k(int *p) { CHECK(p[1 + 1]); AT(p, 3) = 0; }""")
        (argument,) = [form for form in self.body("k").find("load") if "access" in form.words]
        (body,) = self.body("k").find("store")
        self.assertEqual((self.covered(argument), argument.at[-1] == "!"), ("p[1 + 1]", False))
        self.assertEqual((self.covered(body), body.at[-1] == "!", body.texts), ("AT(p, 3)", True, ["p[3]"]))

    def test_sizeof_stays_visible(self):
        self.lower("""
            #include <vector>
            constexpr size_t BYTES = 4 * sizeof(short);
            void f(float *p, int n, std::vector<int> &v) {
                cudaMemset((char *)p, 0, BYTES + sizeof(n * n) + sizeof(p) + sizeof(v) + sizeof(v[0]));
            }""")
        self.assertEqual([(form.number, form.words[2:], len(form.parts)) for form in self.body("f").find("sizeof")], [
            (2, [], 0), (4, ["of-expression", "of-integer", "of-rvalue"], 1), (8, ["of-expression", "of-pointer"], 0),
            (24, ["of-expression", "of-container"], 0), (4, ["of-expression"], 0)])
        self.assertEqual(self.covered(self.body("f").find("erase")[0]), "(char *)p")

    def test_constants_that_wrap_are_not_folded(self):
        self.lower("unsigned f() { return 3 * 4 + 65536u * 65536u; } int g() { return 65536 * 65536; }")
        self.assertEqual([len(self.body(name).find("mul")) for name in "fg"], [1, 1])

    def test_every_way_to_launch(self):
        self.lower("""
            template <int N> __global__ void __launch_bounds__(N * 2) k(long n) {}
            __global__ void parent() { k<8><<<1, 2>>>(3); }
            void f(cudaLaunchConfig_t config) { k<8><<<1, 2, 4>>>(3); cudaLaunchKernelEx(&config, k<8>, 3); }""")
        self.assertEqual(self.body("k<8>").number, 16)
        launches = self.body("parent").find("launch") + self.body("f").find("launch")
        self.assertEqual([(value.words[0], value.find("int")[0].number) for form in launches
                          for value in form.parts[5:]], [("i64", 3)] * 3)

    def test_cooperative_groups(self):
        self.lower("""
            #include <cooperative_groups.h>
            namespace cg = cooperative_groups;
            __global__ void k(int *p) {
                cg::thread_block block = cg::this_thread_block();
                auto tile = cg::tiled_partition<16>(block);
                p[tile.thread_rank()] = block.group_index().y;
                block.sync(); cg::sync(block); tile.sync();
                asm volatile("bar.sync 0;");
            }
            __device__ void any(cg::thread_group group) { group.sync(); }""")
        self.assertEqual(self.calls("k"), ["__syncthreads", "__syncthreads", "__syncwarp", "__syncthreads"])
        self.assertEqual(self.body("k").find("rem")[0].parts[1].number, 16)
        self.assertIn("synchronises", self.body("any").find("opaque")[0].words)

    def test_half_and_struct_elements_are_accesses(self):
        self.lower("""
            #include <cuda_fp16.h>
            __global__ void k(__half *h, float2 *v) { h[0] = (float)h[1]; v[0] = v[1]; v[2].y += 1; }""")
        self.assertCountEqual(self.accesses("k"), [("touch", "h[0]"), ("touch", "h[1]"), ("copy", "v[0]"),
                                                   ("copy", "v[1]"), ("update", "v[2].y")])

    def test_picking_a_value_reads_the_element(self):
        self.lower("""
            #include <algorithm>
            #include <cuda/std/__algorithm/min.h>
            __global__ void k(int *p) { p[0] = std::max(p[1], cuda::std::min(p[2], 1)); }
            inline void unused_wrapper(int *p) { k<<<1, 1>>>(p); }""")
        self.assertCountEqual(self.accesses("k"), [("store", "p[0]"), ("touch", "p[1]"), ("touch", "p[2]")])
        self.assertEqual(len(self.body("unused_wrapper").find("launch")), 1)

    def test_thrust_vectors(self):
        self.lower("""
            #include <thrust/device_vector.h>
            #include <thrust/host_vector.h>
            float *f(thrust::host_vector<float> &h, thrust::device_ptr<float> p) {
                thrust::device_vector<float> d = h;
                h = d;
                return d.empty() ? thrust::raw_pointer_cast(&d[1]) : d.size() ? d.data().get() : (p + 2).get();
            }""")
        self.assertEqual([form.words[2:] for form in self.body("f").find("vector-assign")], [["on-device"], []])
        self.assertEqual((self.calls("f"), self.accesses("f")), ([], []))

    def test_an_assert_under_ndebug_is_an_assumption(self):
        self.lower("#include <cassert>\n__global__ void k(int n) { assert(n > 0); }", "-DNDEBUG")
        self.assertEqual((self.body("k").find("halt"), self.calls("k")), ([], ["__cuvet_assume"]))

    def test_what_is_not_understood_is_opaque(self):
        self.lower("""
            __device__ int back(int n) { again: if (--n) goto again; return n; }
            __device__ void duff(int *p, int n) { switch (n) { case 0: do { *p++ = 0; case 1: n--; } while (n); } }
            __device__ int ptx() { int lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); return lane; }""")
        self.assertEqual([[len(form.parts) for form in self.body(name).find("opaque")] for name in ("back", "duff")],
                         [[1, 0], [2]])
        self.assertEqual(self.body("ptx").find("store")[0].parts[1].head, "unknown")

    def test_a_function_with_an_error_or_too_deep_is_left_out(self):
        module = self.lower("""
            #include "missing.h"
            template <int N> __global__ void whole(int *p) { p[N] = 0; }
            void launches(int *p) { whole<1><<<1, 1>>>(p); }
            void broken() { undeclared(); }
            int deep(int n) { return n""" + " + n" * 3000 + "; }")
        self.assertEqual([form.texts[0] for form in module.find("left-out")], ["broken", "deep"])
        self.assertEqual(self.accesses("whole<1>"), [("store", "p[N]")])
