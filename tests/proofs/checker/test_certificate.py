"""What each verdict has to show, how files are read, and the checker with nothing installed."""

import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from checks.catalogue import load
from proofs.checker.__main__ import main
from proofs.checker.certificate import check_directory, get_certificate_filename, replay_certificate
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.polynomial import make_atom
from tests.proofs.checker.builders import HOLDS, add_rows, make_claim, split_on_assumptions

ROOT = Path(__file__).parents[3]
FIXTURES = ROOT / "tests" / "data"
CLAIMS = FIXTURES / "certificates" / "claims.toml"


def make_certificate(claim, verdict, proof=(HOLDS,), **point):
    proofs = {"proof": split_on_assumptions(claim, list(proof)), "point_proof": [HOLDS]}
    return {"format": 1, "verdict": verdict, "terms": {}, "point": point} | proofs


@pytest.mark.parametrize(
    ("text", "verdict", "good", "bad"),
    [
        ("x > 1 => x > 0", "proved", {"x": "2"}, {"x": "1"}),
        ("n > 1 => n > 0", "proved", {"n": "4/2"}, {"n": "3/2"}),
        ("x^2 >= 0", "proved", {"x": "sqrt(2)"}, {"x": "1/0"}),
        ("x > 0 => x > 1", "refuted", {"x": "1/2"}, {"x": "2"}),
        ("x > 0 => x > 1", "refuted", {"x": "1"}, {"x": "0"}),
        ("n^2 > n", "refuted", {"n": "1"}, {"n": "1/2"}),
        ("1/x > 0", "refuted", {"x": "-1"}, {"x": "0"}),
        ("1/x > 0", "undefined", {"x": "0"}, {"x": "-1"}),
        ("1/x > 0", "undefined", {"x": "1 - 1"}, {"x": "1"}),
        ("1/x > 0", "undefined", {"x": "0"}, {"x": "1/0"}),
        ("1/x > 0 => x > 1", "refuted", {"x": "1"}, {"x": "0"}),
        ("x > 0", "refuted", {"x": "0"}, {}),
        ("x > 0", "refuted", {"x": "0"}, {"x": "0", "y": "0"}),
        ("x > 0", "refuted", {"x": "0"}, {"x": "-x^2"}),
        ("x > y", "refuted", {"x": "0", "y": "0"}, {"x": "0", "y": 0}),
        ("x > 0", "refuted", {"x": "0"}, {"x": "0 > 1"}),
    ],
)
def test_point_must_match_verdict(text, verdict, good, bad):
    claim = make_claim(text)
    assert replay_certificate(claim, make_certificate(claim, verdict, **good)) == verdict
    with pytest.raises(CertificateError):
        replay_certificate(claim, make_certificate(claim, verdict, **bad))


def test_admissible_point_alone_is_rejected():
    with pytest.raises(CertificateError, match="sign is needed"):
        replay_certificate(
            make_claim("x > 0"), make_certificate(make_claim("x > 0"), "proved", x="1")
        )


def test_vacuity_proof_cannot_use_holds():
    empty, inhabited = make_claim("x > y; y > p; p > x => 1 > 0"), make_claim("x > 0 => 1 > 0")
    cycle = [add_rows("x - y", "y - p", "p - x")]
    assert replay_certificate(empty, make_certificate(empty, "vacuous", cycle)) == "vacuous"
    with pytest.raises(CertificateError, match="claim is not true"):
        replay_certificate(inhabited, make_certificate(inhabited, "vacuous"))
    with pytest.raises(CertificateError, match="claim is not true"):
        replay_certificate(empty, make_certificate(empty, "proved", cycle, x="0", y="0", p="0"))


