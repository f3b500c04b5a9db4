"""tests/symbol/symbolize, and what binutils say of the same file."""

import json
import re
from dataclasses import dataclass

from support import process


@dataclass
class Answers:
    places: list
    notes: list

    @property
    def names(self):
        return [place["name"] for place in self.places]

    @property
    def lines(self):
        """For each place, the (file, line) of its frames, innermost first."""
        return [[(frame["file"], frame["line"]) for frame in place["frames"]]
                for place in self.places]

    @property
    def said(self):
        return " ".join(" ".join(note.values()) for note in self.notes)


def symbolize(driver, path, places, *flags, **options):
    asked = "".join(f"{place:x}\n" for place in places)
    lines = process.run(driver, *flags, path, input=asked, **options).stdout.splitlines()
    return Answers([json.loads(line) for line in lines[:len(places)]],
                   json.loads("".join(lines[len(places):]))["notes"])


def offset_of(path):
    """A function from the addresses of the file's code to its offsets."""
    segment = re.search(r"LOAD +(\w+) (\w+) .* R E", process.run("readelf", "-lW", path).stdout)
    return lambda address: address - int(segment[2], 16) + int(segment[1], 16)


def functions(path, *flags):
    """nm's functions that have a size: {name: range of addresses}."""
    listing = process.run("nm", "-S", "--defined-only", *flags, path).stdout
    return {name: range(int(start, 16), int(start, 16) + int(size, 16))
            for start, size, name in re.findall(r"^(\w+) (\w+) [tTW] (.+)$", listing, re.M)}


def addr2line(path, addresses):
    """In the form of Answers.lines."""
    asked = "".join(f"{address:x}\n" for address in addresses)
    answers = []
    for line in process.run("addr2line", "-ai", "-e", path, input=asked).stdout.splitlines():
        if line.startswith("0x"):
            answers.append([])
        else:
            file, number = re.match(r"(.*):(\d+|\?)", line).groups()
            answers[-1].append((file, 0 if number == "?" else int(number)))
    return answers


def build_id(path):
    return re.search(r"Build ID: (\w+)", process.run("readelf", "-n", path).stdout)[1]
