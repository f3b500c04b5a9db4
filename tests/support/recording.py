"""Making recordings with tacho, and reading them with perf."""

import json
import re
from typing import NamedTuple

HEADER = re.compile(r"\s*(\d+)\s+(\d+)\s+(\S+):(.*)")
FRAME = re.compile(r"\s*[0-9a-f]+ (.*)")


class Sample(NamedTuple):
    tid: int
    period: int
    event: str
    stack: list[str]  # innermost first


def summary(stderr):
    """The result that `record --format json` prints, after whatever the command printed."""
    return json.loads(stderr[stderr.index("{"):])


def record(tacho, *args, **options):
    return summary(tacho("record", "--format", "json", *args, **options).stderr)


def samples(perf, path="perf.data", *options):
    """What perf finds in a recording."""
    text = perf("script", "-f", "-i", path, "--no-inline", "--max-stack", 1024,
                "-F", "tid,period,event,ip,sym", *options).stdout
    found = []
    for line in text.splitlines():
        if not line.startswith("\t") and (header := HEADER.fullmatch(line)):
            found.append(Sample(int(header[1]), int(header[2]), header[3], []))
            line = header[4]
        if frame := FRAME.fullmatch(line):
            found[-1].stack.append(frame[1].strip())
    return found


def stack_of(sample):
    """Its functions, outermost first and without symbol versions: "main;work;leaf"."""
    return ";".join(name.split("@")[0] for name in reversed(sample.stack))


def share_under(found, pattern):
    return share(found, lambda sample: re.search(pattern, stack_of(sample)))


def share(found, wanted):
    """The percentage of the samples' weight for which wanted(sample) holds."""
    return 100 * sum(s.period for s in found if wanted(s)) / sum(s.period for s in found)


def share_in(found, function):
    return share(found, lambda sample: sample.stack[:1] == [function])
