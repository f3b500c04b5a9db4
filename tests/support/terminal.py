"""A program on a pseudo-terminal."""

import contextlib
import errno
import fcntl
import os
import select
import struct
import subprocess
import termios
import time

from support import process


class Terminal:
    def __init__(self, child, master):
        self.process = child
        self._master = master
        self._received = b""

    @property
    def output(self):
        """All that was shown so far, with its escape sequences."""
        return self._received.decode(errors="replace").replace("\r\n", "\n")

    def send(self, keys):
        os.write(self._master, keys.encode())

    def expect(self, text, since=0):
        deadline = time.monotonic() + process.TIMEOUT
        while text not in self.output[since:]:
            assert self._receive(deadline), f"{text!r} is not in\n{self.output}"

    def finish(self, status=0):
        """Waits for the program to end, and gives all its output."""
        deadline = time.monotonic() + process.TIMEOUT
        while self._receive(deadline):
            pass
        code = self.process.wait(process.TIMEOUT)
        process.check(subprocess.CompletedProcess(self.process.args, code, self.output), status)
        return self.output

    def _receive(self, deadline):
        ready, _, _ = select.select([self._master], [], [], max(0, deadline - time.monotonic()))
        assert ready, f"timed out after\n{self.output}"
        try:
            self._received += os.read(self._master, 65536)
        except OSError as error:
            if error.errno != errno.EIO:  # which is how a terminal ends
                raise
            return False
        return True


@contextlib.contextmanager
def start(*argv, columns=80, rows=24, env=None, **options):
    """A Terminal that is argv's three streams and controls it, so that "\\x03" is Ctrl-C."""
    master, slave = os.openpty()
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, master)
        with open(slave, "wb") as stream:
            fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
            child = stack.enter_context(process.start(
                *argv,
                env={"TERM": "xterm-256color", "NO_COLOR": None, "COLUMNS": None, **(env or {})},
                preexec_fn=lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0),
                **{"stdin": stream, "stdout": stream, "stderr": stream, **options},
            ))
        yield Terminal(child, master)
