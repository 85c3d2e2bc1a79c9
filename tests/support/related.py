"""The line that ends in `HERE` marks the definition at the cursor."""

from textwrap import dedent

from footnote.base.uris import to_uri
from footnote.engine import Place
from footnote.evidence.budget import Budget
from footnote.navigate.related import SHARE, add_related, add_selected
from support.engine import open_engine
from support.files import write


def snapshot_of(engine):
    return engine.retriever().snapshot


def related(snapshot, selection, budget=32_000):
    budget = Budget(budget)
    add_selected(snapshot, selection, budget, budget.room(SHARE))
    add_related(snapshot, selection, budget)
    return budget.added


def passages_at(root, files, **options):
    files = {path: dedent(text).lstrip("\n") for path, text in files.items()}
    path = next(path for path, text in files.items() if "HERE" in text)
    line = files[path].partition("HERE")[0].count("\n") + 1
    with open_engine(write(root, files)) as engine:
        selection = engine.selection(Place(to_uri(root / path), line, line, is_cursor=True))
        return related(snapshot_of(engine), selection, **options)


def named(passages, reason):
    return {f"{p.path}:{p.symbol}" for p in passages if p.reason.startswith(reason)}


def check(root, files, used):
    passages = passages_at(root, files)
    assert named(passages, "used by") == set(used.split())
    assert named(passages, "may be used") == set()
