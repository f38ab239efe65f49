import pytest

import evocert

HOSTILE_ID = '=1+1 </h4><img src=x onerror="alert(1)"> | `a` & ]]>'
HOSTILE_NOTE = "</p><script>document.title = 'run'</script> [a](b) **c** $d$ @e\n# {{ 7*7 }}\a"
CLAIMS = r"""
[define]
"square(x)" = "x^2"

[[claim]]
id = "means"
family = "classic"
source = "Cauchy"
real = ["x", "y"]
show = "square(x) + square(y) >= 2*x*y"

[[claim]]
id = "means-again"
real = ["x"]
show = "x^2 + 1 >= 2*x"
use = [{ id = "means", at = { y = "1" } }]

[[claim]]
id = "=1+1 </h4><img src=x onerror=\"alert(1)\"> | `a` & ]]>"
family = "\" onclick=\"alert(1)"
source = "-2+3"
note = "</p><script>document.title = 'run'</script> [a](b) **c** $d$ @e\n# {{ 7*7 }}\u0007"
int = ["script", "math"]
assume = ["script >= 1", "math = 0"]
show = "2^script >= script^2 + math"
expect = "refuted"

[[claim]]
id = "pole"
real = ["x"]
show = "1/x != 0"
"""


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE_ID, HOSTILE_NOTE


@pytest.fixture(scope="session")
def output_directory(tmp_path_factory):
    """Two proofs, a counterexample with hostile text, and one unexpected verdict."""
    root = tmp_path_factory.mktemp("report")
    (root / "mine.toml").write_text(CLAIMS, encoding="utf-8")
    evocert.prove(root / "mine.toml", out=root / "out", timeout=None, jobs=1)
    return root / "out"
