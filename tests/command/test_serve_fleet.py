"""The files of deploy/, and one real Prometheus that scripts/fleet-demo starts."""

import json
import re
from urllib.parse import urlencode

import pytest

from support import host, process
from support.paths import BUILD, ROOT
from support.process import wait_until
from support.server import KNOWN_PANELS, Server

DEPLOY = ROOT / "deploy"
DASHBOARD = json.loads((DEPLOY / "grafana-dashboard.json").read_text())
VARIABLES = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}
QUERIES = {target["refId"]: target["expr"]
           for panel in DASHBOARD["panels"] for target in panel.get("targets", [])}
RULES = re.findall(r"record: (instance:tacho_(\w+?)(?:_ratio|_hertz|_bytes)?:rate2m)",
                   (DEPLOY / "prometheus-rules.yml").read_text())

BYTES = ("dram_bandwidth", "memory_bandwidth", "memory_read", "memory_write")
TO_BASE_UNIT = {"frequency": 1e9, **dict.fromkeys(BYTES, 1e6),
                **dict.fromkeys(("utilisation", "branch_mispredicts", "l1_bound"), 0.01)}
FROM_THE_HOST = ("context_switches", "migrations", "page_faults")


@pytest.fixture(scope="module")
def ask():
    """ask(query): for each machine, its series' values."""
    host.require_tool("prometheus")
    host.require_whole_machine()
    with process.start(ROOT / "scripts/fleet-demo", "--simulated",
                       env={"TACHO_BUILD": BUILD}) as demo:
        line = next((line for line in demo.stdout if line.startswith("Prometheus")), None)
        assert line, demo.stderr.read()
        prometheus = Server(*re.search(r"//(.+):(\d+)", line).groups())

        def query(text):
            found = {}
            for series in prometheus.json(f"/api/v1/query?{urlencode({'query': text})}")[
                    "data"]["result"]:
                machine = series["metric"]["instance"].removeprefix("simulated-")
                found.setdefault(machine, []).append(float(series["value"][1]))
            return found

        wait_until(lambda: prometheus.request("/-/ready").status == 200, 0.1)
        wait_until(lambda: len(query("count_over_time(tacho_cycles_total[1m]) >= 5")) == 3, 0.1)
        yield query
        demo.terminate()
        process.finish(demo)


def check(key, found):
    assert found.keys() == KNOWN_PANELS.keys(), key
    for machine, values in found.items():
        if key in FROM_THE_HOST:
            assert min(values) >= 0
            continue
        known = KNOWN_PANELS[machine].get(key, 0) * TO_BASE_UNIT.get(key, 1)
        each = known / len(values) if key in BYTES else known
        assert values == pytest.approx([each] * len(values), rel=0.05), (key, machine)


def test_promtool_accepts_the_rules():
    process.run(host.require_tool("promtool"), "check", "rules", DEPLOY / "prometheus-rules.yml")


def test_every_rule_records_the_known_value(ask):
    assert {key for _, key in RULES} == QUERIES.keys() > KNOWN_PANELS["skylake-sp"].keys()
    for name, key in RULES:
        check(key, ask(name))


@pytest.mark.parametrize("by", VARIABLES["by"]["options"], ids=lambda option: option["text"])
def test_every_query_of_the_grafana_dashboard_gives_the_known_value(ask, by):
    hosts = re.fullmatch(r"label_values\((\w+), instance\)", VARIABLES["instance"]["query"])[1]
    chosen = "|".join(f"simulated-{machine}" for machine in ask(hosts))
    for key, query in QUERIES.items():
        found = ask(query.replace("$instance", chosen).replace("${by:raw}", by["value"])
                    .replace("$__rate_interval", "1m"))
        check(key, found)
        cores = 2 if key.startswith(("memory", "uncore")) else 8
        parts = 1 if key == "cpu_pressure" else {"machine": 1, "socket": 2}.get(by["text"], cores)
        assert len(found["kunpeng-920"]) == parts, key


def test_systemd_rates_the_unit_as_hardened():
    unit = DEPLOY / "tacho-serve.service"
    result = process.run(host.require_tool("systemd-analyze"), "security", "--offline=true",
                         "--threshold=20", unit)
    assert unit.name + ":" not in result.stderr
