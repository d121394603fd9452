"""`cuvet check`, `rules` and `explain`: exit codes, text, SARIF, configuration and hard times."""

import json
import os
import resource
import signal
import subprocess
import unittest

import jsonschema

from harness import CUVET, ROOT, ProjectTest, places
from samples import CLEAN, SIZEOF, TAIL, TWO_FILES

SCHEMA = ROOT / os.environ.get("CUVET_SARIF_SCHEMA", "../shared/sarif/sarif-schema-2.1.0.json")


class Usage(ProjectTest):
    def test_help_and_version(self):
        self.assertRegex(self.cuvet("--version").stdout, r"^cuvet \d+\.\d+\.\d+\n$")
        self.assertIn("merge", self.cuvet("--help").stdout)
        self.assertIn("usage:", self.cuvet(status=2).stderr)

    def test_the_manual_names_every_option(self):
        manual = (ROOT / "docs/command.md").read_text()
        for command in ("check", "fix", "merge"):
            options = [word for word in self.cuvet(command, "--help").stdout.split() if word.startswith("--")]
            self.assertGreater(len(options), 5)
            self.assertEqual([option for option in options if option.rstrip(")") not in manual], [])

    def test_a_cuda_error_leads_to_the_rules_that_cause_it(self):
        for words, rule in [("misaligned address", "misaligned-access"), ("cudaErrorInvalidPitchValue", "api-argument"),
                            ("700", "null-pointer"), ("CUBLAS_STATUS_INVALID_VALUE", "api-argument"),
                            ("RuntimeError: CUDA error: an illegal memory access was encountered", "global-bounds"),
                            ("illegal memory access", "wrong-device"), ("CUDA_ERROR_ILLEGAL_ADDRESS", "global-bounds"),
                            ("invalid configuration argument", "launch-config")]:
            self.assertIn(f"\n  {rule} ", self.cuvet("explain", words).stdout)
        self.assertNotIn("global-bounds", self.cuvet("explain", "invalid device symbol").stdout)

    def test_every_rule_is_explained(self):
        rules = [line.split()[0] for line in self.cuvet("rules").stdout.splitlines()]
        self.assertIn("sizeof-misuse", rules)
        for rule in rules:
            self.assertRegex(self.cuvet("explain", rule).stdout, rf"^{rule} \(CWE-[1-9]")

    def test_mistakes_are_named(self):
        source = self.write("a.cu", CLEAN)
        for arguments, cause in [
            (["chek"], "unknown command 'chek'"),
            (["explain", "nope"], "unknown rule 'nope'"),
            (["check"], "name the files"),
            (["check", "a.cu", "-Iinclude"], "compiler flags go after '--'"),
            (["check", "a.cu", "--sarif"], "--sarif needs a value"),
            (["check", "a.cu", "-j", "0"], "not '0'"),
            (["check", "a.cu", "--arch", "sm_99"], "sm_99"),
            (["check", "a.cu", "--disable", "nope"], "unknown rule 'nope'"),
            (["check", "a.cu", "--format", "xml"], "unknown format 'xml'"),
            (["check", "a.cu", "--shard", "0/2"], "I from 1 to N"),
            (["check", "a.cu", "--root", "nowhere"], "'nowhere'"),
            (["check", "--sarif", "a.cu", "b.cu"], "looks like source code"),
            (["merge"], "name the logs"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.cuvet(*arguments, status=2).stderr)
        self.assertEqual(source.read_text(), CLEAN)


class Findings(ProjectTest):
    def test_a_correct_program_is_proved(self):
        self.write("a.cu", CLEAN)
        self.assertEqual(self.cuvet("check", "a.cu").stdout,
                         "Kernel accesses:    proved  conditional  faulty  undecided\n"
                         "  global memory          1            0       0          0\n"
                         "Launches checked for races: 1 of 1\n"
                         "cuvet: 0 findings; 1 file analysed; for sm_90; accesses: 1 proved, 0 faulty, 0 undecided\n")

    def test_text_reads_like_a_compiler(self):
        self.write("a.cu", TAIL)
        lines = self.cuvet("check", "a.cu", status=1).stdout.splitlines()
        self.assertRegex(lines[0], r"^a\.cu:4:5: error: .*1000.* \[global-bounds\]$")
        self.assertEqual(lines[1:3], ["    4 |     data[i] = 1.0f / n;", "      |     ^~~~~~~"])
        self.assertRegex("\n".join(lines[3:]), r"(?s)a\.cu:11:\d+: note: .*a\.cu:12:\d+: note: .*\nfix: ")
        self.assertEqual(lines[-1],
                         "cuvet: 1 finding (1 error); 1 file analysed; for sm_90; "
                         "accesses: 0 proved, 1 faulty, 0 undecided")
        self.cuvet("check", "a.cu", "--exit-zero")

    def test_sarif_has_what_code_scanning_needs(self):
        self.write("src/a.cu", TAIL)
        self.run_program("git", "init", "-q")
        self.cuvet("check", "a.cu", "--sarif", "../out.sarif", status=1, cwd=self.folder / "src")
        run = self.sarif_run("out.sarif")
        self.assertEqual(places(run), [("global-bounds", "src/a.cu", 4)])
        (result,) = run["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"]["region"],
                         {"startLine": 4, "startColumn": 5, "endLine": 4, "endColumn": 12})
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        self.assertEqual(rule["id"], "global-bounds")
        self.assertTrue(rule["help"]["text"] and rule["fullDescription"]["text"])
        self.assertIn("external/cwe/cwe-787", rule["properties"]["tags"])
        self.assertRegex(result["partialFingerprints"]["primaryLocationLineHash"], r"^[0-9a-f]+:1$")
        steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
        self.assertEqual([step["location"]["physicalLocation"]["region"]["startLine"] for step in steps], [11, 12, 4])
        self.assertEqual(result["properties"]["witness"]["launch"]["grid"], [4, 1, 1])
        self.assertEqual(run["properties"]["accesses"], {"proved": 0, "conditional": 0, "faulty": 1, "undecided": 0})
        self.assertEqual(run["columnKind"], "utf16CodeUnits")

    @unittest.skipUnless(SCHEMA.exists(), "set CUVET_SARIF_SCHEMA to a copy of sarif-schema-2.1.0.json")
    def test_sarif_follows_the_schema(self):
        self.write("a b.cu", TAIL.replace("/ n;", "/ n; // cuvet-ignore(global-bounds): known"))
        self.write("b.cu", SIZEOF + "// cuvet-ignore(nope): why\n")
        self.cuvet("check", "b.cu", "--sarif", "old.sarif", status=1)
        self.cuvet("check", "a b.cu", "b.cu", "missing.cu", "--include-suppressed", "--baseline", "old.sarif",
                   "--shard", "1/1", "--sarif", "new.sarif", status=2)
        self.assertEqual(len(self.sarif_run("new.sarif")["results"]), 2)
        validator = jsonschema.Draft4Validator(json.loads(SCHEMA.read_bytes()))
        for name in ("old.sarif", "new.sarif"):
            validator.validate(json.loads((self.folder / name).read_bytes()))

    def test_coverage_lists_what_is_undecided(self):
        self.write("a.cu", "__device__ int elsewhere(int);\n" + TAIL.replace("data[i]", "data[elsewhere(i)]"))
        self.assertNotIn("is undecided", self.cuvet("check", "a.cu").stdout)
        self.assertRegex(self.cuvet("check", "a.cu", "--coverage").stdout,
                         r"(?s)^1 access is undecided: \w.*a\.cu:5:5: note: 'data\[elsewhere\(i\)\]' is undecided\n")

    def test_latent_findings_are_notes_on_request(self):
        self.write("a.cu", "__global__ void k(float *out, int n)\n{\n    __shared__ float tile[32];\n"
                           "    tile[n] = 0;\n    *out = tile[n];\n}\n")
        self.cuvet("check", "a.cu")
        self.assertRegex(self.cuvet("check", "a.cu", "--latent", status=1).stdout, r"a\.cu:4:5: note: .*shared-bounds")

    def test_rules_are_switched(self):
        self.write("a.cu", TAIL)
        self.cuvet("check", "a.cu", "--disable", "global-bounds")
        self.cuvet("check", "a.cu", "--rules", "uninit-index,shared-race")
        self.cuvet("check", "a.cu", "--rules", "global-bounds", status=1)

    def test_files_that_define_one_device_name_each_mean_their_own(self):
        for name, count in [("small", 4), ("large", 64)]:
            self.write(f"{name}.cu", f"""__constant__ float table[{count}];
inline __device__ int last() {{ return {count - 1}; }}
__global__ void {name}(float *out) {{ *out = table[last()]; }}
void run_{name}(float *out, const float *values)
{{
    cudaMemcpyToSymbol(table, values, {count} * sizeof(float));
    {name}<<<1, 1>>>(out);
}}
""")
        self.write("main.cu", "void run_small(float *, const float *), run_large(float *, const float *);\n"
                              "int main() { float *d, h[64] = {}; cudaMalloc(&d, 4);\n"
                              "run_small(d, h); run_large(d, h); }\n")
        self.assertIn("4 proved, 0 faulty, 0 undecided", self.cuvet("check", "main.cu", "small.cu", "large.cu").stdout)
        self.write("small.cu", (self.folder / "small.cu").read_text().replace("return 3", "return 4"))
        self.assertIn("table has 4 elements", self.cuvet("check", "main.cu", "small.cu", "large.cu", status=1).stdout)

    def test_saved_ir_gives_the_same_log(self):
        for name, text in TWO_FILES.items():
            self.write(name, text)
        direct = self.cuvet("check", *TWO_FILES, "--save-ir", "ir", "--format", "sarif", status=1).stdout
        saved = ["ir/main.cu.sm_90.ir", "ir/step.cu.sm_90.ir"]
        self.assertEqual(self.cuvet("check", *saved, "--format", "sarif", status=1).stdout, direct)
        self.write(saved[0], "(unit")
        self.assertIn("main.cu.sm_90.ir: error: not analysed", self.cuvet("check", *saved, status=2).stderr)


