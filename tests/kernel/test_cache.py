"""The cache's folder changes with everything that is compiled in, and no fault in it is fatal."""

import ast
import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np
import pytest

from rummikub_env.kernel import cache, image, jit

KERNEL = Path(cache.__file__).parent
folder = cache.folder.__wrapped__
DAY = 24 * 60 * 60


@pytest.fixture(autouse=True)
def scratch_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "folder", folder)


def imports(file):
    """The module and the name of each thing that a file imports; no name for a whole module."""
    package = ".".join(file.relative_to(KERNEL.parents[1]).parts[:-1])
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((module, alias.name) for alias in node.names)


FROM_OUTSIDE = {
    (module, name)
    for file in KERNEL.rglob("*.py")
    if file.name != "cache.py"  # which makes the key, and has no kernels
    for module, name in imports(file)
    if module.startswith("rummikub_env") and not module.startswith("rummikub_env.kernel")
}


def test_the_imports_are_found():
    assert {"FAILED_ATTEMPT_TILES", "DRAWN_BITS"} <= {name for _, name in FROM_OUTSIDE}


@pytest.mark.parametrize(("module", "name"), sorted(FROM_OUTSIDE))
def test_each_constant_from_outside_changes_the_folder(module, name, monkeypatch):
    source, before = importlib.import_module(module), folder()
    value = getattr(source, name, None)
    assert type(value) is int, "the key covers whole numbers alone"
    monkeypatch.setattr(source, name, value + 1)
    assert folder() != before, "add the module to `cache._OUTSIDE`"


@pytest.mark.parametrize("switch", ["BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT"])
def test_a_switch_of_numba_changes_the_folder(switch, monkeypatch):
    before = folder()
    monkeypatch.setattr(numba.config, switch, int(not getattr(numba.config, switch)))
    assert folder() != before


def test_the_pipeline_changes_the_folder(monkeypatch):
    before = folder()
    monkeypatch.setattr(cache, "PIPELINE", object)
    assert folder() != before


def test_a_kernel_source_changes_the_folder(tmp_path, monkeypatch):
    before, copy = folder(), shutil.copytree(KERNEL, tmp_path / "kernel")
    monkeypatch.setattr(cache, "__file__", str(copy / "cache.py"))
    assert folder() == before
    with (copy / "moves" / "runs.py").open("a") as source:
        source.write("CLOSED = 0\n")
    assert folder() != before


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (numba.config, "CPU_NAME"),
        (numba, "__version__"),
        (np, "__version__"),
        (sys, "version"),
    ],
)
def test_another_machine_has_another_folder(owner, name, monkeypatch):
    before = folder()
    monkeypatch.setattr(owner, name, "another")
    assert folder() != before


def double(number: int) -> int:
    return 2 * number


def start():
    """Use an entry as a new process would, and say whether it came from the cache."""
    compiled = []
    with jit.global_compiler_lock:
        code = cache.fetch(lambda: compiled.append(double) or jit._compile(compiled))
        assert image.loads(code, [double])[double](21) == 42
    return not compiled


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def aged(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def other_kernel(name, days, files=("a.compiled", ".b.compiled.7.partial")):
    path = folder().with_name(name)
    path.mkdir(parents=True)
    for file in files:
        (path / file).touch()
    return aged(path, days)


def test_code_is_compiled_once(capsys):
    assert [start(), start()] == [False, True]
    assert capsys.readouterr().err.count("compiling") == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:20],
        lambda content: content[:-1],
        lambda content: bytes(len(content)),
        lambda content: flipped(content, 0),
        lambda content: flipped(content, len(content) // 4),
    ],
)
def test_a_damaged_file_is_rebuilt(damage):
    start()
    (file,) = folder().iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [start(), start()] == [False, True]


def test_sound_code_in_the_wrong_place_is_rebuilt(monkeypatch):
    start()
    first = folder()
    monkeypatch.setattr(cache, "PIPELINE", object)
    shutil.copytree(first, folder())
    assert not start()


def test_a_folder_that_cannot_be_made_only_costs_time(tmp_path, capsys):
    (tmp_path / "cache").touch()
    assert not start()
    assert capsys.readouterr().err.count("set NUMBA_CACHE_DIR") == 1
    assert not start()


def test_a_full_disk_only_costs_time(capsys):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        start()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot keep the kernel" in capsys.readouterr().err and not any(folder().iterdir())
    assert [start(), start()] == [False, True]


def test_the_folder_may_go_while_a_process_compiles():
    assert cache.fetch(lambda: shutil.rmtree(folder().parent) or b"code") == b"code"
    assert cache.fetch(pytest.fail) == b"code"


def test_a_process_that_never_finishes_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(cache, "_TIMEOUT_SECONDS", 0.05)
    with cache._locked(folder()):
        assert cache.fetch(lambda: b"code") == b"code"


def test_of_processes_that_start_at_once_one_compiles():
    pytest.importorskip("fcntl")
    script = f"from {__name__} import start; print(flush=True); input(); start()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    processes = [
        subprocess.Popen([sys.executable, "-c", script], cwd=KERNEL.parents[1], **pipes)
        for _ in range(3)
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    said = b"".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert said.count(b"compiling") == 1 and start() and len(list(folder().iterdir())) == 1


def test_only_our_own_long_unused_folders_are_pruned(tmp_path):
    abandoned = other_kernel("rummikub-kernel-" + "0" * 16, 31)
    shared = other_kernel("rummikub-kernel-" + "1" * 16, 31, ["a.compiled", "notes.txt"])
    kept = [
        other_kernel("rummikub-kernel-" + "2" * 16, 29),
        other_kernel("rummikub-kernel-" + "3" * 16 + ".copy", 400),
        other_kernel("4" * 16, 400),
        other_kernel("elsewhere", 400),
    ]
    folder().with_name("rummikub-kernel-" + "5" * 16).symlink_to(kept[-1])
    start()
    assert not abandoned.exists() and (shared / "notes.txt").exists()
    assert all(len(list(path.iterdir())) == 2 for path in kept)


def test_a_kernel_that_is_only_ever_loaded_is_in_use(monkeypatch):
    start()
    first = aged(folder(), 400)
    assert start()
    monkeypatch.setattr(cache, "PIPELINE", object)
    assert not start() and any(first.iterdir())
