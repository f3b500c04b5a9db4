"""The commands and their options, as the build's own tables have them."""

import functools
import json

from support import process
from support.paths import BUILD


@functools.cache
def commands():
    """The rows of `tacho help --format json`, by name."""
    result = json.loads(process.run(BUILD / "tacho", "help", "--format", "json").stdout)
    return {row["name"]: row for row in result["commands"]}
