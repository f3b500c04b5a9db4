"""The HTML report, used in a browser. One module, so that one browser serves it."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from support import process
from support.access_data import SpeRecording, server
from support.browser import PHONE
from support.perf_data import CALLCHAIN, RAW, SOFTWARE
from support.samples import Calls, Samples
from support.toy_profile import PID, Toy, at, toy

HOSTILE = "</script><img src=x onerror=alert(1)>\"'\n\x1b[31m\u202e=1+1"
SHOWN = "</script><img src=x onerror=alert(1)>\"'\n\\x1b[31m\\u202e=1+1"
STACKS = {"main;parse;leaf": 500, "main;walk;leaf": 200, "main;walk": 300}
ROW_HEIGHT = 20


@pytest.fixture
def show(tacho, visit, workdir):
    """show("mem numa", "-i", file): the page of a command, once it is drawn."""
    def draw(command, *args, using=tacho, **options):
        using(*command.split(), "--format", "html", "-o", "r.html", *args)
        page = visit(workdir / "r.html", **options)
        page.locator("main").wait_for()
        return page
    return draw


@pytest.fixture
def stored(show, workdir):
    """stored(command, table=rows, ...): the page of a result with those tables."""
    def draw(command, **tables):
        (workdir / "r.json").write_text(json.dumps({"schema": 1, "command": command, **tables}))
        return show("diagnose", "-i", "r.json")
    return draw


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def column(scope, title):
    index = scope.locator("th").all_text_contents().index(title)
    return scope.locator(f"tbody td:nth-child({index + 1})").all_text_contents()


def selected(page):
    return page.get_by_role("status", name="Selected").text_content()


def click_box(page, row, share):
    """At that share of the flame graph's width."""
    canvas = page.locator("canvas")
    canvas.click(position={"x": canvas.bounding_box()["width"] * share,
                           "y": (row + 0.5) * ROW_HEIGHT})
    return selected(page)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_diagnosis_starts_with_its_verdict(show, built):
    page = show("diagnose", "--duration", "0.5", built("examples/lock-convoy"), viewport=PHONE)
    assert page.locator("section h3").first().text_content().startswith("Verdict: ")
    shares = page.locator("#time .tile strong").all_text_contents()
    assert sum(float(share[:-1]) for share in shares) == pytest.approx(100, abs=1)
    assert page.locator(".timeline svg").count() > 1
    page.locator("#findings").get_by_role("link", name="Time split").click()
    assert page.url().endswith("#time") and fits(page)


def test_a_finding_leads_to_its_evidence(stored):
    def function(name, *lines):
        return {"symbol": name, "instructions": [], "source": [
            {"file": "a.c", "line": line, "samples": 1, "percent": 100 / line} for line in lines]}

    page = stored(
        "mem sharing", code=[function("first", 1), function("second", 2, 9)],
        findings=[{"kind": "false-sharing", "address": "0x100", "symbol": "second", "file": "a.c",
                   "line": 9}],
        sharing=[{"address": hex(64 * line), "accesses": []} for line in range(5)],
        call_trees=[{"frames": [{"symbol": "first"}, {"symbol": "second"}],
                     "stacks": "0 0 3 3,0 1 1 1"}])
    assert page.locator(".cache-line").last().get_attribute("open") is None
    for name in ("Cache line", "Flame graph", "a.c:9"):
        page.locator("#findings").get_by_role("link", name=name).click()
    assert page.locator(".cache-line").last().get_attribute("open") == ""
    assert page.get_by_role("status", name="Found").text_content() == "25.0% matched"
    assert page.locator(".marked .label").text_content() == "9"


def test_long_names_fold_their_templates(stored):
    long = "a_rather_long_type_name, " * 2
    names = {f"std::map<{long}std::less<int> >::operator->": "std::map<…>::operator->",
             f"std::operator<< <{long}char>": f"std::operator<< <{long}char>",
             f"<alloc::Vec<{long}A> as Drop>::drop": "<alloc::Vec<…> as Drop>::drop",
             "max<int>": "max<int>"}
    page = stored("report", profile=[{"symbol": name} for name in names])
    assert column(page, "Function") == list(names.values())


