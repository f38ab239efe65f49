"""How long a paper takes to read, and how many formulas of a labelled suite are read as labelled.

python -m benchmarks.latex [--paper FILE.tex] [--suite FILE.toml]

A suite has [[formula]] tables with `latex`, `int`, `real`, and `text` or `ambiguous = true`.
"""

import tempfile
import time
import tomllib
from argparse import ArgumentParser
from collections import Counter
from fractions import Fraction
from pathlib import Path
from random import Random

from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import COMPARISONS, Expr, Node, iter_subterms
from proofs.language.latex.paper import load_paper
from proofs.language.latex.translation import translate_claim
from proofs.numeric.evaluate import evaluate_condition

_PARAGRAPH = "For $n \\ge 2$, the probability $p_i$ of an improvement is bounded as follows. " * 12
_CHAIN = r"""
% evocert: int n; assume $n \ge 2$
\begin{align}
  p_i &\ge \frac{1}{n}\left(1 - \frac{1}{n}\right)^{n-1} \\ &\ge \frac{1}{en} \\ &> \frac{1}{3n}.
\end{align}
"""
_PAGE_COUNT, _CHAINS_PER_PAGE = 40, 3


def list_sides(condition: Expr) -> tuple[list[str], list[Expr]]:
    links = [x for x in iter_subterms(condition) if isinstance(x, Node) and x.op in COMPARISONS]
    return [link.op for link in links], [side for link in links for side in link.args]


def is_same_reading(first: Expr, second: Expr, names: list[str]) -> bool:
    """Sides that are grouped differently must be equal at 20 random points, or both undefined."""
    (relations, sides), (other_relations, other_sides) = list_sides(first), list_sides(second)
    random = Random(0)
    points = [{name: Fraction(random.randint(2, 30)) for name in names} for _ in range(20)]
    return relations == other_relations and all(
        evaluate_condition(Node("==", (a, b)), point)
        == evaluate_condition(Node("==", (b, b)), point)
        for a, b in zip(sides, other_sides, strict=True)
        if a != b
        for point in points
    )


def classify_formula(formula: dict) -> str:
    names = formula["int"] + formula["real"]
    table = {"int": formula["int"], "real": formula["real"], "show": formula["latex"]}
    try:
        text = translate_claim(table, {})["show"]
    except InputError:
        return "rightly refused" if formula.get("ambiguous") else "wrongly refused"
    if formula.get("ambiguous"):
        return "misread"
    actual, expected = (parse(x, names, condition=True) for x in (text, formula["text"]))
    return "read" if is_same_reading(actual, expected, names) else "misread"


def time_reading(path: Path) -> None:
    start = time.perf_counter()
    claim_count = len(load_paper(path).claims)
    seconds = time.perf_counter() - start
    print(f"{path.stat().st_size:,} bytes, {claim_count} claims: read in {seconds:.2f} s")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--paper", type=Path)
    parser.add_argument("--suite", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        generated = Path(directory, "paper.tex")
        generated.write_text((_PARAGRAPH + _CHAIN) * _PAGE_COUNT * _CHAINS_PER_PAGE)
        time_reading(args.paper or generated)
    if args.suite:
        formulas = tomllib.loads(args.suite.read_text())["formula"]
        print(dict(Counter(map(classify_formula, formulas))))


if __name__ == "__main__":
    main()
