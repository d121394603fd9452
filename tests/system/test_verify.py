"""`cuvet bundle`, `cuvet verify` and a bundle's own harness. Verdicts are tested only where there is a GPU."""

import json
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from harness import BUILD, CUDA, ROOT, ProjectTest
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


def on_twin(name, anchors, **facts):
    return Planted(TESTCASES / f"{name}.fixed.cu", name.split("/")[0], anchors, facts)


FALSE_FINDINGS = [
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
    on_twin("use-after-free/pointer-outlives-owner", {"access": "out[threadIdx.x]"}),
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

    def test_each_kind_of_probe_compiles(self):
        names = ["barrier-divergence/inside-the-halving", "copy-bounds/results-on-the-stack",
                 "device-heap-leak/stack-without-destructor", "dynamic-shared-limit/static-beside-dynamic",
                 "index-overflow/widened-too-late", "local-bounds/taps-library", "shared-block-index/staging-helper",
                 "shared-uninit/halo-never-loaded", "uninit-index/photon-grid",
                 "misaligned-access/rows-of-any-length", "warp-mask/tail-returns", "api-argument/pitch-in-elements",
                 "global-race/barrier-of-one-block", "global-uninit/counters-cleared-in-part",
                 "stream-race/result-read-early"]
        for name in names:
            self.write(f"{name}.cu", (TESTCASES / f"{name}.bug.cu").read_bytes())
        self.cuvet("bundle", "-o", "bundle", *(f"{name}.cu" for name in names if "library" not in name))
        self.run_program(HARNESS, "--build-only", "--keep", "kept", "bundle")
        probed = "".join(file.read_text() for file in self.folder.glob("kept/case-*/probed/*/*.cu"))
        for edit in ["Barrier", "HostArray", "New<", "Site", "Arithmetic", "Guarded<", "poison_shared", "poison(z)",
                     "watch_lanes<", "accepted(", "shadowed<", "counted_barrier", "filled(", "Place(", "after_stream("]:
            self.assertIn(f"cuvet::{edit}", probed)
        self.cuvet("verify", "--build-only", "local-bounds/taps-library.cu")
        (reproducer,) = self.folder.glob("verified/reproducers/*.cu")
        self.assertIn("widest_gap<3><<<", reproducer.read_text())
        self.assertTrue(self.verifications()[0]["reproducer"])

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
        for text, cause in [(json.dumps({**good, "version": 2}), "bundle format 2"), ("{", "bundle.json"),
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
