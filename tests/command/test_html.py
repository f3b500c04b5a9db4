"""What --format html writes, and what commands add for it. tests/web draws it."""

import json
import random

import pytest

from support.access_data import SpeRecording, server
from support.page import embedded
from support.samples import Calls, Samples
from support.toy_profile import toy

HTML = ("--format", "html", "-o", "r.html")


@pytest.mark.parametrize("words", [
    "stat true", "report", "annotate", "diff perf.data perf.data", "mem misses -i spe.data",
    "mem sharing -i spe.data", "mem numa -i spe.data", "doctor", "list", "tables",
])
def test_each_command_writes_a_page(tacho, workdir, words):
    toy(workdir, {"main;walk": 3})
    SpeRecording().accesses(server(50)).save(workdir / "spe.data")
    words = words.split()
    name = words[:2 if words[0] == "mem" else 1]
    tacho(*name, *HTML, *words[len(name):])
    assert embedded((workdir / "r.html").read_text())["command"] == " ".join(name)


def test_a_stored_report_gives_the_same_page_with_its_code(tacho, workdir, program):
    plain = program("symbols/plain.c")
    calls = Calls(plain)
    calls.fill(Samples(plain, stacks=True)).save(workdir / "perf.data")
    tacho("report", "--format", "json", "-o", "r.json")
    page = tacho("report", "--format", "html").stdout
    assert page == tacho("report", "-i", "r.json", "--format", "html").stdout
    code = embedded(page)["code"]
    assert [(row["symbol"], row["samples"]) for row in code] == [("hidden", 90), ("exported", 10)]
    assert {int(row["address"], 16): row["samples"] for row in code[0]["instructions"]
            if row["samples"]} == {calls.xor: 60, calls.entry: 30}


def test_diagnose_lists_the_line_that_it_names(tacho, built, perf_events):
    result = tacho.json("diagnose", "-g", built("examples/hot-loop"))
    line = result["lines"][0]
    source = next(row for row in result["code"] if row["symbol"] == line["symbol"])["source"]
    listed = next(row for row in source if row["line"] == line["line"])
    assert listed["samples"] == line["samples"] and listed["text"].strip() == line["text"]
    assert {"_start", line["symbol"]} <= {
        frame.get("symbol") for frame in result["call_trees"][0]["frames"]}


def test_a_page_for_the_terminal_is_refused_before_the_run(tacho, workdir):
    with tacho.terminal("stat", "--format", "html", "touch", "ran") as screen:
        assert "send it to a file" in screen.finish(status=125)
    assert not (workdir / "ran").exists()


@pytest.mark.parametrize("size", [10, 1_100_000, 1_100_001, 1_100_002])
def test_any_text_comes_back(tacho, workdir, size):
    text = "".join(random.Random(size).choices(["<", "</script>", "<!--", "\\", "é", "a"], k=size))
    result = {"schema": 1, "command": "new", "machine": {}, "notes": [], "findings": [],
              "things": [{"text": text[:size], "count": 2**64 - 1}]}
    (workdir / "r.json").write_text(json.dumps(result))
    page = tacho("diagnose", "-i", "r.json", "--format", "html").stdout
    assert embedded(page) == result
    assert len(page) < 200_000 + size / 2
