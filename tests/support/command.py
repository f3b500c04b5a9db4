"""A program under test. The keyword options are those of process.run()."""

import json
import uuid

from support import process, terminal


class Command:
    def __init__(self, path, cwd, *, env=None, unprivileged=False):
        self.path = path
        self.cwd = cwd
        self._env = env or {}
        self._unprivileged = unprivileged

    def _options(self, options):
        env = {**self._env, **options.get("env", {})}
        return {"cwd": self.cwd, "unprivileged": self._unprivileged, **options, "env": env}

    def __call__(self, *args, **options):
        """Runs it to its end. It must exit with `status`: 0 by default, None for any."""
        return process.run(self.path, *args, **self._options(options))

    def start(self, *args, **options):
        """For a `with` block: a subprocess.Popen. process.finish() waits for it."""
        return process.start(self.path, *args, **self._options(options))

    def terminal(self, *args, **options):
        """For a `with` block: a terminal.Terminal."""
        return terminal.start(self.path, *args, **self._options(options))


class Tacho(Command):
    def json(self, command, *args, **options):
        """The parsed result of a command such as "stat" or "mem sharing"."""
        path = self.cwd / f"{uuid.uuid4().hex}.json"
        self(*command.split(), "--format", "json", "-o", path, *args, **options)
        result = json.loads(path.read_text())
        path.unlink()
        return result
