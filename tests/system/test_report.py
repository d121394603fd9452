"""The HTML report, in headless Chromium."""

import copy
import json
import tempfile
import unittest
from pathlib import Path

from browser import CHROMIUM, Browser
from harness import ProjectTest
from samples import CLEAN, SIZEOF, TAIL, UNSET, grid_program

SELECTED = '[aria-selected="true"] .entry-title'
THREE = {"a.cu": TAIL, "b.cu": SIZEOF, "c.cu": UNSET}
RACE = """\
__global__ void reverse(int *out)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = 1;
    int mirrored = tile[63 - threadIdx.x];
    out[threadIdx.x] = mirrored;
}
void launch(int *out) { reverse<<<1, 64>>>(out); }
"""
GATHER = """\
__global__ void gather(float *out, const float *in, const int *index)
{
    /*配😀*/ out[threadIdx.x] = in[index[threadIdx.x]];
}
void launch(float *out, const float *in, const int *index) { gather<<<1, 64>>>(out, in, index); }
"""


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

    def show(self, files, *arguments, status=0, **options):
        for name, text in files.items():
            self.write(name, text)
        self.cuvet("check", *files, *arguments, "--html", "report.html", "--exit-zero", status=status)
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

    def test_verdicts_are_shown_counted_and_filtered(self):
        def add_verdicts(results):
            template = results.pop()
            for line, verdict in enumerate(["confirmed", "not-reproduced", "inconclusive", None], 1):
                results.append(copy.deepcopy(template))
                results[-1]["locations"][0]["physicalLocation"]["region"].update(startLine=line, endLine=line)
                if verdict:
                    results[-1]["properties"]["verification"] = {
                        "verdict": verdict, "evidence": "made <b>up</b>", "device": "no device", "driver": "1",
                        "toolkit": "2", "reproducer": line == 1}

        self.show_edited_log(TAIL, add_verdicts)
        texts = self.browser.texts
        self.assertIn("1 confirmed on a GPU", texts("#totals")[0])
        self.assertEqual(texts(".entry .chip"), ["Confirmed", "Not reproduced", "Inconclusive"])
        self.assertEqual(texts(".callout.confirmed > *"),
                         ["Confirmed on no device", "with a reproducer · driver 1 · toolkit 2"])
        self.browser.press("End")
        self.assertEqual(texts(".callout b"), ["Fix"])
        for verdict, title in [("not-reproduced", "Not reproduced"), ("inconclusive", "Inconclusive")]:
            self.browser.choose("state", verdict)
            self.assertEqual(texts("#count") + texts(f".callout.{verdict}"),
                             ["1 of 4 findings", f"{title} on no devicemade <b>up</b>driver 1 · toolkit 2"])

    def test_the_keyboard_reaches_everything(self):
        self.show(THREE)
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
        self.browser.click("[data-view=sources]")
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
        self.browser.click("[data-view=sources]")
        self.assertEqual(self.browser.texts(".remark"),
                         ["?undecided: why (the size is lost at a.cu:11)", "~conditional: safe if n <b> 4"])
        self.assertEqual(self.browser.texts("#coverage .soft"),
                         ["Global memory: 0 proved · 1 conditional · 0 undecided · 0 faulty",
                          "Shared and local: 0 proved · 1 undecided · 0 faulty"])

    def test_the_picture_shows_the_whole_launch(self):
        self.show({"a.cu": grid_program("if (x < w && y < h) ((float *)((char *)out + y * pitch))[x] = 0;")})
        texts = self.browser.texts
        self.assertEqual([texts(".lane-name")[-1], texts(".lane-range")[-1], *texts("figcaption")],
                         ["the whole launch", "bytes 0 to 306,867", "Hatched: up to 66,068 bytes past the end."])

    def test_back_undoes_each_step(self):
        self.show(THREE)
        browser = self.browser

        def shown():
            return browser.texts(f'{SELECTED}, [aria-pressed="true"], #count, h2')

        steps = []
        for step in (lambda: browser.press("j"), lambda: browser.press("f"), lambda: browser.click("[data-view=rule]"),
                     lambda: browser.click("[data-view=sources]")):
            steps.append(shown())
            step()
            self.assertNotEqual(shown(), steps[-1])
        for earlier in reversed(steps):
            browser.travel("history.back()")
            self.assertEqual(shown(), earlier)
        browser.travel("history.forward()")
        self.assertEqual(shown(), steps[1])

    def test_an_address_follows_its_finding_through_reruns(self):
        self.show({"b.cu": SIZEOF, "c&=.cu": UNSET})
        self.browser.press("j")
        address, texts = self.browser.evaluate("location.hash"), self.browser.texts
        self.show({"a.cu": TAIL, "b.cu": SIZEOF, "c&=.cu": "\n" + UNSET}, address=address)
        self.assertEqual(texts(SELECTED) + texts("#notice b"), ["uninit-indexline 5"])
        self.show({"a.cu": TAIL, "c&=.cu": UNSET.replace("= 1;", "= 2;")}, address=address)
        self.assertEqual(texts(SELECTED) + texts("#notice b"), ["uninit-indexline 4", "Changed"])
        self.show({"a.cu": TAIL, "b.cu": SIZEOF}, address=address)
        self.assertEqual(texts(SELECTED) + texts("h2"), ["This finding is not in the report"])
        self.assertEqual(self.browser.evaluate("location.hash"), address)

    def test_copies_of_a_fault_have_addresses_of_their_own(self):
        self.show({"a.cu": TAIL, "b.cu": TAIL})
        self.browser.press("j")
        self.browser.open(self.folder / "report.html", address=self.browser.evaluate("location.hash"))
        self.assertEqual(self.browser.texts(".place, #notice b"), ["b.cu:4:5"])

    def test_an_address_under_a_filter_clears_it_and_says_so(self):
        self.show({"a.cu": TAIL}, "--sarif", "old.sarif")
        address, texts = self.browser.evaluate("location.hash"), self.browser.texts
        self.show(THREE, "--baseline", "old.sarif")
        self.browser.click("[data-view=sources]")
        self.browser.click("[data-view=file]")
        self.assertEqual(texts("#count"), ["2 of 3 findings"])
        self.browser.travel(f"location.hash = '{address}'")
        self.assertEqual(texts(SELECTED) + texts("#count") + texts("#notice b"),
                         ["global-boundsline 4", "3 of 3 findings", "Filters cleared"])

    def test_the_header_counts_files_as_the_summary_does(self):
        self.show({"a.cu": TAIL, "b.cu": '#include "absent.h"\n'}, "missing.cu", status=2)
        self.assertIn("1 file analysed · 1 analysed in part · 1 not analysed", self.browser.texts("#totals")[0])

    def test_both_lines_of_a_race_are_marked_and_its_witness_is_in_words(self):
        self.show({"a.cu": RACE})
        texts = self.browser.texts
        facts = dict(zip(texts("dt"), texts("dd")))
        writer = int(facts["offset"].removesuffix(" bytes")) // 4
        self.assertEqual(facts["other thread"], f"({63 - writer}, 0, 0)")
        self.assertEqual([name for name in facts if name != name.lower()], [])
        self.browser.press("f")
        self.assertEqual(texts('[data-line="4"] .margin, [data-line="5"] .margin'), ["✕", "✕"])
        self.assertEqual(texts(".remark.error")[0], "→part of the finding at a.cu:5 [shared-race]")

    def test_a_suppressed_finding_does_not_look_open(self):
        source, texts = TAIL.replace("/ n;", "/ n; // cuvet-ignore(global-bounds): padded"), self.browser.texts
        for arguments, count in [([], "0 of 0 findings"), (["--include-suppressed"], "1 of 1 finding")]:
            self.show({"a.cu": source}, *arguments)
            self.assertEqual(texts("#count"), [count])
            self.browser.click("[data-view=sources]")
            self.assertEqual(texts(SELECTED) + texts('[data-line="4"] .margin'), ["a.cu1 suppressed", "–"])
            self.assertEqual(texts(".code .error, .code .faulty"), [])
            self.assertRegex(texts(".remark")[0], r"^–suppressed \(padded\): block 3")

    def test_the_header_lists_undecided_accesses_and_they_are_underlined(self):
        self.show({"a.cu": GATHER})
        texts = self.browser.texts
        self.browser.click("header .count.undecided")
        self.assertEqual(texts("#count") + texts("h2") + texts("mark"),
                         ["1 of 3 unproved accesses", "in[index[threadIdx.x]]", "in[index[threadIdx.x]]"])
        self.browser.open(self.folder / "report.html", address=self.browser.evaluate("location.hash"))
        self.assertEqual(texts("h2"), ["in[index[threadIdx.x]]"])
        self.browser.press("f")
        self.assertEqual((texts("mark.conditional"), texts("mark.undecided")),
                         (["out[threadIdx.x]", "index[threadIdx.x]"], ["in[", "]"]))

    def test_the_filter_by_file_and_clearing(self):
        self.show(THREE)
        texts = self.browser.texts
        self.browser.choose("file", "b.cu")
        self.assertEqual(texts("#count") + texts(SELECTED), ["1 of 3 findings", "sizeof-misuseline 12"])
        self.browser.choose("rule", "uninit-index")
        self.browser.press("/", "x", "Enter")
        self.assertEqual(texts("#count"), ["0 of 3 findings"])
        self.browser.click("#clear")
        self.assertEqual(texts("#count"), ["3 of 3 findings"])
        self.assertEqual(self.browser.evaluate("[...byId('filters').elements].map(e => e.value).join('')"), "")

    def test_page_down_scrolls_the_finding(self):
        for width in (1400, 400):
            self.show(THREE, width=width, height=400)
            for focus in ("document.body", "byId('list')"):
                self.browser.evaluate(f"{focus}.focus()")
                before = self.boxes("h2")[0]["top"]
                self.browser.press("PageDown")
                self.assertLess(self.boxes("h2")[0]["top"], before - 200)
                self.assertEqual(self.browser.texts(SELECTED), ["global-boundsline 4"])
                self.browser.press("PageUp")

    def cut_off(self):
        """The elements that pass the window's edge, or hide a part of what they hold."""
        return self.browser.evaluate("""[...document.querySelectorAll('header *, main, main *')].filter(e =>
            e.getBoundingClientRect().right > innerWidth + 1 || getComputedStyle(e).overflow != 'visible' &&
            (e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1))
            .map(e => e.id || e.className)""")

    def test_nothing_is_cut_off_at_400_pixels(self):
        name = "a_name_that_goes_on_and_on_for_longer_than_a_phone_is_wide"
        self.show({f"{name}.cu": TAIL.replace("data", name).replace("1000", "10").replace("fill", name + "2"),
                   "b.cu": RACE.replace("tile", name)}, width=400)
        for _ in range(2):
            self.assertEqual(self.cut_off(), [])
            self.assertGreater(min(box["width"] for box in self.boxes("dd, .track")), 150)
            self.browser.press("j")

    def test_print_has_the_whole_finding(self):
        self.show({"a.cu": TAIL}, scheme="dark", width=900, height=400)
        self.browser.call("Emulation.setEmulatedMedia", media="print",
                          features=[{"name": "prefers-color-scheme", "value": "dark"}])
        self.assertEqual(self.cut_off(), [])
        self.assertGreater(self.boxes("body")[0]["bottom"], self.boxes(".line.added")[-1]["bottom"])
        self.assertEqual(self.boxes("nav")[0]["width"], 0)
        self.assertEqual(self.browser.evaluate("getComputedStyle(document.body).color"), "rgb(26, 33, 48)")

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
