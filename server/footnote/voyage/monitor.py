"""Works out Voyage's status and the questions for the user, and publishes both."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from footnote.base.settings import Settings
from footnote.base.storage import StorageError
from footnote.index.live import Index
from footnote.voyage import status
from footnote.voyage.consent import ConsentStore, Standing
from footnote.voyage.plan import Plan, Planner
from footnote.voyage.query import Querier
from footnote.voyage.status import VoyageStatus


class Monitor:
    """`status` and `questions` are replaced, never changed, so any thread reads them for free."""

    def __init__(
        self,
        settings: Settings,
        index: Callable[[], Index],
        consent: ConsentStore,
        planner: Planner,
        querier: Querier,
        on_change: Callable[[], None],
    ) -> None:
        self._index, self._consent, self._planner = index, consent, planner
        self._querier, self._on_change = querier, on_change
        self._has_key, self._model = bool(settings.voyage_api_key), settings.embedding_model
        self.status = replace(status.STARTING if self._has_key else status.OFF, model=self._model)
        self.questions: dict[Path, Plan] = {}
        # The background upload's: its chunks done and in all, or why it stopped.
        self.progress: dict[Path, tuple[int, int]] = {}
        self.failures: dict[Path, str] = {}
        self._folders: dict[Path, VoyageStatus] = {}
        self._asked: dict[Path, tuple[object, Plan]] = {}
        self._lock = threading.Lock()

    def update(self, *roots: Path, ask: bool = False) -> VoyageStatus:
        """Measure these folders again. With `ask`, also plan what to put to the user."""
        if not self._has_key:
            return self.status
        with self._lock:
            for root in roots:
                try:
                    standing = self._consent.of(root)
                    self._folders[root] = self._measure(root, standing)
                    self._update_question(root, standing, ask)
                except StorageError as error:
                    self._folders[root] = VoyageStatus("error", "Failed", error=str(error))
            self._publish()
            return self.status

    def knows(self, root: Path) -> bool:
        return root in self._folders

    def forget_errors(self, root: Path) -> None:
        self.failures.pop(root, None)
        self._querier.forget_error()

    def _measure(self, root: Path, standing: Standing) -> VoyageStatus:
        if standing.allowed is None:
            return status.UNDECIDED
        if not standing.allowed:
            return status.WITHDRAWN if standing.withdrawn else status.DECLINED
        if progress := self.progress.get(root):
            before = self._folders.get(root, status.STARTING)
            return status.allowed("embedding", *progress, before.held, standing.error)
        if self._is_indexing(root):
            return status.INDEXING
        survey = self._planner.survey(root)
        counts = survey.total - len(survey.wanted), survey.total, len(survey.held_files)
        if error := self.failures.get(root) or (standing.error if survey.wanted else None):
            return status.allowed("error", *counts, error)
        kept = survey.held.kept
        if any(p not in kept for p in survey.held_files) or self._planner.is_over_cap(survey):
            return status.allowed("asking", *counts)
        return status.allowed("incomplete" if survey.wanted else "ready", *counts)

    def _update_question(self, root: Path, standing: Standing, ask: bool) -> None:
        """A question keeps its first plan, so that saves cost little while it waits."""
        folder = self._folders[root]
        basis = standing.decisions, folder.held, self._planner.rules(root)
        is_open = folder.state in ("asking", "embedding")
        if root in self._asked and not (is_open and self._asked[root][0] == basis):
            del self._asked[root]
        if ask and folder.state == "asking" and root not in self._asked and self._has_text(root):
            self._asked[root] = basis, self._planner.plan(root, lift="unanswered")

    def _is_indexing(self, root: Path) -> bool:
        folder = self._index().folders.get(root)
        return not folder or folder.state.is_indexing

    def _has_text(self, root: Path) -> bool:
        folder = self._index().folders.get(root)
        return bool(folder and not folder.state.is_indexing and folder.state.layers.has_text)

    def _publish(self) -> None:
        roots = self._index().folders
        now = status.together([self._folders.get(root, status.STARTING) for root in roots])
        error = now.error or (self._querier.recent_error() if now.can_stop else None)
        now = replace(now, model=self._model, error=error)
        questions = {root: plan for root, (_, plan) in self._asked.items() if root in roots}
        if (now, questions) != (self.status, self.questions):
            self.status, self.questions = now, questions
            self._on_change()
