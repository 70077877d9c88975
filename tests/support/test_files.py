import errno
import os
from pathlib import Path

import pytest

from agents.apps.cli.main import main
from rummikub_env.support.files import write_whole


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fill_disk(monkeypatch, after=0):
    room = iter(range(after))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_full_disk_spares_a_replay_page(monkeypatch, capsys):
    assert main(["replay", "greedy", "random"]) == 0
    page = Path("replay.html").read_bytes()
    fill_disk(monkeypatch)
    assert main(["replay", "greedy", "random", "--seed", "1"]) == 2
    assert capsys.readouterr().err == "error: No space left on device: 'replay.html'\n"
    assert (Path("replay.html").read_bytes(), os.listdir()) == (page, ["replay.html"])


@pytest.mark.parametrize(("option", "room"), [("--export", 0), ("--records", 1)])
def test_a_full_disk_leaves_nothing_in_the_way_of_another_try(monkeypatch, option, room):
    command = ["eval", "greedy", "random", "--deals", "1", option, "games.npz"]
    with monkeypatch.context() as patch:
        fill_disk(patch, after=room)
        assert main(command) == 2
    assert os.listdir() == []
    assert main(command) == 0


def test_a_link_stays_a_link_and_a_private_file_private():
    Path("real").touch(0o600)
    Path("link").symlink_to("real")
    write_whole("link", "new")
    assert Path("link").is_symlink()
    assert (Path("real").read_text(), Path("real").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_written_to():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_whole("pipe", "through")
    assert os.read(reader, 99) == b"through"
    os.close(reader)
