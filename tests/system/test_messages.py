"""What a finding says: how far a launch reaches, what looks wrong, its consequences and the calls of a race."""

import json

from harness import CLANG, CLANG_FLAGS, PLUGIN, ProjectTest
from samples import TAIL, grid_program


class Overrun(ProjectTest):
    def finding(self, source):
        self.write("a.cu", source)
        done = self.cuvet("check", "a.cu", "--rules", "global-bounds", "--format", "sarif", status=1)
        (result,) = json.loads(done.stdout)["runs"][0]["results"]
        steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
        return {**result["properties"], "last": steps[-1]["location"]["message"]["text"]}

    def advice(self, *body, **parts):
        return self.finding(grid_program(*body, **parts))["advice"]

    def test_the_reach_is_that_of_the_last_thread(self):
        row = "for (int k = 0; k < {0}; k++) out[x * {0} + k] = 0;"
        for body, end_bytes in [
                ("out[y * 400 + x] = 0;", 4 * (199 * 400 + 320)),
                ("if (x < w && y < h) out[y * 400 + x] = 0;", 4 * (199 * 400 + 301)),
                ("if (x < w && x % 7 == 3) out[300 * x] = 0;", 4 * (300 * 297 + 1)),
                ("if (x < w) for (int k = 0; k < 8; k++) out[x + 10000 * k] = 0;", 4 * 70301),
                ("if (x < w) " + row.format(500), 4 * 301 * 500),
                ("for (int i = x; i < 1000003; i += gridDim.x * blockDim.x) out[i] = 0;", 4 * 1000003)]:
            with self.subTest(body):
                finding = self.finding(grid_program(body))
                whole = finding["picture"]["spans"][-1]
                self.assertEqual((whole["label"], whole["to"]), ("the whole launch", end_bytes))
                self.assertIn(f"the whole launch goes {end_bytes - 4 * 301 * 200} bytes past the end", finding["last"])

    def test_the_reach_before_the_start(self):
        finding = self.finding(grid_program("if (x < w) out[100 - x] = 0;"))
        self.assertIn("the whole launch goes 800 bytes before the start", finding["last"])

    def test_data_makes_the_reach_a_lower_bound(self):
        finding = self.finding(grid_program("if (x < w && y < h && out[x] > 0) out[y * 900 + x] = 0;"))
        self.assertEqual(finding["picture"]["spans"][-1]["label"], "the launch, at least")
        self.assertRegex(finding["advice"], "^the launch reaches at least .* allocate all that it can reach")

    def test_a_stride_that_is_not_the_rows_length(self):
        self.assertEqual(self.advice("if (x < w && y < h) out[x * w + y] = 0;"),
                         "'cells' holds w = 301 rows of h = 200 elements, but the index steps by w = 301 elements from "
                         "row to row, so the launch reaches 90500 elements; step by the row's length, or allocate that "
                         "much")

    def test_a_pitch_on_a_dense_buffer(self):
        self.assertEqual(self.advice("if (x < w && y < h) ((float *)((char *)out + y * pitch))[x] = 0;"),
                         "'cells' is dense, with h = 200 rows of w = 301 elements, but the index steps by the pitch of "
                         "'image' (pitch = 1536 bytes), so the launch reaches 76717 elements; allocate it with "
                         "cudaMallocPitch too, or step by the row's length")

    def test_a_pitch_taken_for_elements(self):
        self.assertIn("the pitch of 'image' counts bytes (pitch = 1536), but the index steps by that many elements",
                      self.advice("if (x < w && y < h) out[y * pitch + x] = 0;", buffer="image"))

    def test_a_row_too_many(self):
        self.assertEqual(self.advice("if (x < w && y < h) out[(y + 1) * w + x] = 0;"),
                         "the launch covers 201 rows of w = 301 elements, but 'cells' has h = 200; stop one row "
                         "earlier, or allocate that many")

    def test_a_count_of_floats_on_a_pointer_to_four(self):
        self.assertIn("each step covers 4 of them, so the launch reaches 240800 elements; divide the count by 4",
                      self.advice("if (x < w && y < h) ((float4 *)out)[y * w + x] = float4();"))

    def test_only_an_unguarded_access_is_told_to_get_a_guard(self):
        self.assertIn("reaches 63801 elements; guard the access", self.advice("out[x * 200] = 0;"))
        self.assertIn("reaches 90001 elements in spite of the guard", self.advice("if (x < w) out[x * 300] = 0;"))
        self.assertIn("one more than 'cells' has; look for a '<='", self.advice("if (x <= w) out[x * 200] = 0;"))
        self.assertIn("no guard tests blockIdx.y", self.advice("if (x < w) out[x + 3000 * blockIdx.y] = 0;"))
        self.assertEqual(self.finding(TAIL.replace("    data[i]", "    if (i <= n) data[i]"))["advice"],
                         "the guard lets too many threads through: test 'i < n'")

    def test_a_reach_that_follows_an_input_is_a_formula(self):
        source = "#include <cstdlib>\n" + TAIL.replace("main()", "main(int, char **argv)").replace(
            "= 1000", "= atoi(argv[1])").replace("    data[i]", "    if (i < n) data[i + 5]")
        self.assertIn("the launch reaches 1005 elements (4 * n + 20 bytes)", self.finding(source)["advice"])


class Story(ProjectTest):
    def test_three_consequences_are_shown_and_the_rest_counted(self):
        self.write("a.cu", TAIL.replace("    data[i] = 1.0f / n;\n", "    data[i] = 1.0f / n;\n" * 21))
        command = self.cuvet("check", "a.cu", "--sarif", "a.sarif", status=1).stdout
        self.assertEqual(len(self.sarif_run("a.sarif")["results"][0]["relatedLocations"]), 20)
        plugin = self.run_program(CLANG, *CLANG_FLAGS, f"-fplugin={PLUGIN}", "-fsyntax-only", "a.cu").stderr
        for output in (command, plugin):
            self.assertEqual(output.count("note: also: "), 3)
            self.assertIn("a.cu:4:5: note: and 17 more consequences", output)

    def test_a_race_in_a_helper_names_both_calls(self):
        self.write("a.cu", """\
__device__ void put(int *tile, int i) { tile[i] = i; }
__device__ int get(const int *tile, int i) { return tile[i]; }
__device__ int mirror(const int *tile) { return get(tile, 63 - threadIdx.x); }
__device__ int reverse(int *tile)
{
    put(tile, threadIdx.x);
    return mirror(tile);
}
__global__ void run(int *out)
{
    __shared__ int tile[64];
    out[threadIdx.x] = reverse(tile);
}
void launch(int *out) { run<<<1, 64>>>(out); }
""")
        lines = self.cuvet("check", "a.cu", status=1).stdout.splitlines()
        self.assertEqual([line for line in lines if "call" in line and "note" in line],
                         ["a.cu:12:24: note: 'reverse' is called here", "a.cu:6:5: note: 'put' is called here",
                          "a.cu:7:12: note: the other thread calls 'mirror' here",
                          "a.cu:3:49: note: the other thread calls 'get' here"])
