"""Source lines and inlined frames, against addr2line."""

import functools
import http.server
import os
import random
import re
import shutil
import threading
from pathlib import Path

import pytest

from support import host, process
from support.paths import PROGRAMS
from support.symbolizer import addr2line, build_id, functions, offset_of


def code_of(path, pattern="main|hidden|exported|geometry"):
    """Every address of the program's own functions, and their offsets."""
    addresses = [address for name, span in functions(path).items() if re.search(pattern, name)
                 and "libc" not in name for address in span]
    return addresses, list(map(offset_of(path), addresses))


def tidy(answers):
    """addr2line leaves ".." in paths, and names no file for code without a line."""
    return [[(os.path.normpath(file) if line else None, line) for file, line in frames]
            for frames in answers]


def assert_lines_of(original, answers):
    expected = tidy(addr2line(original, code_of(original)[0]))
    assert max(map(len, expected)) > 1
    assert tidy(answers.lines) == expected


@pytest.mark.parametrize("compiler, flags", [
    ("g++", ()), ("g++", ("-no-pie",)), ("g++", ("-gdwarf-4",)), ("clang++", ("-gdwarf-4",))])
def test_every_address_has_the_frames_from_addr2line(symbolize, program, compiler, flags):
    path = program("symbols/shapes.cc", *flags, compiler=host.require_tool(compiler))
    assert_lines_of(path, symbolize(path, code_of(path)[1]))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [
    ("-gdwarf-5",), ("-gsplit-dwarf",), ("-gsplit-dwarf", "-gdwarf-4")])
def test_other_forms_of_dwarf_give_what_version_4_does(symbolize, plain, workdir, compiler, flags):
    def build(name, *more):
        process.run(host.require_tool(compiler), "-O2", "-g", *more, "-c", f"{plain}.c",
                    "-o", f"{name}.o", cwd=workdir)
        process.run("gcc", f"{name}.o", "-o", name, cwd=workdir)
        return workdir / name

    original, other = build("original", "-gdwarf-4"), build("other", *flags)
    answers = symbolize(other, code_of(other)[1])
    assert_lines_of(original, answers)
    assert answers.notes == []
    if "-gsplit-dwarf" in flags:
        (workdir / "other.dwo").unlink()
        without = symbolize(other, code_of(other)[1])
        assert [frames[0] for frames in without.lines] == [frames[0] for frames in answers.lines]
        assert ".dwo files are missing" in without.said


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(symbolize, plain, workdir, method):
    if process.run("objcopy", f"--compress-debug-sections={method}", plain, workdir / "small",
                   status=None).returncode:
        pytest.skip(f"this objcopy cannot compress with {method}")
    assert_lines_of(plain, symbolize(workdir / "small", code_of(plain)[1]))


