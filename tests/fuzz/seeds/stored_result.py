import json

from support.paths import ROOT

TREE = {"event": "cycles", "samples": 6, "period": 60, "measure": "samples",
        "frames": [{"comm": "app"}, {"symbol": "main", "dso": "app", "file": "a.c", "line": 3},
                   {"symbol": "step", "dso": "app", "inlined": True}, {"wait": "futex lock"}],
        "stacks": "0 0 1 1 10,2 2 3 30,2 3 2 20"}
ROW = {"event": "cycles", "comm": "app", "symbol": "main", "file": "a.c", "line": 3, "samples": 4,
       "percent": 66.7, "total_percent": 100, "cpi": 1.5, "ratio_quality": "estimated"}


def seeds():
    report = {"schema": 1, "command": "report", "events": [{"event": "cycles", "unit": "ns"}],
              "profile": [ROW], "call_trees": [TREE]}
    yield json.dumps(report)
    yield json.dumps({**report, "callers": [{**ROW, "depth": depth} for depth in (0, 1, 2, 1)],
                      "branches": [{"from_symbol": "main", "to_dso": "app", "percent": 5}]})
    yield json.dumps({**report, "command": "diff",
                      "call_trees": [{**TREE, "side": side} for side in ("before", "after")]})
    for path in sorted(ROOT.glob("tests/compat/0.1.0/results/*.json")):
        yield json.dumps(json.loads(path.read_text()), separators=",:")
