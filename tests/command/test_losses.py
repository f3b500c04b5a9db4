"""The remedy for lost samples names only options that the command has."""

import re
import sys

import pytest

from support.help import commands
from support.toy_profile import toy

# tacho, its parent, takes no samples from the kernel meanwhile.
SUSPENDER = """
import os, signal, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
time.sleep(0.2)
os.kill(os.getppid(), signal.SIGSTOP)
while time.process_time() < {}: sum(range(1000))  # in user space, which any user samples
os.kill(os.getppid(), signal.SIGCONT)
end = time.process_time() + 0.2
while time.process_time() < end: pass
"""


def remedy(result):
    note, = (note for note in result["notes"] if "samples were lost" in note["summary"])
    return note["remedy"]


@pytest.mark.parametrize("command, options, seconds, letters", [
    ("top", ["-m", 1], 0.3, "Fcm"),
    ("mem sharing", ["-F", 10000], 1, "Fc"),
    ("diagnose", ["-g"], 2, ""),
])
def test_a_live_command_names_its_own(tacho, perf_events, command, options, seconds, letters):
    result = tacho.json(command, *options, "--", sys.executable, "-Sc", SUSPENDER.format(seconds))
    named = re.findall(r" -(\w)\b", re.sub("'.*'", "", remedy(result)))
    assert named == list(letters)
    assert set(named) <= {option["letter"] for option in commands()[command]["options"]}


def test_a_reader_asks_for_another_recording(tacho, workdir):
    made = toy(workdir, {"main": 10})
    made.lose(5)
    made.save()
    assert remedy(tacho.json("report", "--symfs", ".")).startswith("Record again")
