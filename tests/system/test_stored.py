"""What users stored with an earlier release opens in this one. Rules that came later may add findings."""

import shutil

from harness import BUILD, ROOT, ProjectTest, places

STORED = ROOT / "tests/data/v1"
OVERRUN = ("global-bounds", "fill.cu", 3)
LARGE_BLOCK = ("launch-config", "main.cu", 12)


def of_old_rules(run):
    return [place for place in places(run) if place[0] in ("global-bounds", "launch-config")]


class Version1(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED / "project", self.folder, dirs_exist_ok=True)

    def results(self, name):
        run = self.sarif_run(name)
        return dict(zip(places(run), run["results"]))

    def test_a_baseline_still_excuses_its_findings(self):
        self.write("fill.cu", "\n\n" + (self.folder / "fill.cu").read_text())
        self.cuvet("check", "fill.cu", "main.cu", "--rules", "global-bounds,launch-config",
                   "--baseline", STORED / "baseline.sarif", "--sarif", "new.sarif")
        self.assertEqual([result["baselineState"] for result in self.sarif_run("new.sarif")["results"]],
                         ["unchanged", "unchanged"])

    def test_fingerprints_are_the_same(self):
        self.cuvet("check", "fill.cu", "main.cu", "--sarif", "new.sarif", status=1)
        old, new = self.results(STORED / "baseline.sarif"), self.results("new.sarif")
        for place in (OVERRUN, LARGE_BLOCK):
            self.assertEqual(len(old[place]["partialFingerprints"]), 3)
            self.assertLessEqual(old[place]["partialFingerprints"].items(), new[place]["partialFingerprints"].items())

    def test_the_configuration_and_the_comments_are_obeyed(self):
        self.write("third_party/broken.cu", "not CUDA\n")
        self.cuvet("check", "fill.cu", "main.cu", "third_party/broken.cu", "--sarif", "new.sarif", status=1)
        run = self.sarif_run("new.sarif")
        self.assertEqual(of_old_rules(run), [OVERRUN, LARGE_BLOCK])
        self.assertGreaterEqual(run["properties"]["suppressed"], 2)
        result = self.results("new.sarif")[LARGE_BLOCK]
        self.assertEqual((result["level"], result["properties"]["architecture"]), ("warning", "sm_80"))

    def test_logs_merge(self):
        for name in ("shards", "plugin", "baseline.sarif"):
            with self.subTest(name):
                self.cuvet("merge", STORED / name, "--sarif", "merged.sarif", "--html", "report.html", status=1)
                self.assertEqual(of_old_rules(self.sarif_run("merged.sarif")), [OVERRUN, LARGE_BLOCK])

    def test_accesses_are_not_given_a_space_that_the_log_does_not_name(self):
        self.cuvet("merge", STORED / "baseline.sarif", "--sarif", "merged.sarif", status=1)
        self.assertNotIn("accessesBySpace", self.sarif_run("merged.sarif")["properties"])
        self.assertNotIn("shared and local", self.cuvet("merge", "merged.sarif", status=1).stdout)

    def test_ir_is_analysed(self):
        files = [self.write(path.name, path.read_text().replace("/gone/project", str(self.folder)))
                 for path in (STORED / "ir").iterdir()]
        self.cuvet("check", *files, "--sarif", "new.sarif", status=1)
        self.assertEqual(of_old_rules(self.sarif_run("new.sarif")), [OVERRUN, LARGE_BLOCK])

    def test_a_bundle_is_probed(self):
        done = self.run_program(BUILD / "bin/cuvet-verify", "--build-only", STORED / "bundle")
        self.assertIn("2 built, 0 not as expected", done.stdout)
        self.assertEqual(places(self.sarif_run("verified/verified.sarif")), [OVERRUN, LARGE_BLOCK])
