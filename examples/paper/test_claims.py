from pathlib import Path

import evocert

HERE = Path(__file__).parent


def test_every_bound_holds_and_none_has_changed():
    # The default budget counts work, so a slow machine gives the same verdicts.
    result = evocert.prove(HERE / "paper.tex", baseline=HERE / "baseline.json")
    assert result.ok, repr(result)
