import builtins

from netsim.sweep import stopwatch


def test_imports_are_not_counted(tmp_path, monkeypatch):
    clock = [0]
    monkeypatch.setattr(stopwatch, "process_time", lambda: clock[0])
    monkeypatch.setattr(stopwatch, "clock", clock, raising=False)
    (tmp_path / "slow.py").write_text("from netsim.sweep.stopwatch import clock\nclock[0] += 100")
    monkeypatch.syspath_prepend(tmp_path)
    before = builtins.__import__
    with stopwatch.Stopwatch() as watch:
        clock[0] += 1
        import slow  # noqa: F401

        clock[0] += 2
    assert (clock[0], watch.seconds) == (103, 3)
    assert builtins.__import__ is before
