from pathlib import Path

import pytest

CLAIMS = """
[define]
"f(x)" = "x^2"

[[claim]]
id = "square"
real = "x"
show = "f(x) >= 0"

[[claim]]
id = "a/../b <i>"
real = "x"
show = "f(x) + 1 > 0"
use = "square"

[[claim]]
id = "wrong"
int = "n"
assume = "n >= 0"
show = "2^n >= n^2"
expect = "refuted"
"""


@pytest.fixture(autouse=True)
def claims(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("claims.toml").write_text(CLAIMS)
    return Path("claims.toml")