SQUARE = make_claim("x^2 >= 0")
VALID_CERTIFICATE = make_certificate(SQUARE, "proved", x="1")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": 2}, "format 2"),
        ({"format": "1"}, "not a certificate"),
        ({"verdict": "unknown"}, "no verdict"),
        ({"terms": []}, "not a certificate"),
        ({"terms": {"a": 1}}, "must be text"),
        ({"proof": None}, "proof is missing"),
        ({"proof": "holds"}, "proof is missing"),
        ({"proof": [[]]}, "cannot end so"),
        ({"proof": [7]}, "cannot end so"),
        ({"proof": [["sum", "x"]]}, "cannot end so"),
        ({"proof": [["exp", 1, 1], HOLDS]}, "must be text"),
        ({"proof": [["exp", "x", True], HOLDS]}, "no such step"),
        ({"proof": [["exp", "x", 1.0], HOLDS]}, "no such step"),
        ({"proof": [["order", "x"], HOLDS]}, "no such step"),
        ({"proof": [["magic", "x"], HOLDS]}, "no such step"),
        ({"proof": [["mono", "t", "t", "0", "1", 0, [], [HOLDS]], HOLDS]}, "no such step"),
        ({"proof": [["mono", "#0", "x", "0", "1", False, [], [HOLDS]], HOLDS]}, "not new"),
        ({"proof": [["exp", "x >", 1], HOLDS]}, "cannot be read"),
        ({"proof": [["exp", "a", 1], HOLDS], "terms": {"a": "b", "b": "a"}}, "too deeply"),
        ({"proof": [["exp", "x", 1], ["exp", "x", 2], HOLDS]}, r"^step 2 \('exp'\)"),
        ({"proof": [["lemma", "other", {}]]}, "is not proved"),
        ({"point": None}, "no point"),
        ({"point_proof": None}, "proof is missing"),
    ],
)
def test_malformed_certificate_is_rejected_with_reason(change, reason):
    with pytest.raises(CertificateError, match=reason):
        replay_certificate(SQUARE, VALID_CERTIFICATE | change)


def test_assumption_index_must_be_integer():
    claim = make_claim("x^2 < 0 => 1 > 0")
    assert (
        replay_certificate(claim, VALID_CERTIFICATE | {"verdict": "vacuous", "proof": [["out", 0]]})
        == "vacuous"
    )
    with pytest.raises(CertificateError, match="cannot end so"):
        replay_certificate(
            claim, VALID_CERTIFICATE | {"verdict": "vacuous", "proof": [["out", False]]}
        )


def test_named_term_cannot_shadow_variable():
    claim, proof = make_claim("exp(x) >= 1 + x"), [["exp", "a", 1], HOLDS]
    named = make_certificate(claim, "proved", proof, x="0") | {"terms": {"a": "x + 0", "x": "1"}}
    assert replay_certificate(claim, named) == "proved"
    with pytest.raises(CertificateError):
        replay_certificate(make_claim("x > 0"), named | {"point": {"x": "1"}})


def test_file_names_are_safe_and_distinct():
    ids = ["a b", "a/b", "a-b", "A-b", "../a-b", "", "ε", "con", "com1", "x" * 300, "x" * 301]
    names = [get_certificate_filename(x) for x in ids]
    assert len({name.lower() for name in names}) == len(ids)
    assert all(name.isascii() and name[0].isalpha() and "/" not in name for name in names)
    assert max(map(len, names)) < 100
    assert names[0] == "a-b-c8687a08aa5d.json" and names[-1].startswith("x" * 80 + "-")
    assert names[2] == "a-b.json" and not {"con.json", "com1.json"} & set(names)


def check_single_claim(directory, content, expect="proved"):
    table = f'[[claim]]\nid = "a"\nreal = "x"\nshow = "x^2 >= 0"\nexpect = "{expect}"'
    (directory / "a.toml").write_text(table)
    (directory / "certificates").mkdir(exist_ok=True)
    if content is not None:
        (directory / "certificates" / "a.json").write_bytes(content)
    return check_directory(load(directory / "a.toml"), directory)[0]


CERTIFICATE_BYTES = json.dumps(VALID_CERTIFICATE).encode()


