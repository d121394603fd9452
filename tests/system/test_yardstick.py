"""bench/yardstick.py on a small project, whose build folder lies outside it."""

import json
import sys

from harness import CUDA, CUVET, ROOT, ProjectTest

KERNELS = """__global__ void flip(float *image, int width, int height)
{
    __shared__ float tile[32];
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y;
    tile[threadIdx.x] = x;
    __syncthreads();
    if (x < width)
        image[y * width + x] = tile[31 - threadIdx.x];
}
__global__ void unused(float *image) { for (int k = 0; k < 4; k++) image[k] = 0; }
"""
MAIN = """#include <kernels.cuh>
int main()
{
    const int width = 100, height = 8;
    float *image;
#ifdef PINNED
    cudaMallocManaged(&image, 4096);
#else
    cudaMalloc(&image, width * height * sizeof(float));
#endif
    // cudaMalloc(&image, 8);
    flip<<<dim3((width + 31) / 32, height), 32>>>(image, width, height);
}
"""


class Yardstick(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("project/real/kernels.cuh", KERNELS)
        (self.folder / "project/include").symlink_to(self.folder / "project/real")
        self.write("project/main.cu", MAIN)
        self.write("build/compile_commands.json", json.dumps([{
            "directory": str(self.folder / "build"), "file": "../project/main.cu",
            "command": f"{CUDA}/bin/nvcc -I../project/include -c ../project/main.cu"}]))

    def yardstick(self, *arguments, status=0):
        return self.run_program(sys.executable, "-B", ROOT / "bench/yardstick.py", "--cuvet", CUVET, *arguments,
                                status=status)

    def files(self):
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.folder.rglob("*") if path.is_file()}

    def test_each_kind_is_planted_in_compiled_code_and_found_without_touching_the_project(self):
        before = self.files()
        printed = self.yardstick("build", "--count", "9", "--latent").stdout
        self.assertEqual(self.files(), before)
        self.assertRegex(printed, r"project: 0 findings; 4 accesses: 3 proved .* CPU s, \d+ MiB")
        self.assertIn("only 6 sites", printed)
        self.assertIn("real/kernels.cuh:8: guard\n    old: if (x < width)\n    new: if (true)\n    default: found",
                      printed)
        self.assertIn("main.cu:9: allocation", printed)
        for kind in ("guard", "allocation", "off-by-one", "barrier"):
            self.assertIn(f"| {kind} | 1 | 1 | 1 |", printed)
        # The swapped grid leaves part of the image unwritten, but stays inside it.
        self.assertIn("| dimensions | 2 | 1 | 1 |", printed)

    def test_a_harmless_edit_is_missed_at_both_levels(self):
        self.write("project/main.cu", MAIN.replace("100", "128"))
        printed = self.yardstick("build", "--kind", "guard", "--latent").stdout
        self.assertRegex(printed, r"default: missed .*\n    --latent: missed")
        self.assertIn("| all | 1 | 0 | 0 |", printed)

    def test_the_seed_decides_the_draw(self):
        first, again, other = (self.yardstick("build", "--list", "--count", "2", "--seed", seed).stdout
                               for seed in "112")
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_a_missing_database_is_an_error(self):
        self.assertIn("project: error:", self.yardstick("project", status=2).stderr)
