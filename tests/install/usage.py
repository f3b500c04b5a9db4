"""What a user does with an installed tacho, however it was installed.

A module that inherits these tests gives the fixture `installed`: the variables that a user needs.
"""

import json
import re
import tempfile

import pytest

from support import terminal
from support.paths import ROOT

HOT_LINE = 1 + next(
    number for number, line in enumerate((ROOT / "examples/hot-loop.c").read_text().splitlines())
    if "data[i]) % modulus" in line)


class User:
    """Root or `nobody`, at home in an empty directory of a root."""

    def __init__(self, root, name, env):
        self.root = root
        home = tempfile.mkdtemp(dir=root / "/srv").removeprefix(str(root.path))
        root.run("chown", name, home)
        self._options = {"user": name, "cwd": home, "env": {"TERM": "xterm", **env}}

    def __call__(self, script):
        """The output and the errors of a shell command, which must succeed."""
        return self.root.run("sh", "-ec", f"exec 2>&1; {script}", **self._options).stdout

    def terminal(self, *argv):
        return terminal.start(*self.root.command(*argv, **self._options))


class AnyUser:
    @pytest.fixture(params=["root", "nobody"])
    def user(self, request, root, installed):
        return User(root, request.param, installed)


class Commands(AnyUser):
    def test_diagnose_gives_a_verdict_and_a_line(self, user):
        report = user("tacho diagnose -- /srv/hot-loop")
        assert re.search(r"^Verdict: cpu-", report, re.MULTILINE)
        assert f"hot-loop.c:{HOT_LINE}" in report

    def test_a_recording_is_made_and_read(self, user):
        user("tacho record -g -- /srv/hot-loop; tacho pack")
        for command in ("report", "report -i perf.data.packed", "report --format html", "script",
                        "annotate checksum"):
            assert "checksum" in user(f"tacho {command}"), command
        assert "Wall time" in user("tacho diff perf.data perf.data.packed")

    @pytest.mark.parametrize("command, shows", [
        ("stat -- true", "task-clock"),
        ("mem sharing --duration 0.3 -- /srv/hot-loop", "samples"),
        ("topdown --print-perf-command --cpu-id GenuineIntel-6-8F --smt on", "perf stat"),
        ("doctor", "Perf events"),
        ("list", "page-faults"),
    ])
    def test_the_other_commands_run(self, user, command, shows):
        assert shows in user(f"tacho {command}")

    def test_the_program_for_tables_is_found(self, user):
        pack = (ROOT / "tests/compat/0.1.0/tables.tar.gz").read_bytes()
        (user.root / "/srv/tables.tar.gz").write_bytes(pack)
        user('ln -s "$(command -v tacho)" linked; ./linked tables install /srv/tables.tar.gz')
        assert "intel-perfmon" in user("tacho tables --cpu-id GenuineIntel-6-55-4")

    def test_the_manuals_links_hold(self, user):
        prefix = user('dirname "$(command -v tacho)"').strip().removesuffix("/bin")
        manual = user.root / prefix / "share/doc/tacho"
        links = [(page, link) for page in manual.rglob("*.md")
                 for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
        assert len(links) > 50
        assert [(page.name, link) for page, link in links
                if not (page.parent / link).exists()] == []


class Help(AnyUser):
    @pytest.fixture(scope="class", autouse=True)
    def tools(self, root, installed):
        root.apt("install", "bash-completion", "fish", "man-db", "zsh")

    def test_each_command_has_a_manual_page(self, user):
        commands = re.findall(r"^  (\w+) {2,}\w", user("tacho --help"), re.MULTILINE)
        assert "diagnose" in commands and "diagnose" in user("man tacho")
        assert user(f"for name in {' '.join(commands)}; do man tacho-$name; done").count(
            "\nSYNOPSIS\n") == len(commands)

    @pytest.mark.parametrize("shell, set_up", [
        ("bash --norc", ". /usr/share/bash-completion/bash_completion"),
        ("zsh -f", "fpath+=(/opt/tacho/share/zsh/site-functions); autoload compinit; compinit"),
    ])
    def test_the_tab_key_completes(self, user, shell, set_up):
        with user.terminal(*shell.split()) as screen:
            screen.send(f"{set_up}; echo ready$((1 + 1))\n")
            screen.expect("ready2")
            screen.send("tacho diag\t--hel\t\n")
            screen.expect("Usage")
            screen.send("exit\n")
            assert "tacho diagnose: " in screen.finish()

    def test_fish_completes(self, user):
        assert user("fish -c 'complete -C \"tacho report --caller\"'").startswith("--callers")


class Library(AnyUser):
    @pytest.fixture(scope="class", autouse=True)
    def tools(self, root, installed):
        root.apt("install", "cmake", "g++", "make", "man-db", "pkgconf")

    def check(self, user, program):
        output = user(f"TACHO_EVENTS=duration_time TACHO_OUTPUT={program}.json ./{program}")
        row, = json.loads(user(f"cat {program}.json"))["counters"]
        assert (output, row["region"], row["calls"]) == ("ok\n", "use", 1)

    def test_a_c_program_links_by_pkg_config(self, user):
        for how in ("", "--static"):
            user(f"cc {how} /srv/consumer/use.c -o use $(pkg-config {how} --cflags --libs tacho)")
            self.check(user, "use")

    def test_a_cpp_program_links_by_cmake(self, user):
        user("cmake /srv/consumer; make")
        self.check(user, "shared")
        self.check(user, "static")

    def test_the_functions_have_manual_pages(self, user):
        assert "tacho_region_end" in user("man tacho_region_end")
