"""`footnote mcp`: the tools that Claude has, for any coding agent, over a live index."""

import asyncio
import signal
from contextlib import suppress
from pathlib import Path

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from footnote import __version__
from footnote.base.errors import FootnoteError
from footnote.base.printable import printable
from footnote.base.settings import load_settings
from footnote.base.uris import to_path
from footnote.engine import Engine, Passage, find_root

# An agent would rather wait for the whole of a first index, though not until its client gives up.
PATIENCE_SECONDS = 20
INSTRUCTIONS = (
    "Read-only tools over an index of {root}, which follows the files as they are saved. Each "
    "result gives its path and line numbers. Ignored files are left out and credentials are "
    "masked, so read a file itself before you edit a line that shows a mask."
)
ELSEWHERE = (
    "Footnote is looking in {root}, where it was started. If the project is elsewhere, "
    "start it as `footnote mcp --root /path/to/project`."
)
ROOTS_SECONDS = 5
# From this revision on, a server asks for roots in its reply, and the client calls again.
ASKS_IN_REPLY = "2026-07-28"

Context = ServerRequestContext[object]


class Workspace:
    """What `--root` names, else the client's roots, else where the server was started."""

    def __init__(self, root: Path, is_given: bool) -> None:
        self._root, self._is_given, self._has_roots = root, is_given, False
        self._is_repository = (root / ".git").exists()
        # Clients start servers in all sorts of folders, so any other waits to hear of roots.
        self.engine = Engine(
            load_settings(), [root] * (is_given or self._is_repository), watch=True
        )
        self._indexing: asyncio.Task[object] | None = None

    async def settle(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """Roots are asked for at each call, since not every client says when they change."""
        offered = context.session.client_capabilities
        reply: object = None
        if not self._is_given and offered and offered.roots is not None:
            if context.protocol_version < ASKS_IN_REPLY:
                with suppress(MCPError, TimeoutError, ValueError):
                    asking = context.session.send_request(
                        types.ListRootsRequest(), types.ListRootsResult
                    )
                    reply = await asyncio.wait_for(asking, ROOTS_SECONDS)
            elif call.input_responses is None:
                return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
            else:
                reply = call.input_responses.get("roots")
        if isinstance(reply, types.ListRootsResult):
            paths = [path for root in reply.roots if (path := to_path(str(root.uri)))]
            self._has_roots = bool(paths)
            # A client in a subfolder of the repository still means all of it.
            self._open(
                [self._root if find_root(p) == self._root else p for p in paths] or [self._root]
            )
        else:
            self._open(self.engine.roots or [self._root])
        await asyncio.wait([self._indexing] if self._indexing else [], timeout=PATIENCE_SECONDS)
        return None

    def doubts(self, is_fruitless: bool) -> list[str]:
        """What to say if this may be the wrong folder."""
        status = self.engine.status()
        warnings = list(status.warnings) if status.state in ("refused", "empty") else []
        is_doubtful = warnings or is_fruitless or not self._is_repository
        is_guessed = not (self._is_given or self._has_roots)
        return warnings + [ELSEWHERE.format(root=self._root)] * bool(is_guessed and is_doubtful)

    def _open(self, roots: list[Path]) -> None:
        if self._indexing and set(roots) == set(self.engine.roots):
            return
        for root in set(self.engine.roots).difference(roots):
            self.engine.remove_root(root)
        for root in roots:
            self.engine.add_root(root)
        self._indexing = asyncio.create_task(self.engine.wait())


def serve(root: Path, is_given: bool) -> None:
    # Nothing can cancel the SDK's read of stdin, and the index is safe from a sudden end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    workspace = Workspace(root, is_given)
    engine = workspace.engine
    with asyncio.Runner() as runner:
        engine.start()
        try:
            runner.run(_serve(workspace, str(root) if is_given else "the project"))
        except* BrokenPipeError:
            pass  # The client has gone.
        finally:
            # The runner then waits for threads, and those may be waiting for the engine.
            engine.close()


async def _serve(workspace: Workspace, name: str) -> None:
    engine = workspace.engine

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        hints = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        listed = [types.Tool(**tool, annotations=hints) for tool in engine.tools()]
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if question := await workspace.settle(context, call):
            return question
        try:
            found = await engine.run_tool(call.name, call.arguments or {})
        except FootnoteError as error:
            texts = [str(error), *workspace.doubts(is_fruitless=True)]
            return types.CallToolResult(content=[_text(text) for text in texts], is_error=True)
        texts = [*map(_numbered, found.passages), *found.remarks()]
        texts += workspace.doubts(is_fruitless=not (found.passages or found.notes))
        return types.CallToolResult(content=[_text(text) for text in texts])

    server: Server[object] = Server(
        "footnote",
        version=__version__,
        instructions=printable(INSTRUCTIONS.format(root=name)),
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
