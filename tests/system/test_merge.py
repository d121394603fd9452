"""Shards and plugin logs, joined by `cuvet merge`."""

import shutil

from harness import CLANG, CLANG_FLAGS, PLUGIN, ProjectTest, places
from samples import SIZEOF, TAIL, TWO_FILES

FILES = {**TWO_FILES, "a.cu": SIZEOF + "// cuvet-ignore(shared-race): stale\n",
         "b.cu": TAIL.replace("/ n;", "/ n; // cuvet-ignore(global-bounds): known")}


class Merge(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project = self.folder / "project"
        for name, text in FILES.items():
            self.write(f"project/{name}", text)
        (self.folder / "logs").mkdir()

    def whole_run(self, *files):
        return self.cuvet("check", *files, "--format", "sarif", status=1, cwd=self.project).stdout

    def merged(self, *logs, status=1):
        return self.cuvet("merge", *logs, "--format", "sarif", status=status, cwd=self.project)

    def run_shards(self, count, checkouts=None):
        for shard in range(1, count + 1):
            self.cuvet("check", *FILES, "--shard", f"{shard}/{count}", "--sarif", f"../logs/{shard}.sarif",
                       "--exit-zero", cwd=checkouts[shard - 1] if checkouts else self.project)

    def test_shards_equal_one_run(self):
        for count in (2, 5):
            self.run_shards(count)
            apart = [place for shard in range(count) for place in places(self.sarif_run(f"logs/{shard + 1}.sarif"))]
            self.assertEqual(apart, [("sizeof-misuse", "a.cu", 12)])
            merged = self.merged("../logs").stdout
            self.assertEqual(merged, self.whole_run(*FILES))
            self.assertIn('"uri": "step.cu"', merged.split('"results"')[1].split('"formatVersion"')[0])
            self.assertIn("unused suppression", merged)

    def test_shards_may_come_from_other_checkouts(self):
        checkouts = [shutil.copytree(self.project, self.folder / name) for name in ("machine one", "machine-two")]
        self.run_shards(2, checkouts)
        shutil.rmtree(checkouts[0])
        self.assertEqual(self.merged("../logs/2.sarif", "../logs/1.sarif").stdout, self.whole_run(*FILES))

    def test_a_missing_or_damaged_part_is_an_error(self):
        self.run_shards(2)
        self.assertIn("shard 2/2 is missing", self.merged("../logs/1.sarif", status=2).stderr)
        second = self.folder / "logs/2.sarif"
        second.write_bytes(second.read_bytes()[:-20])
        self.assertIn("2.sarif' is not a whole log", self.merged("../logs", status=2).stderr)

    def test_plugin_logs_give_the_fault_that_spans_files(self):
        for name in TWO_FILES:
            done = self.run_program(CLANG, *CLANG_FLAGS, "--cuda-gpu-arch=sm_90", "-fsyntax-only", f"-fplugin={PLUGIN}",
                                    "-fplugin-arg-cuvet-sarif=../logs", name, cwd=self.project)
            self.assertNotIn("global-bounds", done.stderr)
        self.assertEqual(self.merged("../logs").stdout, self.whole_run(*TWO_FILES))

    def test_plain_logs_are_joined_without_repeats(self):
        self.write("logs/one.sarif", self.whole_run("a.cu"))
        self.write("logs/two.sarif", self.whole_run("a.cu", *TWO_FILES))
        self.assertEqual(self.merged("../logs").stdout, self.whole_run("a.cu", *TWO_FILES))
