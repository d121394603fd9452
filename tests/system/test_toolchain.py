"""Which toolkit is read, `cuvet doctor`, and databases of builds that export none."""

import json
import os
import re
import shutil
import unittest

from harness import CUDA, CUDA_12, NEEDS_CUDA_12, NVCC, ROOT, ProjectTest, places
from samples import TAIL, TWO_FILES

ONLY_12 = "static_assert(CUDART_VERSION == 12040 && __CUDACC_VER_MAJOR__ == 12);\n" + TAIL
FAULT = [("global-bounds", "tail.cu", 5)]


@NEEDS_CUDA_12
class Toolkit(ProjectTest):
    def check(self, *arguments):
        self.write("tail.cu", ONLY_12)
        self.cuvet("check", *arguments, "--sarif", "log.sarif", status=1)
        self.assertEqual(places(self.sarif_run("log.sarif")), FAULT)

    def test_the_compiler_that_is_first_on_path(self):
        self.environment.update(PATH=f"{CUDA_12}/bin:{CUDA}/bin:{os.environ['PATH']}", CUDA_HOME=str(CUDA))
        self.check("tail.cu")

    def test_the_compiler_of_the_database_also_behind_a_wrapper(self):
        wrapper = self.write("tools/nvcc", f'#!/bin/sh\nexec "{CUDA_12}/bin/nvcc" "$@"\n')
        wrapper.chmod(0o755)
        for nvcc in CUDA_12 / "bin/nvcc", wrapper:
            self.write("compile_commands.json", json.dumps(
                [{"directory": str(self.folder), "file": "tail.cu", "arguments": [str(nvcc), "-c", "tail.cu"]}]))
            self.check("-p", ".")

    def test_the_root_of_a_conda_environment(self):
        self.check("tail.cu", "--cuda-path", CUDA_12)
        self.environment["CUDA_HOME"] = str(CUDA_12)
        self.check("tail.cu")


class Wrapper(ProjectTest):
    def test_it_leads_to_the_top_of_the_toolkit(self):
        wrapper = self.write("tools/nvcc", f'#!/bin/sh\nexec "{NVCC}" "$@"\n')
        wrapper.chmod(0o755)
        self.write("tail.cu", TAIL)
        self.write("compile_commands.json", json.dumps(
            [{"directory": str(self.folder), "file": "tail.cu", "arguments": [str(wrapper), "-c", "tail.cu"]}]))
        self.assertIn("[global-bounds]", self.cuvet("check", "-p", ".", status=1).stdout)


class Doctor(ProjectTest):
    def test_a_working_installation(self):
        self.assertRegex(self.cuvet("doctor").stdout,
                         r"^found +Clang .*version 22.*\nfound +CUDA toolkit .*: 1\d\.\d, from .*\nworks +A sample")

    def test_what_is_missing_is_named_with_its_remedy(self):
        self.assertRegex(self.cuvet("doctor", "--cuda-path", self.folder, status=2).stdout,
                         r"\nmissing +CUDA toolkit +no CUDA toolkit in .*include/cuda.h")
        self.assertRegex(self.cuvet("doctor", "--clang", "/bin/false", status=2).stdout, r"\nbroken +A sample")
        self.assertRegex(self.cuvet("doctor", "-p", ".", status=2).stdout, r"^missing +Compile database")


@unittest.skipUnless(shutil.which("bear"), "needs bear on PATH")
class Recorded(ProjectTest):
    def record_and_check(self, folder):
        manual = (ROOT / "docs/projects.md").read_text()
        self.run_program(*re.search(r"^bear [^#\n]*", manual, re.M)[0].split(), cwd=self.folder / folder)
        self.cuvet("check", "-p", folder, "--sarif", "log.sarif", "--root", ".", status=1)
        self.assertEqual(places(self.sarif_run("log.sarif")), [("global-bounds", "step.cu", 3)])

    def setUp(self):
        super().setUp()
        for name, text in TWO_FILES.items():
            self.write(name, text)

    def test_a_makefile(self):
        self.write("Makefile", f"all: main.o step.o\n%.o: %.cu\n\t{CUDA}/bin/nvcc -arch=sm_80 -c $<\n")
        self.record_and_check(".")

    def test_find_cuda(self):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(old CXX)\n"
                                     "find_package(CUDA REQUIRED)\ncuda_add_executable(simulate main.cu step.cu)\n")
        self.run_program("cmake", "-B", "build", "-G", "Unix Makefiles", f"-DCUDA_TOOLKIT_ROOT_DIR={CUDA}")
        self.record_and_check("build")
