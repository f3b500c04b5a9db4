"""tacho serve on this machine's kernel: what it counts, and how it treats clients."""

import contextlib
import os
import re
import signal
import socket
import sys
import time
from pathlib import Path

import pytest

from support import host, process
from support.command import Tacho
from support.process import wait_until
from support.server import serving

PAGES = 2000
FAULTER = f"""
import mmap, sys, threading
def touch():
    memory = mmap.mmap(-1, {PAGES} * mmap.PAGESIZE)
    memory[::mmap.PAGESIZE] = b"x" * {PAGES}
open("/proc/self/comm", "wb").write(b'="\\\\\\n\\033\\xff%<b>')
print(flush=True)
for line in sys.stdin:
    thread = threading.Thread(target=touch)
    thread.start()
    thread.join()
    print(flush=True)
"""


@pytest.fixture(scope="module")
def server(built, session_dir):
    with serving(Tacho(built("tacho"), session_dir), "--history", 1) as running:
        running.wait(1)
        yield running


def promtool_accepts(metrics):
    return process.run(host.require_tool("promtool"), "check", "metrics", input=metrics.text)


def answer_to(server, request):
    with socket.create_connection(server.address, process.TIMEOUT) as client:
        with contextlib.suppress(ConnectionError):
            client.sendall(request)
            return client.recv(4096)
    return b""


def idle_seconds():
    columns = Path("/proc/stat").read_text().split()
    return sum(int(columns[i]) for i in (4, 5, 8)) / os.sysconf("SC_CLK_TCK")


def test_it_answers(server):
    assert server.request("/healthz").text == "ok\n"
    assert server.request("/").getheader("Content-Type") == "text/html; charset=utf-8"
    assert "version=0.0.4" in server.request("/metrics").getheader("Content-Type")
    promtool_accepts(server.metrics())


def test_counters_only_grow(server):
    before = server.metrics()
    server.wait(2)
    after = {(name, str(labels)): value for name, labels, value in server.metrics().samples}
    for name, labels, value in before.samples:
        assert not name.endswith("_total") or after[name, str(labels)] >= value
    assert after["tacho_counted_seconds_total", "{}"] > before.sum("counted_seconds_total")


def test_idle_time_is_the_kernels(server):
    def unused(metrics):
        return metrics.sum("cpu_capacity_seconds_total") - metrics.sum("cpu_busy_seconds_total")
    outer = idle_seconds()
    server.wait(2)
    first = server.metrics()
    inner = idle_seconds()
    server.wait(3)
    inner = idle_seconds() - inner
    server.wait(2)
    last = server.metrics()
    outer = idle_seconds() - outer
    slack = 0.05 * os.cpu_count()
    assert inner - slack <= unused(last) - unused(first) <= outer + slack
    assert last.sum("cpu_capacity_seconds_total") == pytest.approx(
        last.sum("counted_seconds_total") * os.cpu_count(), rel=1e-3)


def test_history_is_bounded(server):
    wait_until(lambda: server.json("/history")["serve"]["ticks"] > 12, 0.1)
    report = server.json("/history")
    times = [row["time"] for row in report["history"]]
    assert len(times) == 10 and times == sorted(times) and times[-1] <= time.time() + 0.001
    newest = server.json(f"/history?from={report['serve']['next'] - 1}")["history"]
    assert newest[0] == report["history"][-1]


def test_a_user_without_privileges_gets_what_procfs_has(nobody):
    with serving(nobody) as server:
        panels = server.wait(2)
    assert panels["context_switches"]["value"] > 0
    assert all(panel["value"] is not None or panel["cause"] for panel in panels.values())
    assert 0 <= panels["utilisation"]["value"] <= 100


def test_a_process_is_watched_without_privileges(nobody, unprivileged_perf_events):
    with process.start(sys.executable, "-c", FAULTER, stdin=-1, unprivileged=True) as workload:
        workload.stdout.readline()
        with serving(nobody, "-p", workload.pid) as server:
            print(file=workload.stdin, flush=True)
            workload.stdout.readline()
            panels = server.wait(2)
            metrics = server.metrics()
            workload.stdin.close()
            assert server.child.stderr.readline() == "tacho: the process has ended\n"
            server.child.wait()
    assert PAGES <= metrics.sum("page_faults_total") < PAGES + 100
    assert metrics.sum("context_switches_total") > 0 and metrics.sum("cpu_busy_seconds_total") > 0
    assert panels["run_queue_wait"]["value"] is not None
    assert "by process" in panels["memory_read"]["cause"]
    assert metrics.labels("info")[0]["target"] == f'process {workload.pid} (="\\%0A%1B%FF%25<b>)'
    promtool_accepts(metrics)


