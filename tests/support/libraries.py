"""Libraries as their installers lay them out, and what a question or a tool makes of them."""

import asyncio
import json

from footnote.base.uris import to_uri
from footnote.engine import Place, Question
from support.files import write

SITE = "lib/python3.11/site-packages"


def make_environment(folder, home="/nowhere/bin"):
    write(folder, {"pyvenv.cfg": f"home = {home}\n"})
    (folder / SITE).mkdir(parents=True)
    return folder / SITE


def pip_install(site, name, version, files):
    info = f"{name.lower().replace('-', '_')}-{version}.dist-info"
    record = "".join(f"{path},,\n" for path in files)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    write(site, files | {f"{info}/METADATA": metadata, f"{info}/RECORD": record})


def npm_install(folder, name, version, files, **manifest):
    return write(
        folder, files | {"package.json": json.dumps({"name": name, "version": version} | manifest)}
    )


def about(engine, file, question="What does this do?"):
    """The context for all of a file."""
    return asyncio.run(engine.context(Question(question, Place(to_uri(file)) if file else None)))


def tool(engine, tool, /, **arguments):
    return asyncio.run(engine.run_tool(tool, arguments))


def of_libraries(found):
    """Each passage's package, path and definition."""
    shown = ((p.shown()["package"], p) for p in found.passages)
    return {(package, p.path, p.symbol) for package, p in shown if package}
