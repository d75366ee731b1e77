import os
from pathlib import Path

import pytest

from symbound.errors import InputError
from symbound.render.files import to_path, write_files


def test_links_and_permissions_are_kept(tmp_path):
    target, link = tmp_path / "real.tex", tmp_path / "link.tex"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_files({link: "new", tmp_path / "made" / "b.bin": b"\0"})
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)
    assert sorted(os.listdir(tmp_path)) == ["link.tex", "made", "real.tex"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("folder", "is a directory"),
        ("a/b", "not a directory"),
        ("loop", "loop"),
        ("x" * 300, "long"),
    ],
)
def test_one_bad_path_changes_nothing(name, words, tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "folder").mkdir()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=words):
        write_files({tmp_path / "a": "new", tmp_path / name: "new"})
    assert (tmp_path / "a").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["a", "folder", "loop"]


def test_a_read_only_file_is_refused(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    path.chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("this user may write to anything")
    with pytest.raises(InputError, match="permission denied"):
        write_files({path: "new"})


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("old")
    opened, real = [], Path.open

    def open_once(path, *arguments):
        if opened:
            raise OSError(28, "No space left on device")
        opened.append(path)
        return real(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_once)
        with pytest.raises(InputError, match="no space"):
            write_files({tmp_path / "a": "new", tmp_path / "b": "new"})
    assert (os.listdir(tmp_path), (tmp_path / "a").read_text()) == (["a"], "old")


@pytest.mark.parametrize("path", ["", "a\0b", 3, None, b"a"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(InputError, match="a path is needed"):
        to_path(path)
