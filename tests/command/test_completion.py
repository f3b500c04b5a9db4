"""What tacho offers to the shells' scripts, and its help."""

import os
import re
import shutil

import pytest

from support import process


def offers(tacho, line):
    """The first line, and the description of each word. A space at the end starts a new word."""
    head, *rows = tacho("completion", "--next", "--", *line.split(" ")).stdout.splitlines() or [""]
    return head, dict(row.split("\t") for row in rows)


@pytest.mark.parametrize("line, head, words", [
    ("re", "words\t", "record report"),
    ("--v", "words\t", "--version"),
    ("mem ", "words\t", "stat sharing misses numa record"),
    ("help tables ", "words\t", "show fetch pack install"),
    ("tables fetch --", "words\t", "--help --cpu-id --all --mirror"),
    ("tables --all f", "words\t", "fetch"),
    ("completion ", "words\t", "bash fish zsh"),
    ("stat --format ", "words\t", "text json csv html"),
    ("record --format ", "words\t", "text json"),
    ("report --form f", "words\t", "folded"),
    ("report -ns comm,s", "words\tcomm,", "symbol srcline srcfile"),
    ("report -g --call-graph=c", "words\t--call-graph=", "caller callee"),
    ("diff --sort src", "words\t", "srcline srcfile"),
    ("mem misses -sl", "words\t-s", "line"),
    ("script -F +sy", "words\t+", "sym symoff"),
    ("topdown --smt ", "words\t", "on off"),
    ("record --call-graph ", "words\t", "unwind fp dwarf lbr"),
    ("stat -e {cs,page-f", "words\t{cs,", "page-faults"),
    ("stat -x ", "words\t", ""),
    ("stat -o ", "files\t", ""),
    ("report --symfs=/", "directories\t--symfs=", ""),
    ("tables install ", "files\t", ""),
    ("stat -- ", "command\t3", ""),
    ("stat -r 3 ls -e", "command\t4", ""),
    ("mem numa -a -- ls ", "command\t5", ""),
    ("nonsense ", "", ""),
])
def test_offers(tacho, line, head, words):
    found_head, found = offers(tacho, line)
    assert (found_head, list(found)) == (head, words.split())


def test_the_options_are_those_of_the_help(tacho):
    listed = re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)", tacho("stat", "--help").stdout, re.M)
    expected = {word for pair in listed for word in pair if word} | {"--", "--help"}
    assert set(offers(tacho, "stat ")[1]) == expected


def test_a_process_is_described_by_its_name_as_text(tacho, tmp_path):
    with process.start(shutil.copy(shutil.which("sleep"), tmp_path / "a\n\tb\x1b"), "60") as child:
        assert offers(tacho, "top -p ")[1][str(child.pid)] == r"a\x0a\x09b\x1b"
    assert str(os.getpid()) in offers(tacho, f"record -t {os.getpid()}")[1]


def test_events_and_nodes_are_those_of_the_machine(sim):
    assert "cycles" in offers(sim("zen4"), "stat -e cy")[1]
    assert "cycles" not in offers(sim("vm-no-pmu"), "stat -e cy")[1]
    assert list(offers(sim("sapphire-rapids"), "topdown --nodes !+Mem")[1]) == ["Memory_Bound"]
    assert list(offers(sim("sapphire-rapids"), "topdown --nodes mem")[1]) == ["memory_bound"]


@pytest.mark.parametrize("words", [[], ["csh"], ["bash", "zsh"], ["../meson.build"]])
def test_a_script_needs_one_known_shell(tacho, words):
    assert "bash, zsh or fish" in tacho("completion", *words, status=2).stderr


@pytest.mark.parametrize("name", ["mem sharing", "tables fetch"])
def test_a_sub_command_has_help_of_its_own(tacho, name):
    text = tacho("help", *name.split()).stdout
    assert text.startswith(f"tacho {name}: ") and text == tacho(*name.split(), "-h").stdout
    assert f"'tacho {name} --help'" in tacho(*name.split(), "--qqq", status=2).stderr
