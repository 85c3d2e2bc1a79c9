"""The command line and the language server behind one interface, so that a test covers both."""

import json
import subprocess
import sys

from support.lsp import TIMEOUT, Editor, ServerError, at, uri
from support.programs import FOOTNOTE

# Preludes, which run in the process that then becomes Footnote.
FULL_DISK = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (2048, resource.RLIM_INFINITY))
"""
# Root reads and writes anything, unless it gives up CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH.
BOUND_BY_PERMISSIONS = """
import ctypes
if os.geteuid() == 0:
    assert not any(ctypes.CDLL(None).prctl(24, capability, 0, 0, 0) for capability in (1, 2))
"""


class Refusal(Exception):
    """Footnote said no, with a message meant for the user."""


def launcher(prelude):
    script = f"import os, sys\n{prelude}\nos.execv(sys.argv[1], sys.argv[1:])"
    return [sys.executable, "-c", script, FOOTNOTE] if prelude else [FOOTNOTE]


class Terminal:
    def __init__(self, root, prelude=""):
        self.root, self._command = root, launcher(prelude)
        # Everything that the user was told beside the results.
        self.told = ""

    def run(self, *arguments):
        command = [*self._command, *map(str, arguments), "--root", self.root, "--json"]
        result = subprocess.run(
            command, cwd=self.root, input="", capture_output=True, encoding="utf-8", timeout=TIMEOUT
        )
        self.told += result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        if result.returncode:
            raise Refusal(result.stderr)
        return json.loads(result.stdout)

    def status(self):
        return self.run("status")

    def explain(self, path):
        return self.run("status", path)

    def search(self, query):
        return self.run("search", query, "--limit", 1000)["passages"]

    def ask(self, question, path=None, lines=None, after=None):
        place = [f"{path}:{lines[0]}-{lines[1]}" if lines else path] if path else []
        return self.run("ask", question, *place, *["--continue"] * bool(after))

    def close(self):
        pass


class Window:
    def __init__(self, root, prelude=""):
        self.root, self.editor = root, Editor(root, command=[*launcher(prelude), "lsp"])

    @property
    def told(self):
        return "\n".join(self.editor.messages)

    def run(self, name, **argument):
        try:
            return self.editor.command(name, **argument)
        except ServerError as error:
            assert error.code == -32803, f"{error}\n{self.editor.log}"
            raise Refusal(str(error)) from None

    def status(self):
        return self.run("status", wait=True)

    def explain(self, path):
        return self.run("status", wait=True, uri=uri(self.root / path))["file"]

    def search(self, query):
        self.status()
        return self.run("search", query=query, limit=1000)["passages"]

    def ask(self, question, path=None, lines=None, after=None):
        place = {"uri": uri(self.root / path)} if path else {}
        place |= at(self.root / path, *lines) if lines else {}
        place |= {"conversation": after["conversation"]} if after else {}
        return self.run("ask", question=question, **place)

    def close(self):
        self.editor.close()
        assert "Traceback" not in self.editor.log, self.editor.log


def paths_of(passages):
    return {passage["path"] for passage in passages}
