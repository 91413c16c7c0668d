"""docs/limits.md matches `workings.limits`, and oversized input is refused within little memory and CPU time."""

import re
import subprocess
import sys

import pytest

from workings import limits

MAX_MEMORY_BYTES = 2 * 2**30
MAX_CPU_SECONDS = 60

OVERSIZED_CALLS = [
    'E(Bernoulli("1e-999999999"))',
    r'E(Discrete({"9^{9^{9^9}}": 1}))',
    'E(Discrete({"(10^9)!": 1}))',
    "Var(Bernoulli(0.5)).decimal(10**9)",
    'P(Binomial(symbols("n"), 0.3) == 0).at({"n": 10**12})',
    "P(Binomial(10**12, 0.3) > 10**11)",
    "P(iid_sum(Discrete({0: 0.5, 1: 0.25, 7: 0.25}), 10**9) > 5)",
    "Discrete.from_outcomes(range(10**9), lambda outcome: outcome)",
    "histogram([0, 10**12], width=1)",
    "binomial_test(5, 10**12, p=0.3)",
    'minimize("(" * 5000 + "b" + ")" * 5000, over="b")',
    'minimize("b + " * 10**6 + "b", over="b")',
    'minimize("+".join(f"b_{k}^2" for k in range(10)), over=[f"b_{k}" for k in range(10)])',
    r"""minimize("b'" + "(A + B)" * 40 + "b", over="b")""",
    r'minimize("(b - (x + y + z)^{9999})^2", over="b")',
    r'moment_rule("E[(X + Y)^{99999}]")',
    r'Model("E(Y_i) = 0").expectation(r"\bar Y^{9999}")',
    r'mle("(x + \\theta)^{99999}", over=r"\theta", support="0 < x < 1")',
    'ols("y ~ " + "(" * 5000 + "x" + ")" * 5000, {"x": [1, 2, 3], "y": [1, 3, 2]})',
    'ols("y ~ I(x^999999)", {"x": [1, 2, 3], "y": [1, 3, 2]})',
    'ols("y ~ " + "*".join(f"x{k}" for k in range(30)), {"y": [1, 2], **{f"x{k}": [1, 2] for k in range(30)}})',
    'check("$$ 1 = 1 $$" * 10**6)',
]
PROGRAM = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, ({MAX_MEMORY_BYTES}, {MAX_MEMORY_BYTES}))
resource.setrlimit(resource.RLIMIT_CPU, ({MAX_CPU_SECONDS}, {MAX_CPU_SECONDS}))
from workings import *
try:
    {{}}
except WorkingsError as refusal:
    print(refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps on memory need Linux")
@pytest.mark.parametrize("call", OVERSIZED_CALLS, ids=lambda call: call[:60])
def test_input_past_a_limit_is_refused(call):
    run = subprocess.run([sys.executable, "-c", PROGRAM.replace("{}", call)], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert 20 < len(run.stdout) < 1000


def parse_documented_value(cell):
    """Parse a number in one of the formats 20,000, −100, 10⁻¹⁰ and 2 × 10⁹."""
    if match := re.fullmatch(r"(?:(\d+) × )?10([⁻⁰¹²³⁴-⁹]+)", cell):
        exponent = match[2].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
        return float(f"{match[1] or 1}e{exponent}")
    return int(cell.replace(",", "").replace("−", "-"))


def test_page_lists_exactly_the_constants_with_their_values(root):
    lines = (root / "docs/limits.md").read_text(encoding="utf-8").splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if re.match(r"\| (?!Limit \||---)", line)]
    documented = [(name.strip("`"), parse_documented_value(value)) for _, value, name in rows]
    assert sorted(documented) == sorted((name, value) for name, value in vars(limits).items() if name.isupper())


def test_every_constant_is_used(root):
    paths = [path for path in root.glob("src/workings/**/*.py") if path.name != "limits.py"]
    used_names = {name for path in paths for name in re.findall(r"\bM(?:AX|IN)_\w+", path.read_text(encoding="utf-8"))}
    assert set(filter(str.isupper, vars(limits))) - used_names == set()
