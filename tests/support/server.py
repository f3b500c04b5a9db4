"""A running `tacho serve`, and what it is known to show on the simulated servers."""

import contextlib
import http.client
import json
import re

from support import process
from support.process import wait_until

SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def xeon(channels, **panels):
    return {"utilisation": 100, "cpi": 0.5, "dram_bandwidth": 8 * 64,
            "memory_read": 2 * channels * 1280, "memory_write": 2 * channels * 640,
            "memory_bandwidth": 2 * channels * 1920, **panels}


# By hand, from the vendors' formulas and the rates in tests/sim/machines, for "two-busy-sockets".
KNOWN_PANELS = {
    "skylake-sp": xeon(
        6, frequency=3, l2_mpi=0.01 / 6, llc_mpi=0.001 / 6, uncore_llc_mpi=2 * 0.003 / (4 * 6),
        branch_mispredicts=100 * (5.6 - 4.8 + 4 * 0.2 / 2) / (4 * 6 / 2) * 0.02 / (0.02 + 0.005),
        l1_bound=100 * (0.9 - 0.6) / 3),
    "sapphire-rapids": xeon(
        8, frequency=4, l2_mpi=0.01 / 8, llc_mpi=0.001 / 8, uncore_llc_mpi=2 * 0.004 / (4 * 8),
        branch_mispredicts=100 * 1.92 / 24, l1_bound=100 * (1 - 0.4) / 4),
    "kunpeng-920": {
        "utilisation": 100, "frequency": 2.6, "cpi": 1, "l2_mpi": 0.013 / 2.6,
        "llc_mpi": 0.002 / 2.6, "dram_bandwidth": 8 * 2 * 64,
        "branch_mispredicts": 100 * (3.64 - 2.6) / (4 * 2.6) * 0.01 / (0.01 + 0.0025),
        "l1_bound": 100 * (0.78 - 0.39) / 2.6, "uncore_llc_mpi": 2 * (0.04 - 0.03) / (4 * 2.6),
        "memory_read": 2 * 4 * 40 * 32, "memory_write": 2 * 4 * 20 * 32,
        "memory_bandwidth": 2 * 4 * 60 * 32},
}


class Metrics:
    """A page of /metrics."""

    def __init__(self, text):
        self.text = text
        samples = (SAMPLE.fullmatch(line) for line in text.splitlines() if line[0] != "#")
        self.samples = [
            (name, {key: re.sub(r"\\(.)", r"\1", text) for key, text in LABEL.findall(labels)},
             float(value))
            for name, labels, value in (sample.groups("") for sample in samples)]

    def labels(self, name):
        return [labels for each, labels, _ in self.samples if each == f"tacho_{name}"]

    def sum(self, name, **wanted):
        """Of the series that have the wanted labels, or None if there is none."""
        values = [value for each, labels, value in self.samples
                  if each == f"tacho_{name}" and wanted.items() <= labels.items()]
        return sum(values) if values else None


class Server:
    def __init__(self, host, port, child=None):
        self.address, self.child = (host.strip("[]"), int(port)), child
        self.url = f"http://{host}:{port}/"

    def request(self, path, method="GET", **options):
        """The response, with its `text`."""
        connection = http.client.HTTPConnection(*self.address, timeout=process.TIMEOUT)
        with contextlib.closing(connection):
            connection.request(method, path, **options)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def json(self, path):
        response = self.request(path)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def metrics(self, query=""):
        return Metrics(self.request(f"/metrics{query}").text)

    def wait(self, ticks):
        """For so many more ticks. Gives the last one's panels, by key."""
        def report():
            return self.json(f"/history?from={2 ** 63}")
        goal = report()["serve"]["ticks"] + ticks
        wait_until(lambda: report()["serve"]["ticks"] >= goal, 0.1)
        return {panel["key"]: panel for panel in report()["panels"]}


@contextlib.contextmanager
def serving(tacho, *args, listen="127.0.0.1:0", interval=100, **options):
    """A Server, which must end cleanly when asked to."""
    with tacho.start("serve", "--listen", listen, "-I", interval, *args, **options) as child:
        line = child.stderr.readline()
        address = re.search(r"http://(\S+):(\d+)/", line)
        assert address, line + child.stderr.read()
        yield Server(*address.groups(), child)
        child.terminate()
        process.finish(child)
