"""`footnote mcp`: the tools that Claude has, for any coding agent, over a live index."""

import asyncio
import signal
from pathlib import Path

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from footnote import __version__
from footnote.base.errors import FootnoteError
from footnote.base.printable import printable
from footnote.base.settings import load_settings
from footnote.engine import Engine, Passage

# An agent would rather wait for the whole of a first index, though not until its client gives up.
PATIENCE_SECONDS = 20
INSTRUCTIONS = (
    "Read-only tools over an index of {root}, which follows the files as they are saved. Each "
    "result gives its path and line numbers. Ignored files are left out and credentials are "
    "masked, so read a file itself before you edit a line that shows a mask."
)


def serve(root: Path) -> None:
    # Nothing can cancel the SDK's read of stdin, and the index is safe from a sudden end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    engine = Engine(load_settings(), [root], watch=True)
    with asyncio.Runner() as runner:
        engine.start()
        try:
            runner.run(_serve(engine))
        except* BrokenPipeError:
            pass  # The client has gone.
        finally:
            # The runner then waits for threads, and those may be waiting for the engine.
            engine.close()


async def _serve(engine: Engine) -> None:
    first_index = asyncio.create_task(engine.wait())

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        listed = [types.Tool(**tool, annotations=hints) for tool in engine.tools()]
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        await asyncio.wait([first_index], timeout=PATIENCE_SECONDS)
        try:
            found = await engine.run_tool(call.name, call.arguments or {})
        except FootnoteError as error:
            return types.CallToolResult(content=[_text(str(error))], is_error=True)
        texts = [*map(_numbered, found.passages), *found.remarks()]
        texts += engine.status().warnings if engine.status().state == "refused" else ()
        return types.CallToolResult(content=[_text(text) for text in texts])

    server: Server[object] = Server(
        "footnote",
        version=__version__,
        instructions=printable(INSTRUCTIONS.format(root=engine.roots[0])),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _numbered(passage: Passage) -> str:
    lines = enumerate(passage.text.split("\n"), passage.start_line)
    link = [passage.web_link] if passage.web_link else []
    return "\n".join([passage.title, *link, *(f"{number}\t{line}" for number, line in lines)])


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=printable(text))
