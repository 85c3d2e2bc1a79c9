"""Build the built-in table of token vectors from WordLlama's, as a Model2Vec folder.

    pip download --no-deps --only-binary :all: --python-version 3.12 wordllama==0.4.0.post1
    python scripts/build_table.py wordllama-*.whl

The wheel is only read, so one for any platform serves. The same bytes come out every time.
"""

import argparse
import hashlib
import json
import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from safetensors.numpy import load, save

from footnote.base.tokenizer import BUILT_IN_FOLDER

WEIGHTS = "wordllama/weights/l2_supercat_256.safetensors"
TOKENIZER = "wordllama/tokenizers/l2_supercat_tokenizer_config.json"
SHA256 = {
    WEIGHTS: "64b47a2dc493cb8e85944076601189739852d7b64e0e1eedcb1937a251cd9fd5",
    TOKENIZER: "93248f2a9ec36c7b35f700a033d5f36228aae48db61aee31007fa49062cdeb68",
}
# The source was trained so that its first columns work alone. All 256 rank no better.
DIMENSION = 128
CREDIT = """\
The table and tokenizer in this folder are derived from l2_supercat, the default model of WordLlama
0.4.0 by D. Lee Miller (https://github.com/dleemiller/WordLlama). Its author trained it from the
token embeddings of Llama 2 and Phi-3, on Llama 2's vocabulary, and publishes it under the licence
below. Footnote's scripts/build_table.py keeps some of its tokens and columns, in fewer bits.

"""


def can_occur(token: str) -> bool:
    """The model is given one word at a time, in lower case and without ASCII punctuation."""
    if re.fullmatch(r"<unk>|<0x[0-9A-F]{2}>", token):  # Bytes spell a character with no token.
        return True
    text = token.removeprefix("▁")
    return text == text.casefold() and all(
        c.isalnum() or not (c.isascii() or c == "▁") for c in text
    )


def prune(tokenizer: dict[str, Any]) -> list[int]:
    """Gives the former ids of the tokens that are kept. Every word still splits as it did."""
    model = tokenizer["model"]
    kept = {token: id for token, id in model["vocab"].items() if can_occur(token)}
    model["vocab"] = {token: id for id, token in enumerate(kept)}
    model["merges"] = [pair for pair in model["merges"] if pair.replace(" ", "") in kept]
    tokenizer.update(added_tokens=[], post_processor=None, decoder=None)
    return list(kept.values())


def build(wheel: ZipFile) -> dict[str, bytes]:
    for name, expected in SHA256.items():
        if hashlib.sha256(wheel.read(name)).hexdigest() != expected:
            raise SystemExit(f"{name} is not the one of wordllama 0.4.0.post1.")
    tokenizer = json.loads(wheel.read(TOKENIZER))
    table = load(wheel.read(WEIGHTS))["embedding.weight"][prune(tokenizer), :DIMENSION]
    # A byte for each number, and a scale for each row: a rare token's row is far the longer.
    scales = np.abs(table).max(axis=1).astype(np.float32) / 127
    rows = np.rint(table / scales[:, None]).astype(np.int8)
    (licence,) = (name for name in wheel.namelist() if name.endswith("licenses/LICENSE"))
    return {
        "tokenizer.json": json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":")).encode(),
        "model.safetensors": save({"embeddings": rows, "weights": scales}),
        "LICENSE": CREDIT.encode() + wheel.read(licence).replace(b"\r\n", b"\n"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the built-in table of token vectors.")
    parser.add_argument("wheel", type=Path, help="a wheel of wordllama 0.4.0.post1")
    with ZipFile(parser.parse_args().wheel) as wheel:
        files = build(wheel)
    BUILT_IN_FOLDER.mkdir(exist_ok=True)
    for name, content in files.items():
        (BUILT_IN_FOLDER / name).write_bytes(content)
        print(f"{name}: {len(content):,} bytes")


if __name__ == "__main__":
    main()
