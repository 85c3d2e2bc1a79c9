import asyncio

import pytest

from footnote.base.settings import load_settings
from footnote.base.uris import to_uri
from footnote.engine import Engine, Place, Question
from support.files import write

FILES = {
    "jobs/retry.py": """\
import time


# Waits longer after each failure.
def retry(job, attempts=3):
    for attempt in range(attempts):
        if job():
            return True
        time.sleep(backoff(attempt))
    return False


def backoff(attempt):
    return 1
""",
    "mail.py": "def deliver(letter):\n    return letter.post()\n",
}


class Workspace:
    """A real engine over a small folder, which can be restarted."""

    def __init__(self, root):
        self.root, self.engine, self.events = write(root, FILES), None, []

    async def start(self, **settings):
        await self.stop()
        self.engine = Engine(load_settings(settings), [self.root], watch=False)
        self.engine.start()
        await self.engine.wait()

    async def stop(self):
        if self.engine:
            await self.engine.assistant.aclose()
            self.engine.close()

    def uri(self, path):
        return to_uri(self.root / path)

    async def save(self, files):
        write(self.root, files)
        await self.engine.reindex()

    async def edit(self, path, old, new):
        await self.save({path: (self.root / path).read_text().replace(old, new)})

    async def ask(
        self, question="How does retry backoff work?", *place, after=None, id=None, **options
    ):
        self.events.clear()
        if not self.engine:
            await self.start()
        about = Place(self.uri(place[0]), *place[1:]) if place else None
        options = {"conversation": after and after.conversation} | options
        return await self.engine.ask(Question(question, about, **options), id, self.events.append)

    async def cancel_when(self, is_due, *asked, **options):
        """Ask, cancel once `is_due()`, and give the answer that was stored."""
        asking = asyncio.create_task(self.ask(*asked, id="stopped", **options))
        async with asyncio.timeout(60):
            while not asking.done() and not is_due():
                await asyncio.sleep(0.005)
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking
        return self.stored("stopped")

    def stored(self, id):
        return self.engine.history.answer(id, self.engine.document)

    @property
    def streamed(self):
        return "".join(event.text for event in self.events if event.kind == "text")


@pytest.fixture
async def workspace(root):
    workspace = Workspace(root)
    yield workspace
    await workspace.stop()
