import base64
import hashlib
import json
import random
import textwrap
from urllib.parse import quote

import pytest

from footnote.evidence.gate import mask
from footnote.workspace.files import text_of

DATA = random.Random(2).randbytes(30_000)
BASE64, HEX = base64.b64encode(DATA).decode(), DATA.hex()
SVG = "<svg xmlns='a'>" + "<path d='M1 2L3 4'/>" * 30 + "</svg>"
HASHES = [hashlib.sha256(bytes(n)).hexdigest() for n in range(20)]


def wrapped(text, width, form="{}"):
    return "\n".join(form.format(text[at : at + width]) for at in range(0, len(text), width))


BLOBS = {
    "a.md": f"![chart](data:image/png;base64,{BASE64})",
    "small.css": f"a {{ b: url(data:font/woff2;charset=utf-8;base64,{BASE64[:60]}) }}",
    "svg.css": f'a {{ b: url("data:image/svg+xml;utf8,{SVG}") }}',
    "quoted.html": f'<img src="data:image/svg+xml,{quote(SVG)}">',
    "a.py": f'LOGO = "{BASE64}"',
    "safe.js": f'const logo = "{base64.urlsafe_b64encode(DATA).decode()}";',
    "a.json": json.dumps({"logo": wrapped(BASE64, 76)}).replace("/", "\\/"),
    "a.eml": wrapped(BASE64, 76),
    "a.yaml": "logo: !!binary |\n" + wrapped(BASE64, 64, "  {}"),
    "wrapped.py": "LOGO = (\n" + wrapped(BASE64, 70, '    b"{}"') + "\n)",
    "A.java": 'String logo = ""\n' + wrapped(BASE64, 80, '    + "{}\\n"') + ";",
    "a.sol": f'bytes code = hex"{HEX}";',
    "a.sql": f"insert into t values (0x{HEX.upper()});",
    "dump.txt": wrapped(HEX, 60),
    "a.h": "char logo[] = {\n" + textwrap.fill(", ".join(f"{b:#04x}" for b in DATA)) + "};",
    "escaped.go": 'var logo = "' + "".join(f"\\x{b:02x}" for b in DATA) + '"',
}


@pytest.mark.parametrize("path", BLOBS)
def test_a_blob_becomes_a_mark_and_no_line_moves(path):
    text = f"before\n{BLOBS[path]}\n\nafter\n"
    shown = mask(text_of(text.encode(), path, 10**6), path)
    assert shown.count(" left out: ") == 1
    assert len(shown.replace("\n", "")) < 130
    assert shown.split("\n").index("after") == text.split("\n").index("after")
    assert mask(shown, path) == shown


@pytest.mark.parametrize(
    "text",
    [
        "# " + "-" * 300,
        "/".join(["SomeFolder2/with_a_file"] * 20),
        "TestThatAVeryLongName2" * 20,
        "ACGT" * 100,
        "1234567890" * 40,
        hashlib.sha512().hexdigest(),
        "\n".join(f'    "{each}",' for each in HASHES),
        "\n".join(f"    --hash=sha256:{each} \\" for each in HASHES),
        "\n".join(f"{each}  file{n}" for n, each in enumerate(HASHES)),
        ", ".join(f"{b:#04x}" for b in range(256)),
        "s:9Shop7SessionC" + "".join(f"{n}URLRequestConvertible_pSg" for n in range(10)),
        'src = f"data:image/png;base64,{encoded}"',
    ],
    ids=lambda text: text[:12],
)
def test_what_people_read_stays(text):
    assert mask(text, "a.py") == text
