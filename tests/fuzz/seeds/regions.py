import json

ROW = {"region": "inner", "pid": 7, "tid": 7, "event": "cycles", "value": 60, "unit": "",
       "quality": "measured", "running_percent": 100.0, "calls": 3, "recursive_calls": 0, "min": 10,
       "max": 30, "overhead": 0.5, "covers": "thread", "modes": "user+kernel"}


def seeds():
    rows = [ROW, {**ROW, "event": "instructions"}, {**ROW, "tid": 8, "quality": "scaled"},
            {**ROW, "region": "outer", "value": None, "quality": "not-counted"}]
    yield json.dumps({"schema": 1, "command": "regions", "counters": rows,
                      "notes": [{"summary": "Not counted: a.", "cause": "b", "remedy": "c"}]})
