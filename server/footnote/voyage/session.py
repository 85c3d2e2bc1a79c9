"""The connections to Voyage. They trust the same certificates as Claude's, and certifi's too."""

from functools import cache
from ssl import SSLContext
from typing import Any

from requests import Session
from requests.adapters import HTTPAdapter


class _Adapter(HTTPAdapter):
    def build_connection_pool_key_attributes(self, *arguments: Any, **named: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **named)
        # Requests adds its own bundle, or REQUESTS_CA_BUNDLE, to this.
        return host, {**pool, "ssl_context": _trusted()}


def open_session() -> Session:
    session = Session()
    session.mount("https://", _Adapter())
    return session


@cache
def _trusted() -> SSLContext:
    """The system's store, or SSL_CERT_FILE or SSL_CERT_DIR."""
    import httpx2

    return httpx2.create_ssl_context()
