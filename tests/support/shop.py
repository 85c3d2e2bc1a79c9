"""The small project that the VS Code tests work in, with a history and an installed library."""

import json

from support.files import write
from support.git import git

FETCH = """def fetch_with_retry(fetch):
    for attempt in range(3):
        try:
            return fetch()
        except ConnectionError:
            time.sleep(backoff_seconds(attempt))
    raise TimeoutError"""
DESCRIBE = 'def describe_failure(error):\n    return f"failed: {error}"'
BACKOFF = "def backoff_seconds(attempt):\n    return 2**attempt"
CEILING = "CEILING_SECONDS = 90"
POST = "def post_parcel(address):\n    return f'posted to {address}'"
WHY = "The carrier drops one call in ten."
CELL = "def monthly_revenue(orders):\n    return sum(order.total for order in orders)"

RETRY = f'''"""Retrying calls that fail."""

import time

from limits import backoff_seconds


{FETCH}


{DESCRIBE}


# ?? why three attempts
'''
NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {"language_info": {"name": "python"}},
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": "# Sales"},
        *(
            {
                "cell_type": "code",
                "metadata": {},
                "outputs": [],
                "execution_count": None,
                "source": s,
            }
            for s in ("orders = load_orders()", f"import math\n\n\n{CELL}")
        ),
    ],
}
LIBRARIES = ".venv/lib/python3.11/site-packages"
FILES = {
    ".gitignore": ".venv/\nbin/\n.vscode/\ngenerated/\n",
    ".env": "TOKEN=planted\n",
    "retry.py": RETRY.replace("range(3)", "range(1)"),
    "limits.py": "# Limits.\n" + "\n" * 28 + f"{BACKOFF}\n",
    "ceiling.py": f"{CEILING}\n",
    "shipping/label.py": "from courier import post_parcel\n\n\n"
    "def ship(order):\n    return post_parcel(order.address)\n",
    "long.py": "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(100)),
    "broken.json": '{\n  "name": "shop"\n  "port": 8080\n}\n',
    "sales.ipynb": json.dumps(NOTEBOOK, indent=1),
    "<i>odd.py": "",
    "bundle.js": "var a=1;" * 40_000,
    "generated/tariffs.py": "def tariff_for_zone(zone):\n    return zone * 7\n",
    ".venv/pyvenv.cfg": "home = /nowhere\nversion = 3.11.2\n",
    f"{LIBRARIES}/courier/__init__.py": f'"""A carrier."""\n\n\n{POST}\n',
    f"{LIBRARIES}/courier-4.2.0.dist-info/METADATA": "Name: courier\nVersion: 4.2.0\n",
    f"{LIBRARIES}/courier-4.2.0.dist-info/RECORD": "courier/__init__.py,,\n",
}


def make_shop(folder):
    write(folder, FILES)
    git(folder, "init", "--initial-branch=main")
    git(folder, "remote", "add", "origin", "https://github.com/example/shop.git")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Open the shop")
    git(write(folder, {"retry.py": RETRY}), "commit", "-am", f"Try three times\n\n{WHY}")
    return folder
