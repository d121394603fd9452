"""A repair is offered only where every thread that was right still does what it did, and harms no file."""

import json
import os
import unittest

from harness import ProjectTest
from samples import TAIL

GLOBAL_INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
LAUNCH = "k<<<4, 256>>>(a, b, 1000);"

# Each case is the rule, the kernel's body, and the new texts of its edits. Perhaps code before it and launches follow.
GUARDS = {
    "plain": ("global-bounds", f"{GLOBAL_INDEX}\na[i] = 1;", ["if (i >= n) return;"]),
    "later work past the end too": ("global-bounds", f"{GLOBAL_INDEX}\nint v = a[i];\na[i] = v;",
                                    ["if (i >= n) return;"]),
    "later work for more threads": ("global-bounds", f"{GLOBAL_INDEX}\na[i] = 1;\nb[i] = 1;", ["if (i < n)"]),
    "later barrier": ("global-bounds", f"{GLOBAL_INDEX}\na[i] = 1;\n__syncthreads();", ["if (i < n)"]),
    "later output": ("global-bounds", f'{GLOBAL_INDEX}\nint v = a[i];\nprintf("%d", v);', []),
    "a store that is right": ("global-bounds", f"{GLOBAL_INDEX}\nb[i] = a[i];", []),
    "count changed": ("global-bounds", f"{GLOBAL_INDEX}\nn /= 2;\na[i] = n;", []),
    "index changed": ("global-bounds", f"{GLOBAL_INDEX}\ni -= 1;\n{{ i += 1; a[i] = 1; }}", []),
    "index with an effect": ("global-bounds", f"{GLOBAL_INDEX}\na[i++] = 1;", []),
    "pointer moved": ("global-bounds", "a += blockIdx.x * blockDim.x;\na[threadIdx.x] = 1;", []),
    "another launch with room": ("global-bounds", f"{GLOBAL_INDEX}\na[i] = 1;", [], "",
                                 LAUNCH + "k<<<4, 256>>>(b, b, 10);"),
}
BOX = "struct Box { int v; __device__ Box(int v) : v(v) {} };"
FREES = {
    "array": ("device-heap-leak", "int *p = new int[2];\np[0] = 1;", ["delete[] p;"]),
    "object made from an element": ("device-heap-leak", "Box *p = new Box(a[0]);\nb[0] = p->v;", ["delete p;"], BOX),
    "malloc": ("device-heap-leak", "int *p = (int *)malloc(8);\np[0] = 1;", ["free(p);"]),
    "moved": ("device-heap-leak", "int *p = (int *)malloc(8);\n*p++ = 1;\n*p = 2;", []),
    "past a header": ("device-heap-leak", "int *p = (int *)malloc(8) + 1;\n*p = 2;", []),
    "used after its block": ("device-heap-leak", "int *q;\n{\nint *p = new int[2];\nq = p;\n}\nq[0] = 1;", []),
}
SWAP = "__shared__ int s[256];\nint t = threadIdx.x;\n"
BARRIERS = {
    "moved": ("barrier-divergence", SWAP + "if (t < 9) {\ns[t] = 1;\n__syncthreads();\n}\nb[t] = 1;",
              ["", "__syncthreads();"]),
    "counting": ("barrier-divergence", SWAP + "int c = 0;\nif (t < 9) {\ns[t] = 1;\nc = __syncthreads_count(a[t]);\n}\n"
                 "b[t] = c;", []),
    "under two conditions": ("barrier-divergence", SWAP + "if (t < 99) {\nif (t < 9) {\ns[t] = 1;\n__syncthreads();\n"
                             "}\n}\nb[t] = 1;", []),
    "added": ("shared-race", SWAP + "s[t] = a[t];\nif (t < 9)\nb[t] = s[255 - t];", ["__syncthreads();"]),
    "added under a uniform condition": ("shared-race", SWAP + "if (n > 5) {\ns[t] = a[t];\nb[t] = s[255 - t];\n}",
                                        ["__syncthreads();"]),
    "under a thread's condition": ("shared-race", SWAP + "if (t < 64) {\ns[t] = a[t];\nb[t] = s[63 - t];\n}\na[t] = 0;",
                                   []),
    "after a thread's continue": ("shared-race", SWAP + "for (int r = 0; r < 1; r++) {\nif (t > 63) continue;\n"
                                  "s[t] = a[t];\nb[t] = s[63 - t];\n}\na[t] = 0;", []),
    "in a helper that some threads call": ("shared-race", "if (threadIdx.x < 64)\nflip(b);\na[threadIdx.x] = 0;", [],
                                           "__device__ void flip(int *b) {\n" + SWAP +
                                           "s[t] = b[t];\nb[t] = s[63 - t];\n}"),
}
TALLY = "__shared__ {} sum;\nif (threadIdx.x == 0) sum = 0;\n__syncthreads();\nsum += {};"
SMALL = "__shared__ int s[128];\nint t = threadIdx.x;\ns[t] = a[t];\n__syncthreads();\n"
OTHERS = {
    "atomic": ("shared-race", TALLY.format("int", "n"), ["atomicAdd(&sum, n);"]),
    "atomic that would round first": ("shared-race", TALLY.format("int", "-0.5f"), []),
    "atomic with no overload": ("shared-race", TALLY.format("long long", "n"), []),
    "array": ("shared-bounds", SMALL + "b[t] = s[t];", ["s[256]"]),
    "array whose loop stays short": ("shared-bounds", SMALL + "b[t] = s[t];\nfor (int j = 0; j < 128; j++)\n"
                                     "b[t] += s[j];", []),
    "wider index": ("index-overflow", "int row = blockIdx.x;\nint far = row * (n << 20);\nbig[far] = 0;",
                    ["long long", "(long long)row"], "__device__ char big[1ull << 32];"),
    "wider index that is printed": ("index-overflow", "int row = blockIdx.x;\nint far = row * (n << 20);\n"
                                    'big[far] = 0;\nprintf("%d", far);', [], "__device__ char big[1ull << 32];"),
    "opt-in": ("dynamic-shared-limit", "", ["cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, "
                                            "60000);"], "", "k<<<1, 1, 60000>>>(a, b, 1);"),
    "opt-in of a loop's variable": ("dynamic-shared-limit", "", [], "",
                                    "for (int bytes = 60000; bytes < 60002; bytes++) k<<<1, 1, bytes>>>(a, b, 1);"),
    "sizeof in a template": ("sizeof-misuse", "", [], "template <class T> void make(T *&p, int n) "
                             "{ cudaMalloc(&p, sizeof(n * 2)); }", "char *c; make(c, 9);"),
}


