"""The browser that report opens on a terminal."""

import os
import random
import re

import pytest

from support import process, window
from support.samples import Calls, Samples, with_ratios, with_waits


@pytest.fixture
def calls(program, workdir):
    plain = program("symbols/plain.c")
    calls = Calls(plain)
    samples = calls.fill(Samples(plain, stacks=True, events=("cycles", "instructions")))
    samples.recording.name(8, "helper", pid=7)
    samples.add(5, calls.in_main, event=2, tid=8)
    samples.save(workdir / "perf.data")
    return calls


def test_from_function_to_line_to_instruction(tacho, calls):
    with window.start(tacho, "report") as screen:
        screen.expect(r"100 samples of cycles(.*\n){3} 90.0%  90.0% +90 .* hidden +plain\n"
                      r" 10.0% 100.0% +10 .* exported")
        screen.press("Enter")
        shown = screen.expect("60 of the function's 90 samples$")
        assert re.search(r"66.7% +7 +return number \* 31", shown)
        screen.press("Enter")
        shown = screen.expect("60 of the function's 90 samples, inlined from mix")
        assert re.search(rf"66.7% +{calls.xor:x}▌. (xor|eor)", shown)
        screen.press("Tab")
        screen.expect("30 of the function's 90 samples")

        # From a caller's hottest instruction, the call, into the callee.
        screen.press("Left", "Left", "Down", "Enter", "Enter")
        screen.expect(r"60.0% .* hidden(.|\n)*60 of the function's 100 samples")
        screen.press("Enter")
        screen.expect("hidden in plain: 90.0% self")
        screen.press("q")
        assert "hidden" not in screen.finish()


def test_callers_and_callees(tacho, calls):
    with window.start(tacho, "report") as screen:
        screen.expect("hidden")
        screen.press("c")
        screen.expect(r"Callers of hidden(.*\n){3} 90.0% 100.0% .* - exported .*\n 90.0% .* main")
        screen.press("Down", "Down", "C")
        screen.expect(r"Callees of main(.*\n){4} 90.0%  90.0% .* hidden")
        screen.press("Down", "Left")
        assert "hidden" not in screen.expect(r"\+ exported")
        screen.press("Right")
        screen.expect("hidden")


def test_lists_search_events_and_help(tacho, calls):
    with window.start(tacho, "report", "--sort", "srcline") as screen:
        screen.expect(r"\[2 Lines\](.*\n){2} 60.0% +60 plain.c:7 +return number")
        screen.press("1", "/", "E", "x", "q", "BSpace", "Enter")
        assert "hidden" not in screen.expect(r"Threads +/Ex(.*\n){2}.* exported")
        screen.press("Left", "s")
        screen.expect(r"\*Total.*\n.* exported.*\n.* main.*\n.* hidden")
        screen.press("e", "4")
        screen.expect(r"5 samples of instructions \(2/2\)(.*\n){3}100.0% .* helper +7/8")
        screen.press("Enter")
        screen.expect(r"helper/8(.*\n){2}100.0% .* main")
        screen.press("?")
        screen.expect("its callers, its callees")
        screen.press("?", "r")
        screen.expect(r"^cycles: 100 samples.* whole stacks")


def test_the_panes_follow_the_size_of_the_window(tacho, calls):
    with window.start(tacho, "report", columns=160) as screen:
        screen.expect("hidden")
        screen.press("a")
        screen.expect(r"Line .*plain.c .* Address +Instruction")
        screen.tmux("resize-window", "-x", 20, "-y", 4)
        screen.expect("too")
        screen.tmux("resize-window", "-x", 80, "-y", 24)
        screen.expect(r"^  Self Address +Instruction")


def test_hostile_names_stay_text_and_templates_fold(tacho, program, workdir):
    plain = program("symbols/plain.c")
    arguments = "N5space" + "8Argument" * 9 + "E"
    process.run("objcopy", "--redefine-sym=hidden=\x1b]0;title\x07%n\u202e",
                f"--redefine-sym=exported=_ZN4TreeI{arguments}E5eraseEv", plain, workdir / "odd")
    Calls(plain).fill(Samples(workdir / "odd", name=b"\x1b[2J\xff")).save(workdir / "perf.data")
    with window.start(tacho, "report", env={"NO_COLOR": 1}) as screen:
        shown = screen.expect(re.escape(r"\x1b]0;title\x07%n\xe2\x80\xae"), coloured=True)
        assert "Tree<..>::erase" in shown
        assert not re.search(r"\x1b\[3[0-8]m", shown)
        screen.press("c")
        screen.expect("There are no call stacks")
        screen.press("4")
        screen.expect(re.escape(r"\x1b[2J\xff"))


@pytest.mark.parametrize("args, env", [
    (("--stdio",), {}), (("--format", "text"), {}), ((), {"TERM": "dumb"}),
    ((), {"TERM": "no-such-terminal"})])
def test_text_in_place_of_the_browser(tacho, calls, args, env):
    with tacho.terminal("report", *args, env=env) as terminal:
        assert "hidden" in terminal.finish()


@pytest.mark.parametrize("seed", range(2))
def test_any_keys_are_survived(tacho, calls, seed):
    keys = [*"jkgG \t\r\r1234acCdesHMnNi?+-pz\x7f\x7f", "\x1bOC", "\x1bOD", "\x1b[Z",
            "/é\r", "/x\r"]
    with tacho.terminal("report", rows=10 + 30 * seed, columns=50 + 90 * seed) as terminal:
        terminal.expect("hidden")
        terminal.send("".join(random.Random(seed).choices(keys, k=500)) + "q")
        terminal.finish()


def test_it_ends_when_its_terminal_does(tacho, calls):
    master, slave = os.openpty()
    with tacho.start("report", stdin=slave, stdout=slave, env={"TERM": "xterm"}) as child:
        os.close(slave)
        shown = b""
        while b"hidden" not in shown:
            shown += os.read(master, 4096)
        os.close(master)
        process.finish(child)


def test_functions_and_lines_have_their_cpi(tacho, program, workdir):
    with_ratios(program("symbols/plain.c")).save(workdir / "perf.data")
    with window.start(tacho, "report") as screen:
        screen.expect(r"Samples +~CPI Function.*\n100.0% +40 +1.00 hidden")
        screen.press("Enter")
        screen.expect(r"75.0% +4.00 +7 ")


def test_waits_are_named(tacho, program, workdir):
    with_waits(program("symbols/plain.c")).save(workdir / "perf.data")
    with window.start(tacho, "report") as screen:
        screen.expect(r"Time .*Waiting on.*\n100.0% +800 ms .* hidden +read /tmp/x and more")
        screen.press("Enter")
        screen.expect("waiting on read /tmp/x$")
