import signal

from renamer.report import stage
from renamer.report.stage import StageLine


def test_a_tick_draws_the_stage_and_the_end_wipes_it(capfd, monkeypatch):
    monkeypatch.setattr(stage, "TICK", 3600)
    line = StageLine(enabled=True)

    line.show("scanning")
    line.show("binding")
    assert capfd.readouterr().err == ""
    signal.raise_signal(signal.SIGALRM)
    line.show("")

    drawn, wiped, rest = capfd.readouterr().err.split("\r")
    assert drawn.startswith("binding… ")
    assert (wiped, rest) == (" " * len(drawn), "")
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
