"""What the engine and the front ends call: it wires the parts of this package together."""

from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path

from footnote.base.background import in_background
from footnote.base.settings import Settings
from footnote.index.live import Index
from footnote.voyage.cache import SharedVectors, VectorCache
from footnote.voyage.consent import ConsentStore
from footnote.voyage.held import PastRules
from footnote.voyage.keeper import Keeper
from footnote.voyage.models import Model
from footnote.voyage.monitor import Monitor
from footnote.voyage.plan import Lift, Plan, Planner
from footnote.voyage.query import Querier
from footnote.voyage.sharing import Sharing
from footnote.voyage.status import VoyageStatus
from footnote.voyage.table import Tables
from footnote.voyage.transfer import export_vectors, import_vectors
from footnote.voyage.upload import Progress, Uploader


class PaidVectors:
    """Without a key it sends nothing: it plans, exports and imports."""

    def __init__(
        self,
        settings: Settings,
        index: Callable[[], Index],
        shared: SharedVectors | None,
        on_change: Callable[[], None],
    ) -> None:
        self._has_key, self._index = bool(settings.voyage_api_key), index
        model, limit = Model(settings.embedding_model), int(settings.cache_megabytes * 1_000_000)
        self._cache = cache = VectorCache(model, limit)
        self._consent = consent = ConsentStore()
        self.past_rules = past = PastRules(consent)
        tables, sharing = Tables(cache), Sharing(shared, cache)
        self._planner = planner = Planner(settings, index, tables, consent, past, sharing)
        self._uploader = Uploader(settings, index, tables, consent, past, sharing, planner)
        self.querier = Querier(settings, tables, consent, past)
        self._monitor = Monitor(settings, index, consent, planner, self.querier, on_change)
        self._keeper = Keeper(index, consent, self._uploader, self.querier, self._monitor)

    @property
    def status(self) -> VoyageStatus:
        """As last published. Reading it does no work."""
        return self._monitor.status

    @property
    def questions(self) -> dict[Path, Plan]:
        """What to put to the user now."""
        return self._monitor.questions

    def measure(self) -> VoyageStatus:
        return self._monitor.update(*self._index().folders)

    def plan(self, root: Path, lift: Lift = "all") -> Plan:
        return self._planner.plan(root, lift)

    def allow(self, root: Path, plan: Plan) -> None:
        """`plan` is what the user was shown. That much may be sent, even above the cap."""
        rules = {plan.rules, self._planner.rules(root)}
        self._consent.allow(root, plan.tokens, plan.lifted, list(filter(None, rules)))
        self._decided(root)

    def keep_local(self, root: Path, plan: Plan) -> None:
        """No to the files that were once excluded, and no change for the rest."""
        self._consent.keep(root, plan.lifted)
        self._decided(root)

    def refuse(self, root: Path) -> None:
        self._consent.refuse(root)
        self._decided(root)

    def refresh(self) -> None:
        """The index has changed: bring the vectors and the status up to date, in the background."""
        if self._has_key:
            self._keeper.start()

    def fill(self, root: Path, on_progress: Progress = lambda done, total: None) -> None:
        """Return when every chunk has its vector, or on `close`. A failure keeps the progress."""
        upload = in_background(lambda: self._uploader.fill(root, on_progress))
        while not self._uploader.closed.is_set():
            if wait([upload], 0.1).done:
                return upload.result()

    def export(self, root: Path, file: Path) -> int:
        return export_vectors(self._planner.survey(root), self._cache, file)

    def import_(self, file: Path) -> int:
        return import_vectors(self._index().saved(), self._cache, file)

    def close(self) -> None:
        self._uploader.closed.set()
        self._keeper.join()
        self._cache.close()
        self._consent.close()

    def _decided(self, root: Path) -> None:
        self._monitor.forget_errors(root)
        self._monitor.update(root)
        self._keeper.wake()
