"""The `footnote.*` commands. Their results are plain JSON, which needs no further conversion."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from footnote.answers.model import Event
from footnote.base.errors import FootnoteError
from footnote.base.uris import to_path
from footnote.base.wire import to_json
from footnote.evidence.found import Found
from footnote.lsp import arguments
from footnote.lsp.arguments import parse
from footnote.lsp.progress import Progress

if TYPE_CHECKING:
    from footnote.lsp.server import Server

Params = types.ExecuteCommandParams
Command = Callable[["Server", Params], Awaitable[Any]]

RELATED_PASSAGES = 15


async def ask(server: "Server", params: Params) -> Any:
    asked = parse(params, arguments.Question)
    progress: Progress | None = None

    def on_event(event: Event) -> None:
        fields = {key: value for key, value in to_json(event).items() if value is not None}
        server.protocol.notify("footnote/answerEvent", fields)
        if progress and event.step:
            progress.report(event.step.summary)

    with ExitStack() as stack:
        if asked.show:
            stack.enter_context(server.showing_errors())
        if asked.show or params.work_done_token is not None:
            task = asyncio.current_task()
            assert task
            token = params.work_done_token
            progress = Progress(server, "Asking Claude", token=token, on_cancel=task.cancel)
            stack.callback(progress.end)
        answer = await server.engine.ask(
            asked.text, asked.place(), asked.paths or (), asked.conversation, asked.id, on_event
        )
    if asked.show:
        await server.pages.show_answer(answer)
    return to_json(answer)


async def context(server: "Server", params: Params) -> Any:
    asked = parse(params, arguments.Question)
    question = asked.text, asked.place(), asked.paths or (), asked.conversation
    return to_json(await server.engine.context(*question))


async def search(server: "Server", params: Params) -> Any:
    asked = parse(params, arguments.Search)
    limit, paths = asked.limit or 10, asked.paths or ()
    return to_json(await server.engine.search(asked.query, limit, paths, bool(asked.team)))


async def related(server: "Server", params: Params) -> Any:
    asked = parse(params, arguments.Related)
    with ExitStack() as stack:
        if asked.show:
            stack.enter_context(server.showing_errors())
        found = await server.engine.context("", asked.place())
        if not found.passages:
            raise FootnoteError("There is no code here.")
    about, *others = found.passages
    found = Found(tuple(others[:RELATED_PASSAGES]), found.notices)
    if asked.show:
        await server.pages.show_related(about, found)
    return to_json(found)


async def history(server: "Server", params: Params) -> Any:
    asked, engine = parse(params, arguments.History), server.engine
    if asked.uri:
        answer = await server.answer_at(asked.uri, asked.line)
        return {"answers": to_json([answer] if answer else [])}
    if conversation := asked.conversation:
        answers = await asyncio.to_thread(engine.history.answers, conversation, engine.document)
        return {"answers": to_json(answers)}
    roots = None if asked.all else engine.roots
    conversations = await asyncio.to_thread(engine.history.conversations, roots)
    return {"conversations": to_json(conversations)}


async def show(server: "Server", params: Params) -> Any:
    answer = await server.stored_answer(parse(params, arguments.Show).id)
    await server.pages.show_answer(answer)
    return to_json(answer)


async def open_place(server: "Server", params: Params) -> None:
    asked = parse(params, arguments.Open)
    with server.showing_errors():
        page = server.pages.get(asked.uri)
        if not page or asked.number not in page.places:
            raise FootnoteError(f"This page has no reference {asked.number}.")
        place = page.places[asked.number]
        if page.answer:  # Its code may have moved since the page was written.
            references = (await server.stored_answer(page.answer.id)).references
            place = next(r for r in references if r.number == asked.number)
    server.pages.show_place(place)


async def delete_conversation(server: "Server", params: Params) -> None:
    conversation = parse(params, arguments.DeleteConversation).conversation
    await asyncio.to_thread(server.engine.history.delete, conversation)


async def status(server: "Server", params: Params) -> Any:
    asked = parse(params, arguments.Status)
    path = asked.uri and to_path(asked.uri)
    if asked.uri and not path:
        raise FootnoteError("Only a file on disk has a status.")
    if asked.wait:
        await server.engine.wait()
    result = await _details(server)
    if path:
        result["file"] = to_json(await asyncio.to_thread(server.engine.explain, path))
    return result


async def reindex(server: "Server", _: Params) -> Any:
    await server.engine.reindex()
    return await _details(server)


async def consent(server: "Server", params: Params) -> Any:
    asked = parse(params, arguments.Consent)
    roots = server.engine.roots
    if asked.uri:
        path = to_path(asked.uri)
        roots = [root for root in roots if path and path.resolve() == root.resolve()]
    if not roots:
        raise FootnoteError("Consent is given for a workspace folder, and that is none.")
    for root in roots:
        await server.consent.decide(root, asked.allow)
    return await _details(server)


async def _details(server: "Server") -> Any:
    return to_json(await asyncio.to_thread(server.engine.details))


COMMANDS: dict[str, Command] = {
    "footnote.ask": ask,
    "footnote.context": context,
    "footnote.search": search,
    "footnote.related": related,
    "footnote.history": history,
    "footnote.show": show,
    "footnote.open": open_place,
    "footnote.deleteConversation": delete_conversation,
    "footnote.status": status,
    "footnote.reindex": reindex,
    "footnote.consent": consent,
}
