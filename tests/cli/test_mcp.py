"""`footnote mcp`, driven by the MCP SDK's client."""

import json
import os
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters, types

from footnote.answers.tools import definitions
from footnote.base.settings import Settings
from support.files import write
from support.programs import FOOTNOTE


def connect(root, cwd=None, **options):
    arguments = ["mcp", *(["--root", str(root)] if root else [])]
    server = StdioServerParameters(command=FOOTNOTE, args=arguments, env=dict(os.environ), cwd=cwd)
    return Client(server, **options)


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


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_clients_roots_are_the_workspace(project, tmp_path, mode):
    other = write(tmp_path / "other", {"fax.py": "def deliver(page): ...\n"})
    roots = [project]

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    async with connect(None, tmp_path, mode=mode, list_roots_callback=list_roots) as client:
        found = await call(client, "definition", name="deliver")
        assert found.startswith("mail.py:")
        assert "--root" not in found
        roots[:] = [other]
        assert (await call(client, "definition", name="deliver")).startswith("fax.py:")


async def test_a_server_that_may_be_in_the_wrong_folder_names_the_option(project, tmp_path):
    async with connect(None, write(tmp_path / "other", {"notes.txt": "letters\n"})) as client:
        assert "--root" in await call(client, "search", query="deliver a letter")
        assert "--root" in await call(client, "read", path=str(project / "mail.py"))
    async with connect(None, project / "jobs") as client:
        assert "--root" not in await call(client, "search", query="deliver a letter")


async def test_absolute_paths_are_taken_however_they_are_spelt(project, tmp_path, links):
    (link := tmp_path / "link").symlink_to(project, target_is_directory=True)
    for root, top in (project, project), (project, link), (link, project):
        file, folder = str(top / "jobs" / "retry.py"), [str(top / "jobs")]
        async with connect(root) as client:
            for tool, arguments in {
                "read": {"path": file},
                "definition": {"name": "backoff", "path": file},
                "grep": {"pattern": "sleep", "paths": [f"{top}/jobs/*.py"]},
                "search": {"query": "sleep", "paths": folder},
                "references": {"name": "backoff", "paths": folder},
                "files": {"pattern": folder[0]},
            }.items():
                assert (await call(client, tool, **arguments)).startswith("jobs/retry.py"), tool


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