def separate(plain, directory, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    process.run("objcopy", "--only-keep-debug", "--compress-debug-sections", plain, debug_file)
    process.run("objcopy", "-S", f"--add-gnu-debuglink={debug_file}", plain, directory / "bare")


@pytest.mark.parametrize("place", [
    "bare.debug", ".debug/bare.debug", "usr/lib/debug/bare.debug", "usr/lib/debug/.build-id/ID"])
def test_separate_debug_files(symbolize, plain, workdir, place):
    number = build_id(plain)
    separate(plain, workdir, workdir / place.replace("ID", f"{number[:2]}/{number[2:]}.debug"))
    answers = symbolize("/bare", code_of(plain)[1], "--symfs", workdir)
    assert_lines_of(plain, answers)
    assert set(answers.names) == {"main", "hidden", "exported"}


@pytest.mark.parametrize("flags", [(), ("-Wl,--build-id=none",)])
def test_a_debug_file_of_another_build_is_ignored(symbolize, program, workdir, flags):
    path = program("symbols/plain.c", *flags)
    separate(path, workdir, workdir / "bare.debug")
    assert_lines_of(path, symbolize(workdir / "bare", code_of(path)[1]))
    shutil.copy(program("symbols/plain.c", "-O1", *flags), workdir / "bare.debug")
    assert not any(symbolize(workdir / "bare", code_of(path)[1]).lines)


def test_debug_information_that_dwz_shared(symbolize, plain, workdir):
    for name in "ab":
        shutil.copy(plain, workdir / name)
    if process.run(host.require_tool("dwz"), "-m", "common", "a", "b", cwd=workdir,
                   status=None).returncode:
        pytest.skip("this dwz cannot read the compiler's DWARF")
    answers = symbolize(workdir / "a", code_of(plain)[1])
    assert_lines_of(plain, answers)
    assert "mix" in [place["frames"][0]["function"] for place in answers.places]
    (workdir / "common").unlink()
    assert ".gnu_debugaltlink" in symbolize(workdir / "a", code_of(plain)[1]).said


def test_the_systems_libc(symbolize):
    libc = re.search(r"/\S*/libc\.so\.6", Path("/proc/self/maps").read_text())[0]
    known = functions(libc, "-D", "--without-symbol-versions")
    addresses = [random.Random(seed).choice(known[name]) for seed in range(10)
                 for name in ("malloc", "getenv", "qsort_r")]
    expected = [[line for _, line in frames] for frames in addr2line(libc, addresses)]
    if not any(map(any, expected)):
        pytest.skip("libc's debug symbols are not installed")
    answers = symbolize(libc, list(map(offset_of(libc), addresses)))
    assert [[line for _, line in frames] for frames in answers.lines] == expected
    assert answers.names[:3] == ["malloc", "getenv", "qsort_r"]


def own_lines_inside_libraries(answers, source):
    return {frame["own"] for place in answers.places for frame in place["frames"][1:]
            if "own" in frame and not place["frames"][0]["file"].endswith(source)}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_inlined_library_code_gives_the_users_own_line(symbolize, program, compiler):
    path = program("symbols/shapes.cc", compiler=host.require_tool(compiler))
    assert own_lines_inside_libraries(symbolize(path, code_of(path, "total")[1]), "shapes.cc") == {
        "return std::accumulate(cells, cells + count, T()); // own line"}


def test_rust(symbolize, workdir):
    process.run(host.require_tool("rustc"), "-g", "-O", "-Cprefer-dynamic",
                PROGRAMS / "symbols/sums.rs", cwd=workdir)
    answers = symbolize(workdir / "sums", code_of(workdir / "sums", "squares")[1])
    assert set(answers.names) == {"sums::totals::squares"}
    assert own_lines_inside_libraries(answers, "sums.rs") == {
        "numbers.iter().fold(0, |sum, n| sum ^ n.wrapping_mul(*n)) // own line"}


def test_a_source_with_a_byte_order_mark_and_crlf(symbolize, workdir):
    (workdir / "a.c").write_bytes(b"\xef\xbb\xbfint main(void) { return 0; }\r\n")
    process.run("gcc", "-g", "a.c", cwd=workdir)
    answers = symbolize(workdir / "a.out", code_of(workdir / "a.out")[1][:1])
    assert answers.places[0]["frames"][0]["own"] == "int main(void) { return 0; }"


def test_a_kernel_image_gives_names_and_lines_wherever_it_was_loaded(symbolize, plain, workdir):
    image = workdir / "boot/vmlinux-2.6.32"
    image.parent.mkdir()
    process.run("objcopy", "--redefine-sym=_start=_text", plain, image)
    shift = 0xffffffff81000000
    text = shift + functions(plain)["_start"].start
    places = [shift + address for address in code_of(plain)[0]]
    flags = ["--symfs", workdir, "--release", "2.6.32", "--text", f"{text:x}", "--id"]
    answers = symbolize("[kernel]", places, *flags, build_id(plain))
    assert_lines_of(plain, answers)
    assert set(answers.names) == {"main", "hidden", "exported"}
    assert not any(symbolize("[kernel]", places, *flags, "12" * 20).names)


@pytest.fixture
def debuginfod(plain, workdir):
    """A server on loopback with the files of `plain`: its environment, and what it was asked."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    served = workdir / "buildid" / build_id(plain)
    served.mkdir(parents=True)
    process.run("objcopy", "--only-keep-debug", plain, served / "debuginfo")
    process.run("objcopy", "-S", plain, served / "executable")
    handler = functools.partial(Handler, directory=workdir)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1",
               "DEBUGINFOD_CACHE_PATH": workdir / "cache"}, asked
        server.shutdown()


def test_debuginfod_is_asked_only_on_request(symbolize, plain, debuginfod):
    env, asked = debuginfod
    request = ["/gone/plain", code_of(plain)[1], "--id", build_id(plain)]
    assert not any(symbolize(*request, env=env).names)
    assert asked == []
    assert_lines_of(plain, symbolize(*request, "--debuginfod", env=env))
    assert [Path(path).name for path in asked] == ["executable", "debuginfo"]
    assert "DEBUGINFOD_URLS names no server" in symbolize(*request, "--debuginfod").said
