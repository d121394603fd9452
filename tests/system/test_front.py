"""From files and builds to IR: compile databases, nvcc's dialect, the toolchain and the cache."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD, CLANG, CUDA, ProjectTest

KERNEL = '#include "size.h"\n__global__ void k(int *p) { p[SIZE] = 0; }\n'
# Stands in for Clang, and notes each file that it is asked to parse.
SPY = f"""#!/bin/sh
for word; do case $word in *.cu|*.cpp|*/nvcc_dialect.h) echo "${{word##*/}}" >> "${{0%/*}}/parsed";; esac; done
exec {CLANG} "$@"
"""


class Builds(ProjectTest):
    def database(self, *entries):
        listed = [{"directory": str(self.folder / "build"), "file": file, "command": command}
                  for file, command in entries]
        self.write("build/compile_commands.json", json.dumps(listed))

    def saved(self, *arguments, status=0):
        self.done = self.cuvet("check", "--root", ".", "--save-ir", "ir", *arguments, status=status)
        return {path.name: path.read_text() for path in (self.folder / "ir").rglob("*.ir")}

    def test_flags_and_architectures_come_from_the_build(self):
        self.write("my inc/size.h", "#define SIZE (BASE + __CUDA_ARCH__)\n")
        self.write("a b.cu", KERNEL)
        self.write("as_cuda.cpp", "__global__ void other() {}\n")
        self.write("host.c", "int class(void) { return undeclared(); }\n")
        self.write("build/includes.rsp", '-I"../my inc"\n')
        self.database(
            ("../a b.cu", "ccache nvcc --options-file includes.rsp -DBASE=1 -gencode arch=compute_75,code=sm_75 "
                          "-gencode arch=compute_90,code=sm_90 -Xcompiler -fPIC,-mavx512f -rdc=true -c '../a b.cu'"),
            ("../as_cuda.cpp", "nvcc -x cu --expt-relaxed-constexpr -c ../as_cuda.cpp"),
            ("../host.c", "gcc -std=gnu99 -fconserve-stack -c ../host.c"),
            ("/gone/tmpxft_01.cudafe1.cpp", "gcc -c /gone/tmpxft_01.cudafe1.cpp"),
            ("../gone.cpp", "gcc -D__CUDA_ARCH_LIST__=750 -D__NVCC__ -c ../gone.cpp"),
            ("../solver.f90", "gfortran -c ../solver.f90"))
        saved = self.saved("-p", "build")
        self.assertCountEqual(saved, ["a b.cu.sm_75.ir", "a b.cu.sm_90.ir", "as_cuda.cpp.sm_75.ir", "host.c.host.ir"])
        self.assertIn("(int i32 751", saved["a b.cu.sm_75.ir"])
        self.assertIn("(int i32 901", saved["a b.cu.sm_90.ir"])

    def test_a_bad_entry_costs_one_file(self):
        for name in "abc":
            self.write(f"{name}.cu", "__global__ void k() {}\n")
        self.database(("../a.cu", "nvcc -optf gone.rsp"), ("../b.cu", "nvcc -arch=sm_90"),
                      ("../c.cu", "nvcc -arch=sm_999"), ("../d.cu", "nvcc"))
        self.assertCountEqual(self.saved("-p", "build", status=2), ["b.cu.sm_90.ir"])
        for cause in ("gone.rsp", "sm_999", "d.cu: error: not analysed: No such file"):
            self.assertIn(cause, self.done.stdout + self.done.stderr)

    def test_no_database_says_how_to_make_one(self):
        self.assertIn("CMAKE_EXPORT_COMPILE_COMMANDS", self.cuvet("check", "-p", ".", status=2).stderr)

    def test_a_database_without_cuda_says_how_to_get_a_full_one(self):
        self.write("main.cpp", "int main() {}\n")
        self.write("a.cu", "")
        self.database(("../main.cpp", "g++ -c ../main.cpp"))
        self.assertRegex(self.cuvet("check", "-p", "build", status=2).stderr, r"no CUDA file\n.*FindCUDA.*bear -- make")
        self.database(("../main.cpp", "g++ -c ../main.cpp"), ("../a.cu", "nvcc -c ../a.cu"))
        self.assertIn("; 1 file analysed", self.cuvet("check", "-p", "build", "main.cpp").stdout)

    def test_nvccs_dialect(self):
        self.write("launch.h", "#define LAUNCH(k) k << <1, 2 >> >(p)\n")
        self.write("a.cu", """
            #include "launch.h"
            #include <cooperative_groups.h>
            #include <omp.h>
            template <typename T> struct Box;
            template <typename T> int operator<<(Box<T>, Box<T>);
            template <typename T> struct Box { friend int operator<< <T>(Box, Box); };
            int only_host();
            __host__ __device__ int both() { return only_host(); }
            __global__ void k(float *p) { __stcs(p, __ldcs(p) + both()); char c[] = {p[0]}; }
            static_assert(__CUDACC_VER_MAJOR__ >= 12);
            #if __CUDACC__ && defined(__NVCC__)
            __device__ int lane() { int n; asm volatile("mov.u32 %0, %laneid;" : "=r"(n)); return n; }
            #endif
            __global__ void clustered(int *p) {
                #pragma unroll
                p[cooperative_groups::this_cluster().block_rank()] = lane();
            }
            int f(float x, float *p) { LAUNCH(k); k<< <1, 1>>>(p);
                                       return min(1, 2u) + isfinite(rsqrtf(x)) + time(0); }
            """)
        self.assertEqual(self.saved("a.cu", "--disable", "global-race", "--", "--use_fast_math")["a.cu.sm_90.ir"]
                         .count("(launch"), 2)

    def test_a_missing_tool_is_named(self):
        self.write("a.cu", "")
        self.assertIn("no CUDA toolkit in '.'", self.cuvet("check", "a.cu", "--cuda-path", ".", status=2).stderr)
        self.assertIn("'nothing' is not a program", self.cuvet("check", "a.cu", "--clang", "nothing", status=2).stderr)

    def test_a_clang_that_dies_or_hangs_costs_one_file(self):
        self.write("clang++", f'#!/bin/sh\ncase "$*" in *dies.cpp*) kill -SEGV $$;; *hangs.cpp*) sleep 60;; esac\n'
                              f'exec {CLANG} "$@"\n').chmod(0o755)
        files = [self.write(name, "int f() { return 0; }\n") for name in ("dies.cpp", "hangs.cpp", "fine.cpp")]
        saved = self.saved(*files, "--clang", "./clang++", "--timeout", "5", status=2)
        self.assertCountEqual(saved, ["fine.cpp.host.ir"])


class Caching(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("spy/clang++", SPY).chmod(0o755)
        self.write("second/size.h", "#define SIZE 1\n")
        self.write("a.cu", KERNEL)
        self.write("b.cu", "__global__ void other() {}\n")
        self.entries = self.folder / "cache"

    def check(self, *options, flags=(), **settings):
        return self.cuvet("check", "a.cu", "b.cu", "--clang", "spy/clang++", "--cache-dir", "cache", *options,
                          "--", "-Ifirst", "-Isecond", *flags, **settings)

    def parsed(self, *options, **settings):
        notes = self.write("spy/parsed", "")
        self.output = self.check(*options, **settings).stdout
        return sorted(notes.read_text().split())

    def test_a_change_invalidates_exactly_what_it_should(self):
        everything = ["a.cu", "b.cu", "nvcc_dialect.h"]
        self.assertEqual(self.parsed(), everything)
        self.assertEqual(self.parsed(), [])
        self.write("second/size.h", "#define SIZE 1\n")
        self.write("second/unrelated.h", "")
        self.assertEqual(self.parsed(), [])

        header = self.folder / "second/size.h"
        before = header.stat()
        self.write("second/size.h", "#define SIZE 2\n")
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.parsed(), ["a.cu"])
        self.write("first/size.h", "#define SIZE 3\n")
        self.assertEqual(self.parsed(), ["a.cu"])
        self.assertEqual(self.parsed(flags=["-O3", "-lineinfo"]), [])
        self.assertEqual(self.parsed(flags=["-DEXTRA"]), ["a.cu", "b.cu"])
        self.assertEqual(self.parsed("--arch", "sm_90,sm_90a"), [])
        self.write("spy/clang++", SPY + "# another build\n")
        self.assertEqual(self.parsed(), everything)

    def test_a_changed_toolkit_or_plugin_invalidates_everything(self):
        toolkit = self.folder / "cuda"
        shutil.copytree(CUDA.resolve() / "include", toolkit / "include", copy_function=os.symlink)
        for name in ("bin", "lib64", "nvvm"):
            (toolkit / name).symlink_to(CUDA / name)
        for name in ("bin/cuvet", "lib/libcuvet.so"):
            self.write(name, (BUILD / name).read_bytes()).chmod(0o755)
        shutil.copytree(BUILD / "share/cuvet/prelude", self.folder / "share/cuvet/prelude")
        self.cuvet = lambda *words: self.run_program(self.folder / "bin/cuvet", *words)
        self.parsed("--cuda-path", toolkit)
        for name in ("cuda/include/vector_types.h", "lib/libcuvet.so"):
            content = (self.folder / name).read_bytes()
            (self.folder / name).unlink()
            self.write(name, content + b"\n")
            self.assertEqual(self.parsed("--cuda-path", toolkit), ["a.cu", "b.cu", "nvcc_dialect.h"], name)

    def test_a_link_that_is_given_another_target(self):
        for size in "12":
            os.utime(self.write(f"v{size}/size.h", f"#define SIZE {size}\n"), (1, 1))
        (self.folder / "second/size.h").unlink()
        (self.folder / "single").mkdir()
        for folder, link, target in (("current", "current", "v{}"), ("single", "single/size.h", "../v{}/size.h")):
            for size in "12":
                (self.folder / link).unlink(missing_ok=True)
                (self.folder / link).symlink_to(target.format(size))
                self.check("--root", ".", "--save-ir", "ir", flags=["-isystem", folder])
                self.assertIn(f"(int i32 {size} ", (self.folder / "ir/a.cu.sm_90.ir").read_text())

    def test_only_a_file_that_asks_has_a_host_pass_and_only_one(self):
        self.write("second/size.h", "#ifdef __CUDA_ARCH__\n#define SIZE 1\n#else\n#define SIZE 2\n#endif\n")
        self.write("a.cu", KERNEL + "int size() { return SIZE; }\n")
        self.write("b.cu", "// __CUDA_ARCH__\n")
        parsed = self.parsed("--arch", "sm_80,sm_90")
        self.assertEqual((parsed.count("a.cu"), parsed.count("b.cu")), (3, 1))
        self.assertEqual(self.parsed("--arch", "sm_80,sm_90"), [])

    def test_no_host_pass_when_only_device_code_differs(self):
        self.write("second/size.h", "#if __CUDA_ARCH__ >= 900\n#define SIZE 1\n#else\n#define SIZE 2\n#endif\n")
        self.write("b.cu", """#include "size.h"
            #if __CUDA_ARCH__ < 600
            static __forceinline__ __device__ double add(double *p) { if (p) { return 1; } return 0; }
            #endif
            template <int N> __global__ void __launch_bounds__((N + 1), SIZE) other(int *p) {
            #if __CUDA_ARCH__ >= 800
                *p = SIZE;
            #endif
            }""")
        parsed = self.parsed("--arch", "sm_80,sm_90")
        self.assertEqual((parsed.count("a.cu"), parsed.count("b.cu")), (2, 2))

    def test_a_missing_header_is_remembered_until_it_appears(self):
        (self.folder / "second/size.h").unlink()
        self.parsed(status=2)
        first = self.output
        self.assertEqual((self.parsed(status=2), self.output), ([], first))
        self.write("size.h", "#define SIZE 1\n")
        self.assertEqual(self.parsed(), ["a.cu"])

    def test_sharing_damage_and_the_limit(self):
        with ThreadPoolExecutor() as pool:
            first, second = pool.map(lambda _: self.check().stdout, range(2))
        self.assertEqual((self.parsed(), self.output, second), ([], first, first))
        for entry in self.entries.iterdir():
            content = bytearray(entry.read_bytes())
            content[len(content) // 2] ^= 1
            entry.write_bytes(content)
        self.assertEqual((self.parsed(), self.output), (["a.cu", "b.cu", "nvcc_dialect.h"], first))

        keep = self.write("cache/not-ours", bytes(2 << 20))
        self.check(env={**self.environment, "CUVET_CACHE_MIB": "1"})
        self.assertLessEqual(sum(entry.stat().st_size for entry in self.entries.iterdir() if entry != keep), 1 << 20)
        self.assertTrue(keep.exists())


class SharedHeaders(ProjectTest):
    """Library headers that several files include are precompiled once, and no file may notice."""

    START = "#include <iostream>\n#include <random>\n#include <vector>\n"
    NAMES = [f"{letter}.cu" for letter in "abcde"]

    def setUp(self):
        super().setUp()
        self.write("spy/clang++", f'#!/bin/sh\necho "$*" >> "${{0%/*}}/commands"\nexec {CLANG} "$@"\n').chmod(0o755)
        for name in self.NAMES:
            self.write(name, self.START + f"int {name[0]}() {{ return std::vector<int>(3).size(); }}\n")

    def lower(self, *files, cache="cache", flags=()):
        """The IR of a.cu, and whether each of its parses had shared headers."""
        commands = self.write("spy/commands", "")
        self.cuvet("check", *files, "--clang", "spy/clang++", "--cache-dir", cache, "--root", ".", "--save-ir", "ir",
                   "--", *flags)
        return ((self.folder / "ir/a.cu.sm_90.ir").read_text(),
                ["cuvet-shared=" in line for line in commands.read_text().splitlines() if "/a.cu " in line])

    def assert_as_alone(self, parses, flags=()):
        together = self.lower(*self.NAMES, flags=flags)
        self.assertEqual(together, (self.lower("a.cu", cache="alone", flags=flags)[0], parses))

    def test_the_ir_is_the_same_and_is_cached(self):
        self.assert_as_alone([True])
        self.assertEqual(self.lower("a.cu", "b.cu")[1], [])

    def test_a_macro_that_the_library_tests(self):
        self.write("a.cu", "#define _GLIBCXX_EXTERN_TEMPLATE -1\n" + self.START)
        self.assert_as_alone([True, False])

    def test_a_macro_that_it_does_not_know(self):
        self.write("a.cu", "#define TILE 4\n" + self.START + "#define _GLIBCXX_EXTERN_TEMPLATE -1\n")
        self.assert_as_alone([True])

    def test_a_header_that_the_file_only_seems_to_include(self):
        self.write("a.cu", "/*\n" + self.START + """*/
            #ifdef _GLIBCXX_VECTOR
            int size = 1;
            #endif""")
        self.assert_as_alone([True, False])

    def test_a_name_that_is_free_until_the_header_comes(self):
        self.write("a.cu", "using namespace std;\nint vector = 1, twice = 2 * vector;\n" + self.START)
        self.assert_as_alone([True, False])

    def test_a_header_of_the_projects_own_by_that_name(self):
        self.write("own/random", "int seed = 4;\n")
        self.assert_as_alone([True, False], ["-Iown"])

    def test_a_change_to_a_shared_header_is_seen(self):
        self.write("library/random", '#include "inner.h"\n')
        self.write("a.cu", self.START + "int size() { return SIZE; }\n")
        for size in ("1", "22"):
            self.write("library/inner.h", f"#define SIZE {size}\n")
            text, parses = self.lower(*self.NAMES, flags=["-isystem", "library"])
            self.assertIn(f"(int i32 {size} ", text)
            self.assertEqual(parses, [True])
