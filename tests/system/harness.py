"""What the system tests share: where the build is, and a scratch project to run it in."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUVET_BUILD", ROOT / "build")).resolve()
CUVET = BUILD / "bin" / "cuvet"
PLUGIN = BUILD / "lib" / "libcuvet.so"
CLANG = shutil.which("clang++-22") or "clang++"
NVCC = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc")
CUDA = Path(os.environ.get("CUDA_HOME") or NVCC.resolve().parents[1])
CUDA_12 = Path(os.environ.get("CUVET_CUDA_12", ROOT / "build-cuda12"))
NEEDS_CUDA_12 = unittest.skipUnless((CUDA_12 / "bin/nvcc").exists(), "needs CUDA 12.4: run scripts/extras")
CLANG_FLAGS = ["-std=c++17", f"--cuda-path={CUDA}", f"-isystem{CUDA}/include/cccl", "-Wno-unknown-cuda-version"]


class ProjectTest(unittest.TestCase):
    """Gives each test an empty folder. All tests share one cache inside the build folder."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="cuvet-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(BUILD / "test-cache")}

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_program(self, *argv: str | Path, status: int | None = 0,
                    **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs in the test's folder, and fails unless the exit status is `status`; None accepts any."""
        options = {"cwd": self.folder, "env": self.environment, "timeout": 600, **options}
        done = subprocess.run(argv, capture_output=True, encoding="utf-8", errors="surrogateescape", **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{argv}\n{done.stdout}\n{done.stderr}")
        return done

    def cuvet(self, *arguments: str | Path, status: int | None = 0,
              **options: Any) -> subprocess.CompletedProcess[str]:
        return self.run_program(CUVET, *arguments, status=status, **options)

    def sarif_run(self, name: str | Path) -> dict[str, Any]:
        run: dict[str, Any]
        (run,) = json.loads((self.folder / name).read_bytes())["runs"]
        return run


def places(run: dict[str, Any]) -> list[tuple[str, str, int]]:
    """The rule, URI and line of each result of a SARIF run."""
    located = [(result["ruleId"], result["locations"][0]["physicalLocation"]) for result in run["results"]]
    return [(rule, at["artifactLocation"]["uri"], at["region"]["startLine"]) for rule, at in located]
