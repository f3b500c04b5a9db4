"""Text, JSON and CSV."""

import csv
import io
import json
import random
import re
import shutil

import pytest

from support import process

ESCAPE = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|[78DM])")
HOSTILE = ["=1+1", "\x1b[31mred", 'a,"b"\nc', "\udcff\udcfe", "%s%n"]


@pytest.fixture
def stored(tacho, built):
    tacho("diagnose", "--format", "json", "-o", "r.json", built("examples/lock-convoy-fixed"))
    return "r.json"


def on_terminal(tacho, *words, **options):
    with tacho.terminal(*words, **options) as screen:
        return screen.finish()


def test_text_fits_and_is_plain_unless_on_a_terminal(tacho, stored):
    piped = tacho("diagnose", "-i", stored).stdout
    coloured = on_terminal(tacho, "diagnose", "-i", stored)
    plain = on_terminal(tacho, "diagnose", "-i", stored, env={"NO_COLOR": "1"})
    assert piped.isascii() and "\x1b" not in piped + plain
    assert "█" in plain and plain == ESCAPE.sub("", coloured) != coloured
    assert max(map(len, (piped + plain).splitlines())) <= 80


def test_a_stored_result_comes_back_unchanged(tacho, stored, workdir):
    original = (workdir / stored).read_text()
    assert tacho("diagnose", "-i", stored, "--format", "json").stdout == original
    edited = "\ufeff" + json.dumps(json.loads(original), indent=1).replace("\n", "\r\n")
    (workdir / "edited.json").write_text(edited, encoding="utf-8")
    assert tacho.json("diagnose", "-i", "edited.json") == json.loads(original)


def test_csv_has_the_rows_of_the_json(tacho, stored, workdir):
    result = json.loads((workdir / stored).read_text())
    rows = list(csv.DictReader(io.StringIO(tacho("diagnose", "-i", stored, "--format=csv").stdout)))
    assert all(None not in row and None not in row.values() for row in rows)
    seconds = [float(row["seconds"]) for row in rows if row["table"] == "time"]
    assert seconds == pytest.approx([row["seconds"] for row in result["time"]])


def test_a_view_survives_missing_and_mistyped_keys(tacho, stored, workdir):
    result = json.loads((workdir / stored).read_text())
    for value in (None, "x", -1e300):
        damaged = {
            name: [dict.fromkeys(row, value) for row in table] + table
            if isinstance(table, list) else table for name, table in result.items()
        }
        (workdir / "damaged.json").write_text(json.dumps(damaged))
        assert "lock-convoy-fixed" in tacho("diagnose", "-i", "damaged.json").stdout


@pytest.mark.parametrize("name", HOSTILE, ids=ascii)
def test_names_stay_text(tacho, workdir, name):
    shutil.copy(shutil.which("sleep"), workdir / name)
    words = ["sh", "-c", '"$0" 0.2 & "$0" 0.2; wait', f"./{name}"]
    tacho("diagnose", "--format", "json", "-o", "r.json", *words)
    expected = name.encode(errors="surrogateescape").decode(errors="replace")
    assert expected in [row["comm"] for row in tacho.json("diagnose", "-i", "r.json")["threads"]]
    text = tacho("diagnose", *words).stderr
    assert all(line.isprintable() for line in text.split("\n"))
    table = tacho("diagnose", "-i", "r.json", "--format", "csv").stdout
    names = [row["comm"] for row in csv.DictReader(io.StringIO(table)) if row["comm"]]
    assert len(names) >= 3 and not any(n[0] in "=+-@" or "\x1b" in n for n in names)


def test_the_command_is_quoted_as_a_shell_reads_it(tacho):
    chance = random.Random(4)
    words = ["".join(chance.choices("a '\"$`\\*;\n~#=", k=size % 6)) for size in range(200)]
    quoted = tacho.json("diagnose", "true", *words)["run"]["target"]
    read = process.run("sh", "-c", f"printf '%s\\0' {quoted}").stdout
    assert read.split("\0")[1:-1] == words
