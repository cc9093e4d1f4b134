"""What a run has asked of a server that may charge for it."""

import threading
from dataclasses import asdict, dataclass, field
from typing import Any

from mtgauge.phrases import format_count

_lock = threading.Lock()  # not a field, so that a Usage can travel to a cluster


@dataclass
class Usage:
    """Running totals, which threads may add to.

    `requests` counts all that were sent, retries too. `cached` counts the answers that the cache
    gave instead, and `failed` those that stayed unusable. The tokens are as the server reported
    them, or in a dry run estimated. `models` are the names under which the server answered.
    """

    requests: int = 0
    cached: int = 0
    failed: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    models: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.requests or self.cached or self.failed)

    def __str__(self) -> str:
        failed = f" {format_count(self.failed, 'answer')} could not be used." * bool(self.failed)
        sent = f"Sent {format_count(self.requests, 'request')}"
        if self.prompt_tokens or self.completion_tokens:  # not every server reports them
            sent += (
                f", which used {self.prompt_tokens:,} prompt tokens and "
                f"{self.completion_tokens:,} completion tokens"
            )
        return f"{sent}. The cache gave {format_count(self.cached, 'answer')}.{failed}"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def add(self, model: str | None = None, **counts: int) -> None:
        """Add to the counts of these names, and record the `model` that answered."""
        with _lock:
            for name, count in counts.items():
                setattr(self, name, getattr(self, name) + count)
            if model and model not in self.models:
                self.models.append(model)

    def take_request(self, limit: int | None) -> bool:
        """Count one more request, unless `limit` have been sent. Return whether it may be sent."""
        with _lock:
            is_allowed = limit is None or self.requests < limit
            self.requests += is_allowed
        return is_allowed
