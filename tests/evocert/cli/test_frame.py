import errno
import json
import shlex
import subprocess
import sys
from argparse import ArgumentTypeError
from fractions import Fraction
from importlib import import_module
from math import inf

import pytest

from checks.support import files, serialization, terminal
from evocert.cli import options
from evocert.cli.commands import COMMANDS
from evocert.cli.main import build_parser, main


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert "--json" in capsys.readouterr().out
    manual = import_module(f"evocert.cli.commands.{name}").__doc__.replace("\\\n", " ")
    examples = [x for x in manual.splitlines() if x.strip(" $").startswith(f"evocert {name}")]
    assert examples
    for example in examples:
        words = shlex.split(example.strip(" $"), comments=True)[1:]
        assert build_parser(name).parse_args(words).command == name


def test_numbers_are_read_exactly():
    read = [options.parse_rational_flag(text) for text in ("1/3", "0.1", "1e-6", "10^9")]
    assert read == [Fraction(1, 3), Fraction(1, 10), Fraction(1, 10**6), 10**9]


@pytest.mark.parametrize("text", ["", "1/0", "1/2", "0", "sqrt(2)", "many", "9^9^9^9"])
def test_positive_flag_rejects_other_values(text):
    with pytest.raises(ArgumentTypeError):
        options.parse_positive_flag(text)


def test_json_loses_no_digit():
    written = json.loads(
        serialization.dump_json([2**53, 2**53 + 1, Fraction(1, 16), inf, 2**20000])
    )
    assert written[:4] == [2**53, "9007199254740993", "1/16", "inf"]
    assert int(written[4]) == 2**20000


def test_an_enclosure_is_rounded_outwards():
    third = Fraction(-1, 3)
    assert serialization.format_enclosure(third, third, 3) == {"lower": "-0.334", "upper": "-0.333"}
    assert serialization.format_enclosure(1, inf) == {"lower": "1", "upper": "inf"}


def test_control_characters_are_escaped():
    assert terminal.escape_control_characters("ε\x1b[2J\n") == "ε\\x1b[2J\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def rows():
        yield [1]
        raise OSError(errno.ENOSPC, "full")

    files.write_text(tmp_path / "runs.csv", "old")
    with pytest.raises(OSError, match="Free disk space"):
        files.write_csv(tmp_path / "runs.csv", ["a"], rows())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "line", ["enumerate --n 3 --p 1/3", "bounds --n 9 --p 1/3 --eps 1/9", "prove --show 1<2"]
)
def test_every_command_takes_a_seed_and_jobs(line):
    assert main([*line.split(), "--seed", "7", "--jobs", "1"]) == 0


@pytest.mark.parametrize("module", ["checks.coq", "evocert.gallery"])
def test_the_programs_behind_make_targets_start(module):
    done = subprocess.run([sys.executable, "-m", module, "--help"], capture_output=True, text=True)
    assert done.returncode == 0 and "usage:" in done.stdout
