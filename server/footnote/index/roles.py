"""What a file is for, going by the conventions of its path."""

import posixpath
import re
import zlib
from enum import IntEnum

from footnote.languages import FOLDER_FILES, language_of


class Role(IntEnum):
    SOURCE = 0
    TEST = 1
    DOCS = 2
    EXAMPLE = 3
    # Generated, or copied from another project.
    BORROWED = 4
    CONFIG = 5
    CHANGELOG = 6
    # Source in a language without a grammar here, templates, styles and data.
    OTHER = 7


_TEST = re.compile(
    r"(?i:(^|/)([\w.-]*[._-])?(tests?|specs?|testing|testdata|fixtures?|e2e|__tests__|__mocks__)/"
    r"|(^|[/._-])tests?[._-][^/]*$|[._-]spec\.\w+$)"
    r"|[a-z](Tests?|Spec|Suite|TestCase)\.\w+$|[a-z]Tests?/"
)
_EXAMPLE = re.compile(r"(?i)(^|[/._-])(examples?|samples?|demos?|bench(es|marks?)?|playground)/")
_BORROWED = re.compile(
    r"(?i)(^|/)(_?vendor(ed)?|third[_-]?party|generated|dist)/|[._](pb2?|generated|gen)\.\w+$"
)
_CHANGELOG = re.compile(r"(?i)(^|/)(change(s|logs?)|history|news|release[_-]?notes)([./]|$)")
_DOCS_FOLDER = re.compile(r"(?i)(^|/)(docs?|documentation[\w-]*|website)/")
_TEST_MARK = re.compile(r"^test[_-]?|[_-]?(tests?|spec|suite)$|[_-]")


def folder_and_name(path: str) -> tuple[str, str]:
    """The name has no extension. A file that stands for its folder takes that folder's name."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    if name in FOLDER_FILES and folder:
        name = posixpath.basename(folder)
    return folder, name


def subject_of(path: str) -> int:
    """The same for a file and its tests: `rate_limit.go`, `RateLimitTest.java`."""
    name = folder_and_name(path)[1].partition(".")[0].lower()
    return zlib.crc32(_TEST_MARK.sub("", name).encode(errors="replace"))


def role_of(path: str, is_script: bool = False) -> Role:
    language = language_of(path)
    is_source = language.is_source or is_script
    if language.is_test(path) or (
        _TEST.search(path) and (is_source or not _DOCS_FOLDER.search(path))
    ):
        return Role.TEST
    if _BORROWED.search(path):
        return Role.BORROWED
    if is_source:
        return Role.EXAMPLE if _EXAMPLE.search(path) or _DOCS_FOLDER.search(path) else Role.SOURCE
    if _CHANGELOG.search(path):
        return Role.CHANGELOG
    if _DOCS_FOLDER.search(path):
        return Role.DOCS
    name = path.rpartition("/")[2]
    if language.purpose == "prose" and not name.startswith("."):
        return Role.DOCS
    is_config = language.purpose == "config" or name.startswith(".") or "." not in name
    return Role.CONFIG if is_config else Role.OTHER
