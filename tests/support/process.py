"""Running programs, always within a time limit and leaving no process behind."""

import contextlib
import os
import pwd
import re
import signal
import subprocess
import time

TIMEOUT = 120
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|\.[ch]:\d+:\d+: runtime error:")


def popen(argv, *, env=None, unprivileged=False, **options):
    """Starts argv in a session of its own. `env` adds variables, and None removes one."""
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "DEBUGINFOD_URLS": None, **(env or {})}
    if unprivileged and os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
        environment.update({"HOME": nobody.pw_dir, "PATH": os.defpath, **(env or {})})
    defaults = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "encoding": "utf-8",
        "errors": "surrogateescape",
        "start_new_session": True,
    }
    return subprocess.Popen(
        [str(word) for word in argv],
        env={name: str(value) for name, value in environment.items() if value is not None},
        **{**defaults, **options},
    )


@contextlib.contextmanager
def start(*argv, **options):
    """A background process, which is killed with its group when the block ends."""
    with popen(argv, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def check(result, status):
    """Fails on a sanitizer's report, and on another exit status unless `status` is None."""
    report = f"{result.args} gave {result.returncode}\n{result.stdout}\n{result.stderr}"
    assert not SANITIZER_REPORT.search(f"{result.stdout}\n{result.stderr}"), report
    assert status in (None, result.returncode), report
    return result


def finish(process, *, status=0, input=None, timeout=TIMEOUT):
    """Waits for a started process, and gives its subprocess.CompletedProcess."""
    output = process.communicate(input, timeout)
    return check(subprocess.CompletedProcess(process.args, process.returncode, *output), status)


def run(*argv, status=0, input=None, timeout=TIMEOUT, **options):
    if input is not None:
        options["stdin"] = subprocess.PIPE
    with start(*argv, **options) as process:
        return finish(process, status=status, input=input, timeout=timeout)


def wait_until(look, pause=0.01):
    """The first true value of look()."""
    deadline = time.monotonic() + TIMEOUT
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)
    return found
