"""The `footnote.*` commands. Their results are plain JSON, which needs no further conversion."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any

from lsprotocol import types

from footnote.base.errors import FootnoteError
from footnote.base.uris import to_path
from footnote.base.wire import to_json
from footnote.engine import Event, Found, Place, Question
from footnote.lsp import arguments
from footnote.lsp.arguments import parse
from footnote.lsp.progress import Progress
from footnote.lsp.session import Session

Params = types.ExecuteCommandParams
Command = Callable[[Session, Params], Awaitable[Any]]

RELATED_PASSAGES = 15


async def ask(server: Session, params: Params) -> Any:
    asked = parse(params, arguments.Ask)
    progress: Progress | None = None

    def on_event(event: Event) -> None:
        fields = {key: value for key, value in to_json(event).items() if value is not None}
        server.protocol.notify("footnote/answerEvent", fields)
        if progress and event.step:
            progress.report(event.step.summary)
        elif progress and event.kind == "waiting" and event.text:
            progress.report(event.text)

    with ExitStack() as stack:
        if asked.show:
            stack.enter_context(server.showing_errors())
        if asked.show or params.work_done_token is not None:
            task = asyncio.current_task()
            assert task
            token = params.work_done_token
            progress = Progress(server, "Asking Claude", token=token, on_cancel=task.cancel)
            stack.callback(progress.end)
        answer = await server.engine.ask(asked.asked(), asked.id, on_event)
    if asked.show:
        await server.pages.show_answer(answer)
    return to_json(answer)


async def context(server: Session, params: Params) -> Any:
    return to_json(await server.engine.context(parse(params, arguments.Ask).asked()))


async def search(server: Session, params: Params) -> Any:
    asked = parse(params, arguments.Search)
    limit, paths = asked.limit or 10, asked.paths or ()
    return to_json(await server.engine.search(asked.query, limit, paths, bool(asked.team)))


async def related(server: Session, params: Params) -> Any:
    asked = parse(params, arguments.Related)
    with ExitStack() as stack:
        if asked.show:
            stack.enter_context(server.showing_errors())
        found = await server.engine.context(Question("", asked.place()))
        if not found.passages:
            raise FootnoteError("There is no code here.")
    about, *others = found.passages
    found = Found(tuple(others[:RELATED_PASSAGES]), found.notices)
    if asked.show:
        await server.pages.show_related(about, found)
    return to_json(found)


async def lineage(server: Session, params: Params) -> Any:
    asked = parse(params, arguments.Related)
    with ExitStack() as stack:
        if asked.show:
            stack.enter_context(server.showing_errors())
        found = await asyncio.to_thread(server.engine.lineage, asked.place() or Place(asked.uri))
    if asked.show:
        await server.pages.show_lineage(found)
    return to_json(found)


async def text(server: Session, params: Params) -> Any:
    asked = parse(params, arguments.Text)
    return to_json(await asyncio.to_thread(server.engine.text, asked.uri, asked.id))


async def markdown(server: Session, params: Params) -> Any:
    asked, engine = parse(params, arguments.Markdown), server.engine
    if asked.id:
        answers = [await server.stored_answer(asked.id)]
    else:
        conversation = asked.conversation or ""
        answers = await asyncio.to_thread(engine.history.answers, conversation, engine.document)
    if not answers:
        raise FootnoteError("Give the id of a stored answer, or a stored conversation.")
    return to_json(await asyncio.to_thread(engine.share, answers))


async def files(server: Session, params: Params) -> Any:
    asked = parse(params, arguments.Files)
    found = await asyncio.to_thread(server.engine.complete_path, asked.query, asked.limit)
    return {"files": [{"uri": uri, "path": path} for path, uri in found.items()]}


async def locate(server: Session, params: Params) -> Any:
    asked = parse(params, arguments.Locate)
    found = await asyncio.to_thread(server.engine.locate, asked.uri, asked.start_line, asked.text)
    return to_json(found)


async def history(server: Session, params: Params) -> Any:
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


async def show(server: Session, params: Params) -> Any:
    answer = await server.stored_answer(parse(params, arguments.Show).id)
    await server.pages.show_answer(answer)
    return to_json(answer)


async def open_place(server: Session, params: Params) -> None:
    asked = parse(params, arguments.Open)
    with server.showing_errors():
        page = server.pages.get(asked.uri)
        if not page or asked.number not in page.places:
            raise FootnoteError(f"This page has no reference {asked.number}.")
        place = page.places[asked.number]
        if page.answer:  # Its code may have moved since the page was written.
            references = (await server.stored_answer(page.answer.id)).references
            place = next(r for r in references if r.number == asked.number)
        if place.origin.opens == "text":
            id = page.answer.id if page.answer else None
            found = await asyncio.to_thread(server.engine.text, place.uri, id)
            return await server.pages.show_text(found.name, found.text, place, page.answer)
    server.pages.show_place(place)


async def delete_conversation(server: Session, params: Params) -> None:
    conversation = parse(params, arguments.DeleteConversation).conversation
    await asyncio.to_thread(server.engine.history.delete, conversation)


async def status(server: Session, params: Params) -> Any:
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


async def models(server: Session, _: Params) -> Any:
    return server.engine.assistant.models()


async def doctor(server: Session, _: Params) -> Any:
    return to_json(await server.engine.doctor())


async def reindex(server: Session, _: Params) -> Any:
    await server.engine.reindex()
    return await _details(server)


async def consent(server: Session, params: Params) -> Any:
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


async def _details(server: Session) -> Any:
    return to_json(await asyncio.to_thread(server.engine.details))


COMMANDS: dict[str, Command] = {
    "footnote.ask": ask,
    "footnote.context": context,
    "footnote.search": search,
    "footnote.related": related,
    "footnote.lineage": lineage,
    "footnote.text": text,
    "footnote.markdown": markdown,
    "footnote.files": files,
    "footnote.locate": locate,
    "footnote.history": history,
    "footnote.show": show,
    "footnote.open": open_place,
    "footnote.deleteConversation": delete_conversation,
    "footnote.status": status,
    "footnote.models": models,
    "footnote.doctor": doctor,
    "footnote.reindex": reindex,
    "footnote.consent": consent,
}
