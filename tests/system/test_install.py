"""The installed tree, the Debian package and the CMake package, on a project whose fault spans two files."""

import os
import re
import unittest

from harness import BUILD, CLANG, CLANG_FLAGS, CUDA, ROOT, ProjectTest, places
from samples import SIZEOF, TWO_FILES

PROJECT = """\
cmake_minimum_required(VERSION 3.25)
project(simulation LANGUAGES CXX CUDA)
{get_cuvet}
add_executable(simulate main.cu)
cuvet_check(simulate {options})
add_library(stepping STATIC step.cu)
target_link_libraries(simulate PRIVATE stepping)
add_executable(unrelated EXCLUDE_FROM_ALL unrelated.cu)
"""
FAULT = [("global-bounds", "step.cu", 3)]


class SetUp(ProjectTest):
    def test_missing_packages_are_named_before_and_after_a_failed_install(self):
        stand_ins = {"dpkg-query": 'case "$*" in *libz3-dev) exit 1;; *) printf installed;; esac',
                     "apt-get": 'echo "apt-get $*"; exit 1', "sudo": 'exec "$@"'}
        for name, script in stand_ins.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        done = self.run_program(ROOT / "scripts/setup", "build", status=1,
                                env={"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "CUVET_SETUP": "apt",
                                     "CUVET_TOOLS": "tools"})
        self.assertRegex(done.stdout, r"(?s)^Installing with apt-get: libz3-dev\n.*apt-get install .* libz3-dev\n$")
        self.assertTrue(done.stderr.endswith(":\n    libz3-dev\n"), done.stderr)

    def test_conda_is_used_where_apt_cannot_install_and_only_for_what_is_missing(self):
        stand_ins = {"dpkg-query": "exit 1", "apt-get": "exit 100", "sudo": "exit 1", "micromamba": 'echo "ran $*"'}
        for name, script in stand_ins.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        environment = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "CUVET_TOOLS": "tools", "CUDA_HOME": "/"}
        done = self.run_program(ROOT / "scripts/setup", "build", env=environment)
        self.assertRegex(done.stdout, r"\nran create .*--prefix tools .*--channel conda-forge cmake .*clangdev=22")
        self.write("tools/conda-meta/cmake-4.1.0-0.json", "{}")
        done = self.run_program(ROOT / "scripts/setup", "build", env=environment)
        self.assertRegex(done.stdout, r"\nran install .*--channel conda-forge ninja ")


class Hook(ProjectTest):
    def test_the_pre_commit_hook_fails_on_a_fault_across_the_changed_files(self):
        hook = dict(re.findall(r"^[- ] (\w+): (.*)$", (ROOT / ".pre-commit-hooks.yaml").read_text(), re.M))
        names = [self.write(name, text).name for name, text in {**TWO_FILES, "notes.txt": "no code"}.items()]
        self.environment["PATH"] = f"{BUILD}/bin:{os.environ['PATH']}"
        done = self.run_program(*hook["entry"].split(), *(name for name in names if re.search(hook["files"], name)),
                                status=1)
        self.assertRegex(done.stdout, r"^step.cu:3:.*global-bounds")


class Installed(ProjectTest):
    def configure(self, *definitions, get_cuvet="find_package(cuvet 0.1 REQUIRED)", options="", generator="Ninja"):
        project = PROJECT.format(get_cuvet=get_cuvet, options=options)
        for name, text in {**TWO_FILES, "unrelated.cu": SIZEOF, "CMakeLists.txt": project}.items():
            self.write(f"my project/{name}", text)
        self.run_program("cmake", "-S", "my project", "-B", "out", "-G", generator, "-DCMAKE_CUDA_ARCHITECTURES=80",
                         f"-DCMAKE_CUDA_COMPILER={CUDA}/bin/nvcc", *definitions)

    def build(self, succeeds):
        done = self.run_program("cmake", "--build", "out", "--parallel", "2", status=None, timeout=1500)
        self.assertEqual(done.returncode == 0, succeeds, done.stdout + done.stderr)
        return places(self.sarif_run("out/simulate.sarif"))

    def install_and_move(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved tree")

    def test_a_moved_tree_checks_an_nvcc_project(self):
        prefix = self.install_and_move()
        for path in (prefix / "lib/cmake/cuvet").iterdir():
            self.assertNotIn(str(ROOT), path.read_text())
        self.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertEqual(self.build(succeeds=False), FAULT)
        self.write("my project/main.cu", TWO_FILES["main.cu"].replace("500", "512"))
        self.assertEqual(self.build(succeeds=True), [])

    def test_the_debian_package_warns_in_a_makefile_build(self):
        self.run_program("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "package")
        (package,) = (self.folder / "package").glob("cuvet_*.deb")
        self.assertIn("clang-22", self.run_program("dpkg-deb", "--field", package, "Depends").stdout)
        self.run_program("dpkg-deb", "--extract", package, "unpacked")
        self.configure(f"-DCMAKE_PREFIX_PATH={self.folder}/unpacked/usr", options="WARN_ONLY",
                       generator="Unix Makefiles")
        self.assertEqual(self.build(succeeds=True), FAULT)

    def test_a_clang_project_with_a_baseline(self):
        prefix = self.install_and_move()
        for name, text in TWO_FILES.items():
            self.write(f"my project/{name}", text)
        self.cuvet("check", *TWO_FILES, "--sarif", "old.sarif", status=1, cwd=self.folder / "my project")
        self.configure(f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CUDA_COMPILER={CLANG}",
                       f"-DCUDAToolkit_ROOT={CUDA}", f"-DCMAKE_CUDA_FLAGS={' '.join(CLANG_FLAGS)} --offload-arch=sm_80",
                       options="BASELINE old.sarif")
        self.assertEqual(self.build(succeeds=True), FAULT)

    @unittest.skipUnless(os.environ.get("CUVET_SLOW_TESTS"), "builds cuvet a second time; set CUVET_SLOW_TESTS=1")
    def test_fetch_content_builds_and_runs_cuvet(self):
        commit = self.run_program("git", "rev-parse", "HEAD", cwd=ROOT).stdout.strip()
        self.configure(get_cuvet=f'include(FetchContent)\n'
                                 f'FetchContent_Declare(cuvet GIT_REPOSITORY "{ROOT.as_uri()}" GIT_TAG {commit})\n'
                                 f'FetchContent_MakeAvailable(cuvet)')
        self.assertEqual(self.build(succeeds=False), FAULT)
