"""Every program in testcases/ gives the findings that its marks ask for, and no others."""

import json
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from harness import CLANG, CLANG_FLAGS, CUDA_12, NEEDS_CUDA_12, PLUGIN, ROOT, ProjectTest, places

TESTCASES = ROOT / "testcases"
FILES = sorted(TESTCASES.glob("*/*.cu"))
MARK = re.compile(r"// (expect|also|allow): ([a-z, -]+)")
OFF_BY_DEFAULT = "unchecked-launch"
NEEDS_PYTORCH = "tensor-layout"  # its programs are in tests/torch


def marks(file, kind):
    return {(rule.strip(), number) for number, line in enumerate(file.read_text().splitlines(), 1)
            for found, rules in MARK.findall(line) if found == kind for rule in rules.split(",")}


def problems(file, findings):
    """An expected rule may be reported on its own line, or on one that names it under `also`. Such a line stands in
    only for the nearest one that expects the rule. A rule that the file allows is passed over."""
    allowed = {rule for rule, _ in marks(file, "allow")}
    findings = {(rule, line) for rule, line in findings if rule not in allowed}
    expect, also = marks(file, "expect"), marks(file, "also")
    stood_in = {min((mark for mark in sorted(expect) if mark[0] == rule), key=lambda mark: abs(mark[1] - line),
                    default=None) for rule, line in findings & also}
    missed = [f"{file.name}:{line}: missed {rule}" for rule, line in sorted(expect - findings - stood_in)]
    return missed + [f"{file.name}:{line}: surplus {rule}" for rule, line in sorted(findings - expect - also)]


class Testcases(ProjectTest):
    def test_the_command_finds_what_is_marked(self, *options):
        self.cuvet("check", "--arch", "sm_90", "--enable", OFF_BY_DEFAULT, "--root", ROOT, "--sarif", "all.sarif",
                   *options, *FILES, status=1)
        found = defaultdict(set)
        for rule, uri, line in places(self.sarif_run("all.sarif")):
            if rule != OFF_BY_DEFAULT or (ROOT / uri).parent.name == OFF_BY_DEFAULT:
                found[ROOT / uri].add((rule, line))
        self.assertEqual([problem for file in FILES for problem in problems(file, found[file])], [])

    @NEEDS_CUDA_12
    def test_it_finds_the_same_with_cuda_12(self):
        self.test_the_command_finds_what_is_marked("--cuda-path", CUDA_12)

    def test_an_also_mark_excuses_no_other_miss(self):
        file = self.write("a.cu", "// also: a-b\n// expect: a-b\n\n\n// expect: a-b\n")
        self.assertEqual(problems(file, {("a-b", 1)}), ["a.cu:5: missed a-b"])
        self.assertEqual(problems(file, {("a-b", 1), ("a-b", 2)}), ["a.cu:5: missed a-b"])
        self.assertEqual(problems(file, {("a-b", 1), ("a-b", 5)}), [])

    def plugin_problems(self, file):
        logs = self.folder / file.parent.name / file.name
        self.run_program(CLANG, *CLANG_FLAGS, "-include", "new", "--cuda-gpu-arch=sm_90", "--cuda-device-only",
                         "-fsyntax-only", f"-fplugin={PLUGIN}", f"-fplugin-arg-cuvet-sarif={logs}", file)
        (log,) = logs.glob("*.sarif")
        return problems(file, {(rule, line) for rule, _, line in places(json.loads(log.read_bytes())["runs"][0])})

    def test_the_plugin_finds_the_first_of_each_rule(self):
        firsts = [min(folder.glob("*.bug.cu")) for folder in sorted(TESTCASES.glob("*/"))
                  if folder.is_dir() and folder.name != OFF_BY_DEFAULT]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            self.assertEqual(sum(pool.map(self.plugin_problems, firsts), []), [])

    def test_each_rule_has_testcases_and_a_page(self):
        rules = {source.stem for source in (ROOT / "checks").glob("*-*.c")}
        self.assertEqual(rules - {NEEDS_PYTORCH}, {file.parent.name for file in FILES})
        self.assertEqual(rules, {page.stem for page in (ROOT / "docs" / "rules").glob("*-*.md")})
        for file in FILES:
            with self.subTest(file=file.name):
                is_faulty = file.name.endswith(".bug.cu")
                self.assertEqual(file.parent.name in {rule for rule, _ in marks(file, "expect")}, is_faulty)
                self.assertTrue(not is_faulty or file.with_name(file.name.replace(".bug.", ".fixed.")).exists())
