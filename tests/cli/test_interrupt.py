import subprocess
import sys

import pytest

# Raises KeyboardInterrupt, as Ctrl-C does, at the first import of the module in sys.argv[1].
SCRIPT = """
import runpy, sys

module = sys.argv.pop(1)

class InterruptingFinder:
    def find_spec(self, name, *arguments):
        if name == module:
            raise KeyboardInterrupt

sys.meta_path.insert(0, InterruptingFinder())
runpy.run_module("workings", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["click", "sympy", "workings.syntax", "workings.grading.submissions"])
def test_interrupt_during_start_up_exits_without_traceback(module):
    command = [sys.executable, "-c", SCRIPT, module, "check", "-"]
    result = subprocess.run(command, input="$1 + 1 = 2$", capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (130, "")
