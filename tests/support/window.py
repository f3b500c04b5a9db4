"""A full-screen program in a tmux of its own, which tells what is on the screen."""

import contextlib
import re
import shlex
import time
import uuid

from support import host, process


class Window:
    def __init__(self, directory):
        # Its own, since the server of an earlier window may still be ending.
        self._socket = directory / f"tmux-{uuid.uuid4().hex}"

    def tmux(self, *args, **options):
        return process.run(host.require_tool("tmux"), "-u", "-S", self._socket,
                           "-f", "/dev/null", *args, **options).stdout

    def press(self, *keys):
        """By tmux's names: "Enter", "Down", "c"."""
        self.tmux("send-keys", *keys)

    def expect(self, pattern, *, coloured=False):
        """Waits until the screen matches, and gives it."""
        deadline = time.monotonic() + process.TIMEOUT
        while True:
            screen = self.tmux("capture-pane", "-p", *["-e"] * coloured)
            if re.search(pattern, screen, re.M):
                return screen
            assert time.monotonic() < deadline and "exit status" not in screen, (
                f"{pattern!r} is not in\n{screen}")
            time.sleep(0.02)

    def finish(self, status=0):
        """Waits for the program to end, and gives what it left on the screen."""
        screen = self.expect(r"exit status \d+\.")
        assert f"exit status {status}." in screen, screen
        return screen


@contextlib.contextmanager
def start(command, *args, columns=80, rows=24, env=None):
    """Runs `command`, such as the fixture `tacho`."""
    window = Window(command.cwd)
    line = shlex.join(map(str, [command.path, *args]))
    window.tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", command.cwd,
                "sh", "-c", f'{line}; echo "exit status $?."; read -r end',
                env={"NO_COLOR": None, "TMUX": None, **(env or {})})
    try:
        yield window
    finally:
        window.tmux("kill-server")
