"""PyTorch extensions. These need PyTorch's headers: CUVET_TORCH_INCLUDE names their folder."""

import ast
import json
import os
import sysconfig
import unittest
from collections import defaultdict
from pathlib import Path

from harness import CLANG, CLANG_FLAGS, PLUGIN, ROOT, ProjectTest, places
from test_testcases import problems

CASES = ROOT / "tests" / "torch"
INCLUDE = Path(os.environ.get("CUVET_TORCH_INCLUDE", ROOT / "build-torch" / "include"))
FOLDERS = [INCLUDE, INCLUDE / "torch/csrc/api/include", sysconfig.get_path("include")]
FLAGS = [*(f"-I{folder}" for folder in FOLDERS), "-DTORCH_EXTENSION_NAME=extension"]
ROWS = """#include <torch/extension.h>
__global__ void k(float *x, int width) { int row = blockIdx.x; x[row * width] = 0; }
void f(torch::Tensor x) {
    TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.dim() == 2 && x.size(0) > 0 && x.size(1) > 0);
    k<<<x.size(0), 1>>>(x.data_ptr<float>(), x.size(1));
}
"""


def setUpModule():
    if not (INCLUDE / "ATen").is_dir():
        raise unittest.SkipTest("PyTorch's headers are absent: run scripts/extras, or set CUVET_TORCH_INCLUDE")


class Extensions(ProjectTest):
    def check(self, *arguments, flags=FLAGS, status=0):
        done = self.cuvet("check", "--arch", "sm_90", "--sarif", "out.sarif", *arguments, "--", *flags, status=status)
        return done.stdout, self.sarif_run("out.sarif")

    def test_each_mark_has_one_finding_and_nothing_else_has(self):
        files = [CASES / "addresses.cu", CASES / "layout.cu", CASES / "sizes.cu"]
        text, run = self.check("--root", ROOT, *files, status=1)
        found = defaultdict(set)
        for rule, uri, line in places(run):
            found[ROOT / uri].add((rule, line))
        self.assertEqual([problem for file in files for problem in problems(file, found[file])], [])
        self.assertEqual(len(run["results"]), sum(map(len, found.values())))
        self.assertIn("threads per block is 1025", text)
        self.assertIn("for x of shape (1000,)", text)

    def test_checked_tensors_are_proved(self):
        accesses = self.check(CASES / "proved.cu")[1]["properties"]["accesses"]
        self.assertEqual([accesses[key] for key in ("proved", "conditional", "undecided")], [6, 0, 0])

    def test_a_callers_duty_is_latent_and_never_proved(self):
        text, run = self.check("--coverage", CASES / "duties.cu")
        self.assertEqual(run["properties"]["accesses"]["proved"], 0)
        self.assertIn("'in' is contiguous", text)
        latent = places(self.check("--latent", CASES / "duties.cu", status=1)[1])
        self.assertLessEqual({7, 18, 30}, {line for rule, _, line in latent if rule == "global-bounds"})

    def test_a_project_states_its_largest_tensor(self):
        self.write("a.cu", ROWS)
        self.assertEqual(places(self.check("a.cu", status=1)[1]), [("index-overflow", "a.cu", 2)])
        self.write(".cuvet.json", json.dumps({"version": 1, "maxTensorElements": 2**31 - 1}))
        self.check("a.cu")
        self.write(".cuvet.json", json.dumps({"version": 1, "maxTensorElements": "many"}))
        self.assertIn("maxTensorElements", self.cuvet("check", "a.cu", status=2).stderr)

    def test_a_build_ninja_joins_the_checks_of_one_file_to_the_launch_of_another(self):
        for widest, expected in ((1024, []), (2048, ["launch-config"])):
            self.write("build/build.ninja", f"""flags = {" ".join(FLAGS)}
rule compile
  command = c++ $flags -DWIDEST={widest} -c $in -o $out
rule cuda_compile
  command = nvcc $flags -gencode=arch=compute_90,code=sm_90 --compiler-options '-fPIC' -c $in -o $out
rule link
  command = c++ $in -shared -o $out
build module.o: compile {CASES}/split/module.cpp
build kernel.o: cuda_compile {CASES}/split/kernel.cu
build extension.so: link module.o kernel.o
""")
            self.cuvet("check", "-p", "build", "--sarif", "out.sarif", status=len(expected))
            self.assertEqual([rule for rule, _, _ in places(self.sarif_run("out.sarif"))], expected)

    def test_the_headers_are_found_through_python(self):
        self.write("a.cu", ROWS)
        self.write("site/torch/__init__.py", "")
        self.environment["PYTHONPATH"] = str(self.folder / "site")
        self.assertIn("does not hold PyTorch's headers", self.cuvet("check", "--torch", "a.cu", status=2).stderr)
        (self.folder / "site/torch/include").symlink_to(INCLUDE)
        self.assertIn("[index-overflow]", self.cuvet("check", "--torch", "a.cu", status=1).stdout)
        self.environment["PYTHON"] = str(self.folder / "absent")
        self.assertIn("did not find PyTorch", self.cuvet("check", "--torch", "a.cu", status=2).stderr)

    def test_a_bundle_gives_a_python_reproducer_and_none_of_pytorchs_headers(self):
        self.write("it's/a.cu", ROWS.replace("Tensor x)", "Tensor x, bool lambda)"))
        self.cuvet("bundle", "it's/a.cu", "-o", "bundle", "--", *FLAGS)
        self.assertEqual([path.name for path in (self.folder / "bundle/sources").rglob("*")], ["a.cu"])
        self.environment["PATH"] = str(self.folder)
        self.assertIn("skipped", self.cuvet("verify", "bundle", status=2).stdout)
        [script] = (self.folder / "verified/reproducers").glob("*.py")
        [arguments] = [node.value.elts for node in ast.parse(script.read_text()).body
                       if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "arguments"]
        rows, width = ast.literal_eval(arguments[0].args[0])
        self.assertGreaterEqual((rows - 1) * width, 2**31)
        self.assertEqual(len(arguments), 2)
        self.assertNotIn(str(INCLUDE), script.read_text())

    def test_the_plugin_takes_the_headers_for_a_librarys(self):
        self.write("a.cu", ROWS.replace("extension.h", "types.h"))
        done = self.run_program(CLANG, *CLANG_FLAGS, *FLAGS, "--cuda-gpu-arch=sm_90", "--cuda-device-only",
                                "-fsyntax-only", f"-fplugin={PLUGIN}", "a.cu")
        self.assertIn("index-overflow", done.stderr)
