"""`cuvet bundle`, `cuvet verify` and a bundle's own harness. Verdicts are tested only where there is a GPU."""

import json
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from harness import BUILD, CUDA, CUDA_12, NEEDS_CUDA_12, ROOT, ProjectTest
from planting import Planted, plant

TESTCASES = ROOT / "testcases"
HARNESS = BUILD / "bin" / "cuvet-verify"
HAVE_GPU = shutil.which("nvidia-smi") and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0

KERNEL = """\
#include "size.h"
__global__ void fill(int *out)
{
    out[threadIdx.x] = FILL;
}
"""
MAIN = """\
#include <size.h>
__global__ void fill(int *out);
int main()
{
    int *out;
    cudaMalloc(&out, COUNT * sizeof(int));
    fill<<<1, 64>>>(out);
    return cudaDeviceSynchronize();
}
"""
CRASHES_ELSEWHERE = """\
__global__ void fill(int *out, int *nowhere)
{
    out[threadIdx.x] = 1;
    nowhere[threadIdx.x] = 2;
}
int main()
{
    int *out;
    cudaMalloc(&out, 32 * sizeof(int));
    fill<<<1, 32>>>(out, nullptr);
    return cudaDeviceSynchronize();
}
"""
RACES_WITH_ATOMIC = """\
__global__ void count()
{
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    atomicAdd(&total, 1);
}
int main()
{
    count<<<1, 128>>>();
    return cudaDeviceSynchronize();
}
"""
HANGS = """\
__global__ void spin(volatile int *out)
{
    while (!out[0]) {}
}
int main()
{
    int *out;
    cudaMalloc(&out, sizeof(int));
    cudaMemset(out, 0, sizeof(int));
    spin<<<1, 1>>>(out);
    return cudaDeviceSynchronize();
}
"""


# Its own run shows nothing, so only a reproducer can decide.
NEEDS_A_FILE = """\
#include <stdio.h>
struct View { int *cells; int step; };
__global__ void fill(int *out) { out[threadIdx.x] = 1; }
__global__ void spread(View view) { view.cells[threadIdx.x * view.step] = 1; }
__global__ void mirror(int *out)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main()
{
    int *cells, host[64] = {};
    if (!fopen("cells.bin", "rb"))
        return 1;
    cudaMalloc(&cells, 64 * sizeof(int));
    spread<<<1, 64>>>(View{cells, 2});
    cudaMalloc(&cells, 32 * sizeof(int));
    cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice);
}
"""
WAITS = """\
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void exchange(int *out)
{
    __shared__ int by_block[64], by_tile[64], by_chain[64], by_half[64];
    const int i = threadIdx.x;
    by_block[i] = i;
    cg::this_thread_block().sync();
    out[i] = by_block[63 - i];
    by_tile[i] = i;
    cg::tiled_partition<8>(cg::this_thread_block()).sync();
    out[i] += by_tile[i ^ 7];
    by_chain[i] = i;
    __syncwarp(i & 16 ? 0xffff0000 : 0xffff);
    __syncwarp(i & 1 ? 0xaaaaaaaa : 0x55555555);
    out[i] += by_chain[i ^ 17];
    by_half[i] = i;
    __syncwarp(i & 16 ? 0xffff0000 : 0xffff);
    out[i] += by_half[i ^ 16];
}
int main()
{
    int *out;
    cudaMalloc(&out, 64 * sizeof(int));
    exchange<<<1, 64>>>(out);
    return cudaDeviceSynchronize();
}
"""
FAULT_THEN_SLEEPS = """\
#include <fcntl.h>
#include <unistd.h>
__global__ void fill(int *out) { out[threadIdx.x] = 1; }
int main()
{
    int *out;
    cudaMalloc(&out, 31 * sizeof(int));
    fill<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    sleep(40);
    creat(getenv("ENDED"), 0644);
}
"""


def on_twin(name, anchors, **facts):
    return Planted(TESTCASES / f"{name}.fixed.cu", name.split("/")[0], anchors, facts)