@pytest.mark.parametrize("name, status", [
    ("localhost", 200), ("LOCALHOST:8080", 200), ("127.0.0.1:1", 200), ("[::1]:1", 200),
    ("tacho.invalid", 421), ("localhost.invalid", 421), ("127.0.0.1.invalid", 421),
    ("localhost:1@tacho.invalid", 421), ("", 421), ("a" * 300, 421),
])
def test_the_host_must_be_loopback(server, name, status):
    assert server.request("/metrics", headers={"Host": name}).status == status


@pytest.mark.parametrize("path, status", [
    ("/nothing", 404), ("/../metrics", 404), ("/metrics?by=cgroup", 400), ("/metrics?by", 400),
    ("/history?by=die", 400), ("/history?from=-1", 400), ("/history?by=cgroup", 200),
])
def test_paths_and_queries_are_checked(server, path, status):
    assert server.request(path).status == status


def test_it_is_read_only(server):
    for method in ("POST", "PUT", "DELETE"):
        assert server.request("/metrics", method).status == 405
    head = answer_to(server, b"HEAD /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200") and head.endswith(b"\r\n\r\n")


@pytest.mark.parametrize("request_", [
    b"GET /" + b"a" * 20000,
    b"GET / HTTP/1.1\r\nHost: localhost\r\n" + b"A: b\r\n" * 4000 + b"\r\n",
    b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n",
    b"GET / HTTP/1.0\r\n\r\n",
    b"\x16\x03\x01\xff\x00\r\n\r\n",
], ids=["line", "headers", "body", "no host", "no HTTP"])
def test_a_bad_request_is_refused(server, request_):
    assert re.match(rb"$|HTTP/1\.. 4", answer_to(server, request_))
    assert server.request("/healthz").status == 200


def test_a_connection_serves_one_request(server):
    with socket.create_connection(server.address, process.TIMEOUT) as client:
        client.sendall(b"GET /healthz HTTP/1.0\r\nHost: localhost\r\n"
                       b"Connection: keep-alive\r\n\r\n")
        assert client.makefile("rb").read().lower().count(b"keep-alive") == 0


def test_stalled_clients_delay_nobody_and_are_dropped(server):
    with contextlib.ExitStack() as stack:
        clients = []
        for _ in range(300):
            clients.append(stack.enter_context(socket.create_connection(server.address, 60)))
            clients[-1].sendall(b"GET / HTTP/1.1\r\n")
            if len(clients) % 50 == 0:
                assert server.request("/healthz").status == 200
        server.wait(2)
        descriptors = Path(f"/proc/{server.child.pid}/fd").iterdir()
        assert sum(os.path.realpath(fd).count("socket:") for fd in descriptors) <= 256 + 1
        with pytest.raises(ConnectionError):
            for _ in range(120):
                clients[-1].sendall(b"A: b\r\n")
                time.sleep(0.5)


def test_a_port_in_use_is_named(server, tacho):
    result = tacho("serve", "--listen", "%s:%d" % server.address, status=125)
    assert f"port {server.address[1]}" in result.stderr and "--listen" in result.stderr


def test_it_stops_on_time_and_on_a_signal(tacho):
    tacho("serve", "--listen", "localhost:0", "-I", 600000, "--duration", 0.1, timeout=60)
    with serving(tacho, interval=600000) as server:
        server.wait(0)
        server.child.send_signal(signal.SIGINT)
        assert server.child.wait(60) == 0


@pytest.mark.parametrize("args, message", [
    (["--listen", "9470"], "HOST:PORT"), (["--listen", "localhost:65536"], "HOST:PORT"),
    (["--listen", "::1:80"], "HOST:PORT"), (["-I", 1], "50 ms"), (["--history", 3601], "3600"),
    (["-p", 1, "--per-cgroup"], "cannot be combined"), (["true"], "-p PID"),
    (["--max-cgroups", 3], "--per-cgroup"),
])
def test_usage_errors(tacho, args, message):
    assert message in tacho("serve", *args, status=2).stderr
