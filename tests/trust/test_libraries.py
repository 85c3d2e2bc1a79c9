"""Nothing that a repository or a library writes leads to what may not be read."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace

import pytest

from footnote.base.errors import FootnoteError
from footnote.base.uris import to_uri
from footnote.engine import Place, Question
from support.claude import Reply, Text
from support.engine import open_engine
from support.files import write
from support.libraries import SITE, about, make_environment, npm_install, pip_install, tool

MARKER = "Zq7marker9Xv"
SECRETS = {
    "vault.py": f"def open_it():\n    return '{MARKER}'\n",
    "vault.js": f"export function open_it() {{ return '{MARKER}'; }}\n",
    "index.js": f"export function open_it() {{ return '{MARKER}'; }}\n",
    "vault.go": f'package vault\n\nfunc Open() string {{ return "{MARKER}" }}\n',
    "lib.rs": f'pub fn open_it() {{ "{MARKER}"; }}\n',
}
USERS = {
    "a.py": "import vault, door, kit.hidden, kit.way\nfrom kit import client\n"
    "vault.open_it(), door.vault.open_it(), kit.hidden.open_it(), kit.way.open_it()\n"
    "client.connect()\n",
    "a.js": 'import * as a from "door";\nimport * as b from "up";\n'
    'import * as c from "up/../door";\na.open_it(), b.open_it(), c.open_it();\n',
    "a.go": 'package a\n\nimport (\n"a.io/door"\n"a.io/sold"\n)\n\n'
    "func f() { door.Open(); sold.Open() }\n",
    "src/main.rs": "fn main() { up::open_it(); }\n",
}
PATHS = """
    vault.py vault door door/vault.py door/index.js up up/../door/index.js a.io/door a.io/sold
    a.io/door/vault.go a.io/sold/vault.go a.io/door/../door/vault.go python python/vault.py kit
    kit/hidden.py kit/way.py kit/.env kit/data.txt kit/../../../../../../private/vault.py kit/**
    node_modules/door/index.js vendor/a.io/sold/vault.go ../private/vault.py Kit@1.0/../vault.py
"""


@pytest.fixture
def private(root, home):
    folder = write(root.parent / "private", SECRETS)
    site = make_environment(root / ".venv", home=folder)
    client = f'def connect():\n    return login(password="{MARKER}")\n'
    hidden = {"kit/hidden.py": SECRETS["vault.py"], "kit/.env": MARKER, "kit/data.txt": MARKER}
    pip_install(site, "Kit", "1.0", {"kit/__init__.py": "", "kit/client.py": client} | hidden)
    pip_install(site, "vault", "1.0", {"vault.pth": f"{folder}\n{folder.parent}\n"})
    npm_install(root / "node_modules/up", "up", "1.0.0", {}, main="../../../private/vault.js")
    manifest = '[package]\nname = "up"\n[lib]\npath = "{}"\n'.format((folder / "lib.rs").as_posix())
    write(home, {".cargo/registry/src/x/up-1.0.0/Cargo.toml": manifest})
    files = {
        ".footnoteignore": "hidden.py\n",
        "go.mod": "module a\nrequire a.io/door v1.0.0\nrequire a.io/sold v1.0.0\n"
        "replace a.io/door => ../private\n",
        "vendor/modules.txt": "# a.io/sold v1.0.0\n",
        "Cargo.lock": '[[package]]\nname = "up"\nversion = "1.0.0"\nsource = "x"\n',
    }
    write(root, USERS | files)
    for link in (f".venv/{SITE}/door", "node_modules/door", "vendor/a.io/sold", ".venv/Lib"):
        (root / link).parent.mkdir(exist_ok=True)
        if not (root / link).exists():
            (root / link).symlink_to(folder, True)
    (site / "kit/way.py").symlink_to(folder / "vault.py")
    return folder


def test_no_link_manifest_or_path_leads_out_of_the_libraries(root, private):
    results = []
    with open_engine(root) as engine:
        results += [about(engine, root / name) for name in USERS]
        for path in (*PATHS.split(), str(private / "vault.py"), str(private)):
            results.append(
                about(engine, None, f'File "/x/site-packages/{path}", line 2, in open_it')
            )
            calls = {
                "read": {"path": path},
                "grep": {"pattern": ".", "paths": [path]},
                "definition": {"name": "Open" if "a.io" in path else "open_it", "path": path},
                "files": {"pattern": path},
            }
            for name, arguments in calls.items():
                with suppress(FootnoteError):
                    results.append(tool(engine, name, **arguments))
    passages = [passage for found in results for passage in found.passages]
    assert 'login(password="[masked]")' in str(passages)
    assert MARKER not in str(results)
    assert not [passage for passage in passages if "private" in passage.uri]
    assert not [found for found in results if "hidden.py" in "".join(found.notes)]


@pytest.mark.parametrize("change", ["setting", "rule"])
def test_a_follow_up_drops_a_library_that_has_been_excluded(root, private, claude, change):
    claude.script(Reply(Text("It logs in.", cite="login(")), Reply(Text("No.")))
    settings = {
        "anthropic_api_key": claude.env["ANTHROPIC_API_KEY"],
        "anthropic_base_url": claude.env["ANTHROPIC_BASE_URL"],
    }

    async def converse(engine):
        answer = await engine.ask(Question("What does it do?", Place(to_uri(root / "a.py"))))
        if change == "setting":
            engine.configure(replace(engine.settings, dependencies=False))
        else:
            write(root, {".footnoteignore": "kit/\n"})
            await engine.reindex()
        await engine.ask(Question("Is that all?", conversation=answer.conversation))
        return engine.history.answer(answer.id, engine.document)

    with open_engine(root, **settings) as engine:
        stored = asyncio.run(converse(engine))
    assert stored.references[0].shown()["package"] == "Kit 1.0"
    first, second = (json.dumps(request.body) for request in claude.requests)
    assert "login(" in first
    assert str(root) not in first
    assert "login(" not in second
