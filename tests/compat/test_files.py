"""What a release stored opens whole, and new results keep its keys."""

import json
import re
import shutil
import tarfile

import pytest

from support import compat, tables
from support.command import Tacho

# Which command shows the result of one that has no -i.
READERS = {"regions": "stat", "doctor": "report", "tables": "report", "diff": "report"}


def each(pattern):
    paths = [path for release in compat.RELEASES for path in sorted(release.glob(pattern))]
    return pytest.mark.parametrize(
        "path", paths, ids=[f"{path.relative_to(compat.KEPT).parts[0]}-{path.stem}"
                            for path in paths])


def lacking(old, new, place=""):
    """The places where `new` lacks a value of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [found for key in old
                for found in lacking(old[key], new.get(key, ...), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [found for i, pair in enumerate(zip(old, new))
                for found in lacking(*pair, f"{place}[{i}]")]
    return [] if old == new else [place]


@each("srv/*.data")
def test_a_recording_gives_the_samples_that_perf_found(tacho, path):
    release = path.parents[1]
    expected = compat.load(release / f"perf/{path.stem}.json")
    # A pack needs no other file.
    source = ["-i", path, "--symfs", tacho.cwd if path.stem == "packed" else release]
    # tacho also unwinds the copies of the stack that `mem record` takes, where perf does not.
    depth = "--hide-call-graph" if path.stem == "mem" else "--no-inline"
    script = tacho("script", depth, *source, *compat.SCRIPT_FIELDS)
    assert expected and compat.stacks(script.stdout) == expected

    report = tacho.json("report", *source)
    assert [sum(event[key] for event in report["events"]) for key in ("samples", "period")] == [
        sum(column) for column in zip(*expected.values())]
    assert (report["recording"]["host"], report["sampling"]["source"]) == ("example", "timer")


@pytest.mark.parametrize("release", compat.RELEASES, ids=lambda path: path.name)
class TestWhatPerfDoesNotRead:
    def test_waits(self, tacho, release):
        def waits(result):
            return {row["wait"]: row["period"] for row in result["profile"]}
        now = tacho.json("report", "-i", release / "srv/off-cpu.data", "--symfs", release,
                         "--sort", "wait")
        assert "futex total_lock" in waits(now)
        assert waits(now) == waits(compat.load(release / "results/report-waits.json"))

    def test_memory_accesses(self, tacho, release):
        result = tacho.json("mem sharing", "-i", release / "srv/mem.data", "--symfs", release)
        line, = result["sharing"]
        assert (line["kind"], {access["field"] for access in line["accesses"]}) == (
            "false", {"traffic.received", "traffic.sent"})

    def test_packed_source(self, tacho, release):
        listing = tacho("annotate", "-i", release / "srv/packed.data", "checksum").stdout
        assert "sum = (sum + data[i]) % modulus;" in listing

    def test_tables(self, built, workdir, release):
        built("tacho-tables")
        tacho = Tacho(built("tacho"), workdir,
                      env={"XDG_CACHE_DIR": None, "XDG_CACHE_HOME": workdir})
        tacho("tables", "install", release / "tables.tar.gz")
        with tarfile.open(release / "tables.tar.gz") as pack:
            for member in pack:
                installed = workdir / "tacho/tables" / member.name
                assert installed.read_bytes() == pack.extractfile(member).read()
        for cpu, origin in ((tables.SKYLAKE, "intel"), (tables.ZEN4, "linux")):
            assert tacho.json("tables", "--cpu-id", cpu)["table_sources"][0]["origin"] == origin


@each("results/*.json")
def test_a_result_is_shown_again(tacho, path):
    stored = compat.load(path)
    command = READERS.get(stored["command"], stored["command"])
    assert lacking(stored, tacho.json(command, "-i", path)) == []
    for form in ("text", "csv", "html"):
        shown = tacho(*command.split(), "-i", path, "--format", form).stdout
        assert shown.count("\n") > 2
        for note in stored["notes"]:
            assert note["summary"].split()[0] in shown


@each("results/stat.json")
def test_a_new_result_is_compared_with_an_old_one(tacho, workdir, path):
    (workdir / "new.json").write_text(json.dumps(tacho.json("stat", "-r", 2, "true")))
    assert "page-faults" in tacho("diff", path, "new.json").stdout


@each("results/diagnose-lock.json")
def test_an_old_diagnosis_is_a_baseline(tacho, built, path):
    result = tacho.json("diagnose", "--baseline", path, "--", built("examples/hot-loop"))
    assert result["baseline"]["before_verdict"] == "lock-bound"
    assert {row["status"] for row in result["baseline"]["findings"]
            if row["kind"] == "lock-bound"} == {"gone"}


KINDS = {bool: "truth", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def kinds(value, place=""):
    """Each key's place, such as ".counters[].event", with the kind of its value, or None."""
    yield place, KINDS.get(type(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from kinds(inner, f"{place}.{key}")
    elif isinstance(value, list):
        for row in value:
            yield from kinds(row, f"{place}[]")


def lost_keys(old, new):
    """The keys of `old` that `new` lacks, or whose values are now of another kind."""
    found = set(kinds(new))
    places = {place for place, _ in found}
    return {place for place, kind in kinds(old)
            if not (found & {(place, kind), (place, None)} or kind is None and place in places)}


def test_a_lost_or_changed_key_is_noticed():
    old = {"rows": [{"a": 1, "b": 2, "c": None, "d": 3}], "gone": 1}
    new = {"rows": [{"a": "1", "b": None, "c": 1.5}], "added": 1}
    assert lost_keys(old, new) == {".gone", ".rows[].a", ".rows[].d"}
    assert lacking(old, new) == [".rows[0].a", ".rows[0].b", ".rows[0].c", ".rows[0].d", ".gone"]


# Whether threads wait for a CPU, or run at once. `mem sharing` shows the same keys from a file.
UP_TO_THE_SCHEDULER = re.compile(
    r"\.timeline\[]\.(cpu_wait|kernel)_percent|\.sharing\[]|\.findings\[]\.address")
RECIPES = [pytest.param(release, name, recipe, id=f"{release.name}-{name}")
           for release in compat.RELEASES
           for name, recipe in compat.load(release / "results.json").items()]


@pytest.mark.parametrize("release, name, recipe", RECIPES)
def test_a_new_result_has_the_released_keys(sim, built, workdir, release, name, recipe):
    shutil.copytree(release, workdir, dirs_exist_ok=True)
    words = [built(f"examples/{word[2:]}") if word.startswith("./") else word
             for word in recipe["words"].split()]
    # On the kind of machine that the release ran on, whatever this one is.
    tacho = sim(recipe["machine"]) if recipe["machine"] else sim("vm-no-pmu", "unprivileged")
    old = compat.load(release / f"results/{name}.json")
    lost = {place for place, _ in kinds(old)
            if not (recipe["command"] == "diagnose" and UP_TO_THE_SCHEDULER.match(place))}
    # A short run on a busy machine can leave a table empty, but not every time.
    for _ in range(6):
        lost &= lost_keys(old, tacho.json(recipe["command"], *words, cwd=workdir / "srv",
                                          env={"XDG_CACHE_DIR": None, "XDG_CACHE_HOME": workdir}))
        if not lost:
            break
    assert lost == set()


@pytest.mark.parametrize("release", compat.RELEASES, ids=lambda path: path.name)
def test_the_files_name_no_place_of_the_machine_that_made_them(release):
    allowed = re.compile(rb"/(srv|usr/lib|usr/include|lib|etc/ld\.so)")
    for path in release.rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        paths = re.findall(rb"(?<![\w.])/[a-z]{3,}/[\w.]+", content)
        assert [found for found in paths if not allowed.match(found)] == [], path
        assert b"kernel.kallsyms" not in content, path
