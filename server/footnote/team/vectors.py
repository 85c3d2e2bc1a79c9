"""The Voyage vectors that the team has paid for, by the same content key as the local cache."""

from collections.abc import Mapping, Sequence

from footnote.team.model import Connection
from footnote.voyage.models import Model


def select(
    connection: Connection, model: Model, keys: Sequence[bytes], with_vectors: bool
) -> dict[bytes, bytes]:
    rows = connection.execute(
        """SELECT key, CASE WHEN %s THEN vector ELSE '' END FROM shared_vectors
        WHERE space = %s AND key = ANY(%b) AND length(vector) = %s""",
        (with_vectors, model.space, list(keys), model.dimension),
        binary=True,
    )
    return dict(rows.fetchall())


def insert(connection: Connection, model: Model, vectors: Mapping[bytes, bytes]) -> None:
    # In one order, so that two colleagues who insert the same keys cannot deadlock.
    keys = sorted(vectors)
    connection.execute(
        "INSERT INTO shared_vectors SELECT %s, * FROM unnest(%b::bytea[], %b::bytea[])"
        " ON CONFLICT DO NOTHING",
        (model.space, keys, [vectors[key] for key in keys]),
    )
