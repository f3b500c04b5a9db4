"""What was written against a release's flags, routes or library still works."""

import os
import re

import pytest

from support import compat, process, server
from support.paths import BUILD, ROOT

pytestmark = pytest.mark.parametrize("release", compat.RELEASES, ids=lambda path: path.name)

# The library fills in the caller's, so it may not grow. The others say their size, or are its own.
FIXED_SIZE = {"tacho_error"}


def test_every_flag_is_still_taken(tacho, release):
    for command, flags in compat.load(release / "flags.json").items():
        words = command.split()
        for flag, argument in flags.items():
            if argument == "required":
                assert f"{flag} needs an argument" in tacho(*words, flag, status=2).stderr
                continue
            assert "Usage" in tacho(*words, flag, "--help").stdout
            if argument == "optional" and flag.startswith("--"):
                answer = tacho(*words, f"{flag}=1", "--help", status=None)
                assert "takes no argument" not in answer.stderr


def test_every_route_still_answers(tacho, release):
    with server.serving(tacho, "-p", os.getpid()) as running:
        for route, content_type in compat.load(release / "routes.json").items():
            response = running.request(route)
            assert (response.status, response.getheader("Content-Type")) == (200, content_type)


def test_the_library_exports_each_symbol_in_its_version(release):
    kept = compat.load(release / "library.json")
    library = BUILD / "lib" / kept["soname"]
    exported = process.run("nm", "-D", "--defined-only", library).stdout.replace("@@", "@").split()
    released = {symbol.replace("@@", "@") for symbol in kept["functions"]}
    # Nor does a released version gain a symbol, or an older library would pass for this one.
    versions = tuple(symbol[symbol.index("@"):] for symbol in released)
    assert {symbol for symbol in exported if symbol.endswith(versions)} == released
    assert re.findall(r"SONAME +(\S+)", process.run("objdump", "-p", library).stdout) == [
        kept["soname"]]


def claims(library):
    """What the release's header promised, as conditions in C."""
    def typed(expression, type_name):
        return f"__builtin_types_compatible_p(__typeof__({expression}), {type_name})"

    for symbol, signature in library["functions"].items():
        yield typed(symbol.split("@")[0], signature)
    for name, value in library["constants"].items():
        yield f"{name} == {value}"
    for name, layout in library["structs"].items():
        yield f"sizeof(struct {name}) {'==' if name in FIXED_SIZE else '>='} {layout['size']}"
        for member, field in layout["fields"].items():
            yield f"offsetof(struct {name}, {member}) == {field['offset']}"
            yield typed(f"((struct {name} *)0)->{member}", field["type"])


def test_the_header_keeps_its_types_layouts_and_constants(release):
    source = "".join(f'_Static_assert({claim}, "");\n'
                     for claim in claims(compat.load(release / "library.json")))
    process.run("gcc", "-fsyntax-only", "-include", ROOT / "include/tacho.h", "-xc", "-",
                input=source)
