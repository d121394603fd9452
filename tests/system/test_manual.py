"""Runs the snippets of the manual's pages on the command, in a project with a fault that has a fix."""

import json
import os
import re

from harness import CUVET, ROOT, ProjectTest
from samples import TAIL


def snippets(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.M | re.S)
    assert found, f"{page} has no {language} snippet"
    return found


class Manual(ProjectTest):
    def setUp(self):
        super().setUp()
        self.environment["PATH"] = f"{CUVET.parent}:{os.environ['PATH']}"

    def run_page(self, page):
        self.write("main.cu", TAIL)
        self.write("step.cu", "__global__ void step() {}\n")
        self.write("build/compile_commands.json", json.dumps([
            {"directory": str(self.folder), "file": name, "command": f"nvcc -arch=sm_90 -c {name}"}
            for name in ("main.cu", "step.cu")]))
        return [self.run_program("sh", "-c", line, status=None).returncode
                for snippet in snippets(page, "sh") for line in snippet.splitlines()]

    def test_the_command_page(self):
        self.assertEqual(self.run_page("command.md"), [1, 1, 0, 0, 0, 1, 1, 1])

    def test_the_review_page(self):
        self.assertEqual(self.run_page("review.md"), [0, 0, 1, 0, 0, 0, 0, 0])
        self.assertTrue((self.folder / "cuvet.html").exists())

    def test_the_configuration(self):
        self.write(".cuvet.json", snippets("configuration.md", "json")[0])
        self.write("a.cu", TAIL)
        self.assertRegex(self.cuvet("check", "a.cu", status=1).stdout, r"^a\.cu:4:5: warning: ")

    def test_the_suppression_comments(self):
        self.write("a.cu", TAIL.replace("    data[i] = 1.0f / n;\n",
                                        "__shared__ float tile[4];\nint j = threadIdx.x;\n"
                                        + snippets("review.md", "cuda")[0]))
        self.assertIn("0 findings, 2 suppressed", self.cuvet("check", "a.cu").stdout)
