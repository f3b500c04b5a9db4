"""Run by gdb: prints what a build's debug information says of its interface, as a line of JSON."""

import json
import re

import gdb


def until_null(pointer, field):
    """The elements of an array, up to the one whose `field` is null."""
    index = 0
    while pointer and pointer[index][field]:
        yield pointer[index]
        index += 1


def spellings(option):
    """Each spelling of an option, and whether it takes an argument."""
    argument = option["argument"]
    kind = "none" if not argument else "optional" if argument.string()[0] == "[" else "required"
    yield "--" + option["name"].string(), kind
    if option["letter"]:
        yield "-" + chr(option["letter"]), kind


def flags_of(command):
    return {flag: kind for group in until_null(command["groups"], "title")
            for option in until_null(group["options"], "name") for flag, kind in spellings(option)}


def flags():
    """Of every command, and also those that the help hides."""
    # In the file, gdb reads zeroes for the data whose addresses .tbss shares.
    gdb.execute("start")
    listing = gdb.execute("info variables -n _command$", to_string=True)
    commands = map(gdb.parse_and_eval, re.findall(r"const struct command (\w+);", listing))
    print(json.dumps({command["name"].string(): flags_of(command) for command in commands}))


def layout(struct):
    return {"size": struct.sizeof, "fields": {
        field.name: {"offset": field.bitpos // 8, "type": str(field.type)}
        for field in struct.fields()}}


def library(header, functions):
    with open(header) as file:
        defined = re.findall(r"^(struct|enum) (tacho_\w+) \{", file.read(), re.MULTILINE)
    print(json.dumps({
        "functions": {name: str(gdb.parse_and_eval(name.split("@")[0]).type) for name in functions},
        "structs": {name: layout(gdb.lookup_type(f"struct {name}"))
                    for kind, name in defined if kind == "struct"},
        "constants": {field.name: field.enumval for kind, name in defined if kind == "enum"
                      for field in gdb.lookup_type(f"enum {name}").fields()},
    }))
