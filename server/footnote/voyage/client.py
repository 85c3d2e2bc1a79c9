"""Single requests to Voyage, with replies checked and failures sorted by what to do next."""

import base64
import logging
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from footnote.base.errors import FootnoteError
from footnote.base.interpreter import importing
from footnote.base.settings import Settings
from footnote.voyage.models import LONGEST_TEXT, Model

CHECK_SECONDS = 15


class VoyageError(FootnoteError):
    """Sending the same request again would not help, unless it is one of the kinds below."""


class TooLarge(VoyageError):
    """A smaller batch may be accepted."""


class Unavailable(VoyageError):
    """The same request may succeed later."""

    retry_after = 0.0


class RateLimited(Unavailable):
    """The account has used its requests or its tokens for this minute."""


class Voyage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.model = Model(settings.embedding_model)

    def embed(self, texts: Sequence[str], input_type: str, timeout: float) -> list[bytes]:
        """Compact vectors, in the order of `texts`."""
        # `Client.embed` is not used because it drops each vector's index, and so trusts the order.
        items = self._request(
            load_sdk().Embedding,
            len(texts),
            timeout,
            input=[text[:LONGEST_TEXT] for text in texts],
            model=self.model.name,
            input_type=input_type,
            truncation=True,
            encoding_format="base64",  # Unless asked for it, the SDK makes a list of each vector.
        )
        try:
            return self.model.compact([_floats(item["embedding"]) for item in items])
        except (ValueError, TypeError, KeyError) as error:
            raise VoyageError(f"Voyage's reply was not stored: it held {error}.") from None

    def rerank(self, query: str, texts: Sequence[str], timeout: float) -> list[float]:
        """The relevance of each text, in the order of `texts`."""
        items = self._request(
            load_sdk().Reranking,
            len(texts),
            timeout,
            query=query,
            documents=[text[:LONGEST_TEXT] for text in texts],
            model=self._settings.rerank_model,
            truncation=True,
        )
        try:
            return [float(item["relevance_score"]) for item in items]
        except (ValueError, TypeError, KeyError):
            raise VoyageError("Voyage's reranker replied without scores.") from None

    def _request(self, resource: Any, count: int, timeout: float, **body: Any) -> list[Any]:
        key, base_url = self._settings.voyage_api_key or "", self._settings.voyage_base_url
        if not (key.isascii() and key.isprintable()):
            raise VoyageError("VOYAGE_API_KEY holds a character that no key has. Paste it again.")
        try:
            reply = resource.create(
                api_key=key,
                base_url=base_url and base_url.rstrip("/"),
                request_timeout=timeout,
                **body,
            )
            items = sorted(reply["data"], key=lambda item: item["index"])
        except load_sdk().error.VoyageError as error:
            raise self._explain(error) from None
        except OSError as error:
            raise VoyageError(
                f"The trusted certificates cannot be read ({error}). Check SSL_CERT_FILE."
            ) from None
        except (AttributeError, KeyError, TypeError, ValueError):
            # The SDK lets through any status that it does not know, such as 529.
            raise Unavailable("Voyage sent a reply that could not be read.") from None
        if [item["index"] for item in items] != list(range(count)):
            raise VoyageError("Voyage's reply was not stored: it did not match the texts sent.")
        return items

    def _explain(self, error: Any) -> VoyageError:
        status = error.http_status or 0
        # For most statuses, the SDK's own message lists the whole reply and its headers.
        body = error.json_body if isinstance(error.json_body, dict) else {}
        said = str(body.get("detail") or error.http_body or error.user_message)
        # The server's words could repeat the key or hold terminal escapes.
        said = said.replace(self._settings.voyage_api_key or "\0", "…")
        said = "".join(filter(str.isprintable, said))[:300].rstrip(". ")
        if status in (401, 403):
            return VoyageError(f"Voyage refused the API key ({status}). Check VOYAGE_API_KEY.")
        if status == 429:
            limited = RateLimited(f"Voyage's rate limit was reached (429): {said}.")
            wait = error.headers.get("retry-after", "")
            limited.retry_after = float(wait) if wait.isdecimal() else 0
            return limited
        if status == 413 or (
            status == 400 and re.search(r"(?i)token|batch|too (large|many)", said)
        ):
            return TooLarge(f"Voyage refused a batch as too large: {said}.")
        if 400 <= status < 500 and status != 408:
            return VoyageError(f"Voyage refused the request ({status}): {said}.")
        if status:
            return Unavailable(f"Voyage is unavailable ({status}).")
        if isinstance(error, load_sdk().error.Timeout):
            return Unavailable("Voyage did not answer in time.")
        if refusal := _certificate_error(error):
            return Unavailable(
                f"Voyage's certificate is not trusted ({refusal}). Behind a proxy, add "
                "its certificate to the system's store, or name it in SSL_CERT_FILE."
            )
        return Unavailable("Voyage could not be reached.")


def check(settings: Settings) -> str:
    """One request that holds none of the user's text. Says what works, or raises the cause."""
    if not settings.voyage_api_key:
        raise VoyageError("There is no Voyage key. Set VOYAGE_API_KEY to use Voyage.")
    [vector] = Voyage(settings).embed(["footnote doctor"], "query", CHECK_SECONDS)
    return f"{settings.embedding_model} gave a vector of {len(vector):,} dimensions."


def _floats(embedding: object) -> Any:
    """A gateway may send a plain list all the same."""
    return (
        np.frombuffer(base64.b64decode(embedding), "<f4")
        if isinstance(embedding, str)
        else embedding
    )


def _certificate_error(error: BaseException | None) -> Any:
    from ssl import SSLCertVerificationError

    while error and not isinstance(error, SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error


@cache
def load_sdk() -> Any:
    with importing():
        import voyageai

        from footnote.voyage.session import open_session

    # The SDK logs whole requests at the debug level.
    logging.getLogger("voyage").setLevel(logging.WARNING)
    # Its own sessions are one to a thread, which would cost every query a TLS handshake.
    voyageai.requestssession = open_session()
    return voyageai
