"""Launchers, time limits, interrupts and the environment of a build."""

import os
import shlex
import signal
import socket
import subprocess
import sys
import time

import pytest
from verifying import needs, outcomes

SOURCES = {"a.cc": "int first() { return 1; }\n", "b.cc": "int other() { return 2; }\n"}
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\n{}\nadd_library(p a.cc b.cc)\n"


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(pid_file):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], capture_output=True)
    return state.stdout.strip()[:1] in (b"", b"Z")


@pytest.fixture
def ccache_counts(tmp_path, monkeypatch):
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))

    def counts():
        lines = subprocess.check_output(["ccache", "--print-stats"], text=True).splitlines()
        stats = {name: int(value) for name, value in map(str.split, lines)}
        return stats["direct_cache_hit"] + stats["preprocessed_cache_hit"], stats["cache_miss"]

    return counts


@needs("ccache")
def test_a_launcher_reaches_a_makefile_that_names_its_compiler(sample, ccache_counts):
    sample.write(SOURCES | {"Makefile": "all: a.o b.o\n%.o: %.cc\n\tg++ -c $<\n", "x.h": ""})

    assert sample.verify({"first": "one"}, {"x.h": "y.h"}, build="make", launcher="ccache").passed
    assert ccache_counts() == (1, 3)


@needs("ccache", "cmake", "ninja")
@pytest.mark.parametrize(
    ("line", "settings"),
    [
        ("set(CMAKE_CXX_COMPILER_LAUNCHER ccache)", {}),
        ("", {"cmake-args": ["-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"]}),
        ("", {"launcher": "ccache"}),
    ],
    ids=["CMakeLists", "cmake-args", "launcher"],
)
def test_cmake_launchers_cache_the_comparison(sample, ccache_counts, line, settings):
    sample.write(SOURCES | {"CMakeLists.txt": CMAKE.format(line)})
    assert sample.verify({"first": "one"}, **settings).passed
    hits, misses = ccache_counts()

    assert outcomes(sample.verify({"first": "one"}, **settings).units) == {"a.cc": "identical"}
    assert ccache_counts() == (hits + 1, misses)


@pytest.fixture
def distcc_log(tmp_path, monkeypatch):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    monkeypatch.setenv("DISTCC_HOSTS", f"127.0.0.1:{port}")
    monkeypatch.setenv("DISTCC_FALLBACK", "0")
    monkeypatch.setenv("DISTCC_DIR", str(tmp_path))
    log = tmp_path / "distccd.log"
    loopback = ["--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", str(port)]
    command = [
        "distccd",
        "--daemon",
        "--no-detach",
        *loopback,
        "--jobs",
        "2",
        "--log-stderr",
        "--log-level",
        "info",
    ]
    with log.open("wb") as output:
        server = subprocess.Popen(command, stderr=output, env=os.environ | {"TMPDIR": "/tmp"})
    try:
        assert eventually(lambda: "listening on" in log.read_text())
        yield log
    finally:
        server.terminate()
        server.wait()


@needs("distcc", "distccd")
def test_distcc_compiles_the_build_and_the_comparison(sample, distcc_log):
    entry = '{"directory": ".", "file": "a.cc", "command": "g++ -c a.cc"}'
    sample.write({"a.cc": "int g;\nint f(int l) { return g; }\n", "compile_commands.json": f"[{entry}]"})

    assert sample.verify({"g": "h"}, build="g++ -c a.cc", launcher="distcc").passed
    assert eventually(lambda: distcc_log.read_text().count("COMPILE_OK") == 4)
    assert outcomes(sample.verify({"g": "l"}, launcher="distcc").units) == {"a.cc": "different"}


def test_a_missing_launcher_is_named(sample):
    sample.write(SOURCES)

    assert outcomes(sample.verify({"first": "one"}, launcher="no-such-cache").checks) == {
        "launcher": "failed"
    }


def stuck(pid_file):
    return f"sh -c {shlex.quote(f'sleep 600 & echo $! > {pid_file}; wait')}"


@pytest.mark.parametrize("setting", ["build", "launcher"])
def test_a_time_limit_ends_what_was_started(sample, tmp_path, setting):
    sample.write(SOURCES)

    found = sample.verify({"first": "one"}, timeout=1, **{setting: stuck(tmp_path / "pid")})

    assert outcomes(found.checks) == {"time limit": "failed"}
    assert eventually(lambda: has_ended(tmp_path / "pid"))


@pytest.mark.parametrize(("ending", "setting"), [(signal.SIGINT, "launcher"), (signal.SIGTERM, "build")])
def test_an_interrupt_ends_what_was_started(sample, tmp_path, ending, setting):
    pid_file = tmp_path / "pid"
    sample.write(SOURCES | {"renamer.toml": f'[verify]\n{setting} = "{stuck(pid_file)}"\n'})
    before = sample.snapshot()
    with subprocess.Popen(
        [sys.executable, "-m", "renamer", "-C", sample.root, "apply", "first", "one"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as renamer:
        assert eventually(lambda: pid_file.exists() and pid_file.read_text())
        renamer.send_signal(ending)

    assert renamer.returncode == 130
    assert eventually(lambda: has_ended(pid_file))
    assert sample.snapshot() == before


def test_a_build_sees_none_of_gits_hook_variables(sample, monkeypatch):
    sample.write(SOURCES)
    monkeypatch.setenv("GIT_DIR", str(sample.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(sample.root / "index"))

    assert sample.verify({"first": "one"}, build='test -z "$GIT_DIR$GIT_INDEX_FILE"').passed
