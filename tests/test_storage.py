import pytest

from footnote.base.storage import Database, StorageError, replace_file

FIRST = ["CREATE TABLE notes (text)"]
SECOND = ["ALTER TABLE notes ADD COLUMN author DEFAULT 'unknown'"]


def rows(database):
    return database.read(lambda db: db.execute("SELECT * FROM notes").fetchall())


@pytest.fixture
def path(tmp_path):
    database = Database(tmp_path / "store" / "notes.sqlite", [FIRST])
    database.write(lambda db: db.execute("INSERT INTO notes VALUES ('kept')"))
    database.close()
    return database.path


def test_an_older_format_is_migrated_whole(path):
    assert rows(Database(path, [FIRST, SECOND])) == [("kept", "unknown")]


def test_a_failed_migration_changes_nothing(path):
    with pytest.raises(StorageError):
        rows(Database(path, [FIRST, [*SECOND, "NOT SQL"]]))
    assert rows(Database(path, [FIRST])) == [("kept",)]


def test_a_newer_format_is_left_alone(path):
    rows(Database(path, [FIRST, SECOND]))
    with pytest.raises(StorageError, match="newer Footnote"):
        rows(Database(path, [FIRST]))
    assert rows(Database(path, [FIRST, SECOND])) == [("kept", "unknown")]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"not a database" * 100,
        lambda data: data[:47] + b"\x63" + data[48:],
        lambda data: data.replace(b"CREATE", b"CR\xff\xfeTE"),
    ],
    ids=["all", "header", "schema"],
)
def test_a_damaged_store_is_kept_beside_a_new_one(path, caplog, damage):
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert rows(Database(path, [FIRST])) == []
    (kept,) = path.parent.glob("*.damaged-*[0-9]")
    assert kept.read_bytes() == damaged
    assert kept.name in caplog.text


def test_a_failed_replacement_leaves_the_old_file(tmp_path):
    def pieces():
        yield b"new"
        raise OSError("disk full")

    replace_file(tmp_path / "file", [b"old"])
    with pytest.raises(OSError, match="disk full"):
        replace_file(tmp_path / "file", pieces())
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("file", b"old")]
