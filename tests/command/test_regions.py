"""libtacho's markers, and how `tacho stat` shows them."""

import json

import pytest

from support import host
from support.command import Command
from support.paths import BUILD
from support.tables import intel_tree

pytestmark = pytest.mark.usefixtures("unprivileged_perf_events")


@pytest.fixture
def marked(built, workdir):
    """Runs a way of marked.c without privileges."""
    def run(way, events="page-faults", **env):
        program = Command(built("tests/programs/library/marked"), workdir, unprivileged=True)
        return program(way, env={"TACHO_EVENTS": events, "TACHO_OUTPUT": "out.json", **env})
    return run


def load(path):
    return json.loads(path.read_text())


def by_region(result, *keys):
    return {row["region"]: tuple(row[key] for key in keys)
            for row in result["counters"] if "region" in row}


def summaries(result):
    return " ".join(note["summary"] for note in result["notes"])


def test_eight_migrating_threads_get_their_own_faults(nobody, built, workdir):
    run = nobody("stat", "-e", "page-faults", "--format", "json", "-o", "out.json",
                 built("tests/programs/library/migrate"))
    pages = dict(map(int, line.split()) for line in run.stdout.splitlines())
    result = load(workdir / "out.json")
    assert sorted(pages.values()) == list(range(100, 900, 100))
    assert {row["tid"]: (row["value"], row["min"], row["max"], row["calls"])
            for row in result["counters"] if "region" in row} == {
        tid: (3 * count, count, count, 3) for tid, count in pages.items()}
    assert [(row["value"], row["threads"]) for row in result["regions"]] == [(10800, 8)]


def test_regions_nest_and_recurse_and_the_library_prints_nothing(marked, workdir):
    run = marked("nested")
    assert run.stdout + run.stderr == ""
    regions = by_region(load(workdir / "out.json"),
                        "value", "calls", "recursive_calls", "min", "max")
    assert regions["inner"] == (60, 3, 0, 10, 30)
    assert regions["again"] == (3, 3, 3, 1, 1)
    assert regions["outer"] == (68, 1, 0, 68, 68)


def test_a_region_around_threads_says_whose_work_it_covers(marked, workdir):
    marked("around-threads")
    value, covers = by_region(load(workdir / "out.json"), "value", "covers")["spawn"]
    assert value < 1000 and covers == "thread"
    marked("around-threads", TACHO_INHERIT=1)
    value, covers = by_region(load(workdir / "out.json"), "value", "covers")["spawn"]
    assert 4000 <= value < 5000 and covers == "thread+children"


def test_an_unprivileged_region_has_its_true_context_switches(marked, workdir):
    marked("sleeps", "context-switches,duration_time,cpu-migrations")
    switches, duration, migrations = load(workdir / "out.json")["counters"]
    assert 50 <= switches["value"] < 100
    assert duration["value"] >= 50e6 and duration["unit"] == "ns"
    if host.refusal("cpu-migrations:k", True):
        assert (migrations["value"], migrations["quality"]) == (None, "unsupported")


def test_ended_threads_free_their_counters_and_are_summed_past_the_limit(marked, workdir):
    marked("many-threads")
    rows = load(workdir / "out.json")["counters"]
    assert len(rows) == 1025
    assert [row["calls"] for row in rows if "tid" not in row] == [1100 - 1024]


@pytest.mark.parametrize("pattern", ["out.json", "%p%%.json"])
def test_processes_never_overwrite_each_others_file(marked, workdir, pattern):
    marked("forks", TACHO_OUTPUT=pattern)
    results = {path.name: load(path) for path in workdir.iterdir()}
    assert sorted(region for result in results.values() for region in by_region(result)) == [
        "child", "child", "child", "parent"]
    if pattern == "out.json":
        assert by_region(results["out.json"], "value") == {"parent": (10,)}
    else:
        assert all(name == f"{result['counters'][0]['pid']}%.json"
                   for name, result in results.items())


def test_no_counter_survives_exec(marked):
    run = marked("execs")
    assert by_region(json.loads(run.stderr), "calls") == {"before": (1,)}
    assert "/proc/" in run.stdout and "perf_event" not in run.stdout


