"""The programs in tests/idioms/ give the findings that their marks ask for, each on its own account."""

from collections import defaultdict

from harness import ROOT, ProjectTest, places
from test_testcases import marks

FILES = sorted((ROOT / "tests" / "idioms").glob("*.cu"))
NEARBY_LINES = 10


class Idioms(ProjectTest):
    def test_each_mark_has_its_finding_and_nothing_else_has(self):
        self.cuvet("check", "--arch", "sm_90", "--root", ROOT, "--sarif", "all.sarif", *FILES, status=1)
        found = defaultdict(set)
        for rule, uri, line in places(self.sarif_run("all.sarif")):
            found[ROOT / uri].add((rule, line))
        for file in FILES:
            with self.subTest(file=file.name):
                expect, also = marks(file, "expect"), marks(file, "also")
                self.assertEqual(found[file] - expect - also, set())
                stand_ins = found[file] & also
                self.assertEqual([(rule, line) for rule, line in expect - found[file]
                                  if not any(rule == other and abs(line - at) <= NEARBY_LINES
                                             for other, at in stand_ins)], [])

    def test_a_fault_that_the_programs_own_check_implies_names_an_ordinary_input(self):
        self.write("a.cu", """#include <cstdlib>
int main(int argc, char **argv) {
    int n = atoi(argv[1]);
    if (n <= 0) return 1;
    float *d;
    cudaMalloc(&d, n * sizeof(float) / 2);
    cudaMemset(d, 0, n * sizeof(float));
}
""")
        self.assertIn("cudaMemset writes 4000 bytes to 'd', which has 2000, when argv[1] is 1000",
                      self.cuvet("check", "a.cu", status=1).stdout)
