"""The manual's commands run, and its links lead somewhere. docs/testing.md has the rules."""

import os
import re
import shutil

import pytest

from support import docs, host, process
from support.help import commands
from support.paths import BUILD, ROOT

# A line that matches is not run, but still checked against the option tables.
NOT_RUN = {
    r"\b(scripts|bench)/|\b(meson|ninja|cmake|pytest|dpkg-\w+|lintian)\b|\.ci/":
        "it builds or tests the project, which other tests do",
    r"\b(apt|apt-get|dpkg|systemctl|sysctl)\b|/etc/|^sudo (?!tacho)": "it changes the machine",
    r"\b(ssh|scp|curl|docker|kubectl)\b|\bgit clone|tables fetch|--debuginfod":
        "it needs another machine",
    r"tables (pack|install)|[A-Z]{3}_[A-Z_]+\.[A-Z]": "it needs the tables that are fetched",
    r"--function": "it sets probes in the kernel, which only the guest may do",
    r"-G \S*[/.]|-cgroup [^-]": "it names a cgroup of another machine",
}
# Anything else must be a line of these programs, so that a new one is never run by surprise.
RUNS = re.compile(r"(\w+=('[^']*'|\S*) +)*(\S*tacho(-sim)?|\./\S+|cc|cp|patch|source|perf) ")
NEEDS_PMU = re.compile(r"topdown|mem stat|--cpi|cycles|instructions|-misses|stat.* -M|record.* -b")
FILTERS = "flamegraph.pl", "stackcollapse-perf.pl"
SHORT = "--duration 0.1"

SCRIPTS = {
    **{str(page.relative_to(ROOT)): docs.to_run(page) for page in docs.PAGES},
    **{f"{name} --help": docs.lines_of(row["examples"] or "") for name, row in commands().items()},
}


@pytest.fixture(scope="module")
def stand_ins(built, program, tmp_path_factory):
    """The program that every "./NAME" is, and a file of each kind that the manual reads."""
    host.require_event("task-clock:u")
    folder = tmp_path_factory.mktemp("stand-ins")
    tacho, path = built("tacho"), program("stand_in.c")
    process.run(tacho, "record", "-g", "-F4000", "-o", folder / "data", path)
    process.run(tacho, "mem", "record", "-o", folder / "accesses", path)
    process.run(tacho, "diagnose", "--format", "json", "-o", folder / "json", path)
    process.run(host.require_tool("perf"), "stat", "-o", folder / "txt", path)
    (folder / "csv").write_text("2000000,,cycles,1000000,100.00,,\n"
                                "1000000,,instructions,1000000,100.00,,\n")
    shutil.copy(path, folder / "program")
    return folder


class Reader:
    """Someone who types a page's commands, in order, in a directory of their own."""

    def __init__(self, home, stand_ins, pid):
        self.home, self.stand_ins, self.pid = home, stand_ins, pid
        for folder in "bin", "sim", ".config/fish/completions":
            (home / folder).mkdir(parents=True)
        for name, target in {"build": BUILD, "examples": ROOT / "examples",
                             "bin/tacho": BUILD / "tacho", "bin/make": stand_ins / "program",
                             "sim/tacho": BUILD / "tests/sim/tacho-sim",
                             **{f"bin/{name}": shutil.which("cat") for name in FILTERS}}.items():
            (home / name).symlink_to(target)

    def provide(self, line):
        """Makes what the line reads, unless an earlier line has."""
        reads = re.sub(r"(-o|>) *\S+", "", line) + " perf.data perf.data.old"
        wanted = {name: "program" for name in re.findall(r"(?<!\S)\./([\w-]+)(?!\S)", reads)}
        wanted |= dict(re.findall(r"(?<!\S)([\w-]+\.(data|json|csv|txt)(?:\.old)?)(?!\S)", reads))
        for name, kind in wanted.items():
            kind = "accesses" if kind == "data" and " mem " in line else kind
            if not (self.home / name).exists():
                shutil.copy(self.stand_ins / kind, self.home / name)

    def shorten(self, line):
        line = re.sub(r"--duration \S+", SHORT, re.sub(r"\b1234\b", str(self.pid), line))
        line = re.sub(r" -r \d+", " -r 2", line)
        for command, options, others in map(docs.parse, docs.calls(line)):
            name = command["name"]
            endless = name in ("top", "serve") or options & {"pid", "tid", "all-cpus", "cpu"}
            timed = "duration" in [option["name"] for option in command["options"]]
            more = f" {SHORT}" * bool(timed and endless and not others)
            more += " --listen 127.0.0.1:0" * (name == "serve")
            line = line.replace(f"tacho {name}", f"tacho {name}{more}", 1)
        return re.sub(r"--listen (?!127.0.0.1:0)\S+", "", line)

    def type(self, line):
        self.provide(line)
        path = f"{self.home}/sim:" * bool(NEEDS_PMU.search(line)) + f"{self.home}/bin"
        run = process.run("bash", "-o", "pipefail", "-c", self.shorten(line), cwd=self.home, env={
            "PATH": f"{path}:{os.environ['PATH']}", "HOME": self.home, "XDG_CACHE_HOME": None,
            "TACHO_SIM": "sapphire-rapids"}, status=None)
        judges = "--fail-above" in line or "--self-test" in line  # what load may sway
        assert run.returncode in (0, judges), f"{line}\n{run.stdout}{run.stderr}"


def may_run(line):
    whole_machine = re.search(r" -[aAC]\b| --core\b|tacho (top|serve)(?!down)", line)
    return (not any(re.search(rule, line) for rule in NOT_RUN)
            and (os.geteuid() == 0 or not re.search(r"^sudo |-e '?\w+:\w\w", line))
            and (not whole_machine or host.may_count_cpus()))


@pytest.mark.parametrize("name", [name for name, lines in SCRIPTS.items() if lines])
def test_the_commands_run(name, stand_ins, workdir):
    with process.start(stand_ins / "program", "forever") as running:
        reader = Reader(workdir, stand_ins, running.pid)
        for line in filter(may_run, SCRIPTS[name]):
            line = line.removeprefix("sudo ")
            assert RUNS.match(f"{line} "), f"add a rule to RUNS or NOT_RUN for: {line}"
            reader.type(line)


def test_every_command_and_option_exists():
    lines = [line for lines in SCRIPTS.values() for line in lines]
    lines += [line for page in docs.PAGES for line in docs.to_read(page)]
    calls = [words for line in lines for words in docs.calls(line)]
    assert len(calls) > 200
    for words in calls:
        if not re.fullmatch(r"--help|--version|[A-Z]+|…", words[0]):
            docs.parse(words)


@pytest.mark.parametrize("line", ["tacho c2c", "ls | sudo tacho stat -dZ", "tacho mem numa --sort"])
def test_a_mistake_would_be_seen(line):
    with pytest.raises(AssertionError, match="has no"):
        docs.parse(next(docs.calls(line)))


@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_resolve(page):
    for link in docs.links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in docs.anchors(target), link


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in docs.links(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= linked
