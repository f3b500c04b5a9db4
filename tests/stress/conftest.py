import signal

import pytest

from support.ordeal import Ordeal


@pytest.fixture
def ordeal(tacho, program):
    # Under nohup and its like they are ignored, which children inherit; a handler they do not.
    for number in (signal.SIGHUP, signal.SIGTSTP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    return Ordeal(tacho, program)
