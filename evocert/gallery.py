"""One page: where the lemmas break, where the runs break, and the paper's open questions."""

import io
import shlex
import sys
from argparse import ArgumentParser
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from checks.catalogue import EXPERIMENT_LABEL, get_theorem
from checks.regions.runner import explore
from checks.regions.thresholds import CATALOGUE, MapSpecification
from checks.regions.views.html import TEMPLATES, render_card
from checks.report.rendering import render_template
from checks.support.files import read_path, write_text
from checks.support.output_directory import open_output_directory
from checks.support.serialization import Json
from evocert.cli.main import main as run_command
from proofs.checker.errors import InputError

MAPS = {
    "longer-is-better": MapSpecification(
        "Where longer is better in H<1/2", "longer-is-better", {"p": "0..1", "q": "1..8"}
    ),
    "every-q": MapSpecification("The same, for every q at once", "longer-is-better", {"p": "0..1"}),
    "lemma-7": MapSpecification(
        "Where Lemma 7's bound holds", "lemma-7", {"p": "0..1/2", "q": "2..5"}
    ),
    "lemma-8": MapSpecification(
        "The best constant in Lemma 8", "lemma-8", {"c": "0..10"}, constant="4/3"
    ),
    "lemma-9": MapSpecification("Lemma 9, for every q at once", "lemma-9", {"p": "0..1"}),
}
# By section, a title and the command that shows it.
RUNS = {
    "broken": {
        "At p = 3/4, the lemma fails and the run does not": "stress --p 3/4",
        "At p = 2/5, a search for the worst run": "stress --p 2/5",
        "The paper's tolerance at p = 2/5": "stress --p 2/5 --eps 1/1000 --target-size 9",
        "The paper's tolerance at p = 9/10": (
            "stress --p 9/10 --eps 1/2 --target-size 17 --tolerance '4/3*p^(2*q-1)'"
        ),
        "Algorithm 3 above 1/2": (
            "stress --p 3/5 --eps 1/10 --target-size 8 --algorithm 3 --alpha 1/5"
        ),
    },
    "all-p": {
        "The run at p = 2/5 again, with the smaller tolerance": (
            "exact --n 10000 --p 2/5 --eps 1/1000 --target-size 9 --algorithm all-p"
        ),
        "Accuracy is not kept from its first hit": (
            "stress --p 0.7072 --eps 1/2 --target-size 4 --algorithm all-p"
        ),
    },
    "open": {
        "More offspring": "compare --n 100 --p 1/2 --eps 1/10 --target-size 4 --offspring 2 8 32",
        "A self-adjusting mutation rate": (
            "compare --n 100 --p 1/2 --eps 1/10 --target-size 4 --offspring 8 --self-adjusting 8"
        ),
        "Its own p for each variable": "compare --n 30 --p 0.6:2,0.3:28 --eps 1/10 --target-size 3",
    },
}


class Transcript(NamedTuple):
    title: str
    command: str
    output: str
    ok: bool


def write_gallery(output_directory: Path) -> bool:
    """Write index.html, and a directory for each map. Return whether every map and run is ok."""
    maps = [
        _explore_specification(specification, output_directory / name)
        for name, specification in MAPS.items()
    ]
    runs = {
        part: [_capture_transcript(*x) for x in commands.items()] for part, commands in RUNS.items()
    }
    page = render_template(
        TEMPLATES / "gallery.html",
        cards=map(render_card, maps),
        runs=runs,
        theorem=get_theorem("all-p"),
        experiment=EXPERIMENT_LABEL,
    )
    with open_output_directory(output_directory) as output:
        write_text(output.staging / "index.html", page)
    return all(x["ok"] for x in maps) and all(x.ok for part in runs.values() for x in part)


def _explore_specification(specification: MapSpecification, output_directory: Path) -> Json:
    options: Json = {
        "over": specification.over,
        "fixed": specification.fixed,
        "constant": specification.constant,
    }
    result = explore(CATALOGUE, only=specification.claim, out=output_directory, **options)
    with open_output_directory(output_directory) as output:
        result.plot(output.staging / "map.svg")
    return specification.describe_result(result)


def _capture_transcript(title: str, command: str) -> Transcript:
    with redirect_stdout(io.StringIO()) as output:
        status = run_command(shlex.split(command))
    return Transcript(title, f"evocert {command}", output.getvalue(), status == 0)


def main() -> int:
    parser = ArgumentParser(prog="python -m evocert.gallery", description=__doc__)
    parser.add_argument("output_directory", nargs="?", default="reports/explore")
    try:
        output_directory = read_path(parser.parse_args().output_directory, "the output directory")
        ok = write_gallery(output_directory)
    except (InputError, OSError) as error:
        parser.error(str(error))
    print(f"{output_directory / 'index.html'}{'' if ok else ': some of it is unknown or failed'}")
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main())