def test_a_page_that_was_cut_short_says_so(tacho, visit, workdir):
    (workdir / "r.html").write_text(tacho("list", "--format", "html").stdout[:-100])
    visit(workdir / "r.html").get_by_text("cut short").wait_for()


def test_a_timeline_has_each_threads_states(stored):
    page = stored("diagnose", threads=[{"tid": 5, "comm": "app", "working_seconds": 2}], timeline=[
        {"tid": 5, "time": 0, "seconds": 1, "user_percent": 100},
        {"tid": 5, "time": 1, "seconds": 1, "user_percent": 25, "lock_percent": 75}])
    lane = page.get_by_role("img", name="app 5")
    lane.hover(position={"x": lane.bounding_box()["width"] * 0.75, "y": 5})
    assert page.get_by_role("tooltip").locator("li").all_text_contents() == [
        "User code 25%", "Lock 75%"]


def test_the_flame_graph_zooms_searches_and_inverts(show, workdir):
    toy(workdir, STACKS)
    page = show("report", "--symfs", ".")
    flame = page.locator("#flame")
    sides = {click_box(page, 3, 0.1)[:4]}
    press(flame, "Reset zoom")
    sides.add(click_box(page, 3, 0.9)[:4])
    assert sides == {"pars", "walk"}
    page.keyboard.press("Escape")

    for query, found in [("LEAF", "70.0%"), ("/^(walk|leaf)$/", "100.0%"), ("/(/", "not a valid")]:
        flame.get_by_role("searchbox").fill(query)
        assert page.get_by_role("status", name="Found").text_content().startswith(found)

    press(flame, "Inverted")
    assert click_box(page, 1, 0.65).startswith("leaf70.0%")
    # Zoomed in, the caller with 500 of its 700 samples reaches past two thirds of the width.
    assert click_box(page, 2, 0.68).startswith("parse50.0%")
    page.keyboard.press("Escape")
    for key in ("ArrowDown", "ArrowRight", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    assert selected(page).startswith("main30.0%")


def test_the_flame_graph_has_waits(show, workdir):
    made = Toy(workdir)
    made.event("cpu-clock", CALLCHAIN, kind=SOFTWARE)
    waits = made.event("offcpu-time", CALLCHAIN | RAW, kind=SOFTWARE, config=10)
    made.start()
    made.run("main;walk", 1, period=10**8)
    made.run("main;idle", 3, period=10**8, event=waits, raw="futex queue_lock")
    made.save()
    page = show("report", "--symfs", ".")
    press(page, "Off CPU")
    assert click_box(page, 4, 0.9) == "futex queue_lock100.0%, ~300 ms, 3 samples"
    press(page, "Both")
    assert click_box(page, 3, 0.9).startswith("walk25.0%, ~100 ms")


def test_a_diff_has_its_changes_and_a_differential_graph(show, workdir):
    toy(workdir, {"main;parse": 500, "main;walk": 300, "main;idle": 200}, "old.data")
    toy(workdir, {"main;parse": 1000, "main;walk": 310}, "new.data")
    page = show("diff", "--symfs", ".", "old.data", "new.data")
    code = page.locator("#changes .table").last()
    assert dict(zip(column(code, "Name"), column(code, "Verdict"))) == {
        "parse": "more", "walk": "noise", "idle": "less"}

    def colour(share):
        return page.evaluate(f"""(canvas => [...canvas.getContext("2d").getImageData(
            canvas.width * {share}, 2 * {ROW_HEIGHT} + 2, 1, 1).data])(
            document.querySelector("canvas"))""")

    press(page.locator("#flame"), "Before")
    more, same, less = (red - blue for red, _, blue, _ in map(colour, (0.3, 0.7, 0.9)))
    assert more > 50 and abs(same) < 20 and less < -50
    assert click_box(page, 2, 0.3).startswith("parse+100.0%, from ~500 k to ~1.00 M")
    page.keyboard.press("Escape")
    assert "within noise" in click_box(page, 2, 0.7)


def test_a_function_links_to_its_shaded_code(show, workdir, program):
    plain = program("symbols/plain.c")
    calls = Calls(plain)
    calls.fill(Samples(plain, stacks=True)).save(workdir / "perf.data")
    page = show("report")
    assembly = page.get_by_role("region", name="Assembly")
    assert f"{calls.xor:x}" in assembly.locator(".marked", has_text="66.7%").text_content()
    hot, warm = (assembly.locator("tr", has_text=share) for share in ("66.7%", "33.3%"))
    shades = [float(re.findall(r"[\d.]+", row.get_attribute("style"))[-1]) for row in (hot, warm)]
    assert shades[0] > shades[1] > 0
    warm.click()
    line = process.run("addr2line", "-e", plain, hex(calls.entry)).stdout.split(":")[1].split()[0]
    assert page.get_by_role("region", name="plain.c").locator(".marked .label").inner_text() == line

    page.locator("#functions").get_by_role("link", name="exported").click()
    assert "exported" in page.get_by_role("combobox", name="Function").input_value()
    assert "hidden" in assembly.text_content()


def test_the_top_down_tree_drills_down(show, sim, program):
    page = show("topdown", "-l", 2, program("burn.c", "-pthread"), 50, using=sim("sapphire-rapids"))
    assert "bottleneck" in page.locator("summary", has_text="Memory Bound").inner_text()
    heavy = page.locator("summary", has_text="Heavy Operations")
    assert not heavy.is_visible()
    page.locator("summary", has_text="Retiring").press("Enter")
    assert heavy.is_visible()
    assert float(re.search(r"([\d.]+)%", heavy.inner_text())[1]) == pytest.approx(5, abs=1)


def test_a_phase_has_its_own_tree(stored):
    page = stored("topdown", topdown=[
        {"node": node, "level": 1, "parent": None, "percent": share, "time": time}
        for time, shares in ((1, (20, 80)), (2, (70, 30)), (3, (None, None)))
        for node, share in zip(("Backend_Bound", "Retiring"), shares)])
    phases = page.get_by_role("img", name="Phases")
    assert phases.locator("path").last().get_attribute("d").count("M") == 2
    phases.click()
    assert page.locator(".tree .meter").all_text_contents() == ["70.0%", "30.0%"]
    page.get_by_role("slider").press("ArrowRight")
    assert page.locator(".tree .meter").all_text_contents() == ["–", "–"]


def test_the_hierarchy_shows_only_what_was_measured(show, sim, whole_machine):
    rates = {"0xc0": 4, "0x81d0": 2, "0x8d1": 0.1}
    page = show("mem stat", "-a", "--duration", "0.2", viewport=PHONE,
                using=sim("sapphire-rapids", pmus={"cpu": {"rates": rates}}))
    hits, memory, code = (page.get_by_role("group", name=name).inner_text()
                          for name in ("L1 data", "Memory", "L1 instructions"))
    assert float(re.search(r"([\d.]+)% hits", hits)[1]) == pytest.approx(95, abs=1)
    assert "GB/s" in memory and "hits" not in code and fits(page)


def test_counters_over_time_are_charts(stored):
    page = stored("stat", counters=[
        {"event": "cycles", "time": time, "value": value, "quality": quality}
        for time, value, quality in [(1, 40, "measured"), (2, None, "not-counted"),
                                     (2.5, 1500, "scaled")]])
    assert page.locator(".scale span").first().text_content() == "3,000"
    assert page.get_by_role("img", name="cycles").locator("path").get_attribute("d").count("M") == 2
    assert column(page, "Value") == ["40", "–", "1,500"]
    assert column(page, "Quality") == ["", "not-counted", "scaled"]


def test_a_chart_of_estimates_says_so(stored):
    page = stored("stat", counters=[
        {"event": "cpu-migrations", "time": time, "value": 5, "quality": "estimated"}
        for time in (1, 2)])
    assert page.locator(".charts .badge").text_content() == "estimated"


def test_the_pictures_of_memory(show, workdir):
    accesses = server(3000)
    SpeRecording().accesses(accesses).save(workdir / "perf.data")

    page = show("mem misses", "-i", "perf.data")
    loads = [access.latency for access in accesses if access.served != "store"]
    share = 100 * sum(256 <= latency < 512 for latency in loads) / len(loads)
    assert page.locator(".histogram li", has_text="256–511").text_content().startswith(
        f"{share:.1f}%")
    page.get_by_role("combobox", name="Kind").select_option("Remote accesses")
    press(page, "by object")
    assert column(page.locator("#misses"), "Samples") == [
        str(sum(access.served == "remote" for access in accesses))]

    page = show("mem sharing", "-i", "perf.data", viewport=PHONE)
    picture = page.locator(".cache-line", has_text="false sharing").locator(".bytes")
    picture.wait_for()
    marks = picture.locator("i").all_text_contents()
    threads = picture.locator(".who").all_text_contents()[1:]
    assert {name: marks[64 * row:].index("W") for row, name in enumerate(threads)} == {
        f"app {100 + cpu}": 8 * cpu for cpu in range(4)}
    assert fits(page)

    page = show("mem numa", "-i", "perf.data")
    pairs = Counter((a.cpu // 2, a.cpu // 2 ^ (a.served == "remote")) for a in accesses)
    assert page.locator(".matrix small").all_text_contents() == [
        f"{pairs[cpu, memory]:,}" for cpu in (0, 1) for memory in (0, 1)]


def test_any_table_sorts_filters_and_pages(stored):
    """It is large enough to be compressed."""
    page = stored("future", things=[{"name": f"thing {i}", "size": i or None, "filler": "x" * 30}
                                    for i in range(20000)])
    press(page, "Size")
    assert column(page, "Size")[:2] == ["19,999", "19,998"]
    press(page, "Size")
    assert column(page, "Size")[:2] == ["1", "2"]
    press(page, "Show more")
    assert len(column(page, "Name")) == 225
    page.keyboard.press("/")
    page.keyboard.type("g 1234")
    assert column(page, "Name") == ["thing 1234", *(f"thing 1234{i}" for i in range(10))]


def test_keys_and_themes(show, workdir):
    page = show("doctor", theme="dark")
    background = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert int(page.evaluate(background)) < 64 and page.locator(".checks li").count() > 3
    page.keyboard.press("t")
    assert int(page.evaluate(background)) > 192
    page.keyboard.press("j")
    assert page.url().endswith(page.locator("nav a").nth(1).get_attribute("href"))
    page.keyboard.press("?")
    assert page.get_by_role("dialog").is_visible()


def test_the_result_can_be_saved_exactly(stored):
    page = stored("future", things=[{"count": 2**64 - 1}])
    page.evaluate("""(create => { URL.createObjectURL = (blob) => create(window.saved = blob); })(
        URL.createObjectURL)""")
    press(page, "Save JSON")
    assert json.loads(page.evaluate("saved.text()"))["things"] == [{"count": 2**64 - 1}]


def test_a_hostile_symbol_and_process_stay_text(show, workdir):
    made = Toy(workdir)
    made.event("cycles", CALLCHAIN)
    made.start()
    made.name(PID, b"<img src=x>\xff")
    made.run("main", 3)
    made.save()
    symbol = HOSTILE.replace("\n", "")
    Path(workdir, f"tmp/perf-{PID}.map").write_text(f"{at('main'):x} 10 {symbol}\n")
    page = show("report", "--symfs", ".")
    assert column(page.locator("#functions"), "Command") == ["<img src=x>\ufffd"]
    assert click_box(page, 2, 0.5).startswith(SHOWN.replace("\n", ""))
    assert page.locator("img").count() == 0


def test_hostile_text_stays_text_in_every_view(stored):
    names = ("symbol dso file comm event name object field summary advice cause remedy kind node "
             "description text call label title target path address source region unit").split()
    numbers = ("percent samples line tid offset size value working_seconds time seconds level "
               "cpu_node memory_node user_percent from_cycles to_cycles").split()
    row = {**dict.fromkeys(names, HOSTILE), **dict.fromkeys(numbers, 1)}
    tables = ("findings notes checks changes threads timeline waits topdown profile lines counters "
              "misses latencies numa_matrix").split()
    page = stored(
        HOSTILE, run=row, **dict.fromkeys([*tables, HOSTILE], [row]),
        sharing=[{**row, "accesses": [row]}],
        code=[{**row, "source": [row], "instructions": [row]}],
        call_trees=[{**row, "frames": [row], "stacks": "0 0 1 1"}])
    page.locator(".bytes").wait_for()
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    assert [section for section in
            "findings notes checks changes threads waits topdown functions lines counters misses "
            "sharing code details".split()
            if SHOWN not in page.locator(f"#{section}").text_content()] == []
