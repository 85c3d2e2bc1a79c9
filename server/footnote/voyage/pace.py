"""How much to send to Voyage at once, and how long to wait after a failure."""

import time

from footnote.voyage.client import RateLimited, Unavailable

MOST_TEXTS = 1000
# Half of what a request may hold, since the count is an estimate.
MOST_TOKENS = 60_000
# An account with no payment method may send 10,000 tokens a minute, and no larger batch ever.
TRIAL_TOKENS = 6_000

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60
OUTAGE_PATIENCE_SECONDS = 15
RATE_LIMIT_PATIENCE_SECONDS = 300


class Pace:
    def __init__(self) -> None:
        self.batch_tokens = self._ceiling = MOST_TOKENS
        self._successes = self._failures = 0
        self._failing_since = 0.0

    def succeeded(self) -> None:
        self._successes, self._failures = self._successes + 1, 0
        if self._successes % 8 == 0:
            self.batch_tokens = min(self._ceiling, self.batch_tokens * 2)

    def too_large(self, tokens: int) -> None:
        self.batch_tokens = self._ceiling = tokens // 2

    def wait_after(self, error: Unavailable, tokens: int) -> float:
        """Seconds until the next try. Raises `error` once it has gone on for too long."""
        if not self._failures:
            self._failing_since = time.monotonic()
        failing_for = time.monotonic() - self._failing_since
        wait = min(FIRST_WAIT_SECONDS * 2**self._failures, LONGEST_WAIT_SECONDS)
        self._successes, self._failures = 0, self._failures + 1
        patience = OUTAGE_PATIENCE_SECONDS
        if isinstance(error, RateLimited):
            wait, patience = max(wait, error.retry_after), RATE_LIMIT_PATIENCE_SECONDS
            if failing_for > 60:  # The batch is more than a whole minute's allowance.
                self.batch_tokens = min(tokens // 2, TRIAL_TOKENS)
            elif "payment method" in str(error) or self._failures > 4:
                self.batch_tokens = min(self.batch_tokens, TRIAL_TOKENS)
        if failing_for + error.retry_after > patience:
            self._failures = 0
            raise error
        return float(wait)