class Configuration(ProjectTest):
    def configure(self, **settings):
        self.write(".cuvet.json", json.dumps({"version": 1, **settings}))

    def test_levels_rules_and_exclusions(self):
        self.write("src/a.cu", TAIL)
        self.write("vendor/b.cu", SIZEOF)
        self.configure(rules={"global-bounds": "warning"}, exclude=["vendor"])
        output = self.cuvet("check", "a.cu", "../vendor/b.cu", status=1, cwd=self.folder / "src").stdout
        self.assertIn("1 finding (1 warning); 1 file analysed", output)
        self.configure(rules={"global-bounds": "off"})
        self.cuvet("check", self.folder / "src/a.cu", cwd="/")
        self.cuvet("check", "src/a.cu", "--enable", "global-bounds", status=1)

    def test_architectures_yield_to_the_command_line(self):
        self.write("a.cu", CLEAN.replace("(n + 255) / 256, 256", "1, 1024"))
        self.configure(architectures=["sm_13"])
        self.assertIn("[launch-config]", self.cuvet("check", "a.cu", status=1).stdout)
        self.cuvet("check", "a.cu", "--arch", "sm_90")

    def test_a_wrong_key_is_named(self):
        self.write("a.cu", CLEAN)
        self.configure(exlude=[])
        self.assertIn(".cuvet.json: unknown key 'exlude'", self.cuvet("check", "a.cu", status=2).stderr)