def test_mistakes_are_noted_and_names_stay_text(marked, nobody, workdir):
    marked("mistakes")
    result = load(workdir / "out.json")
    assert by_region(result, "value", "quality")["open"] == (None, "not-counted")
    assert "'stray' was ignored" in summaries(result) and "'open' is left out" in summaries(result)
    text = nobody("stat", "-i", "out.json").stdout
    assert "Region \\x1b[31m" in text and "\x1b" not in text


def test_names_past_the_limit_are_refused(marked, workdir):
    marked("many-names")
    result = load(workdir / "out.json")
    assert len(result["counters"]) == 4096 and "Some regions" in summaries(result)


def test_a_mistyped_event_is_explained_in_the_file(marked, workdir):
    marked("spins", "page-fualts")
    result = load(workdir / "out.json")
    assert result["counters"] == [] and "page-faults" in result["notes"][0]["remedy"]


def test_an_unwritable_file_is_told_of_only_on_request(marked):
    assert marked("spins", TACHO_OUTPUT="no/file").stderr == ""
    assert "no/file" in marked("spins", TACHO_OUTPUT="no/file", TACHO_VERBOSE=1).stderr


def test_stat_shows_regions_beside_the_users_own_file(nobody, built, workdir):
    text = nobody("stat", "-e", "page-faults", built("tests/programs/library/marked"), "nested",
                  env={"TACHO_OUTPUT": "own.json", "TMPDIR": workdir}).stderr
    lines = text[text.index("Region inner"):].splitlines()
    assert lines[3].split() == ["page-faults", "60", "20", "10", "30", "0"]
    assert max(map(len, text.splitlines())) <= 80
    assert [path.name for path in workdir.iterdir()] == ["own.json"]


def test_a_regions_hardware_counts_give_its_cpi(sim):
    result = sim("zen4").json("stat", "-e", "cycles,instructions",
                              BUILD / "tests/programs/library/marked-sim", "spins")
    cpi, = (row for row in result["metrics"] if row.get("region") and row["name"] == "cpi")
    assert cpi["value"] == pytest.approx(1.25, rel=0.05)


def test_the_library_counts_a_tables_event(sim, workdir):
    tacho = sim("skylake-sp", pmus={"cpu": {"rates": {"0xc4": 1, "0xc0": 4}}})
    result = tacho.json("stat", "-e", "A.B,instructions",
                        BUILD / "tests/programs/library/marked-sim", "spins",
                        env={"TACHO_TABLES": intel_tree(workdir / "tables")})
    counts = {row["event"]: row["value"] for row in result["counters"] if row.get("region")}
    assert counts["A.B"] / counts["instructions"] == pytest.approx(0.25, rel=0.05)


def test_the_example_counts_alike_on_one_cpu_and_on_many(built, workdir):
    lines = Command(built("examples/migration"), workdir, unprivileged=True)().stdout.splitlines()
    faults = [int(line.split()[1]) for line in lines if "page-faults" in line]
    assert len(faults) == 2 and all(1000 <= count < 1200 for count in faults)


def test_regions_that_were_never_written_get_a_note(nobody, built):
    result = nobody.json("stat", "-e", "faults", built("tests/programs/library/marked"), "dies")
    assert "The regions of a process are missing" in summaries(result)


def test_a_file_in_a_handles_place_is_left_alone(marked):
    assert marked("reuses-beside-handle").returncode == 0


def test_another_threads_counter_is_not_taken_for_ones_own(marked, workdir):
    marked("reuses-for-counters", events="page-faults")
    assert by_region(load(workdir / "out.json"), "value")["after"] == (None,)


@pytest.mark.parametrize("events", ["minor-faults,page-faults", "page-faults"])
def test_a_file_in_a_counters_place_gives_no_count(marked, workdir, events):
    marked("reuses-descriptors", events=events)
    result = load(workdir / "out.json")
    assert by_region(result, "value") == {"before": (1,), "after": (None,)}
    assert "Calls of 'after' are left out" in summaries(result)
