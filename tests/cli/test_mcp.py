"""`footnote mcp`, driven by the MCP SDK's client."""

import json
import os
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from footnote.answers.tools import definitions
from footnote.base.settings import Settings
from support.files import write
from support.programs import FOOTNOTE


def connect(root):
    arguments = ["mcp", "--root", str(root)]
    return Client(StdioServerParameters(command=FOOTNOTE, args=arguments, env=dict(os.environ)))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("Error: " if result.is_error else "") + "\n".join(part.text for part in result.content)


async def test_claudes_tools_are_served_from_a_live_index(project):
    async with connect(project) as client:
        listed = (await client.list_tools()).tools
        fields = {"name", "description", "input_schema"}
        assert [tool.model_dump(include=fields) for tool in listed] == json.loads(
            json.dumps(definitions(Settings()))
        )

        for tool, arguments in {
            "search": {"query": "deliver a letter"},
            "grep": {"pattern": "post"},
            "read": {"path": "mail.py"},
            "definition": {"name": "deliver"},
            "references": {"name": "post"},
        }.items():
            text = await call(client, tool, **arguments)
            assert text.startswith("mail.py:"), tool
            assert "\n2\t    return letter.post()" in text, tool

        write(project, {"mail.py": "\n\ndef deliver(letter):\n    burn(letter)\n"})
        assert "4\t    burn(letter)" in await call(client, "definition", name="deliver")
        assert (await call(client, "grep", pattern="post")).startswith("No")


async def test_bad_calls_and_excluded_files_get_errors(project):
    async with connect(project) as client:
        for path in ("secret.py", "../workspace/secret.py", str(project / "secret.py")):
            assert (await call(client, "read", path=path)).startswith("Error: ")
        assert "x = 1" not in await call(client, "grep", pattern="x = .")
        assert "missing required field `query`" in await call(client, "search")
        assert "no tool named write" in await call(client, "write")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["interrupt", "closed pipe"])
def test_the_server_ends_quietly(project, ending):
    ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([FOOTNOTE, "mcp"], cwd=project, bufsize=0, **pipes) as server:
        server.stdin.write(ping)
        assert json.loads(server.stdout.readline())["id"] == 1
        if ending == "interrupt":
            server.send_signal(signal.SIGINT)
        else:
            server.stdout.close()
            server.stdin.write(ping)
            server.stdin.close()
        assert server.wait(60) == (-signal.SIGINT if ending == "interrupt" else 0)
        assert server.stderr.read() == b""
