import threading

import pytest

import evocert
from checks.claims import verdict_stream
from checks.claims.verdict_stream import VerdictStream


@pytest.fixture
def results():
    return evocert.prove(["1 < 2", "1 < 3"], jobs=1)


def test_stream_restores_the_file_order(results, capsys):
    with VerdictStream(has_several_files=False, explain=False) as stream:
        stream.add_result(1, results[1])
        stream.add_result(0, results[0])
        assert capsys.readouterr().out.split() == ["proved", "claim-1", "proved", "claim-2"]


def test_stream_prints_a_verdict_that_waits_too_long(results, capsys, monkeypatch):
    monkeypatch.setattr(verdict_stream, "MAX_DELAY_SECONDS", 0)
    with VerdictStream(has_several_files=False, explain=False) as stream:
        stream.add_result(1, results[1])
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.join(timeout=30)
        assert capsys.readouterr().out.split() == ["proved", "claim-2"]


def test_stream_prints_pending_verdicts_on_interrupt(results, capsys):
    with pytest.raises(KeyboardInterrupt), VerdictStream(False, False) as stream:
        stream.add_result(1, results[1])
        raise KeyboardInterrupt
    assert capsys.readouterr().out.split() == ["proved", "claim-2"]
