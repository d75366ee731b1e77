"""Writing files so that an error never leaves one half-written or clobbered."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from symbound.errors import InputError

PathLike = str | os.PathLike[str]


def to_path(path: PathLike) -> Path:
    with suppress(TypeError, UnicodeError):
        if isinstance(text := os.fspath(path), str) and text and b"\0" not in os.fsencode(text):
            return Path(os.path.expanduser(text))
    raise InputError(f"a path is needed, not {path!r}")


def suffix_of(path: PathLike, known: Collection[str]) -> str:
    """The path's suffix in small letters, which must be a known one."""
    suffix = to_path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"cannot tell the format of {path}: end its name in {', '.join(known)}")
    return suffix


def check_writable(path: PathLike) -> None:
    """Refuse at once, before any slow work, a file that could not be written."""
    with reported(path):
        target = target_of(path)
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a directory")
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"cannot write {path}: {folder} is not a directory")
        if not all(os.access(each, os.W_OK) for each in (target, folder) if each.exists()):
            raise InputError(f"cannot write {path}: permission denied")


def write_files(contents: Mapping[Path, str | bytes]) -> list[Path]:
    """Write each file beside its place, and move them in only once all are complete.

    Missing folders are made. A symbolic link is written through, and a file keeps its permissions.
    """
    with drafted(contents) as drafts:
        for target, draft in drafts.items():
            with reported(target):
                draft.replace(target)
    return list(contents)


@contextmanager
def drafted(contents: Mapping[Path, str | bytes]) -> Iterator[dict[Path, Path]]:
    """Each file's real place, and its complete draft. Drafts that are not moved in are deleted."""
    for path in contents:
        check_writable(path)
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            with reported(path):
                target = target_of(path)
                target.parent.mkdir(parents=True, exist_ok=True)
                drafts[target] = scratch_beside(target)
                with drafts[target].open("xb") as draft:
                    if target.exists():
                        shutil.copymode(target, drafts[target])
                    draft.write(encoded(content))
        yield drafts
    finally:
        for leftover in drafts.values():
            with suppress(OSError):
                leftover.unlink()


def scratch_beside(path: Path) -> Path:
    return path.with_name(f".symbound-{secrets.token_hex(8)}")


def encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def target_of(path: PathLike) -> Path:
    target = Path(os.path.realpath(to_path(path)))
    if target.is_symlink():
        raise InputError(f"cannot write {path}: its symbolic links form a loop")
    return target


@contextmanager
def reported(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None
