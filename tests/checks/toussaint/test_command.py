import csv
import json
import re
import shlex

import pytest

import evocert
from checks.toussaint.paper import load_experiments
from evocert.cli.main import main

NAMES = list(load_experiments())
SMALL = {"runs": 2, "generations": 8, "size": 10, "samples": 10}


def test_with_no_name_it_lists_the_experiments_and_their_flags(capsys):
    assert main(["experiment", "--json"]) == 0
    assert [x["experiment"] for x in json.loads(capsys.readouterr().out)["experiments"]] == NAMES
    assert NAMES[:7] == ["paradigm", "drift", "population", "eigen", "ants", "models", "redundancy"]
    assert main(["experiment"]) == 0
    assert "--alpha 1/1000" in capsys.readouterr().out


def test_all_writes_one_page_with_every_figure_table_and_slip(tmp_path, capsys):
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    status = main(["experiment", "all", "--jobs=1", "--json", f"--out={tmp_path}", *flags])
    printed = json.loads(capsys.readouterr().out)
    assert status == 1 and not printed["ok"]  # eight generations show no effect
    assert all({"name", "value", "ok"} <= set(check) for check in printed["checks"])
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert page.count("<svg") == page.count("The paper says") == len(NAMES)
    assert all(f"<li>S{k}" in page for k in range(1, 10))
    links = re.findall(r'<a href="([^#"]+)"', page)
    assert {f"{name}.{suffix}" for name in NAMES for suffix in ("png", "csv")} <= set(links)
    assert all((tmp_path / link).stat().st_size for link in links)
    for path in tmp_path.glob("*.csv"):
        rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
        assert len(rows) > 1 and len(set(map(len, rows))) == 1


def test_the_seed_fixes_the_result_whatever_the_jobs():
    def rows(**how):
        return evocert.experiment("population", **SMALL, **how).tables["population.csv"].rows

    assert rows(seed=5, jobs=1) == rows(seed=5, jobs=2) != rows(seed=6, jobs=1)


def test_the_recorded_command_repeats_the_run(capsys):
    result = evocert.experiment("population", target="ABCABCABC", alpha=0.05, jobs=1, **SMALL)
    main([*shlex.split(result.command)[1:], "--jobs=1", "--json"])
    assert json.loads(capsys.readouterr().out)["checks"] == result.to_json()["checks"]


@pytest.mark.parametrize("name", ["drift", "population"])
@pytest.mark.parametrize("rate", [0, 1])
def test_extreme_rates_give_an_answer(name, rate):
    rates = dict.fromkeys(("alpha", "beta", "gamma"), rate)
    assert not evocert.experiment(name, jobs=1, runs=2, generations=3, samples=1, **rates).ok


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing", "no experiment"),
        ("--runs 3", "name the experiment"),
        ("eigen --alpha 0.1", "has no setting --alpha"),
        ("drift --alpha 2", "from 0 to 1"),
        ("drift --beta x", "not a rational number"),
        ("drift --runs 2.5", "an integer"),
        ("all --generations 10^9", "1,000,000"),
        ("population --size 10000 --samples 10000", "past the limit"),
        ("population --target XYXY", "alphabet"),
        ("population --target ABCDE", "--block"),
        ("population --target ''", "from 1 to 100"),
        ("population --alphabet '$ABCDE$'", "only the letters"),
        ("ants --shape '#.#'", "joined"),
        ("ants --shape '<b>'", "a shape has"),
        ("paradigm --seed 2^128", "--seed"),
    ],
)
def test_bad_input_is_refused_before_any_work(words, message, tmp_path, capsys):
    assert main(["experiment", *shlex.split(words), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_only_its_own_files_are_replaced(tmp_path):
    (tmp_path / "ants.csv").write_text("mine")
    with pytest.raises(evocert.InputError, match=r"ants\.csv"):
        evocert.experiment("ants", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    (tmp_path / "ants.csv").rename(tmp_path / "notes.csv")
    for shape in ("##", "###"):
        assert evocert.experiment("ants", tmp_path, shape=shape)
    assert len((tmp_path / "ants.csv").read_text().splitlines()) == 4
    assert (tmp_path / "notes.csv").read_text() == "mine"
