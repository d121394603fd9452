"""The log for GitHub code scanning, and the example pipelines."""

import copy
import json
import os
import re

from harness import CUVET, ROOT, ProjectTest, places
from samples import TAIL, UNSET

UNPARSED = '#include "absent.h"\n'


class Upload(ProjectTest):
    def upload(self, *arguments, status):
        done = self.cuvet(*arguments, "--code-scanning", "up.sarif", status=status)
        return self.sarif_run("up.sarif"), done.stderr

    def multiplied(self, count, edit):
        """The upload of `count` copies of one finding, of which the last alone is an error."""
        self.write("a.cu", TAIL + "\n" * count)
        log = json.loads(self.cuvet("check", "a.cu", "--format", "sarif", status=1).stdout)
        template = log["runs"][0]["results"].pop()
        edit(template)
        for line in range(1, count + 1):
            result = {**template, "locations": copy.deepcopy(template["locations"]),
                      "level": "error" if line == count else "warning"}
            result["locations"][0]["physicalLocation"]["region"].update(startLine=line, endLine=line)
            log["runs"][0]["results"].append(result)
        self.write("many.sarif", json.dumps(log))
        run, errors = self.upload("merge", "many.sarif", "--format", "gitlab", status=1)
        self.assertEqual(places(run)[0][2], count)
        self.assertLessEqual((self.folder / "up.sarif").stat().st_size, 10_000_000)
        (notification,) = run["invocations"][0]["toolExecutionNotifications"]
        self.assertIn(f"cuvet: warning: {notification['message']['text']}\n", errors)
        return run["results"], notification["message"]["text"]

    def test_a_file_that_does_not_parse_is_an_alert_of_a_successful_run(self):
        self.write("a.cu", TAIL)
        self.write("b.cu", UNPARSED)
        run, _ = self.upload("check", "a.cu", "b.cu", "--sarif", "full.sarif", status=2)
        self.assertEqual(run["invocations"], [{"executionSuccessful": True}])
        self.assertEqual(places(run), [("not-analysed", "b.cu", 1), ("global-bounds", "a.cu", 4)])
        self.assertIn("absent.h", run["results"][0]["message"]["text"])
        for result in run["results"]:
            self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"])
            self.assertIn("primaryLocationLineHash", result["partialFingerprints"])
        full = self.sarif_run("full.sarif")
        self.assertFalse(full["invocations"][0]["executionSuccessful"])
        for key in ("message", "partialFingerprints", "codeFlows"):
            self.assertEqual(run["results"][1][key], full["results"][0][key])

    def test_a_run_that_would_close_every_alert_stays_a_failure(self):
        self.write("a.cu", TAIL)
        self.write("b.cu", UNSET)
        self.cuvet("check", "a.cu", "b.cu", "--shard", "1/2", "--sarif", "1.sarif", "--exit-zero")
        for arguments in (["merge", "1.sarif"], ["check", "missing.cu"]):
            (self.folder / "up.sarif").unlink(missing_ok=True)
            self.assertFalse(self.upload(*arguments, status=2)[0]["invocations"][0]["executionSuccessful"])

    def test_a_suppressed_finding_opens_no_alert(self):
        self.write("a.cu", TAIL.replace("/ n;", "/ n; // cuvet-ignore(global-bounds): padded"))
        self.assertEqual(self.upload("check", "a.cu", "--include-suppressed", status=0)[0]["results"], [])

    def test_too_many_findings(self):
        results, said = self.multiplied(5007, lambda result: None)
        self.assertEqual(len(results), 5000)
        self.assertIn("leaves out 7 of the least severe findings;", said)

    def test_steps_give_way_before_findings(self):
        def lengthen(result):
            result["codeFlows"][0]["threadFlows"][0]["locations"] *= 400

        results, said = self.multiplied(50, lengthen)
        told = [result for result in results if "codeFlows" in result]
        self.assertEqual((len(results), told), (50, results[:len(told)]))
        self.assertEqual(len(told[0]["codeFlows"][0]["threadFlows"][0]["locations"]), 1000)
        self.assertIn(f"the steps of {50 - len(told)} of its findings, and some steps or consequences of 50", said)

    def test_too_many_bytes(self):
        results, said = self.multiplied(120, lambda result: result["properties"].update(advice="x" * 100_000))
        self.assertGreater(len(results), 90)
        self.assertIn(f"leaves out {120 - len(results)} of the least severe findings", said)


class Examples(ProjectTest):
    def test_workflows_upload_the_right_log_with_the_right_permissions(self):
        texts = [path.read_text() for path in (ROOT / "docs/examples").glob("github-*.yml")]
        uploading = [text for text in texts if "upload-sarif@" in text]
        self.assertTrue(uploading)
        for text in uploading:
            self.assertRegex(text, r"(?m)^  actions: read\b")
            self.assertRegex(text, rf"code-scanning:? {re.search(r'sarif_file: (.*)', text)[1]}")

    def test_gitlab_allows_findings_and_no_other_failure(self):
        job = (ROOT / "docs/examples/gitlab-ci.yml").read_text()
        script = "\n".join(re.findall(r"(?m)^    - (.*)$", job))
        allowed = int(re.search(r"exit_codes: (\d+)", job)[1])
        self.environment["PATH"] = f"{CUVET.parent}:{os.environ['PATH']}"
        self.write("CMakeLists.txt", 'message(FATAL_ERROR "no toolkit")\n')
        self.assertNotIn(self.run_program("sh", "-ec", script, status=None).returncode, (0, allowed))
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n")
        self.write("a.cu", TAIL)
        self.write("build/compile_commands.json",
                   json.dumps([{"directory": str(self.folder), "file": "a.cu", "command": "nvcc -c a.cu"}]))
        self.run_program("sh", "-ec", script, status=allowed)
