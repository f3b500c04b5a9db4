"""tacho top."""

import os
import re

import pytest

from support import host, process, terminal, window


@pytest.fixture
def burn(program, perf_events):
    return program("burn.c")


def test_json_covers_the_whole_run_of_a_command(tacho, burn):
    result = tacho.json("top", "--window", 0.01, "-d", 0.01, "-g", "sh", "-c",
                        f"{burn} 200; exit 3", status=3)
    first = result["profile"][0]
    assert (first["dso"], first["symbol"]) == ("burn", "burn")
    assert first["percent"] > 60 and first["total_percent"] >= first["percent"]
    assert sum(row["samples"] for row in result["profile"]) == result["sampling"]["samples"]
    assert result["window"]["start_seconds"] == 0


def test_without_a_terminal_it_prints_tables_that_forget(tacho, burn):
    text = tacho("top", "-d", 0.1, "--window", 0.2, "sh", "-c", f"{burn} 200; sleep 1").stderr
    tables = re.split(r"(?m)^[\d.]+ to [\d.]+ s: ", text)[1:]
    assert any(re.search(r"% +\d+  burn +burn", table) for table in tables)
    assert not re.search(r"burn +burn", tables[-1])
    assert "\x1b" not in text and max(map(len, text.splitlines())) <= 80


def test_a_process_is_browsed_live_and_left_running(tacho, burn):
    with process.start(burn, 60_000) as child:
        child.stdout.readline()
        with window.start(tacho, "top", "-d", 0.1, "-p", child.pid) as screen:
            screen.expect(rf"process {child.pid} .* last [\d.]+ s(.*\n){{3}}.* burn +burn")
            screen.press("Enter")
            screen.expect(r"% +\d+ +(for \(int i|__asm__)")
            screen.press("p")
            screen.expect("paused")
            screen.press("q")
            screen.finish()
        assert child.poll() is None


def test_a_commands_output_waits_for_the_screen_and_q_ends_it(tacho, burn):
    with window.start(tacho, "top", "-d", 0.1, burn, 60_000, rows=60) as screen:
        assert "ready" not in screen.expect("burn +burn")
        screen.press("q")
        assert screen.finish().startswith("ready\n")


def test_holding_a_daemons_output_holds_no_pipe_of_the_callers(tacho, perf_events):
    """The daemon keeps only the terminal, so the pipe ends when tacho does."""
    daemon = "sleep 600 2>/dev/null 3>&- & exit"
    script = '{ "$0" top sh -c "$1" 2>&1 3>&1 >&4 | timeout 10 cat; echo "cat gave $?"; } 4>&1'
    with terminal.start("sh", "-c", script, tacho.path, daemon, cwd=tacho.cwd) as screen:
        screen.expect("cat gave")
        screen.expect("\n", screen.output.index("cat gave"))
        assert "cat gave 0" in screen.output


def test_the_picture_outlasts_the_command_only_for_a_reader(tacho, burn, workdir):
    with tacho.terminal("top", "sh", "-c", "read -r nothing; exit 4") as screen:
        screen.finish(4)
    os.mkfifo(workdir / "go")
    with window.start(tacho, "top", "sh", "-c", f"{burn} 30; cat go") as screen:
        screen.expect("Functions")
        screen.press("3")
        screen.expect(r"\[3 Libraries\]")
        (workdir / "go").write_text("")
        screen.expect(", ended")
        screen.press("q")
        screen.finish()


def test_ctrl_c_gives_the_terminal_back(tacho, burn):
    with tacho.terminal("top", "-p", os.getpid()) as screen:
        screen.expect("Functions")
        screen.send("\x03")
        assert "interrupted" in screen.finish().rpartition("\x1b[?1049l")[2]


def test_without_privileges_it_watches_the_users_own_processes(nobody, unprivileged_perf_events,
                                                               burn):
    if not process.run(host.require_tool("perf"), "stat", "-a", "true", status=None,
                       unprivileged=True, cwd="/").returncode:
        pytest.skip("any user may watch all CPUs here")
    assert "perf_event_paranoid" in nobody("top", "-a", status=125).stderr
    with process.start(burn, 60_000, unprivileged=True) as child:
        child.stdout.readline()
        result = nobody.json("top", "--duration", 0.3)
    assert "burn" in [row["symbol"] for row in result["profile"]]
    assert result["notes"][0]["summary"] == "only your own processes are watched"


def test_mistakes_are_reported_before_the_screen_is_taken(tacho, perf_events):
    for args, status, message in [(["no-such-program"], 127, "no-such-program"),
                                  (["-e", "cpu-clok", "true"], 2, "cpu-clock")]:
        with tacho.terminal("top", *args) as screen:
            output = screen.finish(status)
        assert message in output and "\x1b[?1049h" not in output
