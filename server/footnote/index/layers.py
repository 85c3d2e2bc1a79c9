"""One folder's saved files: a base segment, and smaller ones for what has changed since."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from footnote.base.errors import FootnoteError
from footnote.index.postings import MOST_OWNERS
from footnote.index.segment import Segment, merge
from footnote.index.snapshot import Layer

# The base is written again once the changes reach this many chunks, and this share of it.
FEWEST_CHANGED_CHUNKS = 400
CHANGED_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Layers:
    """Each path is live in one layer at most. The first layer is the base."""

    layers: tuple[Layer, ...] = ()

    @cached_property
    def has_text(self) -> bool:
        return any(segment.files["chunks"][live].any() for segment, live in self.layers)

    def is_cut_short(self) -> bool:
        """Whether the base's file has shrunk. To read the lost pages would kill the process."""
        mapping = self.layers[0].segment.mapping if self.layers else None
        return mapping is not None and mapping.size() < len(mapping)

    def stamps(self, under: str) -> dict[str, int]:
        stamps: dict[str, int] = {}
        for segment, live in self.layers:
            files = np.array(segment.under(under), np.intp)
            files = files[live[files]]
            paths = map(segment.paths.__getitem__, files.tolist())
            stamps |= dict(zip(paths, segment.files["stamp"][files].tolist(), strict=True))
        return stamps

    def holder(self, path: str) -> Segment | None:
        for segment, live in self.layers:
            if (file := segment.numbers.get(path)) is not None and live[file]:
                return segment
        return None

    def digest(self, path: str) -> bytes | None:
        if segment := self.holder(path):
            return bytes(segment.files["digest"][segment.numbers[path]].tobytes())
        return None

    def why_skipped(self, path: str) -> str | None:
        return segment.skipped.get(path) if (segment := self.holder(path)) else None

    def skipped(self) -> dict[str, str]:
        return {
            path: reason
            for segment, live in self.layers
            for path, reason in segment.skipped.items()
            if live[segment.numbers[path]]
        }

    def without(self, paths: Iterable[str]) -> "Layers":
        gone = set(paths)
        return Layers(
            tuple(
                layer.without([numbers[path] for path in gone if path in numbers])
                for layer in self.layers
                for numbers in [layer.segment.numbers]
            )
        )

    def adding(self, segment: Segment) -> "Layers":
        chunks = sum(len(layer.segment.chunks) for layer in self.layers)
        if chunks + len(segment.chunks) > MOST_OWNERS:
            raise FootnoteError(
                f"The index is full, at {MOST_OWNERS:,} chunks. List folders in .footnoteignore."
            )
        return Layers((*self.without(segment.paths).layers, Layer.of(segment)))

    def has_outgrown_base(self) -> bool:
        if not self.layers:
            return False
        (base, live), *recent = self.layers
        added = sum(int(layer.segment.files["chunks"].sum(where=layer.live)) for layer in recent)
        changed = max(added, int(base.files["chunks"].sum(where=~live)))
        return changed > max(FEWEST_CHANGED_CHUNKS, CHANGED_SHARE * len(base.chunks))

    def with_recent_merged(self) -> "Layers":
        if len(self.layers) < 3:
            return self
        return Layers((self.layers[0], Layer.of(merge(self.layers[1:]))))
