"""The HTML report, in headless Chromium."""

import copy
import json
import tempfile
import unittest
from pathlib import Path

from browser import CHROMIUM, Browser
from harness import ProjectTest
from samples import CLEAN, SIZEOF, TAIL, UNSET

SELECTED = '[aria-selected="true"] .entry-title'


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class Report(ProjectTest):
    @classmethod
    def setUpClass(cls):
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(profile.cleanup)
        cls.browser = Browser(Path(profile.name))
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown"), [])
        requests = [request["request"]["url"] for request in self.browser.reported("Network.requestWillBeSent")]
        self.assertEqual(requests, [(self.folder / "report.html").as_uri()])

    def show(self, files, **options):
        for name, text in files.items():
            self.write(name, text)
        self.cuvet("check", *files, "--html", "report.html", "--exit-zero")
        self.browser.open(self.folder / "report.html", **options)

    def show_edited_log(self, source, edit):
        self.write("a.cu", source)
        log = json.loads(self.cuvet("check", "a.cu", "--format", "sarif", status=1).stdout)
        edit(log["runs"][0]["results"])
        self.write("edited.sarif", json.dumps(log))
        self.cuvet("merge", "edited.sarif", "--html", "report.html", status=1)
        self.browser.open(self.folder / "report.html")

    def boxes(self, selector):
        return self.browser.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.getBoundingClientRect().toJSON())")

    def test_a_finding_has_its_path_picture_and_fix(self):
        self.show({"a.cu": TAIL.replace("    data[i]", "/*配😀*/data[i]")})
        texts = self.browser.texts
        self.assertIn("1000", texts("h2")[0])
        self.assertEqual(texts(".badge"), ["1", "2", "3"])
        self.assertEqual(texts("mark")[-1], "data[i]")
        self.assertEqual(texts(".margin.faulty"), ["✕"])
        self.assertIn("if (", "".join(texts(".line.added")))
        (room,), over = self.boxes(".bar.room"), self.boxes(".bar.over")[-1]
        self.assertAlmostEqual(over["left"], room["right"], delta=1)
        self.assertGreater(over["width"], 4)

    def test_budgets_and_races_are_drawn(self):
        def add_pictures(results):
            results.append(copy.deepcopy(results[0]))
            results[1]["ruleId"] = "shared-race"
            results[0]["properties"]["picture"] = {"kind": "budget", "label": "shared", "sizeBytes": 100, "spans": [
                {"label": "static", "from": 0, "to": 60}, {"label": "dynamic", "from": 60, "to": 125}]}
            results[1]["properties"]["picture"] = {"kind": "race", "label": "tile", "sizeBytes": 64, "spans": [
                {"label": "one writes", "from": 4, "to": 8}, {"label": "two reads", "from": 4, "to": 8}]}

        self.show_edited_log(TAIL, add_pictures)
        self.assertEqual(self.browser.texts("figcaption"), ["Hatched: up to 25 bytes over the limit."])
        self.assertAlmostEqual(self.boxes(".bar.over")[0]["width"] * 4, self.boxes(".bar.room")[0]["width"], delta=2)
        self.browser.press("j")
        self.assertEqual(self.browser.texts(".lane-name"), ["one writes", "two reads"])

    def test_a_verdict_is_shown(self):
        verdict = {"verdict": "not-reproduced", "evidence": "made up for this test", "device": "no device"}
        self.show_edited_log(TAIL, lambda results: results[0]["properties"].update(verification=verdict))
        self.assertEqual(self.browser.texts(".callout.not-reproduced"),
                         ["Not reproduced on no devicemade up for this test"])

    def test_the_keyboard_reaches_everything(self):
        self.show({"a.cu": TAIL, "b.cu": SIZEOF, "c.cu": UNSET})
        press, texts = self.browser.press, self.browser.texts
        press("j")
        self.assertEqual(texts(SELECTED), ["sizeof-misuseline 12"])
        press("End", "ArrowUp", "k")
        self.assertEqual(texts(SELECTED), ["global-boundsline 4"])
        press("/", *"mark", "Enter")
        self.assertEqual(texts("#count") + texts(SELECTED), ["1 of 3 findings", "uninit-indexline 4"])
        press("f")
        self.assertEqual(len(texts(".line")), UNSET.count("\n"))
        press("/", *"jk")
        self.assertEqual(texts("h2"), ["Nothing matches the filters"])

    def test_light_and_dark(self):
        background = "getComputedStyle(document.body).backgroundColor"
        self.show({"a.cu": TAIL}, scheme="dark")
        self.assertEqual(self.browser.evaluate(background), "rgb(15, 18, 24)")
        self.browser.press("t")
        self.assertEqual(self.browser.evaluate(background), "rgb(246, 247, 249)")

    def test_a_clean_run_shows_its_proofs(self):
        self.show({"a.cu": CLEAN})
        self.assertEqual(self.browser.texts("h2"), ["No findings"])
        self.browser.evaluate("document.querySelector('[data-view=sources]').click()")
        self.assertEqual(self.browser.texts('[data-line="4"] .margin'), ["✓"])

    def test_needs_and_lost_sizes_stand_beside_their_lines(self):
        self.write("a.cu", CLEAN)
        log = json.loads(self.cuvet("check", "a.cu", "--format", "sarif").stdout)
        (listed,) = log["runs"][0]["properties"]["accessLists"]
        listed.update(places=["3:5-3:8 undecided why", "4:16-4:23 conditional n <b> 4"], spaces="sg",
                      sizesLost=[{"place": 0, "file": listed["file"], "at": "11:5-11:9"}])
        self.write("edited.sarif", json.dumps(log))
        self.cuvet("merge", "edited.sarif", "--html", "report.html")
        self.browser.open(self.folder / "report.html")
        self.browser.evaluate("document.querySelector('[data-view=sources]').click()")
        self.assertEqual(self.browser.texts(".remark"),
                         ["?undecided: why (the size is lost at a.cu:11)", "~conditional: safe if n <b> 4"])
        self.assertEqual(self.browser.texts("#coverage .soft"),
                         ["Global memory: 0 proved · 1 conditional · 0 undecided · 0 faulty",
                          "Shared and local: 0 proved · 1 undecided · 0 faulty"])

    def test_source_that_looks_like_markup_stays_text(self):
        markup = "</script><!--<script><img src=x onerror='window.broken=1'>"
        self.show({"<img src=x>.cu": TAIL.replace("/ n;", f"/ n; // {markup}")})
        self.assertIn(markup, self.browser.texts('[data-line="4"]')[-1])
        self.assertEqual(self.browser.texts(".group-name"), ["<img src=x>.cu1"])
        self.assertEqual(self.browser.evaluate("[document.images.length, 'broken' in window]"), [0, False])

    def test_five_thousand_findings(self):
        def multiply(results):
            template = json.dumps(results.pop())
            for line in range(1, 5001):
                results.append(json.loads(template))
                results[-1]["locations"][0]["physicalLocation"]["region"].update(startLine=line, endLine=line)

        self.show_edited_log(TAIL + "// a line of some length\n" * 5000, multiply)
        self.browser.press("End")
        self.assertEqual(self.browser.texts("#count") + self.browser.texts(SELECTED),
                         ["5,000 of 5,000 findings", "global-boundsline 5000"])
        self.browser.press("/", *":4999")
        self.assertEqual(self.browser.texts("#count"), ["1 of 5,000 findings"])
