"""The examples in the manual run, page by page, in an empty directory.

A `console` block's `$ evocert` lines must exit with 0, or with N where they end in `# exit N`.
Any lines shown beneath one must be printed by it, in that order, with `...` for what is left out.
A `python` block is run, as a doctest if it has prompts. A block that opens with
`# NAME.toml` or `% NAME.tex` is saved under that name.
"""

import doctest
import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from evocert.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ evocert (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_examples(text):
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(text):
        if language in ("toml", "latex") and (saved := re.match(r"[#%] (\S+\.\w+)\n", code)):
            Path(saved[1]).write_text(code, encoding="utf-8")
        elif language == "console":
            for line, shown in COMMAND.findall(code.replace("\\\n", " ")):
                run_command(line, shown)
        elif language == "python" and ">>>" in code:
            test = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, clear_globs=False).failed, code
            names = test.globs
        elif language == "python":
            exec(code, names)


def run_command(line, shown):
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        try:
            status = main(shlex.split(line, comments=True))
        except SystemExit as stop:
            status = stop.code
    expected = re.search(r"# exit (\d+)$", line)
    assert status == (int(expected[1]) if expected else 0), f"{line}\n{printed.getvalue()}"
    rest = " ".join(printed.getvalue().split())
    for piece in filter(None, (" ".join(x.split()) for x in re.split(r"\n|\.\.\.|…", shown))):
        _, found, rest = rest.partition(piece)
        assert found, f"{line} does not print `{piece}`, but:\n{printed.getvalue()}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "```console\n$ evocert prove missing.toml\n```",
        "```console\n$ evocert prove --show 1<2\nrefuted claim\n```",
        "```python\n>>> 1 + 1\n3\n```",
    ],
)
def test_wrong_example_fails(text):
    with pytest.raises(AssertionError):
        run_examples(text)


def read_prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_links_resolve(page):
    text = re.sub(r"`[^`\n]*`", "", read_prose(page))
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in list_anchors(target), f"{name}#{anchor}"
