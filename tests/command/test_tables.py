"""`tacho tables`. Every fetch names a server of the test's own."""

import contextlib
import functools
import http.server
import io
import socket
import tarfile
import threading
import urllib.parse

import pytest

from support.command import Tacho
from support.tables import SKYLAKE, ZEN4, intel_tree, linux_tree, write_files

PROXY_VARIABLES = [name for stem in ("http", "https", "all", "no")
                   for name in (f"{stem}_proxy", f"{stem.upper()}_PROXY")]
SKYLAKE_FILES = ["intel-perfmon/" + name for name in (
    "LICENSE", "SKX/events/core.json", "SKX/events/uncore.json", "SKX/metrics/metrics.json",
    "mapfile.csv")]


class Handler(http.server.SimpleHTTPRequestHandler):
    """Serves a directory, also when it is asked as a proxy."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.path = urllib.parse.urlsplit(self.path).path
        if self.path in self.server.cut_short:
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(b"[]")
        else:
            super().do_GET()

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path):
    handler = functools.partial(Handler, directory=intel_tree(tmp_path / "served"))
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        server.asked, server.cut_short, server.root = [], [], tmp_path / "served"
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_url():
    """A port that this test holds and does not listen on."""
    with contextlib.closing(socket.socket()) as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture
def machine(built, workdir):
    """machine("laptop"): tacho without privileges, and with a cache of its own."""
    def make(name):
        built("tacho-tables")
        env = dict.fromkeys(PROXY_VARIABLES + ["XDG_CACHE_DIR", "EVENTMAP", "OFFCORE", "UNCORE"])
        tacho = Tacho(built("tacho"), workdir, env={**env, "XDG_CACHE_HOME": workdir / name},
                      unprivileged=True)
        tacho.cache = workdir / name / "tacho/tables"
        return tacho
    return make


def files(root):
    return {str(path.relative_to(root)): path.read_bytes()
            for path in sorted(root.rglob("*")) if path.is_file()}


def origins(tacho, cpu):
    return [row["origin"] for row in tacho.json("tables", "--cpu-id", cpu)["table_sources"]]


def test_with_nothing_fetched_it_says_how_to_get_more(machine):
    tacho = machine("new")
    result = tacho.json("tables", "--cpu-id", "GenuineIntel-6-97")
    assert [(core["pmu"], core["levels"]) for core in result["core_types"]] == [
        ("cpu_core", 2), ("cpu_atom", 2)]
    assert "tacho tables fetch --cpu-id GenuineIntel-6-97" in result["notes"][0]["remedy"]
    text = tacho("tables", "--cpu-id", "GenuineIntel-6-1A").stdout
    assert "publishes no top-down method" in text
    assert max(map(len, text.splitlines())) <= 80


def test_fetch_on_a_laptop_carry_one_file_install(machine, server):
    laptop, isolated = machine("laptop"), machine("isolated")
    assert "metrics.json" in laptop("tables", "fetch", "--cpu-id", SKYLAKE, "--mirror",
                                    server.url).stderr
    assert list(files(laptop.cache)) == SKYLAKE_FILES
    laptop("tables", "fetch", "--all", "--mirror", server.url + "/")
    assert files(laptop.cache / "intel-perfmon") == files(server.root)

    laptop("tables", "pack", "--cpu-id", SKYLAKE)
    assert origins(isolated, SKYLAKE) == ["built-in"]
    isolated("tables", "install", "tacho-tables.tar.gz")
    assert files(isolated.cache) == {name: files(laptop.cache)[name] for name in SKYLAKE_FILES}
    assert origins(isolated, SKYLAKE) == ["intel", "built-in"]
    assert [path.name for path in isolated.cache.parent.iterdir()] == ["tables"]


def test_eventmap_names_this_machines_cpu(machine, server):
    tacho, env = machine("here"), {"EVENTMAP": SKYLAKE}
    tacho("tables", "fetch", "--mirror", server.url, env=env)
    assert list(files(tacho.cache)) == SKYLAKE_FILES
    assert tacho.json("tables", env=env)["cpu_id"] == SKYLAKE


def test_linuxs_tables_come_from_a_release_and_replace_the_last(machine, server, tmp_path):
    tacho = machine("amd")
    for release, name in (("perf-1", "old.json"), ("perf-2", "new.json")):
        linux_tree(tmp_path / release / "tools/perf/pmu-events", file=name)
        write_files(tmp_path / release, {"COPYING": "Terms.", "tools/perf/perf.c": "int x;"})
        with tarfile.open(server.root / f"{release}.tar.xz", "w:xz", preset=0) as archive:
            archive.add(tmp_path / release, release)
        tacho("tables", "fetch", "--cpu-id", ZEN4, "--mirror", f"{server.url}/{release}.tar.xz")
        assert list(files(tacho.cache / "linux-pmu-events")) == [
            "COPYING", "arch/x86/mapfile.csv", f"arch/x86/zen4/{name}"]
    assert origins(tacho, ZEN4) == ["linux", "built-in"]


def test_a_directory_can_be_installed(machine, workdir):
    tacho = machine("copy")
    tacho("tables", "install", intel_tree(workdir / "perfmon"), f"{linux_tree(workdir / 'linux')}/")
    assert origins(tacho, SKYLAKE)[0] == "intel"
    assert origins(tacho, ZEN4)[0] == "linux"


def test_the_proxy_is_used(machine, server, closed_url):
    tacho = machine("office")
    fetch = ("tables", "fetch", "--cpu-id", SKYLAKE, "--mirror", closed_url)
    assert "https_proxy" in tacho(*fetch, status=125).stderr
    tacho(*fetch, env={"http_proxy": server.url})
    assert server.asked[0] == f"{closed_url}/mapfile.csv"


@pytest.mark.parametrize("fault, message", [("cut", "bytes"), ("gone", "404"),
                                            ("page", "metrics.json: line 1: not valid JSON"),
                                            ("map", "outside the tables")])
def test_a_failed_fetch_changes_nothing(machine, server, fault, message):
    tacho = machine("kept")
    fetch = ("tables", "fetch", "--cpu-id", SKYLAKE, "--mirror", server.url)
    tacho(*fetch)
    before = files(tacho.cache.parent)
    write_files(server.root, {"SKX/events/core.json": []})
    if fault == "cut":
        server.cut_short.append("/SKX/metrics/metrics.json")
    elif fault == "gone":
        (server.root / "SKX/metrics/metrics.json").unlink()
    elif fault == "page":
        write_files(server.root, {"SKX/metrics/metrics.json": "<html>Please log in</html>"})
    else:
        write_files(server.root, {"mapfile.csv": f"{SKYLAKE},V1,/../../x.json,core"})
    assert message in tacho(*fetch, status=125).stderr
    assert files(tacho.cache.parent) == before


def archive_of(path, *entries):
    with tarfile.open(path, "w") as archive:
        for name, kind, link in entries:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname, entry.size = kind, link, 2 * (kind == tarfile.REGTYPE)
            archive.addfile(entry, io.BytesIO(b"[]"))
    return path


def test_an_archive_cannot_write_outside_the_cache(machine, workdir):
    tacho, outside = machine("safe"), workdir / "outside"
    outside.mkdir(mode=0o777)
    outside.chmod(0o777)
    table = "intel-perfmon/SKX/events/a.json"
    for entry in [("../../../outside/SKX/events/a.json", tarfile.REGTYPE, ""),
                  (f"{outside}/SKX/events/a.json", tarfile.REGTYPE, ""),
                  (table, tarfile.SYMTYPE, f"{outside}/a.json"),
                  (table, tarfile.LNKTYPE, f"{outside}/a.json")]:
        pack = archive_of(workdir / "bad.tar", entry, (table, tarfile.REGTYPE, ""))
        assert entry[0] in tacho("tables", "install", pack, status=125).stderr
        assert not files(tacho.cache.parent)
    tacho("tables", "install", archive_of(workdir / "link.tar",
                                          ("intel-perfmon/SKX", tarfile.SYMTYPE, str(outside)),
                                          (table, tarfile.REGTYPE, "")))
    assert list(files(tacho.cache)) == [table]
    assert not list(outside.iterdir())


def test_progress_shows_on_a_terminal(machine, server):
    with machine("tty").terminal("tables", "fetch", "--all", "--mirror", server.url) as screen:
        screen.expect("uncore.json")
        screen.expect("Installed 6 files")
        screen.finish()


@pytest.mark.parametrize("arguments, status, message", [
    (["instal"], 2, "did you mean install"),
    (["install"], 2, "needs a pack"),
    (["install", "nothing.tar"], 125, "cannot read nothing.tar: No such file"),
    (["install", "notes.txt"], 125, "cannot unpack notes.txt"),
    (["install", "empty"], 125, "found no tables for any CPU in empty"),
    (["pack", "--cpu-id", ZEN4], 125, f"tacho tables fetch --cpu-id {ZEN4}"),
    (["pack", "--all", "--cpu-id", ZEN4], 2, "--all goes with"),
    (["--cpu-id", "skylake"], 2, "'skylake' is not a CPU id"),
    (["--tables", "empty"], 2, "empty holds no tables"),
])
def test_mistakes_are_explained(machine, workdir, arguments, status, message):
    write_files(workdir, {"notes.txt": "No archive.\n" * 100, "empty/README": ""})
    assert message in machine("user")("tables", *arguments, status=status).stderr