class Trouble(ProjectTest):
    def test_a_bad_file_costs_itself_and_is_recorded(self):
        self.write("a.cu", TAIL)
        self.write("broken.cu", "#include <no/such/header.h>\n")
        done = self.cuvet("check", "missing.cu", "broken.cu", "a.cu", "--sarif", "out.sarif", status=2)
        self.assertRegex(done.stderr, r"broken\.cu: error: .*no/such/header\.h")
        self.assertRegex(done.stderr, r"missing\.cu: error: not analysed: .*No such file")
        self.assertIn("; 1 file analysed, ", done.stdout)
        run = self.sarif_run("out.sarif")
        self.assertEqual(places(run), [("global-bounds", "a.cu", 4)])
        (invocation,) = run["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertEqual([note["level"] for note in invocation["toolExecutionNotifications"]], ["error", "error"])

    def test_a_missing_toolkit_is_recorded(self):
        self.write("a.cu", CLEAN)
        done = self.cuvet("check", "a.cu", "--cuda-path", self.folder / "no-cuda", "--sarif", "out.sarif", status=2)
        self.assertIn("no-cuda", done.stderr)
        self.assertFalse(self.sarif_run("out.sarif")["invocations"][0]["executionSuccessful"])

    def test_an_unwritable_log_still_shows_the_findings(self):
        self.write("a.cu", TAIL)
        done = self.cuvet("check", "a.cu", "--sarif", "no/folder/out.sarif", status=2)
        self.assertIn("cannot write 'no/folder/out.sarif': No such file", done.stderr)
        self.assertIn("[global-bounds]", done.stdout)

    def test_a_full_disk_leaves_old_files_whole(self):
        source = self.write("a.cu", SIZEOF)
        self.cuvet("check", "a.cu", "--save-ir", "ir", status=1)
        outputs = [self.write(name, "old") for name in ("out.sarif", "out.html")]
        before = sorted(self.folder.iterdir())

        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

        done = self.cuvet("check", "ir/a.cu.sm_90.ir", "--sarif", outputs[0], "--html", outputs[1], status=2,
                          preexec_fn=fill_disk)
        self.assertEqual(done.stderr.count("File too large"), 2)
        self.cuvet("fix", "a.cu", "--write", status=2, preexec_fn=fill_disk)
        self.assertEqual([path.read_text() for path in [source, *outputs]], [SIZEOF, "old", "old"])
        self.assertEqual(sorted(self.folder.iterdir()), before)
        with open("/dev/full", "w") as full:
            done = subprocess.run([CUVET, "rules"], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual((done.returncode, "No space left" in done.stderr), (2, True))

    def test_a_kill_at_any_moment_leaves_a_whole_log_and_a_sound_cache(self):
        self.write("a.cu", TAIL)
        command = [CUVET, "check", "a.cu", "--sarif", "out.sarif"]
        whole = self.cuvet("check", "a.cu", "--format", "sarif", "--no-cache", status=1).stdout
        log = self.write("out.sarif", "old")
        delay, kills = 0.002, 0
        while True:
            with subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL) as running:
                try:
                    running.wait(delay)
                except subprocess.TimeoutExpired:
                    running.send_signal([signal.SIGKILL, signal.SIGTERM][kills % 2])
            self.assertIn(log.read_text(), ["old", whole])
            if running.returncode >= 0:
                break
            delay, kills = delay * 1.3, kills + 1
        self.assertGreater(kills, 0)
        self.assertEqual((running.returncode, log.read_text()), (1, whole))

    def test_an_interrupt_leaves_no_temporary_folder(self):
        self.write("a.cu", TAIL)
        self.write("clang++", '#!/bin/sh\nls "$TMPDIR" >seen\nkill -$SIGNAL $PPID\nsleep 100\n').chmod(0o755)
        (self.folder / "tmp").mkdir()
        for ending in signal.SIGTERM, signal.SIGHUP:
            self.environment.update(TMPDIR=str(self.folder / "tmp"), SIGNAL=str(int(ending)))
            self.cuvet("check", "a.cu", "--clang", "./clang++", status=-ending)
            self.assertRegex((self.folder / "seen").read_text(), "^cuvet-")
            self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_output_is_the_same_for_any_jobs_order_or_cache(self):
        self.write("kernel.cuh", TAIL.split("int main")[0])
        program = '#include "kernel.cuh"\nint main' + TAIL.split("int main")[1]
        files = {**TWO_FILES, "a.cu": program, "b.cu": program.replace("1000", "700"), "c.cu": SIZEOF}
        for name, text in files.items():
            self.write(name, text)

        def outputs(*arguments):
            done = self.cuvet("check", *arguments, "--arch", "sm_80,sm_90", "--coverage", "--sarif", "out.sarif",
                              "--html", "out.html", status=1)
            written = [(self.folder / name).read_bytes() for name in ("out.sarif", "out.html")]
            return [done.stdout, done.stderr, *written]

        first = outputs(*files, "-j1", "--no-cache")
        self.assertEqual(places(self.sarif_run("out.sarif")),
                         [("sizeof-misuse", "c.cu", 12), ("global-bounds", "kernel.cuh", 4),
                          ("global-bounds", "step.cu", 3)])
        self.assertEqual(outputs(*reversed(files), "-j7"), first)
        self.assertEqual(outputs(*sorted(files), "a.cu", "-j2"), first)


class SavedByPeople(ProjectTest):
    def test_the_same_finding_with_right_columns(self):
        plain = TAIL.encode()

        def commented(comment):
            return plain.replace(b"    data[i]", b"/*" + comment + b"*/data[i]")

        # name: (bytes, UTF-16 column, the caret's indentation)
        variants = {
            "crlf.cu": (plain.replace(b"\n", b"\r\n"), 5, 4),
            "mark.cu": (b"\xef\xbb\xbf" + plain, 5, 4),
            "tabs.cu": (plain.replace(b"    ", b"\t"), 2, 8),
            "latin.cu": (commented(b"caf\xe9"), 9, 8),
            "cjk.cu": (commented("配列😀".encode()), 9, 10),
            "unended.cu": (plain.rstrip(), 5, 4),
            "a folder/é %20#.cu": (plain, 5, 4),
            os.fsdecode(b"caf\xe9.cu"): (plain, 5, 4),
        }
        prints = set()
        for name, (content, column, indentation) in variants.items():
            with self.subTest(ascii(name)):
                self.write(name, content)
                lines = self.cuvet("check", name, "--sarif", "out.sarif", status=1).stdout.splitlines()
                self.assertEqual(lines[2], "      | " + " " * indentation + "^~~~~~~")
                (result,) = self.sarif_run("out.sarif")["results"]
                at = result["locations"][0]["physicalLocation"]
                self.assertEqual([at["region"][key] for key in ("startLine", "startColumn", "endColumn")],
                                 [4, column, column + 7])
                self.assertRegex(at["artifactLocation"]["uri"], r"^([\w./]|%[0-9A-F]{2})+$")
                prints.add((result["message"]["text"], result["partialFingerprints"]["cuvetFault/v1"]))
        self.assertEqual(len(prints), 1)
