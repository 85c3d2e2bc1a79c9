"""The local model's tokenizer. It loads without numpy, and without holding the interpreter's lock,
so a command can have it loaded on another core while the engine is imported.
"""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

# A Model2Vec model, which scripts/build_table.py makes.
BUILT_IN_FOLDER = Path(__file__).parents[1] / "index" / "table"
TOKENIZER_FILE = "tokenizer.json"

_LOADING = threading.Lock()


def load_tokenizer(file: Path = BUILT_IN_FOLDER / TOKENIZER_FILE) -> Any:
    with _LOADING:
        return _load(file)


@lru_cache(maxsize=1)
def _load(file: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(file)).compile()
