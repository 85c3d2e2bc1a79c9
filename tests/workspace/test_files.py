import os
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnote.base import uris
from footnote.base.text import Unreadable
from footnote.workspace.files import check_text, find_root, read_text, refusal, stamp_of
from support.files import write

FRENCH = "# Vérifie que la clé est déjà présente, à côté du numéro.\nété = 1\n"
JAPANESE = "# 設定ファイルを読み込み、接続を再試行する。\nx = 1\n"


def read(root, content):
    return read_text(write(root, {"a.py": content}), "a.py", 100_000)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1")),
        *((JAPANESE, name) for name in ("shift_jis", "euc_jp", "utf-16")),
        *(("", name) for name in ("utf-8", "utf-8-sig")),
        ("# 설정 파일을 읽고 연결을 다시 시도합니다\n", "euc_kr"),
        ("# Читает файл настроек и повторяет соединение\n", "cp1251"),
        *((f"# {word}\nx = 1\n", "latin-1") for word in ("naïve", "£5", "garçon", "città è più")),
        ('label = "5 €"\n', "cp1252"),
        ('<?xml version="1.0" encoding="utf-16"?>\n<a>Größe der Datei</a>\n', "latin-1"),
        ("# It’s the “price” in € – roughly\n", "cp1252"),
        ('echo "\x1b[31mé\x1b[0m \x1b(B"\n', "utf-8"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>\n<a>é 日本</a>\n', "utf-8"),
        ('<?xml version="1.0" encoding="utf-16"?>\n<a>é</a>\n', "utf-8"),
        ("page = '<meta charset=\"shift_jis\">'\n" + FRENCH, "utf-8"),
        ("page = '<meta charset=\"shift_jis\">'\n" + FRENCH, "latin-1"),
        ("page = \"<?xml version='1.0' encoding='koi8-r'?>\"\n" + FRENCH, "utf-8"),
        ("# -*- coding: latin-1 -*-\n" + FRENCH, "utf-8"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(root, text, encoding, line_end):
    assert read(root, text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("text\n" * 15_000 + "\0" * 2000, "binary"),
        ("a = 1\n" * 20_000, "too large.*maxFileMegabytes"),
        ("a=1;" * 20_000, "minified"),
    ],
    ids=["image", "late zeros", "large", "minified"],
)
def test_files_and_buffers_are_skipped_for_the_same_reasons(root, content, reason):
    with pytest.raises(Unreadable, match=reason):
        read(root, content)
    with pytest.raises(Unreadable, match=reason):
        check_text(content, 100_000)


def test_one_long_line_does_not_make_source_minified(root):
    text = f'ICON = "{"A" * 30_000}"\n' + "x = 1\n" * 50
    assert read(root, text) == text


@pytest.mark.skipif(os.name == "nt", reason="Windows has no FIFOs")
def test_nothing_odd_or_outside_is_read(root):
    write(root.parent, {"outside/a.py": "x", "workspace/folder/b.py": "x"})
    os.mkfifo(root / "pipe")
    (root / "door").symlink_to("../outside")
    (root / "link.py").symlink_to("folder/b.py")
    for path, reason in {
        "pipe": "not a regular file",
        "folder": "not a regular file",
        "missing.py": "gone",
        "link.py": "a link",
        "door/a.py": "a link",
        "../outside/a.py": "outside",
        str(root.parent / "outside/a.py"): "outside",
    }.items():
        with pytest.raises(Unreadable, match=reason):
            read_text(root, path, 100)


def test_a_stamp_is_trusted_only_once_the_clock_has_moved_on(root):
    status = (write(root, {"a.py": "1"}) / "a.py").stat()
    assert stamp_of(status, status.st_ctime_ns + 1) == 0
    assert stamp_of(status, status.st_ctime_ns + 10**10) != 0


def test_wrong_roots_are_refused(root, home):
    assert refusal(root) is None
    assert "home folder" in refusal(home)
    assert "home folder" in refusal(home.parent)
    assert "file system" in refusal(Path(root.anchor))
    assert "does not exist" in refusal(root / "missing")
    assert os.name == "nt" or not os.path.isdir("/proc") or "system's" in refusal(Path("/proc"))


def test_the_root_is_the_repository_unless_that_is_the_home_folder(root, home):
    write(root, {".git/HEAD": "", "src/a.py": ""})
    write(home, {".git/HEAD": "", "project/a.py": ""})
    assert find_root(root / "src") == root
    assert find_root(home / "project") == home / "project"


@pytest.mark.skipif(os.name == "nt", reason="These are POSIX names")
@given(st.lists(st.sampled_from([*"a é%#?:+\\😀\n", "%20", "\udcff"]), min_size=1).map("".join))
def test_any_name_survives_its_uri(name):
    path = Path("/work") / name
    assert uris.to_path(uris.to_uri(path)) == path
    assert uris.to_uri(path) == path.as_uri()


def test_spellings_of_one_uri():
    for spelling in ("file:///a/é b", "file://localhost/a/%c3%a9%20b", "FILE:/a/x/../%C3%A9 b"):
        assert uris.canonical(spelling) == "file:///a/%C3%A9%20b"
    assert uris.canonical("untitled:Untitled-1") == "untitled:Untitled-1"
    assert uris.to_path("untitled:/a") is None


def test_windows_uris(monkeypatch):
    monkeypatch.setattr(uris, "WINDOWS", True)
    for spelling in ("file:///c%3A/a%20b", "file:///C:/a%20b"):
        assert uris.path_name(spelling) == "C:/a b"
    assert uris.to_uri(PureWindowsPath(r"C:\a b")) == "file:///c:/a%20b"
    assert uris.to_uri(PureWindowsPath(r"\\server\share\a")) == "file://server/share/a"
    assert uris.path_name("file://server/share/a") == "//server/share/a"
