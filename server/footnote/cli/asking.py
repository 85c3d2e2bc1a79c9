"""`footnote ask` and `footnote history`."""

import asyncio
import re
import signal
import sys
import uuid
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import click

from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.base.uris import to_path, to_uri
from footnote.cli import output, piped
from footnote.cli.session import Session
from footnote.cli.views import PlainView, View
from footnote.engine import REVIEW, Answer, Conversation, Event, Place, Preview, Question, checked

# An editor's or a compiler's `path:line:column` is taken as its line.
PLACE = re.compile(r"(.+?):(\d{1,9})(?:-(\d{1,9})|:\d+)?:?", re.DOTALL)
# What editors have a command for.
ABOUT_THE_PAST = re.compile(r"(?i)why (is|are|was) (this|these|it)( \w+)? (here|like this|added)")
SHORT_ID = 8


def ask(
    question: str | None,
    places: Sequence[str],
    diff: str | None,
    folders: Sequence[str],
    follow_up: bool,
    conversation: str | None,
    model: str | None,
    dry_run: bool,
    no_stdin: bool,
    root: Path | None,
    as_json: bool,
) -> None:
    if diff and (diff == "-" or re.search(r"[\s?]", diff)):  # No revision: `--diff "why?"`.
        question, places, diff = diff, [*filter(None, [question]), *places], ""
    if question is None and diff is None:
        raise click.UsageError("Missing argument 'QUESTION'.")
    question = REVIEW if question is None else question
    is_piped = question == "-"
    question = checked(piped.read() if is_piped else question, "question")
    if follow_up and conversation:
        raise click.UsageError("Give --continue or --conversation, not both.")
    with Session(root, stays_local=dry_run) as session:
        engine, id = session.engine, uuid.uuid4().hex
        engine.preload()
        if not dry_run:
            engine.assistant.preload()
        paths, about = session.folders(folders), [find_place(session, name) for name in places]
        conversation = _find(session, conversation).id if follow_up or conversation else None
        attached = None if is_piped or no_stdin else piped.attachment()
        asked = Question(
            question,
            about[0] if about else None,
            paths,
            conversation,
            diff,
            why=bool(ABOUT_THE_PAST.match(question)),
            more_places=about[1:],
            attachments=[attached] if attached else [],
            model=model,
        )
        session.wait(may_be_refused=bool(about or conversation or attached))
        if dry_run:
            return _show_request(session.run(engine.preview(asked)), as_json)
        view = choose_view(session, as_json)
        # Being told to stop is like Ctrl-C: what Claude has written so far is stored.
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A script's `&` ignores it.
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))

        async def stream() -> Answer:
            task = asyncio.current_task()

            def on_event(event: Event) -> None:
                try:
                    view.take(event)
                except OSError:
                    # Nobody is reading. Cancelling stops the spending, and stores what there is.
                    assert task
                    task.cancel()

            # Without Claude there is nothing to wait for, and the passages are shown instead.
            listener = on_event if engine.assistant.credentials() else None
            try:
                return await engine.ask(asked, id, listener)
            finally:
                await engine.assistant.aclose()

        try:
            with closing(view):
                view.start()
                answer = session.run(stream())
        except asyncio.CancelledError:
            raise BrokenPipeError from None
        except KeyboardInterrupt:
            with suppress(FootnoteError):
                stopped = engine.history.answer(id, engine.document)
                if stopped and stopped.markdown:
                    view.finish(stopped)
            raise
        view.finish(answer)
    sys.stdout.flush()
    output.warn(*answer.notices)
    if answer.error:
        partial = "This answer is partial. " if answer.status == "partial" else ""
        raise FootnoteError(partial + answer.error)


def history(
    action: str, id: str | None, everywhere: bool, markdown: bool, root: Path | None, as_json: bool
) -> None:
    if markdown and action != "show":
        raise click.UsageError("--markdown goes with `show`.")
    if (action, bool(id)) in (("delete", False), ("list", True)):
        raise click.UsageError("`delete` needs an ID, and `list` takes none.")
    with Session(root) as session:
        store = session.engine.history
        if action == "list":
            return _list(session, everywhere, as_json)
        chosen = _find(session, id, everywhere)
        if action == "delete":
            store.delete(chosen.id)
            return output.report(as_json, {"deleted": chosen.id}, f'Deleted "{chosen.title}".')
        answers = store.answers(chosen.id, session.engine.document)
        if markdown:
            shared = session.engine.share(answers)
            output.report(as_json, shared, shared.markdown.removesuffix("\n"))
            return output.warn(*shared.notices)
        if as_json:
            return output.say_json({"answers": answers})
        for number, answer in enumerate(answers):
            output.say(end="\n" * bool(number))
            _show(choose_view(session, as_json), answer)


def choose_view(session: Session, as_json: bool) -> View:
    if as_json or not output.is_terminal(sys.stdout):
        return View(session) if as_json else PlainView(session)
    from footnote.cli.live import LiveView

    return LiveView(session)


def find_place(session: Session, name: str) -> Place:
    if session.resolve(name).is_dir():
        raise FootnoteError(f"{name} is a folder. To ask about the code in it, use --in {name}.")
    match = None if session.resolve(name).exists() else PLACE.fullmatch(name)
    uri = to_uri(session.resolve(match[1] if match else name))
    place = Place(uri, int(match[2]), int(match[3] or match[2])) if match else Place(uri)
    # A bad place is refused now, not after a long first index.
    session.engine.selection(place)
    return Place(uri, place.start_line, is_cursor=True) if match and not match[3] else place


def _find(session: Session, id: str | None, everywhere: bool = False) -> Conversation:
    """The conversation whose id starts so, or else the latest. This workspace's come first."""
    store = session.engine.history
    stored = store.conversations(None if everywhere else [session.root])
    if not id:
        if stored:
            return stored[0]
        raise FootnoteError(f"No conversation is stored for {session.root}. Ask a question first.")
    matches = [each for each in stored if each.id.startswith(id)] or [
        each for each in store.conversations() if each.id.startswith(id)
    ]
    if len(matches) != 1:
        problem = "More than one conversation has" if matches else "No conversation has"
        raise FootnoteError(f"{problem} the id {id}. `footnote history --all` lists them.")
    return matches[0]


def _show_request(preview: Preview, as_json: bool) -> None:
    output.warn(*preview.notices)
    model, price = preview.request["model"], preview.usage.label.replace(", 0 out", "")
    summary = f"Nothing was sent. {model} would get about {price}, before its answer and tools."
    output.report(as_json, preview, f"{preview.text}\n\n{summary}")


def _list(session: Session, everywhere: bool, as_json: bool) -> None:
    store = session.engine.history
    conversations = store.conversations(None if everywhere else [session.root])
    rows: list[tuple[str, ...]] = [
        (
            each.id[:SHORT_ID],
            output.local_time(each.updated_at),
            output.count(each.answer_count, "answer"),
            *([one_line(", ".join(str(to_path(uri)) for uri in each.folders))] * everywhere),
            one_line(each.title, 80) + (f" ({each.about})" if each.about else ""),
        )
        for each in conversations
    ]
    text = output.table(rows, "<" * (4 + everywhere))
    if not rows:
        text = f"No conversation is stored{'' if everywhere else ' for this workspace'}."
        text += " `footnote history --all` lists the others." if store.conversations() else ""
    output.report(as_json, {"conversations": conversations}, text)


def _show(view: View, answer: Answer) -> None:
    view.question(answer)
    view.finish(answer)
    if answer.status != "complete":
        output.say(f"This answer is {answer.status}. {answer.error or ''}".strip())
