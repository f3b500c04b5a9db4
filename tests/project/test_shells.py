"""Completion in the real shells, on a pseudo-terminal."""

import glob
import os
import re
import shutil
import uuid

import pytest

from support import host, process, terminal

BASH = "bash", "--noprofile", "--norc"
SHELLS = {
    "bash": (BASH, "source <(tacho completion bash)"),
    "bash-completion": (BASH, ". /usr/share/bash-completion/bash_completion; "
                              "source <(tacho completion bash)"),
    "zsh": (("zsh", "-f"), "bindkey -e; tacho completion zsh >~/_tacho; fpath+=(~); "
                           "autoload compinit; compinit -uD"),
    "zsh-sourced": (("zsh", "-f"), "bindkey -e; autoload compinit; compinit -uD; "
                                   "source <(tacho completion zsh)"),
    "fish": (("fish",), "set fish_autosuggestion_enabled 0; tacho completion fish | source"),
}
ODD_FILE = "odd $(touch ran) `x` *.data"
ODD_PROCESS = "a:$(>ran)\t\x1b[2J"


class Shell:
    def __init__(self, screen):
        self.screen = screen

    def run(self, before, after=""):
        """Types a line, and waits until it has run. Gives what was shown meanwhile."""
        start, mark = len(self.screen.output), uuid.uuid4().hex[:8]
        self.screen.send(f"{before}{after}; echo {mark}''-done\r")
        self.screen.expect(f"{mark}-done")
        return self.screen.output[start:]

    def listing(self, keys, awaited):
        """What two tabs after `keys` show, once that includes `awaited`. Then clears the line."""
        start = len(self.screen.output)
        self.screen.send(f"tacho {keys}\t\t")
        self.screen.expect(awaited, since=start)
        self.run("\x05\x15true")
        return self.screen.output[start:]

    def words(self, keys):
        """The words after "tacho" once `keys` are typed, as the shell then reads them."""
        shown = self.run(f"tacho {keys}", "\x01printf '<%s>' \x05")
        return re.findall(r"<([^<>]*)>", shown[shown.index("<tacho>"):])[1:]


@pytest.fixture(scope="module", params=SHELLS)
def shell(request, built, tmp_path_factory):
    (name, *flags), setup = SHELLS[request.param]
    home = tmp_path_factory.mktemp("shell")
    for folder in "tables.d", "bin", ".local/share/fish/generated_completions":
        (home / folder).mkdir(parents=True)  # without the last, fish reads every manual page
    for file in ODD_FILE, "tables.txt", "input.bin":
        (home / file).touch()
    shutil.copy(shutil.which("true"), home / "bin/workload-under-test")
    env = {"HOME": home, "PATH": f"{built('tacho').parent}:{home}/bin:/usr/bin:/bin",
           "XDG_DATA_HOME": None, "XDG_CONFIG_HOME": None, "LC_ALL": "C.UTF-8"}
    with terminal.start(host.require_tool(name), *flags, cwd=home, env=env, columns=200) as screen:
        started = Shell(screen)
        started.run(setup)
        yield started


@pytest.mark.parametrize("keys, words", [
    ("diagn\t", ["diagnose"]),
    ("mem sh\t--line-s\t", ["mem", "sharing", "--line-size"]),
    ("report --format pp\t", ["report", "--format", "pprof"]),
    ("report --sort=dso,srcl\t", ["report", "--sort=dso,srcline"]),
    ("stat -e task-clock:u,major-f\t", ["stat", "-e", "task-clock:u,major-faults"]),
    ("stat -eminor-f\t", ["stat", "-eminor-faults"]),
    ("stat -e 'cs,dummy' -M l1d_hit\t", ["stat", "-e", "cs,dummy", "-M", "l1d_hit_rate"]),
    ("report -i od\t", ["report", "-i", ODD_FILE]),
    ("report --input=inp\t", ["report", "--input=input.bin"]),
    ("diff input.bin od\t", ["diff", "input.bin", ODD_FILE]),
    ("list --tables tab\t", ["list", "--tables", "tables.d"]),
    ("stat --format=csv -- workload-un\t", ["stat", "--format=csv", "--", "workload-under-test"]),
    ("record -g workload-under-test inp\t", ["record", "-g", "workload-under-test", "input.bin"]),
])
def test_a_tab_completes_the_word(shell, keys, words):
    completed = shell.words(keys)
    assert [word.rstrip("/") for word in completed] == words


def test_what_is_typed_is_not_run(shell):
    shell.listing("stat -o $(touch ran) --per-", "socket")
    assert not os.path.exists(f"/proc/{shell.screen.process.pid}/cwd/ran")


def test_processes_are_offered_and_their_names_stay_text(shell, tmp_path):
    odd = shutil.copy(shutil.which("sleep"), tmp_path / ODD_PROCESS)
    with process.start(odd, "60") as sleeper:
        words = shell.words(f"stat -p 1,{sleeper.pid}\tnext")
        longer = glob.glob(f"/proc/{sleeper.pid}?*")
    # Only a word that was completed gets a space after it.
    assert words == ["stat", "-p", f"1,{sleeper.pid}", "next"] or longer
    assert not os.path.exists(f"/proc/{shell.screen.process.pid}/cwd/ran")


def test_an_option_is_listed_with_its_help(shell):
    shows_help = "bash" not in shell.screen.process.args[0]
    shown = shell.listing("stat --per-", "NUMA node" if shows_help else "--per-socket")
    assert "--per-node" in re.sub(r"\x1b(\[[\d;]*m|\(B)", "", shown)