FALSE_FINDINGS = [
    on_twin("api-argument/pitch-in-elements", {
        "call": "cudaMemcpy2D(copy, pitch, image, host_pitch, sizeof image[0], 20, cudaMemcpyHostToDevice)"},
        function="cudaMemcpy2D"),
    on_twin("barrier-divergence/ragged-loop", {"barrier": "block.sync()", "kernel": "accumulate"}),
    on_twin("copy-bounds/results-on-the-stack", {
        "call": "cudaMemcpy(results, names, blocks * sizeof(int), cudaMemcpyDeviceToHost)",
        "object": "results[blocks]"}),
    on_twin("device-heap-leak/stack-without-destructor", {"call": "new int[capacity]"}),
    on_twin("device-heap-limit/limit-too-small", {"call": "new Node"}),
    on_twin("dynamic-shared-limit/static-beside-dynamic", {"launch": "!LAUNCH(spread, 128, 47 * 1024, out)"}),
    on_twin("global-bounds/pitched-volume", {"access": "row[x]"}, space="global"),
    on_twin("global-race/stencil-in-place", {"access": "in[i + 1]", "other-access": "out[i]"}),
    on_twin("global-uninit/grid-rounded-down", {"access": "results[i]"}),
    on_twin("index-overflow/widened-too-late", {"arithmetic": "(size_t)page * page_bytes", "left": "(size_t)page",
                                                "right": "page * @@page_bytes"}, operator="*"),
    on_twin("launch-config/over-launch-bounds", {"launch": "fill<256><<<1, 256>>>(out)"}),
    on_twin("local-bounds/digits-helper", {"access": "digits[i]", "object": "digits[10]"}, space="local"),
    on_twin("local-memory-limit/workspace-in-helper", {"launch": "sample<<<1, 32>>>(out, 977)"}),
    on_twin("memory-space/shallow-copy", {"access": "particles->mass[threadIdx.x]"}),
    on_twin("misaligned-access/rows-of-any-length", {"access": "row[threadIdx.x]"}, alignmentBytes=16),
    on_twin("null-pointer/allocated-by-value", {"pointer": "cudaMemcpy(@@buffer"}),
    on_twin("shared-block-index/staging-helper", {"access": "slots[slot]", "object": "rows[ROWS * 32]"}),
    on_twin("shared-bounds/carved-buffer", {"access": "counts[threadIdx.x]", "object": "buffer[]"}),
    on_twin("shared-race/warp-lockstep", {"access": "lanes[threadIdx.x ^ 1]", "other-access": "lanes[threadIdx.x]"}),
    on_twin("shared-uninit/halo-never-loaded", {"access": "tile[at + 1]", "kernel": "void @@slopes"}),
    on_twin("sizeof-misuse/stale-element-type", {"call": "cudaMalloc((void **)&cells, count * sizeof(double))",
                                                 "access": "cells[i]"}, operation="allocation"),
    on_twin("stream-race/event-never-awaited", {"earlier": "produce<<<1, 256, 0, producer>>>(items)",
                                                "later": "consume<<<1, 256, 0, consumer>>>(sums, items)"},
            later="stream", earlierVisit=1, laterVisit=1),
    on_twin("unchecked-launch/fire-and-forget", {"launch": "fill<<<1, 64>>>(out)"}),
    on_twin("uninit-index/cursor-struct", {"access": "*cell(table, at)", "variable": "Cursor @@at"}),
    on_twin("uninit-index/buffer-never-allocated", {
        "call": "cudaMemcpy(second, values, sizeof values, cudaMemcpyHostToDevice)", "variable": "*@@second"}),
    on_twin("uninit-index/count-set-too-late", {"launch": "clear<<<blocks, 128>>>(out, count)",
                                                "variable": "    int @@count"}),
    on_twin("use-after-free/pointer-outlives-owner", {"access": "out[threadIdx.x]"}),
    on_twin("warp-mask/tail-returns", {"call": "__shfl_down_sync(0xffffffff, value, distance)",
                                       "kernel": "void @@sum"}, function="__shfl_down_sync"),
]


class VerifyTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.environment["PATH"] += f":{CUDA / 'bin'}"

    def verifications(self):
        results = self.sarif_run("verified/verified.sarif")["results"]
        return [result["properties"]["verification"] for result in results]

    def write_project(self):
        self.write("my project/include/size.h", "#define COUNT 60\n")
        self.write("my project/src/kernel.cu", KERNEL)
        self.write("my project/src/main.cu", MAIN)
        return ["my project/src/kernel.cu", "my project/src/main.cu", "--", "-Imy project/include", "-DFILL=7"]


