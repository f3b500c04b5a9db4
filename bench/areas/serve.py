"""What `tacho serve` costs: alone, under scrapes, and on a large simulated machine."""

import contextlib
import json
import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import BUILD, TACHO, Figure

WATCHED_SECONDS = 30
SCRAPE_SECONDS = 15
SCRAPES = 100_000
CPUS = 384


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def get(self, path: str) -> bytes:
        with socket.create_connection(("127.0.0.1", self.port)) as client:
            client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            with client.makefile("rb") as answer:
                head, body = answer.read().split(b"\r\n\r\n", 1)
        if not head.startswith(b"HTTP/1.1 200"):
            raise OSError(f"{path}: {head!r}")
        return body

    def cpu_seconds(self) -> float:
        return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1e9

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextlib.contextmanager
def serving(tacho: Path, **env: str) -> Iterator[Server]:
    with subprocess.Popen([tacho, "serve", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE,
                          text=True, env={**os.environ, **env}) as child:
        try:
            line = child.stderr.readline() if child.stderr else ""
            if not (port := re.search(r":(\d+)/", line)):
                raise OSError(line)
            server = Server(child.pid, int(port[1]))
            while b"tacho_available" not in server.get("/metrics"):
                time.sleep(0.2)
            yield server
        finally:
            child.terminate()


def cpu_share(server: Server) -> Figure:
    start, used = time.monotonic(), server.cpu_seconds()
    for second in range(WATCHED_SECONDS):
        server.get(f"/history?from={second}")
        if second % SCRAPE_SECONDS == 0:
            server.get("/metrics")
        time.sleep(1)
    used = server.cpu_seconds() - used
    return Figure("share of one CPU, with a dashboard and a scraper",
                  100 * used / (time.monotonic() - start), "%",
                  f"{used * 1e3:.1f} ms in {WATCHED_SECONDS} s", under=0.5)


def memory(server: Server) -> Iterator[Figure]:
    peaks = []
    for scrapes in (1000, SCRAPES):
        for _ in range(scrapes):
            server.get("/metrics")
        peaks.append(server.megabytes())
    yield Figure("peak memory", peaks[1], "MB", "resident", under=20)
    yield Figure(f"its growth over {SCRAPES:,} scrapes", peaks[1] - peaks[0], "MB",
                 f"from {peaks[0]:.2f} MB", under=0.2)


def large_scrape() -> Figure:
    lines = "\n".join(f"cpu{cpu} 0" for cpu in range(CPUS))
    patch = {"cpus": CPUS, "sockets": 2, "files": {"proc": {"stat": lines, "schedstat": lines}}}
    with serving(BUILD / "tests/sim/tacho-sim", TACHO_SIM="sapphire-rapids",
                 TACHO_SIM_PATCH=json.dumps(patch)) as server:
        times = []
        for _ in range(101):
            start = time.perf_counter()
            page = server.get("/metrics")
            times.append(time.perf_counter() - start)
            time.sleep(0.05)
    series = sum(not line.startswith(b"#") for line in page.splitlines())
    return Figure(f"a scrape of {CPUS} simulated CPUs", median(times) * 1e3, "ms",
                  f"{series:,} series, {len(page):,} bytes; the slowest {max(times) * 1e3:.0f} ms",
                  under=20)


def figures() -> Iterator[Figure]:
    with serving(TACHO) as server:
        yield cpu_share(server)
        yield from memory(server)
    yield large_scrape()
