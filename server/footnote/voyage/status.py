"""Voyage's state in a workspace, ready to show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

# The most urgent first.
State = Literal["error", "embedding", "asking", "incomplete", "ready", "declined", "off"]
# `outgrown`: the folder is allowed, but some of it needs a new yes.
Decision = Literal["undecided", "allowed", "outgrown", "declined", "withdrawn"]


@dataclass(frozen=True)
class VoyageStatus:
    state: State
    label: str
    # None without a key, and until it has been read.
    consent: Decision | None = None
    # These count the chunks that may be sent.
    done: int = 0
    total: int = 0
    # Files that stay local because a rule has excluded them since the last yes.
    held: int = 0
    error: str | None = None
    model: str = ""
    can_allow: bool = False
    can_stop: bool = False


OFF = VoyageStatus("off", "Off: there is no Voyage key")
STARTING = VoyageStatus("incomplete", "Starting")
UNDECIDED = VoyageStatus("asking", "Not allowed yet: nothing is sent", "undecided", can_allow=True)
DECLINED = VoyageStatus("declined", "Declined: nothing is sent", "declined", can_allow=True)
WITHDRAWN = VoyageStatus("declined", "Withdrawn: nothing more is sent", "withdrawn", can_allow=True)
INDEXING = VoyageStatus("incomplete", "Allowed: waiting for the index", "allowed", can_stop=True)

_LABELS: dict[State, str] = {
    "error": "Failed: {done:,} of {total:,} chunks embedded",
    "embedding": "Uploading: {done:,} of {total:,} chunks embedded",
    "asking": "Needs a new yes: {done:,} of {total:,} chunks embedded",
    "incomplete": "Allowed, and waiting: {done:,} of {total:,} chunks embedded",
    "ready": "Up to date: {done:,} of {total:,} chunks embedded",
}


def allowed(
    state: State, done: int, total: int, held: int = 0, error: str | None = None
) -> VoyageStatus:
    """The status of what the user has said yes to."""
    label = _LABELS[state].format(done=done, total=total)
    if held:
        label += f"; {held:,} once excluded {'file stays' if held == 1 else 'files stay'} local"
    consent: Decision = "outgrown" if state == "asking" else "allowed"
    can_allow = bool(held) or state in ("asking", "error")
    return VoyageStatus(
        state, label, consent, done, total, held, error, can_allow=can_allow, can_stop=True
    )


def together(folders: Sequence[VoyageStatus]) -> VoyageStatus:
    """The most urgent folder speaks for all of them."""
    first = min(folders, key=lambda folder: get_args(State).index(folder.state), default=UNDECIDED)
    done, total = sum(f.done for f in folders), sum(f.total for f in folders)
    held = sum(f.held for f in folders)
    return replace(
        allowed(first.state, done, total, held) if first.total else first,
        done=done,
        total=total,
        held=held,
        error=next((f.error for f in folders if f.error), None),
        can_allow=any(f.can_allow for f in folders),
        can_stop=any(f.can_stop for f in folders),
    )
