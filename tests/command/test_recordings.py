"""tacho report on real recordings from other machines, against perf's answers."""

import collections
import json

import pytest

from support.paths import SHARED

FOLDER = SHARED / "data/recordings"
EXPECTED = (json.loads((FOLDER / "expected.json").read_text())["recordings"]
            if FOLDER.is_dir() else {"none": {"oracle": "absent"}})
READABLE = [name for name, facts in EXPECTED.items() if facts["oracle"]]


def report(tacho, name, *args):
    return tacho.json("report", "-i", FOLDER / name, "--symfs", tacho.cwd, *args)


def top_five(result, event, key):
    sums = collections.defaultdict(lambda: [0, 0])
    for row in result["profile"]:
        if row["event"] == event and row["samples"]:
            sums[row[key]][0] += row["period"]
            sums[row[key]][1] += row["samples"]
    ranked = sorted(sums.items(), key=lambda item: (-item[1][0], -item[1][1], item[0]))
    return [{"name": name, "samples": samples, "period": period}
            for name, (period, samples) in ranked[:5]]


@pytest.mark.parametrize("name", READABLE)
def test_totals_commands_and_libraries_are_perfs(shared, tacho, name):
    facts = EXPECTED[name]
    result = report(tacho, name)
    assert [{"name": row["event"], "samples": row["samples"], "period": row["period"]}
            for row in result["events"]] == facts["events"]
    assert top_five(result, facts.get("top_event"), "comm") == facts.get("top_comm", [])
    assert top_five(result, facts.get("top_event"), "dso") == facts.get("top_dso", [])
    assert result["sampling"]["lost_samples"] == (
        facts["lost"]["lost_events"] + (facts["lost"]["total_lost_samples"] or 0))
    assert "damaged_at" not in result["recording"]


def test_a_file_without_a_size_is_read_with_a_warning(shared, tacho):
    result = report(tacho, "unfinished.data")
    assert "unfinished" in result["notes"][0]["summary"]
    assert "damaged_at" not in result["recording"]


def test_script_gives_every_branch(shared, tacho):
    text = tacho("script", "-i", FOLDER / "lbr-skylake-4.14.data", "-F", "brstack").stdout
    assert len(text.split()) == EXPECTED["lbr-skylake-4.14.data"]["branch_stack"]["entries"]
