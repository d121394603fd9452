"""`cuvet lsp`, through a client of our own."""

import json

from editor import Editor, apply_edits
from harness import CLANG, ProjectTest
from samples import CLEAN, TAIL, TWO_FILES


def brief(diagnostics):
    return [(each["code"], each["range"]["start"]["line"]) for each in diagnostics]


class Server(ProjectTest):
    def start(self, *options):
        editor = Editor(self.folder, self.environment, *options)
        self.addCleanup(editor.close)
        return editor

    def test_unsaved_text_is_analysed_and_its_fix_removes_the_finding(self):
        editor, path = self.start(), self.write("my dir/täil.cu", CLEAN)
        editor.open(path, CLEAN)
        self.assertEqual(editor.diagnostics(), [])
        editor.change(path, TAIL)
        (finding,) = editor.diagnostics()
        self.assertEqual(brief([finding]), [("global-bounds", 3)])
        steps = [each["location"] for each in finding["relatedInformation"]]
        self.assertEqual([(each["uri"], each["range"]["start"]["line"]) for each in steps[:2]],
                         [(path.as_uri(), 10), (path.as_uri(), 11)])
        actions = editor.at("codeAction", path, 3, 0)
        self.assertEqual([action["title"].split()[0] for action in actions], ["Fix:", "Suppress"])
        self.assertEqual(editor.at("codeAction", path, 8, 0), [])
        for action in actions:
            editor.change(path, apply_edits(TAIL, action["edit"]["changes"][path.as_uri()]))
            self.assertEqual(editor.diagnostics(), [], action["title"])
        self.assertEqual(path.read_text(), CLEAN)

    def test_hover_gives_the_extent_or_the_need(self):
        editor, path = self.start(), self.folder / "never saved.cu"
        editor.open(path, CLEAN)
        editor.diagnostics()
        self.assertRegex(editor.at("hover", path, 3, 17)["contents"]["value"], r"proved.*4000 bytes")
        self.assertIsNone(editor.at("hover", path, 0, 0))
        editor.change(path, CLEAN[:CLEAN.index("int main")] +
                      "void run(float *x, int n) { fill<<<(n + 255) / 256, 256>>>(x, n); }\n")
        editor.diagnostics()
        self.assertRegex(editor.at("hover", path, 3, 17)["contents"]["value"], r"conditional: safe if .*x.*4 \* n")

    def test_columns_count_utf16_units(self):
        editor, path = self.start(), self.folder / "wide.cu"
        editor.open(path, TAIL.replace("    data[i]", "/*\U0001F600é*/ data[i]").replace("\n", "\r\n"))
        self.assertEqual(editor.diagnostics()[0]["range"]["start"], {"line": 3, "character": 8})

    def test_the_database_gives_flags_and_the_rest_of_the_program(self):
        files = {**TWO_FILES, "step.cu": "#ifndef REAL\n#error flags\n#endif\n" + TWO_FILES["step.cu"]}
        for name, text in files.items():
            self.write(name, text)
        self.write("build/compile_commands.json", json.dumps(
            [{"directory": str(self.folder), "file": name, "arguments": ["nvcc", "-DREAL", "-c", name]}
             for name in files]))
        editor = self.start()
        editor.open(self.folder / "step.cu", files["step.cu"])
        self.assertEqual(editor.diagnostics(), [])
        self.assertEqual(brief(editor.diagnostics()), [("global-bounds", 5)])

    def test_an_unsaved_header_is_seen_through_its_file(self):
        kernel, main = CLEAN[:CLEAN.index("int main")], '#include "fill.cuh"\n' + CLEAN[CLEAN.index("int main"):]
        header, path = self.write("fill.cuh", kernel), self.write("main.cu", main)
        editor = self.start()
        editor.open(header, kernel.replace("if (i < n) ", ""))
        editor.diagnostics()
        editor.open(path, main)
        (finding,) = editor.diagnostics()
        self.assertRegex(finding["message"], r"^in fill.cuh:4: block 3")

    def test_a_crash_a_hang_and_bad_text_cost_one_run_each(self):
        mode = self.write("mode", "")
        clang = self.write("clang++", f'''#!/bin/sh
case $(cat "{mode}") in crash) kill -KILL $PPID;; hang) echo hung >"{mode}"; exec sleep 1000;; esac
exec "{CLANG}" "$@"
''')
        clang.chmod(0o755)
        editor, path = self.start("--clang", str(clang)), self.folder / "a.cu"
        editor.open(path, "int main( {")
        self.assertEqual(brief(editor.diagnostics()), [("not-analysed", 0)])
        mode.write_text("crash")
        editor.change(path, CLEAN)
        self.assertEqual(brief(editor.diagnostics()), [("not-analysed", 0)])
        mode.write_text("hang")
        editor.change(path, CLEAN + "\n")
        while mode.read_text() != "hung\n":
            editor.ask("textDocument/hover", {})
        editor.change(path, TAIL)
        self.assertEqual(brief(editor.diagnostics()), [("global-bounds", 3)])

    def test_bad_messages_get_errors_and_exit_follows_shutdown(self):
        editor = self.start()
        editor.send_bytes(b"Content-Length: 2\r\n\r\n{]")
        self.assertEqual(editor.answers.get(timeout=60)["error"]["code"], -32700)
        self.assertEqual(editor.ask("textDocument/rename", {})["error"]["code"], -32601)
        self.assertIsNone(editor.ask("shutdown", {})["result"])
        editor.tell("exit", {})
        self.assertEqual(editor.server.wait(timeout=60), 0)
