"""`cuvet lsp` in a real editor, with the manual's settings."""

import re
import shutil
import unittest

from harness import BUILD, ROOT, ProjectTest
from samples import TAIL


@unittest.skipUnless(shutil.which("nvim"), "needs nvim on PATH")
class Neovim(ProjectTest):
    SCRIPT = """
local function wait_for(count)
  vim.fn.append("$", "")
  local started = vim.loop.hrtime()
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end, 5), "no diagnostics")
  return (vim.loop.hrtime() - started) / 1e9
end
local function set_guard(text) vim.api.nvim_buf_set_lines(0, 3, 4, true, {"    " .. text .. "data[i] = 1.0f / n;"}) end
vim.cmd("edit tail.cu")
wait_for(1)
set_guard("if (i < n) ")
wait_for(0)
set_guard("")
local seconds = wait_for(1)
local code = vim.diagnostic.get(0)[1].code
vim.ui.select = function(actions, _, choose) choose(actions[1]) end
vim.api.nvim_win_set_cursor(0, {4, 0})
vim.lsp.buf.code_action()
assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == 0 end, 5), "the action left the finding")
io.stdout:write(string.format("%s after %.2f s\\n%s", code, seconds, table.concat(vim.fn.getline(1, "$"), "\\n")))
vim.cmd("qall!")
"""

    def test_the_manuals_settings_show_a_fault_and_mend_it(self):
        settings = re.search(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.S)[1]
        self.write("init.lua", settings)
        self.write("test.lua", self.SCRIPT)
        path = self.write("tail.cu", TAIL)
        self.environment.update(PATH=f"{BUILD}/bin:{self.environment['PATH']}", HOME=str(self.folder))
        done = self.run_program("nvim", "--headless", "-n", "-u", "init.lua", "-c", "luafile test.lua", "-c", "cquit")
        print(done.stdout.splitlines()[0])
        self.assertRegex(done.stdout, r"(?s)^global-bounds after .*if \(i >= n\)")
        self.assertEqual(path.read_text(), TAIL)
