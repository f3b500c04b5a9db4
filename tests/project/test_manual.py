"""The manual pages, as man shows them."""

import functools
import re

import pytest

from support import host, process
from support.help import commands
from support.paths import BUILD, ROOT

COMMAND_PAGES = BUILD / "man/commands"
LIBRARY_PAGES = BUILD / "man"


@functools.cache
def shown(page):
    host.require_tool("scdoc")
    run = process.run(host.require_tool("man"), "--warnings", "-l", page,
                      env={"MANWIDTH": 80, "LC_ALL": "C.UTF-8", "MANROFFSEQ": ""})
    assert run.stderr == ""
    return run.stdout


def sections(page):
    _, *pieces = re.split(r"^([A-Z][A-Z ]+)\n", shown(page), flags=re.M)
    return {title: " ".join(text.split()) for title, text in zip(pieces[::2], pieces[1::2])}


@pytest.mark.parametrize("name", commands())
def test_a_command_has_a_page_with_all_that_its_help_has(tacho, name):
    page = sections(COMMAND_PAGES / f"tacho-{name.replace(' ', '-')}.1")
    _, *parts = tacho(*name.split(), "--help").stdout.split("\n\n")

    assert page["NAME"].endswith(commands()[name]["summary"])
    assert page["DESCRIPTION"] and page["EXIT STATUS"] and page["SEE ALSO"]
    for title, text in (part.split("\n", 1) for part in parts):
        section = {"Usage": "SYNOPSIS", "Examples": "EXAMPLES"}.get(title, "OPTIONS")
        if title != "Commands":
            assert "".join(text.split()) in page[section].replace(" ", "")


def test_the_first_page_leads_to_every_other_and_no_reference_dangles():
    pages = {page.stem: page for page in [*COMMAND_PAGES.glob("*.1"), *LIBRARY_PAGES.glob("*.3")]}
    reached, waiting = set(), ["tacho"]
    while waiting:
        name = waiting.pop()
        reached.add(name)
        cited = re.findall(r"\b((?:lib)?tacho[\w-]*)\([13]\)", "".join(
            text.replace("- ", "-") for text in sections(pages[name]).values()))
        assert set(cited) - set(pages) <= set(exported()), name
        waiting += set(cited) & set(pages) - reached
    assert reached == set(pages)


def test_the_prose_names_only_options_that_exist():
    known = {"help", "version", "phys-data"}  # the last is perf's
    known |= {option["name"] for command in commands().values() for option in command["options"]}
    for template in (ROOT / "man/commands").rglob("*.scd"):
        assert set(re.findall(r"--([a-z][a-z-]+)", template.read_text())) <= known, template


def exported():
    return re.findall(r"^\t(tacho_\w+);", (ROOT / "lib/libtacho.map").read_text(), re.M)


@pytest.mark.parametrize("function", exported())
def test_a_function_has_a_page_with_its_return_values(function):
    [page] = [page for page in map(sections, LIBRARY_PAGES.glob("*.3"))
              if function in re.findall(r"\w+", page["NAME"])]
    assert f"{function}(" in page["SYNOPSIS"]
    assert page["RETURN VALUE"]
