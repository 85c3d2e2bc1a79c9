"""Reading one file safely, telling whether it changed, and choosing a workspace folder."""

import os
import stat
import sys
import time
import unicodedata
from contextlib import suppress
from pathlib import Path, PurePath

from footnote.base.text import ZERO_SIGN, Unreadable, decode, reject_binary
from footnote.evidence import blobs
from footnote.languages import language_of
from footnote.workspace.notebooks import cell_text

Stamp = int

LINK = "a link"
NOT_REGULAR = "not a regular file"
GONE = "gone"

_SECOND = 1_000_000_000
_JUNCTION = 0xA0000003
# Opening a FIFO would otherwise wait for a writer.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_FIRST_READ = 65_536

# A notebook may be this many times the limit, since little but its images makes it so large.
_NOTEBOOK_ALLOWANCE = 10

_MINIFIED_CHARACTERS = 20_000
_MINIFIED_MEAN_LINE = 1_000


def stamp_of(status: os.stat_result, now_ns: int | None = None) -> Stamp:
    """Changes when the file does. It is 0 while a second write could leave the same times."""
    if sys.platform == "win32":
        # A folder listing there gives no inode, and ctime is the time of creation.
        changed, inode = status.st_mtime_ns, 0
    else:
        changed, inode = status.st_ctime_ns, status.st_ino
    tick = _SECOND // 20 if changed % _SECOND else 2 * _SECOND
    if abs((now_ns or time.time_ns()) - changed) < tick:
        return 0
    # Unlike a string's, the hash of integers is the same in every process.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, inode)) or 1


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def reason_for(error: OSError) -> str:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return GONE
    if isinstance(error, PermissionError):
        return "no permission to read it"
    return (error.strerror or "unreadable").lower()


def status_within(root: Path, path: str) -> os.stat_result:
    """The entry's own status, provided that no link or ".." lies between it and `root`."""
    location = str(root)
    try:
        for name in path.split("/"):
            if name in ("", "..") or "\0" in name or (os.name == "nt" and {"\\", ":"} & set(name)):
                raise Unreadable("outside the workspace")
            location = f"{location}{os.sep}{name}"
            status = os.lstat(location)
            if is_link(status):
                raise Unreadable(LINK)
    except OSError as error:
        raise Unreadable(reason_for(error)) from None
    return status


def read_text(root: Path, path: str, max_bytes: int, legacy: str | None = None) -> str:
    """The normalised text of a file below `root`. Raises Unreadable with the reason."""
    if not stat.S_ISREG(status_within(root, path).st_mode):
        raise Unreadable(NOT_REGULAR)
    most = largest(path, max_bytes)
    try:
        with open(os.open(f"{root}{os.sep}{path}", _OPEN_FLAGS | _NO_FOLLOW), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable(NOT_REGULAR)
            data = file.read(_FIRST_READ)
            reject_binary(data)
            _check_size(status.st_size, most)
            if len(data) == _FIRST_READ:
                data += file.read(max(0, most + 1 - len(data)))
    except OSError as error:
        raise Unreadable(reason_for(error)) from None
    _check_size(len(data), most)
    return text_of(data, path, max_bytes, legacy)


def text_of(data: bytes, path: str, max_bytes: int, legacy: str | None = None) -> str:
    """As all of the server sees a file with these bytes. Raises Unreadable with the reason."""
    _check_size(len(data), largest(path, max_bytes))
    text = as_read(decode(data, legacy), path)
    _check_size(len(text), max_bytes)
    _check_lines(text)
    return text


def as_read(text: str, path: str) -> str:
    """A notebook's cells, and any other text as it is."""
    return cell_text(text) if language_of(path).has_cells else text


def largest(path: str, max_bytes: int) -> int:
    return max_bytes * _NOTEBOOK_ALLOWANCE if language_of(path).has_cells else max_bytes


def read_range(root: Path, path: str, stamp: Stamp, offset: int, size: int) -> bytes | None:
    """Some bytes of a file, if it still has this stamp."""
    try:
        handle = os.open(f"{root}{os.sep}{path}", _OPEN_FLAGS | _NO_FOLLOW)
        try:
            if not stamp or stamp_of(os.fstat(handle)) != stamp:
                return None
            os.lseek(handle, offset, os.SEEK_SET)
            return os.read(handle, size)
        finally:
            os.close(handle)
    except OSError:
        return None


def read_small(path: str, *, follow_link: bool = True) -> bytes:
    """The bytes of an ignore file or the like, or none if it cannot be read, as git has it."""
    try:
        with open(os.open(path, _OPEN_FLAGS | (0 if follow_link else _NO_FOLLOW)), "rb") as file:
            return file.read() if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b""
    except OSError:
        return b""


def check_text(text: str, max_bytes: int) -> None:
    """Raises Unreadable if a file with this text would be skipped."""
    _check_size(len(text if text.isascii() else text.encode(errors="replace")), max_bytes)
    if "\0" in (text := text.replace(ZERO_SIGN, "\0")):
        reject_binary(text.encode(errors="replace"))
    _check_lines(text)


def real_path(path: str | Path) -> Path:
    """With links followed, and spelt as the disk has it: macOS opens `~/Code` as `~/code` too."""
    real = Path(os.path.realpath(path))
    if sys.platform == "darwin":
        import fcntl

        for existing in real, *real.parents:
            # Opening anything else could block, or wake a device.
            with suppress(OSError):
                if existing.is_dir() or existing.is_file():
                    handle = os.open(existing, _OPEN_FLAGS)
                    try:
                        reply = fcntl.fcntl(handle, fcntl.F_GETPATH, bytes(1024))
                    finally:
                        os.close(handle)
                    spelt = os.fsdecode(reply.partition(b"\0")[0])
                    # A file with hard links may be given by another of its names.
                    if folded(spelt) == folded(str(existing)):
                        return spelt / real.relative_to(existing)
    return real


def folded(name: str) -> str:
    """The same for all the spellings that macOS takes for one name."""
    return unicodedata.normalize("NFD", name.casefold())


def find_repository(start: Path) -> Path | None:
    """The top of the working tree that holds `start`."""
    return next((folder for folder in (start, *start.parents) if _is_top(folder)), None)


def find_root(start: Path) -> Path:
    """A repository of dotfiles in the home folder is not the project of everything below it."""
    top = find_repository(start)
    return top if top and not refusal(top) else start


def refusal(root: Path) -> str | None:
    """Why `root` is not crawled, if it is not."""
    real, home = real_path(root), real_path(os.path.expanduser("~"))
    if not os.path.isdir(real):
        problem = "is not a folder" if os.path.exists(real) else "does not exist"
    elif real == real.parent:
        problem = "is the top of the file system"
    elif real.is_relative_to("/proc") or real.is_relative_to("/sys") or real == PurePath("/dev"):
        problem = "holds the system's devices or state"
    elif real == home:
        problem = "is your home folder"
    elif real in home.parents:
        problem = "holds your home folder"
    else:
        return None
    return f"{root} {problem}, so it is not indexed. Open a project's folder instead."


def _is_top(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.isdir(folder / ".git")


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Unreadable(f"too large: over {max_bytes / 1e6:g} MB (the setting maxFileMegabytes)")


def _check_lines(text: str) -> None:
    if len(text) <= _MINIFIED_CHARACTERS:
        return
    most = max(_MINIFIED_CHARACTERS, _MINIFIED_MEAN_LINE * text.count("\n"))
    # A page with a picture in it is still a page.
    if len(text) > most and len(blobs.without(text)) > most:
        raise Unreadable(f"minified: its lines average over {_MINIFIED_MEAN_LINE:,} characters")
