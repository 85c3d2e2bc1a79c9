"""Notebooks, as Jupyter saves them."""

import base64
import json
import random

PLOT = base64.b64encode(random.Random(1).randbytes(45_000)).decode()


def prose(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(True)}


def code(source, *outputs):
    cell = {"cell_type": "code", "execution_count": 1, "metadata": {}, "outputs": list(outputs)}
    return cell | {"source": source.splitlines(True)}


def printed(text):
    return {"name": "stdout", "output_type": "stream", "text": text.splitlines(True)}


def plot(data=PLOT):
    shown = {"image/png": data, "text/plain": ["<Figure size 640x480 with 1 Axes>"]}
    return {"data": shown, "metadata": {}, "output_type": "display_data"}


def notebook(*cells, language="python", indent=1):
    about = {"kernelspec": {"language": language, "name": "kernel"}}
    whole = {"cells": cells, "metadata": about, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, indent=indent, ensure_ascii=False) + "\n"


CELLS = (
    prose("# Churn\n\nWhich customers leave, and when. Don't trust (early data."),
    code(
        "%matplotlib inline\nrows = load()\n\n"
        "def churn_rate(rows):\n    return rows.left / rows.all"
    ),
    code("draw(rows)", plot()),
    code("monthly = churn_rate(rows)\nprint(monthly)", printed("attrition 0.042\n")),
)
CHURN = notebook(*CELLS)


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1
