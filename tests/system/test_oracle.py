"""A quick slice of tests/oracle."""

import sys

from harness import CUVET, ROOT, ProjectTest


class Oracle(ProjectTest):
    def test_generated_programs_agree_with_their_runs_on_the_cpu(self):
        done = self.run_program(sys.executable, "-B", ROOT / "tests/oracle/oracle.py", "--cuvet", CUVET,
                                "--bounds", "90", "--barriers", "45", "--ordinary", "40", "--contents", "50",
                                "--races", "50", "--streams", "50")
        self.assertIn("bounds: 90 programs, 0 disagree", done.stdout)
        self.assertIn("barriers: 45 programs, 0 disagree", done.stdout)
        self.assertIn("ordinary: 40 programs, 0 disagree", done.stdout)
        for kind in ("contents", "races", "streams"):
            self.assertIn(f"{kind}: 50 programs, 0 disagree", done.stdout)