def program(body, before="", launches=LAUNCH):
    return (f"#include <cstdio>\n{before}\n__global__ void k(int *a, int *b, int n)\n{{\n{body}\n}}\n"
            "int main()\n{\nint *a, *b;\ncudaMalloc(&a, 1000 * sizeof(int));\ncudaMalloc(&b, 2000 * sizeof(int));\n"
            f"{launches}\n}}\n")


class Edits(ProjectTest):
    """Reads the log's fixes, which are the plugin's fix-its too, so no trial on a copy can hide a wrong one."""

    def check_cases(self, cases):
        files = {name: self.write(f"{number}.cu", program(body, *rest)).name
                 for number, (name, (_, body, _, *rest)) in enumerate(cases.items())}
        self.cuvet("check", "--arch", "sm_90", "--sarif", "a.sarif", *files.values(), status=1)
        results = self.sarif_run("a.sarif")["results"]
        for name, (rule, _, expected, *_) in cases.items():
            with self.subTest(name):
                found = [result for result in results if result["ruleId"] == rule and
                         result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == files[name]]
                self.assertEqual(len(found), 1)
                self.assertEqual([replacement.get("insertedContent", {}).get("text", "").strip()
                                  for fix in found[0].get("fixes", []) for change in fix["artifactChanges"]
                                  for replacement in change["replacements"]], expected)

    def test_guards(self):
        self.check_cases(GUARDS)

    def test_frees(self):
        self.check_cases(FREES)

    def test_barriers(self):
        self.check_cases(BARRIERS)

    def test_the_others(self):
        self.check_cases(OTHERS)


class Files(ProjectTest):
    def test_a_link_out_of_the_project_is_not_followed(self):
        outside = self.write("elsewhere/a.cu", TAIL)
        project = self.write("project/README", "").parent
        (project / "a.cu").symlink_to(outside)
        (project / "vendor").symlink_to(outside.parent)
        self.write("project/compile_commands.json",
                   json.dumps([{"directory": str(project), "file": "a.cu", "command": "nvcc -c a.cu"}]))
        for is_repository in (False, True):
            if is_repository:
                (project / ".git").mkdir()
            for arguments in (["a.cu"], ["vendor/a.cu"], ["-p", "."]):
                with self.subTest(arguments=arguments, is_repository=is_repository):
                    done = self.cuvet("fix", "--write", *arguments, cwd=project, status=1)
                    self.assertIn("outside the project", done.stderr)
                    self.assertEqual(outside.read_text(), TAIL)

    def test_a_link_within_the_project_stays_a_link(self):
        source = self.write("src/a.cu", TAIL)
        link = self.write("app/README", "").with_name("a.cu")
        link.symlink_to(source)
        self.cuvet("fix", "--write", "app/a.cu")
        self.assertTrue(link.is_symlink())
        self.assertIn("if (i >= n) return;", source.read_text())

    def test_a_read_only_file_stays(self):
        source = self.write("a.cu", TAIL)
        source.chmod(0o444)
        self.assertIn("read-only", self.cuvet("fix", "--write", "a.cu", status=1).stderr)
        self.assertEqual(source.read_text(), TAIL)
        self.assertIn("+    if (i >= n) return;", self.cuvet("fix", "a.cu", status=1).stdout)

    def test_hard_links_stay_one_file(self):
        source = self.write("a.cu", TAIL)
        os.link(source, self.folder / "b.cu")
        self.cuvet("fix", "--write", "a.cu")
        self.assertTrue(source.samefile(self.folder / "b.cu"))
        self.assertEqual(source.read_text(), TAIL.replace("    data[i]", "    if (i >= n) return;\n    data[i]"))

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_the_owner_stays(self):
        source = self.write("a.cu", TAIL)
        os.chown(source, 1234, 4321)
        self.cuvet("fix", "--write", "a.cu")
        self.assertIn("if (i >= n) return;", source.read_text())
        self.assertEqual((source.stat().st_uid, source.stat().st_gid), (1234, 4321))