class WithoutGpu(VerifyTest):
    def setUp(self):
        super().setUp()
        self.environment["CUDA_VISIBLE_DEVICES"] = ""

    def test_every_verdict_is_inconclusive_and_the_sources_stay(self):
        done = self.cuvet("verify", *self.write_project(), status=2)
        self.assertIn("no GPU can be used", done.stdout)
        (seen,) = self.verifications()
        self.assertEqual(seen["verdict"], "inconclusive")
        self.assertNotIn("device", seen)
        suite = ElementTree.parse(self.folder / "verified/junit.xml").find("testsuite")
        self.assertEqual(suite.get("errors"), suite.get("tests"))
        self.assertEqual((self.folder / "my project/src/kernel.cu").read_text(), KERNEL)

    def test_a_moved_bundle_builds_without_the_project(self):
        self.cuvet("bundle", "-o", "made", *self.write_project())
        shutil.rmtree(self.folder / "my project")
        (self.folder / "made").rename(self.folder / "moved")
        (self.folder / "moved/bin/cuvet-verify").chmod(0o644)
        done = self.run_program("make", "-C", "moved", "verify", "FLAGS=--build-only")
        self.assertIn("1 built, 0 not as expected", done.stdout)

    def test_a_database_gives_each_program_its_own_files_and_flags(self):
        self.write_project()
        self.write("my project/src/other.cu", "__global__ void fill(int *) {}\nint main() {}\n")
        entries = [{"directory": str(self.folder / "my project"), "file": f"src/{name}.cu",
                    "arguments": ["nvcc", "-Iinclude", *flags, "-c", f"src/{name}.cu", "-o",
                                  f"CMakeFiles/{target}.dir/{name}.cu.o"]}
                   for target, name, flags in [("app", "main", []), ("app", "kernel", ["-DFILL=7"]),
                                               ("tool", "other", [])]]
        self.write("build/compile_commands.json", json.dumps(entries))
        done = self.cuvet("verify", "--build-only", "-p", "build")
        self.assertIn("1 built, 0 not as expected", done.stdout)
        self.assertFalse(self.verifications()[0].get("reproducer"))

    def test_a_build_gives_languages_and_libraries_and_each_file_is_compiled_once(self):
        self.write("inc/size.h", "#define COUNT 60\n")
        self.write("kernel.cpp", KERNEL + "__global__ void late(int *out) { out[threadIdx.x + PAIR] = 0; }\n")
        self.write("main.cu", MAIN.replace("int main", 'extern "C" { int class_of(); int outside(); }\n'
                                           "__global__ void late(int *out);\nint main")
                   .replace("    return", "    late<<<1, 64>>>(out);\n    return class_of() + outside() +"))
        self.write("plain.c", "int class_of(void) { int class = 0; return class; }\n")
        self.write("outside.c", "int outside(void) { return 0; }\n")
        self.run_program("cc", "-shared", "-o", "liboutside.so", "outside.c")
        commands = {"kernel.cpp": ["nvcc", "-x", "cu", "-Iinc", "-DFILL=7", "-DPAIR=(0,1)", "-O2", "--use_fast_math"],
                    "main.cu": ["nvcc", "-isystem", "inc"], "plain.c": ["cc"]}
        self.write("compile_commands.json", json.dumps([
            {"directory": str(self.folder), "file": file,
             "arguments": [*words, "-c", file, "-o", f"CMakeFiles/app.dir/{file}.o"]}
            for file, words in commands.items()]))
        self.write("CMakeFiles/app.dir/link.txt", f"c++ main.o -o app {self.folder}/liboutside.so -lcudadevrt\n")
        self.write("spy/nvcc", f'#!/bin/sh\necho "$@" >> {self.folder}/calls\nexec {CUDA}/bin/nvcc "$@"\n').chmod(0o755)
        self.cuvet("bundle", "-p", ".", "-o", "made")
        self.environment["PATH"] = f"{self.folder}/spy:{self.environment['PATH']}"
        self.assertIn("2 built, 0 not", self.run_program(HARNESS, "--build-only", "made").stdout)
        calls = (self.folder / "calls").read_text().splitlines()
        self.assertEqual([sum(f"/{file} " in call for call in calls) for file in ("main.cu", "plain.c")], [1, 1])
        self.assertTrue(all("--use_fast_math" in call for call in calls if "kernel.cpp" in call))

    def test_ninja_names_the_libraries_and_data_keeps_its_place(self):
        self.write("a.cu", CRASHES_ELSEWHERE)
        self.write("compile_commands.json", json.dumps([
            {"directory": str(self.folder), "file": "a.cu", "command": "nvcc -c a.cu -o CMakeFiles/a.dir/a.cu.o"}]))
        self.write("build.ninja", "".join(
            f"build {name}: CUDA_EXECUTABLE_LINKER__{name}_ CMakeFiles/{name}.dir/a.cu.o\n"
            f"  LINK_LIBRARIES = libown.a -l{library}\n\n" for name, library in [("b", "png"), ("a", "z")]))
        self.write("inputs/deep/mesh.txt", "1\n")
        self.cuvet("bundle", "-p", ".", "--data", "inputs", "--data", self.folder / "a.cu", "-o", "made")
        manifest = json.loads((self.folder / "made/bundle.json").read_text())
        self.assertEqual(manifest["programs"][0]["libraries"], ["-lz"])
        self.assertEqual(sorted(str(file.relative_to(self.folder / "made/data"))
                                for file in (self.folder / "made/data").rglob("*.*")), ["a.cu", "inputs/deep/mesh.txt"])
        for data, cause in [("absent", "absent"), (".", "one inside the other")]:
            self.assertIn(cause, self.cuvet("bundle", "a.cu", "--data", data, "-o", "made", status=2).stderr)

    def test_a_reproducer_fills_in_a_struct_or_makes_the_copy(self):
        self.write("a.cu", NEEDS_A_FILE)
        self.assertIn("2 built", self.cuvet("verify", "--build-only", "--route", "reproducer", "a.cu").stdout)
        copy, launch = (file.read_text() for file in sorted(self.folder.glob("verified/reproducers/*.cu")))
        self.assertIn("device_buffer(128)", copy)
        self.assertIn("cudaMemcpy(buffer + 0, other + 0, 256, ", copy)
        self.assertIn("device_buffer(256)", launch)
        self.assertIn("witness::put(argument_0 + 8, (int32_t)2ll)", launch)

    def test_each_kind_of_probe_compiles(self):
        names = ["barrier-divergence/inside-the-halving", "copy-bounds/results-on-the-stack",
                 "device-heap-leak/stack-without-destructor", "dynamic-shared-limit/static-beside-dynamic",
                 "index-overflow/widened-too-late", "local-bounds/taps-library", "shared-block-index/staging-helper",
                 "shared-uninit/halo-never-loaded", "uninit-index/photon-grid",
                 "misaligned-access/rows-of-any-length", "warp-mask/tail-returns", "api-argument/pitch-in-elements",
                 "global-race/barrier-of-one-block", "global-uninit/counters-cleared-in-part",
                 "stream-race/result-read-early", "uninit-index/own-initialiser"]
        for name in names:
            self.write(f"{name}.cu", (TESTCASES / f"{name}.bug.cu").read_bytes())
        self.cuvet("bundle", "-o", "bundle", *(f"{name}.cu" for name in names if "library" not in name))
        self.run_program(HARNESS, "--build-only", "--keep", "kept", "bundle")
        probed = "".join(file.read_text() for file in self.folder.glob("kept/case-*/probed/*/*.cu"))
        for edit in ["Barrier", "HostArray", "New<", "Site", "Arithmetic", "Guarded<", "poison_shared", "poison(z)",
                     "watch_lanes<", "accepted(", "shadowed<", "poisoned(", "filled(", "Place(", "after_stream("]:
            self.assertIn(f"cuvet::{edit}", probed)
        self.cuvet("verify", "--build-only", "local-bounds/taps-library.cu")
        (reproducer,) = self.folder.glob("verified/reproducers/*.cu")
        self.assertIn("widest_gap<3><<<", reproducer.read_text())
        self.assertTrue(self.verifications()[0]["reproducer"])

    @NEEDS_CUDA_12
    def test_the_probes_build_with_cuda_12(self):
        plant(self.folder, TESTCASES, [one for one in FALSE_FINDINGS if one.rule == "shared-race"])
        self.environment["PATH"] = f"{CUDA_12 / 'bin'}:{self.environment['PATH']}"
        self.assertIn("1 built, 0 not", self.run_program(HARNESS, "--build-only", ".").stdout)

    def test_shards_split_the_findings(self):
        plant(self.folder, TESTCASES, FALSE_FINDINGS[:5])
        self.environment["PATH"] = "/nonexistent"
        rules = []
        for shard in ("1/2", "2/2"):
            done = self.run_program(HARNESS, "--shard", shard, ".", status=2)
            self.assertIn("nvcc", done.stdout)
            rules.append([result["ruleId"] for result in self.sarif_run("verified/verified.sarif")["results"]])
        self.assertEqual([len(part) for part in rules], [3, 2])
        self.assertEqual(sorted(sum(rules, [])), [finding.rule for finding in FALSE_FINDINGS[:5]])
        self.assertIn("I/N", self.run_program(HARNESS, "--shard", "3/2", ".", status=2).stderr)

    def test_a_bad_bundle_is_refused_by_name(self):
        plant(self.folder, TESTCASES, FALSE_FINDINGS[:1])
        good = json.loads((self.folder / "bundle.json").read_text())
        climbing = [{**good["programs"][0], "files": [f"{TESTCASES}/../README.md"]}]
        for text, cause in [(json.dumps({**good, "version": 3}), "bundle format 3"), ("{", "bundle.json"),
                            (json.dumps({**good, "programs": [1]}), "damaged"),
                            (json.dumps({**good, "programs": climbing}), "outside its root")]:
            self.write("bundle.json", text)
            self.assertIn(cause, self.run_program(HARNESS, ".", status=2).stderr)

    def test_a_folder_in_use_is_not_written_over(self):
        self.write("Makefile", "mine\n")
        self.assertIn("is not a bundle", self.cuvet("bundle", "-o", ".", *self.write_project(), status=2).stderr)
        self.assertEqual((self.folder / "Makefile").read_text(), "mine\n")