@pytest.mark.parametrize(
    ("content", "expect", "verdict", "ok", "reason"),
    [
        (CERTIFICATE_BYTES, "proved", "proved", True, ""),
        (CERTIFICATE_BYTES, "refuted", "proved", False, "expected refuted"),
        (None, "proved", None, False, "no certificate"),
        (None, "vacuous", None, False, "no certificate"),
        (None, "refuted", None, False, "no certificate"),
        (None, "undefined", None, False, "no certificate"),
        (None, "unknown", None, True, "no certificate"),
        (CERTIFICATE_BYTES[:-5], "proved", None, False, "cut short"),
        (b"", "refuted", None, False, "cut short"),
        (b"\xff\x00\xfe", "proved", None, False, "cannot be read"),
        (b"[]", "proved", None, False, "not a certificate"),
        (b"[" * 100_000, "proved", None, False, "cannot be read"),
        (b"9" * 5_000_000, "proved", None, False, "too long"),
        (CERTIFICATE_BYTES + b" " * 20_000_000, "proved", None, False, "limit"),
    ],
    ids=lambda x: x[:12] if isinstance(x, bytes) else x,
)
def test_check_directory_reports_outcome(tmp_path, content, expect, verdict, ok, reason):
    found = check_single_claim(tmp_path, content, expect)
    assert (found.verdict, found.ok) == (verdict, ok)
    assert reason in found.reason


def test_check_directory_clears_caches(tmp_path):
    check_single_claim(tmp_path, CERTIFICATE_BYTES)
    assert make_atom.cache_info().currsize == 0


def test_missing_directory_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="not a directory"):
        check_directory(load(CLAIMS), tmp_path)


def test_command_lists_failed_claims(tmp_path, monkeypatch, capsys):
    def command(file):
        monkeypatch.setattr(sys, "argv", ["checker", str(tmp_path / file), str(tmp_path)])
        return main(), "".join(capsys.readouterr())

    check_single_claim(tmp_path, CERTIFICATE_BYTES)
    assert command("a.toml") == (0, "1 of 1 claims replayed, 0 failed\n")
    (tmp_path / "certificates" / "a.json").unlink()
    status, output = command("a.toml")
    assert status == 1 and "FAILED a:" in output and "0 of 1 claims replayed, 1 failed" in output
    check_single_claim(tmp_path, None, "refuted")
    assert command("a.toml")[0] == 1
    (tmp_path / "certificates" / "a.witness.json").write_text("{}")
    assert command("a.toml") == (
        0,
        "NOT CHECKED a: it has only a witness, for `evocert check`\n"
        "0 of 1 claims replayed, 0 failed, 1 not checked\n",
    )
    status, output = command("b.toml")
    assert status == 2 and "b.toml: cannot read it" in output


@pytest.mark.parametrize(("written", "shown"), [("ε", rb"\u03b5:"), (r"\u001b", rb"\x1b:")])
def test_command_escapes_unprintable_id(tmp_path, monkeypatch, written, shown):
    (tmp_path / "a.toml").write_bytes(f'[[claim]]\nid = "{written}"\nshow = "1 > 0"'.encode())
    monkeypatch.setattr(sys, "argv", ["checker", str(tmp_path / "a.toml"), str(FIXTURES)])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main() == 1
    assert b"FAILED " + shown in sys.stdout.buffer.getvalue()


def test_documented_certificate_replays():
    page = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
    written = json.loads(re.search(r"```json(.*?)```", page, re.DOTALL)[1])
    assert replay_certificate(make_claim("x > 0 => log(x) <= x - 1"), written) == "proved"


def test_certificates_of_format_1_replay():
    file = load(CLAIMS)
    assert [x.verdict for x in check_directory(file, FIXTURES)] == [x.expect for x in file.claims]


def test_command_rejects_edited_claim_with_nothing_installed(tmp_path):
    shutil.copytree(ROOT / "proofs" / "checker", tmp_path / "proofs" / "checker")
    shutil.copy(ROOT / "proofs" / "__init__.py", tmp_path / "proofs")
    text = (CLAIMS).read_text()

    def checker(claims):
        (tmp_path / "claims.toml").write_text(claims)
        command = [
            sys.executable,
            "-S",
            "-E",
            "-O",
            "-m",
            "proofs.checker",
            "claims.toml",
            FIXTURES,
        ]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    assert checker(text).returncode == 0
    edited = checker(text.replace("1/e <= (1 - 1/n)^(n-1)", "1/e <= (1 - 1/n)^n"))
    assert edited.returncode == 1
    assert edited.stdout.count("FAILED") == 1 and not edited.stderr
