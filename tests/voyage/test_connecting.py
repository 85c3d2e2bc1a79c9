"""The check behind `footnote doctor`, and which certificates are trusted."""

import os
import ssl
import subprocess
import sys

import pytest

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings, load_settings
from footnote.voyage.client import check
from support.programs import require
from support.voyage import VoyageStandIn, refuse

CHECK = """
from footnote.base.settings import load_settings
from footnote.voyage.client import check
print(check(load_settings()))
"""


def test_the_check_makes_one_small_request(voyage):
    assert "1,024 dimensions" in check(load_settings())
    assert [request.texts for request in voyage.requests] == [["footnote doctor"]]
    voyage.query_script.append(refuse(401))
    with pytest.raises(FootnoteError, match="refused the API key"):
        check(load_settings())
    with pytest.raises(FootnoteError, match="VOYAGE_API_KEY"):
        check(Settings())


def test_a_plain_list_is_a_vector_too(voyage):
    def as_list(reply):
        reply.body["data"][0]["embedding"] = reply.body["data"][0]["embedding"].tolist()
        return reply

    voyage.query_script.append(as_list)
    assert "1,024 dimensions" in check(load_settings())


def test_the_certificates_that_claude_trusts_are_trusted(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = [require("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=a"]
    make += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(make, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def said(**variables):
        inherited = {n: v for n, v in os.environ.items() if "CERT" not in n and "CA_B" not in n}
        env = inherited | stand_in.env | {name: str(file) for name, file in variables.items()}
        result = subprocess.run([sys.executable, "-c", CHECK], env=env, capture_output=True)
        return (result.stdout + result.stderr).decode().splitlines()[-1]

    with VoyageStandIn(context) as stand_in:
        assert "certificate is not trusted" in said()
        assert "dimensions" in said(SSL_CERT_FILE=certificate)
        assert "dimensions" in said(REQUESTS_CA_BUNDLE=certificate)
        assert "cannot be read" in said(SSL_CERT_FILE=tmp_path / "missing.pem")
