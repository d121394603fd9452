"""Baselines, suppressions, fixes, and the formats of code-review services."""

import json
import os
import shutil

from harness import CUVET, ROOT, ProjectTest, places
from samples import CLEAN, SIZEOF, TAIL, UNSET


class Story(ProjectTest):
    def git(self, *arguments):
        return self.run_program("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments)

    def test_a_team_sees_only_what_it_adds(self):
        self.git("init", "-q")
        self.write("src/mark.cu", UNSET)
        self.cuvet("check", "src/mark.cu", "--sarif", "baseline.sarif", status=1)
        self.git("add", ".")
        self.git("commit", "-qm", "Take a baseline")
        self.git("clone", "-q", ".", "clone")
        self.folder /= "clone"
        arguments = ["src/mark.cu", "--baseline", "baseline.sarif"]

        moved = ("// Marks flags.\n\n" + UNSET.replace("    ", "\t")).replace("\n", "\r\n")
        source = self.write("src/mark.cu", moved)
        self.assertRegex(self.cuvet("check", *arguments).stdout, r"(?m)^cuvet: 0 new findings, 1 in the baseline;")

        added = SIZEOF.replace("int main()", "int reset()").replace("\n", "\r\n")
        self.write("src/mark.cu", added + moved.replace("\tint *flags;", "\treset();\r\n\tint *flags;"))
        output = self.cuvet("check", *arguments, "--sarif", "new.sarif", status=1).stdout
        self.assertIn("[sizeof-misuse]", output)
        self.assertNotIn("[uninit-index]", output)
        self.assertEqual([result["baselineState"] for result in self.sarif_run("new.sarif")["results"]],
                         ["new", "unchanged"])

        before = source.read_bytes().splitlines(keepends=True)
        self.cuvet("fix", "--write", *arguments)
        after = source.read_bytes().splitlines(keepends=True)
        self.assertEqual(after[:11] + after[12:], before[:11] + before[12:])
        self.assertIn("0 new findings, 1 in the baseline", self.cuvet("check", *arguments).stdout)

    def test_a_second_copy_is_new(self):
        kernel, host = UNSET.split("int main")
        self.write("a.cu", UNSET)
        self.cuvet("check", "a.cu", "--sarif", "old.sarif", status=1)
        host = host.replace("    mark<<<", "    copy<<<1, 64>>>(flags);\n    mark<<<")
        self.write("a.cu", kernel.replace("mark", "copy") + kernel + "int main" + host)
        self.write("b.cu", UNSET)
        self.cuvet("check", "a.cu", "b.cu", "--baseline", "old.sarif", "--sarif", "new.sarif", status=1)
        run = self.sarif_run("new.sarif")
        self.assertEqual([(*place[1:], result["baselineState"]) for place, result in zip(places(run), run["results"])],
                         [("a.cu", 4, "new"), ("a.cu", 10, "unchanged"), ("b.cu", 4, "new")])

    def test_a_damaged_baseline_is_an_error(self):
        self.write("a.cu", CLEAN)
        log = self.cuvet("check", "a.cu", "--format", "sarif").stdout
        for damaged in ["", "{}", '{"version": "2.1.0", "runs": []}', log[:-30], log.replace('"results"', '"lost"')]:
            self.write("old.sarif", damaged)
            self.assertIn("'old.sarif' is not a whole log",
                          self.cuvet("check", "a.cu", "--baseline", "old.sarif", status=2).stderr)
        self.assertIn("No such file", self.cuvet("check", "a.cu", "--baseline", "none.sarif", status=2).stderr)


class Suppression(ProjectTest):
    def test_counted_but_left_out_unless_asked_for(self):
        self.write("a.cu", TAIL.replace("    data[i]", "    // cuvet-ignore(global-bounds): padded\n    data[i]"))
        self.assertIn("0 findings, 1 suppressed", self.cuvet("check", "a.cu", "--sarif", "out.sarif").stdout)
        self.assertEqual(self.sarif_run("out.sarif")["results"], [])
        output = self.cuvet("check", "a.cu", "--sarif", "out.sarif", "--include-suppressed").stdout
        self.assertIn("suppressed (padded)", output)
        self.assertEqual(self.sarif_run("out.sarif")["results"][0]["suppressions"],
                         [{"kind": "inSource", "justification": "padded"}])

    def test_it_hides_no_other_fault_on_the_buffer(self):
        peek = "__global__ void peek(float *a) { a[0] = a[1000]; } // cuvet-ignore(global-bounds): padded\n"
        self.write("a.cu", peek + TAIL.replace("    fill<<<", "    peek<<<1, 1>>>(data);\n    fill<<<"))
        self.assertIn("1 suppressed", self.cuvet("check", "a.cu", "--sarif", "a.sarif", status=1).stdout)
        self.assertEqual(places(self.sarif_run("a.sarif")), [("global-bounds", "a.cu", 5)])

    def test_a_race_is_suppressed_at_either_access(self):
        lines = ["__global__ void k(int *a) { __shared__ int s[64];", "s[threadIdx.x] = a[threadIdx.x];",
                 "a[threadIdx.x] = s[63 - threadIdx.x];", "}",
                 "int main() { int *a; cudaMalloc(&a, 256); cudaMemset(a, 0, 256); k<<<1, 64>>>(a); }"]
        for place in (1, 2):
            self.write("a.cu", "".join(line + " // cuvet-ignore(shared-race): known" * (number == place) + "\n"
                                       for number, line in enumerate(lines)))
            self.assertIn("0 findings, 1 suppressed", self.cuvet("check", "a.cu").stdout)

    def test_wrong_and_unused_comments_are_reported(self):
        self.write("a.cu", "// cuvet-ignore(global-bonds): typo\n// cuvet-ignore(global-bounds): stale\n" + CLEAN)
        self.assertRegex(self.cuvet("check", "a.cu").stdout,
                         r"^a\.cu:1:4: warning: .*unknown rule 'global-bonds'.*\na\.cu:2:4: warning: unused")


class Fix(ProjectTest):
    def test_the_diff_is_what_write_does(self):
        original = b"\xef\xbb\xbf// caf\xe9\r\n" + TAIL.replace("\n", "\r\n").rstrip().encode()
        source = self.write("my code/a.cu", original)
        self.run_program("sh", "-c", '"$0" fix "$1" > fix.diff', CUVET, source, status=1)
        self.assertEqual(source.read_bytes(), original)
        self.run_program("git", "apply", "fix.diff")
        by_diff = source.read_bytes()
        source.write_bytes(original)
        source.chmod(0o640)
        self.cuvet("fix", "--write", source)
        self.assertEqual(source.read_bytes(), by_diff)
        self.assertEqual(source.stat().st_mode & 0o777, 0o640)
        self.assertEqual(by_diff.count(b"\n"), by_diff.count(b"\r\n"))
        self.assertTrue(by_diff.startswith(original[:original.index(b"    data[i]")]))
        self.assertTrue(by_diff.endswith(original[original.index(b"int main"):]))
        self.cuvet("check", source)

    def test_a_header_is_mended_once_for_all_who_include_it(self):
        kernel, host = TAIL.split("int main")
        header = self.write("include/fill.cuh", kernel)
        for name in ("a.cu", "b.cu"):
            self.write(name, '#include "fill.cuh"\nint main' + host)
        self.assertIn("1 fixed, 0 left", self.cuvet("fix", "--write", "a.cu", "b.cu", "--", "-Iinclude").stderr)
        self.assertEqual(header.read_text().count("if ("), 1)
        self.cuvet("check", "a.cu", "b.cu", "--", "-Iinclude")

    def test_several_fixes_in_one_file(self):
        reset = SIZEOF.replace("int main()", "int reset()")
        source = self.write("a.cu", reset + TAIL.replace("    float *data;", "    reset();\n    float *data;"))
        self.assertIn("2 fixed, 0 left", self.cuvet("fix", "--write", source).stderr)
        self.cuvet("check", source)

    def test_intent_is_never_guessed(self):
        source = self.write("a.cu", UNSET)
        done = self.cuvet("fix", "--write", "a.cu", status=1)
        self.assertIn("not fixed: the repair is not clear [uninit-index]", done.stderr)
        self.assertEqual((done.stdout, source.read_text()), ("", UNSET))

    def test_a_fix_must_hold_up_in_the_patched_copy(self):
        # Each macro spoils the guard that the fix adds, and nothing else.
        for macro, refusal in [
            ("if unusable", "does not compile"),
            ("if(condition) if (i < 0 && (condition) && n < 0 || (data[i] = 0))", "still there"),
            ("if(condition) int spare[2]; spare[n] = 0; if (condition)", "a new local-bounds finding"),
        ]:
            with self.subTest(macro):
                text = f"#define {macro}\n{TAIL}"
                source = self.write("a.cu", text)
                self.assertIn(refusal, self.cuvet("fix", "--write", "a.cu", status=1).stderr)
                self.assertEqual(source.read_text(), text)


class Services(ProjectTest):
    HOSTILE = "::error::x,%0A\n::warning::y.cu"

    def test_github_annotations_keep_text_as_text(self):
        self.write(self.HOSTILE, TAIL)
        annotation, *_ = self.cuvet("check", self.HOSTILE, "--format", "github", status=1).stdout.splitlines()
        self.assertTrue(annotation.startswith(
            "::error file=%3A%3Aerror%3A%3Ax%2C%250A%0A%3A%3Awarning%3A%3Ay.cu,line=4,endLine=4,col=5,endColumn=12,"
            "title=cuvet global-bounds::"), annotation)
        self.assertIn("%0Afix: ", annotation)
        for line in self.cuvet("check", self.HOSTILE, status=1).stdout.splitlines():
            self.assertFalse(line.lstrip().startswith("::"), line)

    def test_gitlab_gets_one_array_with_distinct_fingerprints(self):
        self.write("src/a.cu", TAIL)
        self.write("src/b.cu", TAIL)
        items = json.loads(self.cuvet("check", "src/a.cu", "src/b.cu", "--format", "gitlab", status=1).stdout)
        self.assertEqual([(item["check_name"], item["severity"], item["location"]) for item in items],
                         [("global-bounds", "critical", {"path": f"src/{name}.cu", "lines": {"begin": 4}})
                          for name in "ab"])
        self.assertNotEqual(items[0]["fingerprint"], items[1]["fingerprint"])
        self.write("src/a.cu", CLEAN)
        self.assertEqual(json.loads(self.cuvet("check", "src/a.cu", "--format", "gitlab").stdout), [])

    def action(self, status, **inputs):
        inputs = {"build": "", "files": "", "arguments": "", "baseline": "", "sarif": "cuvet.sarif", "html": "",
                  "annotate": "true", "fail": "true", **inputs}
        environment = {**self.environment, "GITHUB_OUTPUT": str(self.write("outputs", "")),
                       "PATH": f"{CUVET.parent}:{os.environ['PATH']}",
                       **{f"CUVET_INPUT_{name.upper()}": value for name, value in inputs.items()}}
        return self.run_program(ROOT / "scripts/action", status=status, env=environment).stdout

    def test_the_action_annotates_what_a_baseline_lacks(self):
        self.write("my src/deep/a.cu", TAIL.replace("1000", "COUNT"))
        inputs = {"files": "my src/**/*.cu\n", "arguments": "--arch sm_80\n-- -DCOUNT=1000 -DX=$(touch${IFS}ran)"}
        self.assertEqual(self.action(0, **inputs, annotate="false", fail="false"), "")
        self.assertEqual((self.folder / "outputs").read_text(), f"sarif={self.folder}/cuvet.sarif\n")
        shutil.move(self.folder / "cuvet.sarif", self.folder / "old.sarif")
        self.write("my src/b.cu", SIZEOF)
        output = self.action(1, **inputs, baseline="old.sarif")
        self.assertEqual([line.split(",")[0] for line in output.splitlines() if line.startswith("::")],
                         ["::error file=my src/b.cu"])
        self.assertEqual(len(places(self.sarif_run("cuvet.sarif"))), 2)
        self.assertFalse((self.folder / "ran").exists())
