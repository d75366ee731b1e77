"""Writing a report's folder: the user's files are kept, and an earlier report's are removed."""

import hashlib
import re
import threading
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from symbound.errors import InputError
from symbound.render import files

# The document records what was written, in a comment for each file. Later releases must read these.
_DOCUMENT = "report.tex"
_RECORD = b"%% symbound wrote %s %s\n"
_RECORDS = re.compile(rb"^% symbound wrote (\S+) ([0-9a-f]{64})\n", re.MULTILINE)
_one_at_a_time = threading.Lock()


def renew(
    folder: Path, contents: Mapping[str, str | bytes], names: Iterable[str]
) -> dict[Path, Path]:
    """Make the contents the only files of these names, or else change nothing.

    A file is replaced or deleted only if its bytes are known to be a report's. Any other is
    renamed, and the result gives its new path. The records are never a source of paths.
    """
    new = {name: files.encoded(content) for name, content in contents.items()}
    records = [_record(name, content) for name, content in new.items()]
    *body, end = new[_DOCUMENT].splitlines(keepends=True)
    new[_DOCUMENT] = b"".join([*body, *(_RECORD % each for each in records), end])
    kept, old = {}, []
    with _one_at_a_time, ExitStack() as undo:
        known = {*records, *_RECORDS.findall(_read(folder / _DOCUMENT))}
        for name in names:
            path = folder / name
            if not (path.is_symlink() or path.is_file()):
                continue
            is_ours = _record(name, _read(path)) in known
            # A link is the user's. It is followed only to bring a report's file up to date.
            if is_ours and (name in new or not path.is_symlink()):
                old.append(files.target_of(path))
            else:
                kept[path] = _back_up(path, undo)
        with files.drafted({folder / name: content for name, content in new.items()}) as drafts:
            # All the old files go first, so that even a crash leaves no mixture of two reports.
            discarded = [_move(path, files.scratch_beside(path), undo) for path in old]
            for target, draft in drafts.items():
                with files.reported(target):
                    draft.replace(target)
                undo.callback(target.unlink)
        undo.pop_all()
    for path in discarded:
        with suppress(OSError):
            path.unlink()
    return kept


def _record(name: str, content: bytes) -> tuple[bytes, bytes]:
    return name.encode(), hashlib.sha256(_RECORDS.sub(b"", content)).hexdigest().encode()


def _read(path: Path) -> bytes:
    """The file's content, or nothing if it cannot be read. No file of a report is empty."""
    with suppress(OSError):
        return path.read_bytes() if path.is_file() else b""
    return b""


def _back_up(path: Path, undo: ExitStack) -> Path:
    for number in count(1):
        backup = path.with_name(f"{path.name}.{number}.bak" if number > 1 else f"{path.name}.bak")
        with suppress(FileExistsError):
            backup.touch(exist_ok=False)  # claims the name, even against another process
            break
    try:
        return _move(path, backup, undo)
    except InputError:
        backup.unlink()
        raise


def _move(path: Path, to: Path, undo: ExitStack) -> Path:
    with files.reported(path):
        path.replace(to)
    undo.callback(to.replace, path)
    return to