@unittest.skipUnless(HAVE_GPU, "there is no GPU")
class OnGpu(VerifyTest):
    def verify(self, root, findings, *options, testcases=False, status=0):
        plant(self.folder, root, findings, testcases)
        print(self.run_program(HARNESS, *options, ".", status=status).stdout)
        return [seen["verdict"] for seen in self.verifications()]

    def test_a_false_finding_of_each_rule_is_not_reproduced(self):
        self.assertEqual(self.verify(TESTCASES, FALSE_FINDINGS), ["not-reproduced"] * len(FALSE_FINDINGS))

    def test_a_reproducer_decides_when_the_program_cannot(self):
        file = self.write("a.cu", NEEDS_A_FILE)

        def launched(rule, anchors, kernel, size_bytes):
            launch = {"kernel": kernel, "file": {"uri": "a.cu"}, "grid": [1, 1, 1], "block": [64, 1, 1],
                      "sharedBytes": 0, "blockIndex": [0, 0, 0], "threadIndex": [63, 0, 0],
                      "arguments": [{"type": "int *", "kind": "buffer", "value": size_bytes, "offsetBytes": 0}]}
            return Planted(file, rule, anchors, properties={"witness": {"facts": {}, "inputs": [], "launch": launch}})

        def copied(size_bytes):
            return Planted(file, "copy-bounds",
                           {"call": "cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice)"},
                           {"setup": f"char *buffer = witness::device_buffer({size_bytes});\n",
                            "copy": "cudaMemset(buffer, 0, 256)"})

        findings = [launched("global-bounds", {"access": "out[threadIdx.x]"}, "fill", 252), copied(255),
                    launched("global-bounds", {"access": "out[threadIdx.x]"}, "fill", 256), copied(256),
                    launched("shared-race", {"access": "tile[threadIdx.x]", "other-access": "tile[63 - threadIdx.x]"},
                             "mirror", 256)]
        self.assertEqual(self.verify(self.folder, findings), ["confirmed"] * 2 + ["not-reproduced"] * 3)
        for seen in self.verifications():
            self.assertTrue(seen["reproducer"])
            self.assertIn("the program's own run did not decide", seen["evidence"])

    def test_a_fault_is_seen_behind_another_in_the_same_kernel(self):
        file = self.write("two.cu", CRASHES_ELSEWHERE.replace("    out[threadIdx.x] = 1;", """\
    __shared__ int tile[32];
    tile[threadIdx.x * 4096] = 1;
    out[threadIdx.x + 1] = tile[0];"""))
        findings = [Planted(file, "shared-bounds", {"access": "tile[threadIdx.x * 4096]"}),
                    Planted(file, "global-bounds", {"access": "out[threadIdx.x + 1]"})]
        self.assertEqual(self.verify(self.folder, findings), ["confirmed"] * 2)
        self.assertIn("other findings' faults", self.verifications()[1]["evidence"])

    def test_a_refusal_is_seen_behind_one_that_ends_the_program(self):
        calls = [f"cudaMemset2D(image, 8, 0, {width}, 2)" for width in (16, 32)]
        file = self.write("two.cu", "int main()\n{\n    char *image;\n    cudaMalloc(&image, 64);\n" +
                          "".join(f"    if ({call})\n        return 1;\n" for call in calls) + "}\n")
        findings = [Planted(file, "api-argument", {"call": call}, {"function": "cudaMemset2D"}) for call in calls]
        self.assertEqual(self.verify(self.folder, findings), ["confirmed"] * 2)

    def test_the_race_probe_follows_each_kind_of_wait(self):
        file = self.write("waits.cu", WAITS)
        findings = [Planted(file, "shared-race", {"access": f"by_{name}[i]", "other-access": f"by_{name}[{index}]"})
                    for name, index in [("block", "63 - i"), ("tile", "i ^ 7"),
                                        ("chain", "i ^ 17"), ("half", "i ^ 16")]]
        self.assertEqual(self.verify(self.folder, findings, "--no-sanitizer"), ["not-reproduced"] * 3 + ["confirmed"])

    def test_the_sanitizer_stops_at_the_evidence(self):
        self.environment["ENDED"] = str(self.folder / "ended")
        finding = Planted(self.write("long.cu", FAULT_THEN_SLEEPS), "global-bounds", {"access": "out[threadIdx.x]"})
        self.assertEqual(self.verify(self.folder, [finding], "--no-probe"), ["confirmed"])
        self.assertFalse((self.folder / "ended").exists())

    def test_a_crash_or_a_hang_confirms_nothing(self):
        findings = [Planted(self.write("crash.cu", CRASHES_ELSEWHERE), "global-bounds", {"access": "out[threadIdx.x]"}),
                    Planted(self.write("hang.cu", HANGS), "global-bounds", {"access": "out[0]"})]
        self.assertEqual(self.verify(self.folder, findings, "--run-timeout", "6"), ["inconclusive"] * 2)

    def test_a_race_with_an_atomic_is_never_refuted(self):
        finding = Planted(self.write("atomic.cu", RACES_WITH_ATOMIC), "shared-race",
                          {"access": "        @@total", "other-access": "atomicAdd(&total, 1)"})
        self.assertNotEqual(self.verify(self.folder, [finding]), ["not-reproduced"])

    def test_another_architecture_refutes_nothing(self):
        finding = Planted(TESTCASES / "launch-config/over-launch-bounds.fixed.cu", "launch-config",
                          {"launch": "fill<256><<<1, 256>>>(out)"},
                          properties={"architecture": "sm_13", "architectureBound": True})
        self.assertEqual(self.verify(TESTCASES, [finding]), ["inconclusive"])

    def test_a_twin_that_still_has_the_fault_fails(self):
        text = (TESTCASES / "shared-block-index/block-reverse.bug.cu").read_bytes()
        self.write("same.fixed.cu", text)
        finding = Planted(self.write("same.bug.cu", text), "shared-block-index", {"access": "tile[i]"})
        self.assertEqual(self.verify(self.folder, [finding], testcases=True, status=1), ["confirmed"])
        self.assertIn("not-silent", (self.folder / "verified/junit.xml").read_text())
