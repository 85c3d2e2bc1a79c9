"""The main job, through pytest-lsp, whose client also checks the server against the protocol."""

import asyncio
import os

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from support.claude import Reply, Text, Tool
from support.lsp import BACKOFF, at
from support.programs import FOOTNOTE

pytestmark = pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")


@pytest.mark.parametrize("profile", ["visual-studio-code", "neovim"])
async def test_ask_stream_hover_and_see_a_saved_edit(project, claude, profile):
    config = ClientServerConfig(server_command=[FOOTNOTE, "lsp"], server_env=dict(os.environ))
    client, events = await config.start(), []
    client.feature("footnote/answerEvent")(lambda params: events.append(params))

    async def command(name, **argument):
        params = types.ExecuteCommandParams(command=f"footnote.{name}", arguments=[argument])
        return await client.workspace_execute_command_async(params)

    try:
        folder = types.WorkspaceFolder(uri=project.as_uri(), name="project")
        capabilities = client_capabilities(profile)
        await client.initialize_session(
            types.InitializeParams(capabilities=capabilities, workspace_folders=[folder])
        )
        assert (await command("status", wait=True))["files"] == 3

        claude.script(
            Reply(Tool("grep", pattern="LIMIT")), Reply(Text("It doubles.", cite="2**attempt"))
        )
        answer = await command("ask", question="How long?", id="a", **at(project / "retry.py", 8))
        (reference,) = answer["references"]
        lines = BACKOFF.splitlines()[reference["startLine"] - 1 : reference["endLine"]]
        assert (answer["status"], reference["path"]) == ("complete", "backoff.py")
        assert reference["text"] == "\n".join(lines) and "2**attempt" in reference["text"]
        assert {event.id for event in events} == {"a"}
        kinds = {event.kind for event in events} - {"waiting"}  # That comes on a slow machine.
        assert kinds == {"passages", "step", "reference", "text"}
        assert "".join(e.text for e in events if e.kind == "text") == answer["markdown"]

        hover = await client.text_document_hover_async(
            types.HoverParams(
                text_document=types.TextDocumentIdentifier(uri=(project / "retry.py").as_uri()),
                position=types.Position(line=5, character=4),
            )
        )
        assert "It doubles." in hover.contents.value and "backoff.py#L" in hover.contents.value

        (project / "backoff.py").write_text(BACKOFF.replace("2**", "7**"))
        saved = types.TextDocumentIdentifier(uri=(project / "backoff.py").as_uri())
        client.text_document_did_save(types.DidSaveTextDocumentParams(text_document=saved))
        await command("ask", question="And the backoff now?", conversation=answer["conversation"])
        assert "7**attempt" in claude.requests[-1].text

        reports = [[type(r) for r in bar] for bar in client.progress_reports.values()]
        assert reports[0][0] is types.WorkDoneProgressBegin
    finally:
        await asyncio.wait_for(client.shutdown_session(), 60)
        await client.stop()
