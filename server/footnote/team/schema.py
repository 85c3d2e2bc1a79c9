"""The team's tables. Each is keyed by repository, but for the vectors, which go by content."""

import psycopg

from footnote.base.errors import FootnoteError
from footnote.team.model import Connection

# `MIGRATIONS[n]` takes the schema from version n to n + 1.
MIGRATIONS = (
    """
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE TABLE footnote_schema (version integer NOT NULL);
    INSERT INTO footnote_schema VALUES (0);
    CREATE TABLE repositories (
        name text PRIMARY KEY,
        origin text NOT NULL,
        folder text NOT NULL,
        url text,
        commit text NOT NULL,
        terms_version text NOT NULL,
        packed_version text NOT NULL,
        recipe text NOT NULL,
        files integer NOT NULL,
        documents integer NOT NULL,
        published_at timestamptz NOT NULL DEFAULT now()
    );
    CREATE TABLE files (
        repository text NOT NULL,
        path text NOT NULL,
        blob text NOT NULL,
        characters integer NOT NULL,
        documents integer NOT NULL,
        packed bytea,
        PRIMARY KEY (repository, path)
    );
    ALTER TABLE files ALTER packed SET STORAGE EXTERNAL;
    CREATE TABLE documents (
        repository text NOT NULL,
        id bigserial NOT NULL,
        path text NOT NULL,
        start_line integer NOT NULL,
        terms tsvector NOT NULL,
        embedding halfvec(128),
        content text NOT NULL,
        metadata jsonb NOT NULL,
        PRIMARY KEY (repository, id)
    ) WITH (toast_tuple_target = 8160);
    CREATE INDEX documents_place ON documents (repository, path, start_line);
    CREATE INDEX documents_terms ON documents USING gin (terms)
        WITH (gin_pending_list_limit = 256);
    CREATE INDEX documents_embedding ON documents USING hnsw (embedding halfvec_cosine_ops)
        WITH (m = 8, ef_construction = 32);
    CREATE TABLE term_counts (
        repository text NOT NULL,
        term text COLLATE "C" NOT NULL,
        documents integer NOT NULL,
        PRIMARY KEY (term, repository)
    );
    CREATE TABLE shared_vectors (
        space text NOT NULL,
        key bytea NOT NULL,
        vector bytea NOT NULL,
        PRIMARY KEY (space, key)
    );
    """,
)


def check(version: int) -> None:
    if version > len(MIGRATIONS):
        raise FootnoteError("The team database was set up by a newer Footnote. Upgrade to use it.")


def migrate(connection: Connection) -> None:
    """Needs no right to create anything when the schema is current."""
    if _version(connection) == len(MIGRATIONS):
        return
    # Held by the session, so that the transaction below starts after any other one has ended.
    connection.execute("SELECT pg_advisory_lock(hashtext('footnote schema'))")
    try:
        with connection.transaction():
            for statements in MIGRATIONS[_version(connection) :]:
                connection.execute(statements)
                connection.execute("UPDATE footnote_schema SET version = version + 1")
    except psycopg.errors.DuplicateTable as error:
        raise FootnoteError(
            f"The team database holds other tables ({error.diag.message_primary}). "
            "Give Footnote a database or a schema of its own."
        ) from None
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedObject):
        raise FootnoteError("The team's PostgreSQL needs pgvector 0.8 or later.") from None
    finally:
        connection.execute("SELECT pg_advisory_unlock(hashtext('footnote schema'))")


def _version(connection: Connection) -> int:
    if connection.execute("SELECT to_regclass('footnote_schema')").fetchall() == [(None,)]:
        return 0
    [(version,)] = connection.execute("SELECT version FROM footnote_schema").fetchall()
    check(version)
    return int(version)
